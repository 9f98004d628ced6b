"""The types of rows, against the store's real columns."""

from contextlib import closing
from importlib import import_module
from sqlite3 import connect
from types import NoneType, UnionType
from typing import Literal, Union, get_args, get_origin

import pytest

from hardwon.memories.rows import MemoryRow, QuoteRow
from tests.support.rows import columns_of

WHOLE_ROWS = {
    "anchors": "ledger.queries.AnchorRow",
    "changes": "ledger.queries.BareChangeRow",
    "checkpoints": "checkpoints.queries.BareCheckpointRow",
    "compactions": "outputs.compaction_queries.CompactionRow",
    "events": "capture.row_types.WholeEventRow",
    "evidence": "memories.rows.EvidenceRow",
    "exposures": "lessons.queries.ExposureRow",
    "feedback": "memories.rows.FeedbackRow",
    "gate_log": "gates.rows.BareGateLogRow",
    "gates": "gates.rows.BareGateRow",
    "grades": "lessons.queries.GradeRow",
    "llm_calls": "reflection.queries.LlmCallRow",
    "logs": "capture.log_queries.LogRow",
    "memories": "memories.rows.MemoryRow",
    "commits": "commits.queries.BareCommitRow",
    "note_files": "notes.rows.NoteFileRow",
    "notes": "notes.rows.BareNoteRow",
    "outputs": "outputs.queries.BareOutputRow",
    "passages": "index.queries.WholePassageRow",
    "project_merges": "capture.project_queries.MergeRow",
    "recall_hits": "told.queries.HitRow",
    "recalls": "told.queries.BareRecallRow",
    "sessions": "capture.row_types.SessionRow",
    "sightings": "ledger.queries.SightingRow",
    "standings": "memories.standing_queries.StandingRow",
    "tasks": "tasks.queries.BareTaskRow",
    "team_rules": "teams.queries.TeamRuleRow",
    "threads": "tasks.queries.BareThreadRow",
    "tidyings": "tidying.queries.BareTidyingRow",
    "verdicts": "memories.standing_queries.VerdictRow",
    "watermarks": "retention.queries.WatermarkRow",
}
PYTHON_TYPES = {"TEXT": str, "INTEGER": int, "BIGINT": int, "DOUBLE PRECISION": float, "BLOB": bytes}


def plain_types(hint):
    if get_origin(hint) in (Union, UnionType):
        return {plain for one in get_args(hint) for plain in plain_types(one)}
    return set(map(type, get_args(hint))) if get_origin(hint) is Literal else {hint}


@pytest.mark.parametrize("table", WHOLE_ROWS)
def test_a_tables_row_has_its_columns_and_their_types(sqlite_template, table):
    module, _, name = WHOLE_ROWS[table].rpartition(".")
    declared = columns_of(getattr(import_module(f"hardwon.{module}"), name))
    with closing(connect(sqlite_template / "hardwon.db")) as store:
        columns = store.execute('SELECT name, type, "notnull" OR pk FROM pragma_table_info(?)', [table]).fetchall()
    assert {name: plain_types(hint) for name, hint in declared.items()} == {
        name: {PYTHON_TYPES[type]} if is_required else {PYTHON_TYPES[type], NoneType}
        for name, type, is_required in columns
    }


def test_a_query_that_names_the_wrong_type_is_noticed(memory, project, rows_fit_their_types):
    memory.remember("A first fact")
    memory.store.rows("SELECT * FROM memories", MemoryRow)
    assert not rows_fit_their_types
    memory.store.row("SELECT memory, event, session, NULL AS at FROM evidence", QuoteRow)
    assert rows_fit_their_types == {
        "QuoteRow has no 'memory'",
        "QuoteRow: the query has no 'quote'",
        "QuoteRow: 'at' is None",
    }
    rows_fit_their_types.clear()
