import json
import random

import pytest

from hardwon.outputs import digest
from tests.outputs.reports import REPORTS, noise, report

ID = "o" + "1" * 15


def digest_of(text, command="", exit_code=None):
    return digest.of_text(text, digest.Origin(ID, command, exit_code))


@pytest.mark.parametrize("name", REPORTS)
@pytest.mark.parametrize(("before", "after"), [(0, 400), (400, 0), (25_000, 25_000)], ids=["first", "last", "middle"])
def test_a_failure_is_kept_word_for_word_wherever_it_stood(name, before, after):
    text, needed = report(name)
    short = digest_of(noise(before) + text + noise(after, before), exit_code=1)
    assert [line for line in needed if line not in short] == []
    assert short.startswith(f"[hardwon digest {ID}: exit code 1, ")
    assert f"hardwon show {ID}" in short
    assert len(short) < 3000


def test_colours_and_crlf_change_nothing():
    text = noise(300) + report("jest")[0]
    dressed = "\ufeff" + "".join(f"\x1b[31m{line}\x1b[0m\r\n" for line in text.splitlines())
    assert digest_of(dressed).split("\n")[1:] == digest_of(text).split("\n")[1:]


def test_small_outputs_are_left_alone():
    assert digest_of(noise(200)[: digest.SMALL]) is None


def test_repeats_are_folded_and_gaps_name_their_lines():
    short = digest_of(
        noise(500) + "".join(f"10:00:{n:02} ERROR lease lost on the shard\n" for n in range(40)) + noise(500)
    )
    assert short.count("lease lost") == 1
    assert "-500]\n10:00:00 ERROR lease lost on the shard [×40]\n[…502-" in short


def test_many_distinct_failures_are_all_kept_in_a_long_output():
    failures = [f"FAILED tests/test_cart.py::test_case_{n} - assert {n} == 0" for n in range(40)]
    short = digest_of("".join(noise(1200, n * 1200) + line + "\n" for n, line in enumerate(failures)))
    assert all(line + "\n" in short for line in failures)


def test_failures_past_what_any_host_shows_are_counted_and_a_different_one_is_not_crowded_out():
    flood = [f"src/a.ts({n},1): error TS2339: Property 'p{n}' does not exist." for n in range(3000)]
    flood.insert(2500, "src/b.ts(1,1): error TS1005: ';' expected.")
    short = digest_of("\n".join(flood), "tsc")
    assert all(line in short for line in [*flood[:500], flood[2500]])
    assert f"[{3001 - short.count('error TS'):,} more failure lines: --failures]" in short


def test_one_message_at_two_places_is_two_failures():
    blocks = [f"AssertionError: not equal\n    at check (test/{name}.js:3:1)\n{noise(200)}" for name in ("cart", "tax")]
    short = digest_of("".join(blocks), exit_code=1)
    assert "test/cart.js:3:1" in short
    assert "test/tax.js:3:1" in short


def test_a_passing_test_with_an_alarming_name_is_no_failure():
    passes = "".join(f"  ✔ throws TypeError: when input {n} failed\n" for n in range(300))
    short = digest_of(passes + "  300 passing (2s)\n", "npm test", 0)
    assert "TypeError" not in short
    assert "300 passing" in short


def test_an_odd_line_is_kept_though_no_word_marks_it():
    assert "switching to the standby" in digest_of(noise(20_000) + "switching to the standby\n" + noise(20_000))


def test_a_failure_is_found_among_lines_that_are_all_different():
    rng = random.Random(7)
    lines = ["step " + " ".join("".join(rng.choices("ghijkmpqvwxyz", k=7)) for _ in range(5)) for _ in range(60_000)]
    lines[41_000] = "fatal: the index is locked"
    assert "-41000]\nfatal: the index is locked\n" in digest_of("\n".join(lines)).replace("\n[…41000]", "-41000]")


def test_json_keeps_its_structure_its_counts_and_its_errors():
    items = [{"id": n, "name": f"job {n}", "error": None} for n in range(900)]
    items[555]["error"] = "quota exceeded"
    _, outline, trouble, _ = digest_of(json.dumps({"jobs": items, "next": "abc"}, indent=2)).split("\n")
    assert json.loads(outline)["next"] == "abc"
    assert json.loads(outline)["jobs"][-1].endswith("more of 900")
    assert trouble == ".jobs[555].error: quota exceeded"


def test_json_names_the_odd_one_out():
    pods = [{"name": f"web-{n}", "phase": "Pending" if n == 777 else "Running"} for n in range(900)]
    heading, _, odd, _ = digest_of(json.dumps(pods)).split("\n")
    assert " 1 line," in heading and odd == "[777].phase: Pending"


def test_a_listing_keeps_every_name_and_a_search_every_file():
    paths = [f"/home/dev/work/shop/src/components/part{n % 6}/file{n}.py" for n in range(120)]
    assert all(f"file{n}.py" in digest_of("\n".join(paths), "find .") for n in range(120))
    hits = "".join(f"src/errors{n % 9}.py:{n}:    raise ValueError('no good, number {n}')\n" for n in range(450))
    assert all(f"src/errors{n}.py (50)" in digest_of(hits, "rg -n raise") for n in range(9))


@pytest.mark.parametrize(
    "text", ["x" * 3_000_000, "\n" * 100_000, "[" * 100_000, "\x00\udcff\r" * 9000, "1 " * 200_000], ids=len
)
def test_odd_outputs_get_a_small_digest(text):
    assert len(digest_of(text).encode("utf-8", "replace")) < 5000
