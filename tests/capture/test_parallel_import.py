"""Other processes read a large import, and one writes it."""

import subprocess
import sys

import pytest

import hardwon
from hardwon.capture import importer, parallel
from hardwon.capture.log_reader import LogReader
from hardwon.core.helper_process import HelperProcess
from tests.support import stores
from tests.support.logs import SAMPLES, TEXT_SAMPLES, write
from tests.support.stories import Story

SCRIPT = """
import hardwon, sys
from hardwon.capture import parallel
parallel._BYTES_A_PROCESS, parallel._cores = 1, lambda: 2
print(hardwon.open().import_logs(sys.argv[1:]).sessions)
"""


def stored(memory):
    return [memory.store.tuples(f"SELECT * FROM {table} ORDER BY 1") for table in ("events", "passages", "logs")]


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
@pytest.mark.parametrize("is_killed", [False, True])
def test_several_processes_store_the_same_rows_as_one(
    memory, project, tmp_path, sqlite_template, monkeypatch, is_killed
):
    logs, read_here, progress = tmp_path / "logs", [], []
    for name in TEXT_SAMPLES:
        write(logs / name, (SAMPLES / name).read_bytes())
    # The second log of a session that is already known by another folder.
    story = Story("/gone/shop").asks("Fix the cart")
    write(logs / "z/1.jsonl", story.rows)
    write(logs / "z/2.jsonl", [row | {"cwd": "/gone/shop/api"} for row in story.asks("And the API").rows[-1:]])
    write(logs / "z/empty.jsonl", b"")
    monkeypatch.setattr(importer, "_BATCH_SIZE", 5000)
    stores.copy_sqlite(sqlite_template, tmp_path / "alone")
    with hardwon.open(tmp_path / "alone") as alone:
        expected = alone.import_logs([logs]), stored(alone)
    read, ask = LogReader.read, HelperProcess.ask

    def dying(helper, *request):
        helper.process.kill()
        return ask(helper, *request)

    monkeypatch.setattr(parallel, "_BYTES_A_PROCESS", 1)
    monkeypatch.setattr(parallel, "_cores", lambda: 2)
    monkeypatch.setattr(HelperProcess, "ask", dying if is_killed else ask)
    monkeypatch.setattr(LogReader, "read", lambda *given: read_here.append(given[1].name) or read(*given))
    imported = memory.import_logs([logs], progress=lambda done, total: progress.append(done / total))
    assert (imported, stored(memory)) == expected and len(imported.skipped) == 1 and progress[-1] == 1
    assert len(read_here) == len(TEXT_SAMPLES) + 3 if is_killed else read_here == ["2.jsonl"]


def test_a_script_needs_no_main_guard(tmp_path, home):
    script = write(tmp_path / "feed.py", SCRIPT)
    done = subprocess.run([sys.executable, script, SAMPLES / "pi", SAMPLES / "generic"], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("2\n", "")


def test_a_session_that_a_batch_ends_ahead_of_is_dated_by_its_events(memory, project, monkeypatch):
    monkeypatch.setattr(importer, "_BATCH_SIZE", 0)
    stories = [Story(project, days_ago=days).asks("Add VAT").says("Done.") for days in (30, 20)]
    memory.import_logs([story.save() for story in stories])
    spans = memory.store.tuples("SELECT started_at, last_at FROM sessions ORDER BY last_at")
    assert spans == [pytest.approx((story.at - 1, story.at), abs=0.01) for story in stories]
