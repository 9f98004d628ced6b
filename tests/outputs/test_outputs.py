"""`compact`, `index` and `show`, and the accounts."""

import base64
import random
import subprocess

import pytest

from hardwon.core import zstd
from hardwon.core.errors import InvalidInput, NotFound
from hardwon.outputs import files as output_files
from hardwon.outputs.queries import OutputQueries
from hardwon.text.plain import estimate_tokens
from tests.outputs.reports import failing_run, noise
from tests.support.commands import BIN, hardwon, hardwon_json

TOKEN = "ghp_" + "a1B2" * 9


def test_an_output_reads_back_exactly_before_and_after_it_reaches_the_store(database, project):
    data = (
        b"\xef\xbb\xbf\x1b[31mred\x1b[0m  \r\n\xff\xfe\x00[hardwon]x[/hardwon]\n" + noise(20_000).encode() + b"end\t "
    )
    done = subprocess.run([BIN / "hardwon", "compact"], input=data, capture_output=True, check=True)
    id = done.stdout.split()[2].decode().rstrip(":")
    for _ in range(2):
        assert subprocess.run([BIN / "hardwon", "show", id, "--raw"], capture_output=True).stdout == data
        stats = hardwon_json("stats")
    assert (stats["sessions"], stats["tool_calls"]) == (0, 0)
    assert not list(project.parent.glob("home/hardwon/outputs/*"))


def test_small_outputs_and_file_reads_come_back_untouched_with_an_id(memory, project):
    for text, command in (("2 passed \r\n", "pytest"), ("", None), (noise(900), "sed -n 1,900p notes.txt")):
        made = memory.compact(text, command=command)
        assert (made.text, made.shortened) == (text, False)
        assert b"".join(memory.output_bytes(made.id)).decode() == text
    assert memory.report_compaction().compactions == 0


def test_the_caller_gets_the_original_words_and_nothing_written_holds_a_secret(memory, project):
    made = memory.compact(f"error: bad token {TOKEN}\n{noise(400)}", command=f"deploy --token {TOKEN}")
    [file] = output_files.present(memory.config.home)
    assert f"error: bad token {TOKEN}" in made.text
    assert TOKEN.encode() not in file.read_bytes()
    assert zstd.ZstdDecompressor().decompress(file.read_bytes()[4:]).startswith(b"error: bad token [redacted]\n")


def test_passages_come_from_the_original_too(memory, project):
    assert TOKEN in memory.compact(f"{noise(400)}the zeppelin token is {TOKEN}\n", ask="zeppelin").text


def test_the_middle_of_a_key_is_not_shown_without_what_marks_it_as_one(memory, project):
    body = [base64.b64encode(random.Random(n).randbytes(48)).decode() for n in range(60)]
    key = "\n".join(["-----BEGIN PRIVATE KEY-----", *body, "-----END PRIVATE KEY-----\n"])
    made = memory.compact(noise(400) + key + noise(400))
    assert made.shortened
    assert [line for line in body if line in made.text] == []


def test_utf16_is_read_and_masked_as_text(memory, project):
    text = f"{noise(400)}a.cs(1,5): error CS0103: no 'größe' in {TOKEN}\n{noise(400)}"
    made = memory.compact(text.encode("utf-16"))
    assert "error CS0103: no 'größe'" in made.text
    assert b"".join(memory.output_bytes(made.id)).decode() == text.replace(TOKEN, "[redacted]")


def test_an_unclosed_private_tag_is_not_stored_and_costs_the_agent_nothing(memory, project):
    text = noise(300) + "<private>\n" + failing_run()
    made = memory.compact(text)
    assert made.text == text
    assert b"".join(memory.output_bytes(made.id)).decode() == noise(300) + "[private]"


def test_show_gives_lines_matches_answers_and_failures(memory, project):
    id = memory.compact(noise(15_000) + "the cache listens on port 6390\n" + failing_run(30_000)).id
    memory.stats()

    def read(**part):
        return memory.read_output(id[:8], **part).text

    assert read(lines="15000-15001") == noise(1, 14_999) + "the cache listens on port 6390"
    assert read(lines="-1") == noise(1, 29_999).strip()
    assert read(grep=r"LISTENS|port \d+$") == "15001: the cache listens on port 6390"
    assert read(grep="cart.total(").endswith("assert cart.total() == 13")
    assert read(grep="shard 3", limit=2).endswith("from line 18. Narrow it, or raise --limit.]")
    assert "15001: the cache listens on port 6390" in read(ask="Which port is the cache listening on?")
    assert "FAILED tests/test_cart.py::test_total" in read(ask="what went wrong?")
    assert "tests/test_cart.py:18: AssertionError" in read(failures=True)
    assert read(ask="zeppelin") == "No word of the question is in it."
    for bad in (
        {"lines": "9-3"},
        {"lines": "x"},
        {"lines": "99999"},
        {"grep": ""},
        {"grep": "a{1,3}|" * 1000},
        {"ask": "?"},
        {"lines": "1", "ask": "a"},
    ):
        with pytest.raises(InvalidInput):
            read(**bad)


def test_an_indexed_file_is_searchable_in_its_project_until_it_is_forgotten(memory, project, tmp_path):
    (project / "big.log").write_text(noise(30_000) + "the zeppelin moored at gate nine\n" + noise(9000))
    made = hardwon_json("index", "big.log")
    assert "served" not in made["text"]
    [hit] = memory.search("zeppelin gate")
    assert (hit.id, hit.kind) == (made["id"], "output")
    assert "the zeppelin moored at gate nine" in hit.text
    assert not memory.search("zeppelin gate", project=tmp_path / "home")
    assert "39,001 lines" in hardwon("show", hit.id).stdout
    memory.forget(hit.id)
    assert not memory.search("zeppelin gate")
    assert OutputQueries(memory.store).count_chunks(hit.id) == 0
    with pytest.raises(NotFound):
        memory.show(hit.id)
    assert "There is no file" in hardwon("index", "gone.log", code=1).stderr


def test_a_damaged_output_file_is_set_aside(memory, project):
    good = memory.compact(failing_run()).id
    (memory.config.home / "outputs" / "o123.waiting").write_bytes(b"garbage")
    assert memory.search("test_total")[0].id == good
    assert [path.name for path in output_files.present(memory.config.home)] == ["o123.rejected"]


def test_an_excluded_project_stores_nothing_and_loses_nothing(memory, project):
    memory.exclude(project)
    made = memory.compact(failing_run())
    assert (made.id, made.text) == (None, failing_run())
    assert not output_files.present(memory.config.home)


def test_the_report_is_net_of_refetches_and_counts_no_more_than_a_host_would_show(memory, project):
    texts = [failing_run(400), noise(90_000)]
    made = [memory.compact(text) for text in texts]
    fetched = memory.read_output(made[0].id, lines="1-50").text
    memory.read_output(memory.compact("never shortened").id, lines="1")
    for _ in range(2):
        report = memory.report_compaction()
    saved = estimate_tokens(texts[0] + "x" * 30_000) - estimate_tokens(made[0].text + made[1].text)
    assert (report.compactions, report.refetches, report.tokens_saved) == (2, 1, saved)
    assert report.tokens_net == saved - estimate_tokens(fetched)
    assert "bytes over four" in hardwon("report", "compaction").stdout
