import pytest

import hardwon
from hardwon.core.errors import InvalidInput
from hardwon.lessons.files import parse
from hardwon.results import Triggers
from tests.support.actors import as_agent
from tests.support.commands import hardwon_json
from tests.support.logs import write

LESSON = r"""---
description: For schema work  # a comment
match:
  keywords: [alembic upgrade, no, 1.10]
  patterns:
    - 'revision \w{4,12} not found'
  tools: [shell]
  session_categories: [code]
status: active
---

# Migrations

Dump the database first.

---

    pg_dump shop > shop.sql
"""


def test_a_round_trip_through_another_store_loses_nothing(memory, project, tmp_path, monkeypatch):
    write(tmp_path / "in/db/migrations.md", LESSON)
    write(tmp_path / "in/old.md", "---\nmatch: {keywords: [svn]}\nstatus: deprecated\n---\nUse svn up")
    as_agent(memory).remember("Café: 先备份", kind="lesson", is_global=True, tags=["ops"], files=["a.py"])
    assert len(memory.import_lessons([tmp_path / "in"]).changed) == 2
    memory.export_lessons(tmp_path / "out")

    assert parse((tmp_path / "out/db/migrations.md").read_text()) == parse(LESSON)
    assert parse(LESSON).triggers == Triggers(
        ("alembic upgrade", "no", "1.10"), (r"revision \w{4,12} not found",), ("shell",)
    )
    assert "session_categories" in parse(LESSON).others_in_match and "description" in parse(LESSON).others
    monkeypatch.delenv("HARDWON_DATABASE_URL", raising=False)
    with hardwon.open(tmp_path / "second") as second:
        second.import_lessons([tmp_path / "out"])
        second.export_lessons(tmp_path / "again")
        assert len(second.list(status="archived")) == 1
    out, again = ({p.name: p.read_text() for p in (tmp_path / name).rglob("*.md")} for name in ("out", "again"))
    assert out == again and len(out) == 3 and "deprecated" in out["old.md"]


def test_plain_import_tells_lessons_from_notes(memory, project, tmp_path):
    write(tmp_path / "mixed/lesson.md", LESSON)
    write(tmp_path / "mixed/note.md", "---\ntitle: Hosting\n---\nThe database lives in Frankfurt.")
    broken = write(tmp_path / "mixed/broken.md", "---\nmatch:\n  patterns: ['(']\n---\nText")

    done = hardwon_json("import", tmp_path / "mixed")

    assert (done["lessons"], done["notes"]) == (1, 1)
    assert [(one["path"], one["reason"][:7]) for one in done["skipped"]] == [(str(broken), "line 3:")]
    assert sorted(hit.kind for hit in memory.search("database")) == ["lesson", "note"]
    alone = hardwon_json("import", write(tmp_path / "one.md", LESSON + "More."))
    assert (alone["lessons"], alone["skipped"], alone["knowledge_bases"]) == (1, [], [])


def test_importing_again_follows_edits_and_respects_what_the_user_did(memory, project, tmp_path):
    file = write(tmp_path / "lesson.md", LESSON)
    (first,) = memory.import_lessons([file]).changed
    (second,) = memory.import_lessons([write(file, LESSON + "Then check.")]).changed
    assert memory.show(first).superseded_by == second
    assert memory.import_lessons([write(file, LESSON)]).changed == (first,)

    memory.archive(first)
    assert memory.import_lessons([file]).unchanged == 1 and memory.list() == []
    with pytest.raises(InvalidInput, match="--overwrite"):
        memory.export_lessons(tmp_path)
    assert file.read_text() == LESSON
    memory.forget(first)
    with pytest.raises(InvalidInput, match=r"lesson\.md: this lesson was forgotten"):
        memory.import_lessons([file])


@pytest.mark.parametrize(
    "data",
    [
        LESSON.replace("\n", "\r\n").encode("utf-8-sig"),
        LESSON.encode("utf-16"),
        ("\n\n" + LESSON.replace("match:", "Match:").replace("status: active", "STATUS: Active")).encode(),
    ],
    ids=["windows", "utf-16", "case"],
)
def test_a_file_reads_the_same_however_it_was_saved(project, tmp_path, data):
    with hardwon.open() as memory:
        memory.import_logs([write(tmp_path / "a.MD", data)])
        assert [(one.text, one.triggers) for one in memory.list()] == [(parse(LESSON).text, parse(LESSON).triggers)]


@pytest.mark.parametrize(
    ("front", "message"),
    [
        ("match:\n  keywords: [a, b\nstatus: active\n---\nText", "line 3: .*not valid YAML"),
        ("match:\n  files: [*.py]\n---\nText", "line 3: .*quotes"),
        ("match:\n  keywords:\n    - a\n    - error: gone\n---\nText", "line 5: .*quotes"),
        ("match:\n  keywrods: [a]\n---\nText", "line 3: .*keywrods"),
        ("match:\n  keywords: [“a b”]\n---\nText", "line 3: .*curly"),
        ("match: docker\n---\nText", "line 2: .*key: value"),
        ("match: {}\nstatus: on\n---\nText", "line 3: `status` must be"),
        ("match: {}\nmatch: {}\n---\nText", "line 3: .*twice"),
        ("match: {}\nText", "line 1: .*never closed"),
        ("match: {}\n---\n", "line 3: there is no lesson"),
    ],
)
def test_errors_name_the_line(front, message):
    with pytest.raises(InvalidInput, match=message):
        parse("---\n" + front)
