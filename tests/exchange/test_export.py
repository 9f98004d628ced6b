import codecs
import gzip
import io
import json
import os
import stat
import tracemalloc

import pytest

from hardwon.core.errors import BadExport, InvalidInput, NotFound
from hardwon.store import catalogue
from tests.support import specimen
from tests.support.commands import hardwon, hardwon_json, make_repository
from tests.support.gates import Agent
from tests.support.laptops import rewritten, rows, state
from tests.support.work import asked, failed, ok


def test_everything_moves_to_postgres_and_back_with_the_same_answers(a, b, laptop, postgres_url):
    specimen.fill(a.memory, a.folder)
    assert [table for table in catalogue.exported() if not a.memory.store.value(f"SELECT COUNT(*) FROM {table}")] == []
    server = laptop("server", url=postgres_url)
    new = server.take(a)
    assert (new.sessions, new.prompts, new.tool_calls, new.failed_tool_calls) == (2, 3, 5, 1)
    b.take(server)
    assert state(a) == state(server) == state(b)
    assert not any({"seq", "number"} & row.keys() for table, row in rows(b.export()) if table != "output_chunks")
    for one in (a, server, b):
        specimen.check(one.memory, one.folder)
    for query in ("refunds", "cart total cents", "pytest stripe"):
        hits = [[(hit.id, round(hit.score, 3)) for hit in one.memory.search(query, **one.here)] for one in (a, b)]
        assert hits[0] and hits[0] == hits[1]
    assert all(a.memory.why(one.id) == b.memory.why(one.id) for one in a.memory.list(**a.here))
    assert {(one.person, one.machine) for one in b.memory.sessions(**b.here)} == {("dev@example.com", "a")}
    assert {one.machine for one in b.memory.list(**b.here)} == {"a"}


@pytest.mark.sqlite
def test_the_commands_write_a_private_file_and_read_it_from_a_path_or_a_pipe(project, tmp_path, monkeypatch):
    hardwon("remember", "Never force-push to main.", "--kind", "rule")
    assert hardwon_json("export", file := tmp_path / "all.jsonl")["memories"] == 1
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    piped = hardwon("export", "-").stdout
    assert rows(piped) == rows(file.read_bytes())
    monkeypatch.setenv("HARDWON_HOME", str(tmp_path / "second"))
    new = hardwon_json("import", "-", stdin=piped)
    assert {"sessions", "prompts", "tool_calls", "failed_tool_calls", "skipped"} <= new.keys()
    assert new["exports"][0]["memories"] == 1
    assert Agent(project).decision("git push -f origin main") == "deny"
    assert hardwon("import", file).stdout == "Nothing new to import.\n"


def test_an_import_that_brings_only_a_checkpoint_is_not_called_empty(project, tmp_path, monkeypatch):
    Agent(project).types("Round invoices to whole cents")
    hardwon("export", before := tmp_path / "before.jsonl")
    hardwon("checkpoint")
    hardwon("export", after := tmp_path / "after.jsonl")
    monkeypatch.setenv("HARDWON_HOME", str(tmp_path / "second"))
    hardwon("import", before)
    assert hardwon("import", after).stdout == "Imported 1 record.\n"
    assert hardwon("import", after).stdout == "Nothing new to import.\n"


def test_an_agent_cannot_import_an_export(project, tmp_path):
    hardwon("export", file := tmp_path / "all.jsonl")
    assert Agent(project).decision(f"hardwon import {file} --trust") == "deny"
    assert Agent(project).decision(f"hardwon import {file}") == ""
    assert "Only the user may import" in hardwon("import", file, code=1).stderr


def test_an_export_that_only_lies_in_a_folder_is_not_merged(a, b, tmp_path):
    a.remember("Prices are whole cents.")
    (tmp_path / "drop").mkdir()
    a.memory.export(tmp_path / "drop" / "a.jsonl")
    [skipped] = b.memory.import_logs([tmp_path / "drop"]).skipped
    assert "name the file itself" in skipped.reason
    assert b.texts() == []


def test_one_project_leaves_the_others_and_the_global_behind(a, b, tmp_path):
    other = make_repository(tmp_path / "blog")
    a.work.session(asked("Add a cart"))
    a.remember("Prices are whole cents.")
    a.memory.feedback("up", a.memory.remember("Posts are secretive.", project=other).id, project=other)
    a.memory.feedback("up", a.remember("I like secretive tabs.", is_global=True), **a.here)
    a.memory.add_task("Secretive draft", project=other)
    assert b"ecretive" not in (one := a.export(**a.here)) and b"blog" not in one
    assert (b.take(one).sessions, b.texts()) == (1, ["Prices are whole cents."])
    with pytest.raises(InvalidInput, match="holds 2 projects"):
        b.take(a, **b.here)
    with pytest.raises(NotFound, match="Nothing is stored"):
        a.export(project=make_repository(tmp_path / "new"))


def test_a_shared_store_keeps_other_peoples_global_memories(laptop, postgres_url):
    one, two = (laptop(name, person=f"{name}@example.com", url=postgres_url) for name in ("one", "two"))
    id = one.remember("Never run `secretive --wipe`.", kind="rule", is_global=True)
    one.memory.feedback("up", id, note="secretive", **one.here)
    one.memory.gate_off(id)
    one.remember("Prices are whole cents.")
    assert b"secretive" in one.export()
    assert b"secretive" not in (theirs := two.export()) and id.encode() not in theirs
    assert [row["person"] for table, row in rows(theirs) if table == "memories"] == ["one@example.com"]


