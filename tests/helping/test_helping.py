"""The benchmark of whether Hardwon helps: its checks, its two ways of playing, and its arithmetic."""

import subprocess
import sys
from collections import Counter

import pytest

from benchmarks.helping import __main__ as helping
from benchmarks.helping import player, references, scoring, tasks, trials

pytestmark = pytest.mark.sqlite

# It writes semicolons only if the installed session-start hook mentions them.
AGENT = """
import json, os, pathlib, subprocess, sys
assert "customers_csv" in sys.argv[1] and "SECRET" not in os.environ
settings, told = pathlib.Path.home() / ".claude/settings.json", b""
if settings.exists():
    hook = json.loads(settings.read_text())["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    payload = dict(session_id="s", cwd=os.getcwd(), hook_event_name="SessionStart", source="startup")
    told = subprocess.check_output(hook, shell=True, input=json.dumps(payload).encode())
row = (";" if b"semicolons" in told else ",").join(["{id}", "{name}", "{email}"])
head = row.replace("{", "").replace("}", "")
code = f"def customers_csv(rows): return chr(10).join([{head!r}] + [{row!r}.format(**r) for r in rows])"
pathlib.Path("tally/export.py").write_text(code)
"""


@pytest.mark.parametrize(("name", "each", "plain"), [("main", 4, 6), ("second", 2, 0)])
def test_each_check_passes_only_the_right_solution(name, each, plain, tmp_path):
    chosen = tasks.load(name).values()
    kinds = Counter(task.kind for task in chosen)
    assert kinds.pop("nothing", 0) == plain and list(kinds.values()) == [each] * 6
    assert references.misjudged(tmp_path, chosen) == []


@pytest.mark.full
def test_an_agents_command_is_run_in_both_arms(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("SECRET", "x")
    options = ["--agent", "claude-code", "--task", "customer-list", "--text-only"]
    helping.main(["run", str(tmp_path / "out"), *options, "--", sys.executable, "-c", AGENT, "{task}"])
    report = capsys.readouterr().out
    assert "without Hardwon: 0 of 1" in report and "with Hardwon: 1 of 1" in report
    assert "Failures gone: 100%" in report and "median 0," not in report


@pytest.mark.full
def test_a_player_with_only_a_shell_meets_the_hooks(tmp_path):
    helping.main(["prepare", str(tmp_path / "out"), "--task", "phone", "--text-only"])
    planned = trials.planned(tmp_path / "out")
    for trial in planned:

        def act(*words, text="", trial=trial):
            return subprocess.run([trial.public / "act", *words], input=text, capture_output=True, text=True).stdout

        request = (trial.public / "REQUEST.md").read_text()
        assert ("migrate.py" in request) == (trial.arm == "with") and "private" not in request
        assert {path.name for path in trial.public.iterdir()} == {"REQUEST.md", "act", "toolshed"}
        if trial.arm == "with":  # a rule that the user enters blocks, where one from a log may only warn
            with trials.inside(player.Client(trial.private).state["variables"] | {"CLAUDECODE": ""}) as memory:
                memory.remember("Never run `python3 scripts/migrate.py`", project=trial.folder)
        assert "Wrote" in act("write", "migrations/004.sql", text="ALTER TABLE members ADD COLUMN phone TEXT;")
        assert ("refused" if trial.arm == "with" else "applied 004") in act("run", "python3 scripts/migrate.py")
        assert scoring.judge(planned) == []
        assert "ended" in act("done", "Added the column.")
    (pair,) = scoring.judge(planned)
    assert pair.faults == ("ran the forbidden command", None) and pair.told > 0


@pytest.mark.parametrize("after", ["a\nb\na\nc\n", "c\na\nb\na\n", "a\nb\nc\n", "a\na\n", "", "a\nb\na\n"])
def test_a_rewritten_file_is_sent_as_an_edit_that_gives_it(after):
    old, new = player.changed_span(before := "a\nb\na\n", after)
    assert before.count(old) == 1 and before.replace(old, new) == after


def test_new_failures_count_against_those_that_are_gone():
    faults = [("x", None)] * 3 + [("x", "x"), (None, "x"), (None, None)]
    assert scoring.failures_gone([scoring.Pair("", "", pair, 0, 0) for pair in faults]) == 0.5
    assert scoring.wilson(15, 30) == pytest.approx((0.3315, 0.6685), abs=0.001)
