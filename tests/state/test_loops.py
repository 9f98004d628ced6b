from random import Random

import pytest

from hardwon.agents.patches import replacement
from hardwon.core.model import ToolCall
from hardwon.state import loops
from hardwon.state.advice import extend_trail
from hardwon.text import failures


def run(command="pytest", output=""):
    return ToolCall("Bash", "shell", command, output=output, status="failed" if output else "ok")


def edit(old, new, file="cart.py"):
    return ToolCall("Edit", "edit", file, patch=replacement(file, (old, new)), status="ok")


def got(value, seconds=0.1, line=9, failing=1):
    return run(output=f"E   assert {value} == 5\ntest_cart.py:{line}: AssertionError\n{failing} failed in {seconds}s")


def missed(file):
    return ToolCall("Edit", "edit", file, output="Error: String to replace not found in file.", status="failed")


def beat_of(call, at):
    if call == "prompt":
        return loops.Beat(loops.ASKED, at)
    return loops.beat(call, failures.error_line(call.output) if call.status == "failed" else None, at)


def closes_a_loop(calls, gap=5):
    beats = [beat for n, call in enumerate(calls) if (beat := beat_of(call, n * gap))]
    return [bool(loops.detect(beats[: end + 1])) for end in range(len(beats))]


A, B, C, UNDO = edit("a", "b"), edit("c", "d"), edit("e", "f"), edit("b", "a")
DOWN = "fatal: could not read from remote repository"
LOOPS = {
    "the same command": [got(1), got(1), got(1)],
    "edits with no effect": [got(1), A, got(1, 0.7, 12), B, got(1, 2.3, 14)],
    "one error from several commands": [run(f"git {verb}", DOWN) for verb in ("pull", "fetch", "push")],
    "an edit that never applies": [missed("a.py")] * 3,
    "an edit redone": [A, UNDO, A],
    "an edit redone among other lines": [A, edit("x\nb\ny", "x\na\ny"), B, A],
    "back to a version that failed": [A, got(1), UNDO, got(2), A],
}
PROGRESS = {
    "a new value each time": [got(1), A, got(2), B, got(3)],
    "fewer failures each time": [got(1, failing=3), A, got(1, failing=2), B, got(1, failing=1)],
    "passes in between": [got(1), A, run(), got(1), B, run(), got(1)],
    "a person asked again": [got(1), got(1), "prompt", got(1)],
    "a person asked for the edit back": [A, UNDO, "prompt", A],
    "seeing a test fail without its fix": [A, run(), UNDO, got(1), A],
    "waiting for a server": [run("sleep 2; ./ping", "error: connection refused")] * 4,
    "misses in different files": [missed(name) for name in ("a.py", "b.py", "c.py")],
    "the same edit in other files": [A, edit("b", "a", "other.py"), A],
    "new tests that each fail first": [run(f"pytest {name}.py", "1 error in 0.50s") for name in "abc"],
    "calls that the host cancelled": [run("make", "Sibling tool call errored")] * 3,
    "far apart": [got(1), *[run("ls")] * 20, got(1), *[run("ls")] * 20, got(1)],
}


@pytest.mark.parametrize("name", LOOPS)
def test_a_loop_is_seen_at_the_call_that_closes_it(name):
    *before, last = closes_a_loop(LOOPS[name])
    assert last and not any(before)


@pytest.mark.parametrize("name", PROGRESS)
def test_ordinary_work_is_no_loop(name):
    assert not any(closes_a_loop(PROGRESS[name]))


def test_calls_sent_together_are_one_try():
    assert not any(closes_a_loop(LOOPS["one error from several commands"], gap=0.01))


def test_the_file_gives_what_a_list_would_even_after_a_torn_write(tmp_path):
    (tmp_path / "sessions").mkdir()
    random, beats, found = Random(1), [], 0
    for n in range(1500):
        call = random.choice([got(1), got(1), got(2), A, UNDO, B, C, run(), run("ls"), missed("a.py")] * 4 + ["prompt"])
        beats.append(beat_of(call, 1_750_000_000.0 + n))
        loop = loops.detect(extend_trail(tmp_path, "s", "", beats[-1]))
        assert loop == loops.detect(beats)
        found += bool(loop)
        if n % 100 == 0:
            with next((tmp_path / "sessions").iterdir()).open("ab") as file:
                file.write(b"\nF 17\xff")
    assert found > 50