def test_an_export_is_one_snapshot_and_holds_up_no_writer(memory, project):
    from concurrent.futures import ThreadPoolExecutor

    memory.remember("Before.")

    class Slow(io.BytesIO):
        def write(self, line):
            if b'"table":"projects"' in line:
                with ThreadPoolExecutor() as other:
                    other.submit(memory.remember, "Meanwhile.").result(20)
            return super().write(line)

    memory.export(stream := Slow())
    assert [row["text"] for table, row in rows(stream.getvalue()) if table == "memories"] == ["Before."]
    assert len(memory.list()) == 2


def test_memory_does_not_grow_with_the_store(a):
    def peak():
        tracemalloc.start()
        size = a.memory.export(os.devnull).bytes
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most, size

    for number in range(8):
        a.work.session(*(asked(f"ok {number} {step} " + "x" * 2000, kind="reply") for step in range(250)))
        if number == 0:
            small = min(peak(), peak())  # one may load modules, or see one of the interpreter's own tables grow
    assert (large := min(peak(), peak()))[1] > 7 * small[1] and large[0] < 1.5 * small[0]


def test_a_failed_export_leaves_the_last_one_and_no_other_file_is_replaced(a, tmp_path, monkeypatch):
    a.remember("Prices are whole cents.")
    (folder := tmp_path / "out").mkdir()
    a.memory.export(file := folder / "all.jsonl")
    before = file.read_bytes()
    with pytest.raises(InvalidInput, match="is not an export"):
        a.memory.export(a.folder / "cart.py")
    with pytest.raises(NotFound, match="There is no folder"):
        a.memory.export(folder / "missing" / "all.jsonl")

    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    a.remember("Tax is rounded per line.")
    with pytest.raises(OSError, match="No space"):
        a.memory.export(file)
    assert (list(folder.iterdir()), file.read_bytes()) == ([file], before)


@pytest.fixture
def small(a):
    a.work.session(asked("Add a cart, naïvely"), failed("pytest", "boom"), ok("ls"))
    a.remember("Never force-push to main.", kind="rule")
    return a.export()


def test_it_reads_the_same_however_it_was_saved(a, small, laptop, tmp_path):
    ways = {
        "bom": codecs.BOM_UTF8 + small,
        "crlf": small.replace(b"\n", b"\r\n"),
        "blank": b"\n" + small.replace(b"\n", b" \n\n"),
        "unended": small.rstrip(),
        "utf16": small.decode().encode("utf-16"),
        "gzip": gzip.compress(small),
    }
    for name, data in ways.items():
        (file := tmp_path / name.upper()).write_bytes(data)
        (other := laptop(name)).memory.import_logs([file])
        assert state(other) == state(a), name


def test_a_damaged_export_names_its_fault_and_changes_nothing(small, b, tmp_path):
    lines = small.splitlines(keepends=True)

    def with_column(wanted, **values):
        return rewritten(small, lambda table, row: row | values if table == wanted else row)

    faults = [
        (b"".join(lines[:-1]), f"cut short after line {len(lines) - 1}"),
        (b"".join(lines[:3]) + lines[3][:50], "cut short in line 4"),
        (gzip.compress(small)[:-40], "was not imported"),
        (small.replace(b"Add a cart", b"Add a kart"), "line 4 has been changed"),
        (b"".join(lines[:2] + lines[3:]), "line 3 has been changed, or a line before it is missing"),
        (b"".join(lines[1:]), "first line is not an export's header"),
        (small + small, f"line {len(lines) + 1} comes after the export's end"),
        (small.replace(b'"format":1', b'"format":2'), r"newer Hardwon wrote it \(format 2"),
        (rewritten(small, schema=999), r"newer Hardwon wrote it \(schema 999"),
        (with_column("events", at="noon"), "line 4: `at` of events is not valid"),
        (with_column("events", text="a\0b"), "line 4: `text` of events is not valid"),
        (with_column("sessions", id="../x"), "line 3: `id` of sessions is not valid"),
        (with_column("gates", form="{}"), "`form` of gates is not valid"),
        (with_column("memories", colour="red"), "memories has no column 'colour'"),
    ]
    for data, message in faults:
        (file := tmp_path / "bad.jsonl").write_bytes(data)
        with pytest.raises(BadExport, match=message):
            b.memory.import_export(file)
        assert state(b) == []
    file.write_bytes(faults[0][0])
    assert json.loads(hardwon("import", file, "--json", code=1).stdout)["error"]["code"] == "bad_export"


def test_an_export_from_before_a_column_was_added_gets_its_default(a, small, b):
    b.take(rewritten(small, lambda table, row: {name: row[name] for name in row if name != "restored_at"}, schema=12))
    assert state(b) == state(a)


def test_an_excluded_project_stays_out(small, b):
    b.memory.exclude("https://example.com/acme/shop")
    assert "shop is excluded" in b.take(small).skipped[0].reason
    assert state(b) == []
