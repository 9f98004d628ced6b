import gzip
import json

import pytest

from hardwon.agents import logfile, streams
from hardwon.agents.fields import MAX_NESTING, embedded
from hardwon.agents.logfile import LogFile
from hardwon.core import zstd
from hardwon.core.errors import UnreadableLog
from tests.support.logs import write


@pytest.fixture
def path(tmp_path):
    return tmp_path / "log"


def nested(depth, inside="1"):
    return '{"a":' * depth + inside + "}" * depth


def settle_all(log):
    records = []
    for record in log.records():
        records.append(record)
        log.settle()
    return records


@pytest.mark.parametrize(
    ("line", "text"),
    [
        (rb'"a \ud83d b"', "a \ud83d b"),
        (rb'"a \u0000 b"', "a \x00 b"),
        (b'"a \xff b"', "a \ufffd b"),
        (b'"\x1b[31mred\x1b[0m"', "\x1b[31mred\x1b[0m"),
        ('"a\u2028b\x85c"'.encode(), "a\u2028b\x85c"),
    ],
)
def test_odd_text_neither_splits_nor_loses_a_record(path, line, text):
    log = LogFile(write(path, b'{"text": ' + line + b'}\n{"n": 2}\n'))
    assert (list(log.records()), log.problems) == ([{"text": text}, {"n": 2}], [])


def test_records_run_together_and_files_joined_end_to_end_are_parted(path):
    log = LogFile(write(path, b'{"n": 1}{"n": 2}\n\xef\xbb\xbf{"n": 3}\n'))
    assert ([record["n"] for record in log.records()], log.problems) == ([1, 2, 3], [])


def test_a_cursor_does_not_pass_a_line_before_its_last_record(path):
    log = LogFile(write(path, b'{"n": 1}{"n": 2}\n'))
    next(log.records())
    log.settle()
    assert log.final_cursor().offset == 0


def test_a_half_written_last_line_is_read_once_it_is_whole(path):
    log = LogFile(write(path, b'{"n": 1}\n{"n"'))
    assert settle_all(log) == [{"n": 1}]
    assert log.problems == ["line 2: cut short; it is read once it has been written whole"]
    cursor = log.final_cursor()
    later = LogFile(write(path, b'{"n": 1}\n{"n": 2}\n[]\n'), cursor)
    assert (list(later.records()), later.problems) == ([{"n": 2}], ["line 3: not a JSON object"])


@pytest.mark.parametrize("rewritten", [b'{"n": 7}\n{"n": 8}\n{"n": 9}\n', b'{"n": 1}\n'])
def test_a_rewritten_file_is_read_from_its_start(path, rewritten):
    log = LogFile(write(path, b'{"n": 1}\n{"n": 2}\n'))
    settle_all(log)
    cursor = log.final_cursor()
    assert len(list(LogFile(write(path, rewritten), cursor).records())) == rewritten.count(b"\n")


def test_problems_are_listed_up_to_a_point(path):
    log = LogFile(write(path, b"oops\n" * 500 + b'{"n": 1}\n'))
    assert list(log.records()) == [{"n": 1}]
    assert (len(log.problems), log.problems[-1]) == (21, "more problems follow, and are not listed")


def test_a_line_over_the_limit_is_skipped(path, monkeypatch):
    monkeypatch.setattr(logfile, "MAX_LINE_BYTES", 2**20)
    log = LogFile(write(path, [{"text": "x" * 3 * 2**20}, {"n": 2}]))
    assert (list(log.records()), log.problems) == ([{"n": 2}], ["line 1: longer than 1 MB"])


@pytest.mark.parametrize("inside", ["1", r'"\ud83d"'], ids=["fast parser", "lenient parser"])
@pytest.mark.parametrize("depth", [MAX_NESTING + 1, 900, 100_000])
def test_nesting_is_allowed_up_to_the_limit_and_no_further(path, depth, inside):
    allowed, refused, reason = nested(MAX_NESTING, inside), nested(depth, inside), "nested more than 254 deep"
    log = LogFile(write(path, f"{allowed}\n{refused}\n"))
    assert (list(log.records()), log.problems) == ([json.loads(allowed)], [f"line 2: {reason}"])
    assert LogFile(write(path, allowed)).document() == embedded(allowed) == json.loads(allowed)
    assert embedded(refused) == {}
    with pytest.raises(UnreadableLog, match=reason):
        LogFile(write(path, refused)).document()
    assert LogFile(path).why_unrecognised() == reason


def test_records_saved_as_an_array_are_refused_with_the_mend(path):
    assert "one record on each line" in LogFile(write(path, '[{"n": 1}]')).why_unrecognised()


def test_a_document_over_the_limit_is_refused(path, monkeypatch):
    monkeypatch.setattr(logfile, "MAX_DOCUMENT_BYTES", 2**20)
    with pytest.raises(UnreadableLog, match="larger than 1 MB"):
        LogFile(write(path, {"text": "x" * 2**20})).document()


@pytest.mark.parametrize(
    ("limit", "reason"), [("MAX_UNPACKED_BYTES", "more than 1 MB"), ("ANY_EXPANSION_BYTES", "200 times its size")]
)
def test_a_file_that_unpacks_too_far_is_refused_before_any_of_it_is_parsed(path, monkeypatch, limit, reason):
    monkeypatch.setattr(streams, limit, 2**20)
    with pytest.raises(UnreadableLog, match=reason):
        _ = LogFile(write(path, zstd.compress(b"{}\n" * 2**20))).start


@pytest.mark.parametrize("pack", [gzip.compress, zstd.compress])
def test_a_damaged_archive_gives_what_comes_before_the_damage_and_then_says_so(path, pack):
    packed = pack("".join(f'{{"n": {number}}}\n' for number in range(100_000)).encode())
    log, records = LogFile(write(path, packed[: len(packed) * 3 // 4])), []
    assert log.head
    try:
        records.extend(log.records())
    except UnreadableLog as error:
        log.problem(str(error))
    assert len(records) > 10_000
    assert "cannot be unpacked" in log.problems[-1]


def test_an_array_is_read_across_chunks_that_part_its_characters(path):
    items = [{"n": number, "text": "é字😀" * (number * 997), "flag": False} for number in range(40)]
    log = LogFile(write(path, json.dumps(items, ensure_ascii=False)))
    with log.open() as stream:
        assert list(logfile.array_items(log, stream)) == items
