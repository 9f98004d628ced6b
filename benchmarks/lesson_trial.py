"""Whether the lesson trial finds a planted effect and not a null one, and what triggers cost a tool hook.

    python -m benchmarks.lesson_trial [SESSIONS]

The agent is simulated: its tests end green in half of its sessions, and more often when it has read the lesson that
works. The first part runs the product's coin, grade and interval many times. The second plays SESSIONS sessions
(default 200) through the installed hook command, the worker and the store, and reads `report lessons`.
"""

import json
import random
import statistics
import subprocess
import sys
import time

import hardwon
from benchmarks import bench
from hardwon.capture.event_queries import EventQueries
from hardwon.capture.session_queries import SessionQueries
from hardwon.hook import handle
from hardwon.lessons import advice as adviser
from hardwon.lessons import effects, grades, trial
from hardwon.memories.trigger_queries import TriggerQueries
from hardwon.results import Triggers

TRIALS = 1000
GAIN = 0.3
ERROR = "AssertionError: the total is wrong"


def behaviour(source, gain):
    """(failed test runs, corrections, whether a last run passed). Some tasks are harder, whatever was read."""
    hard = source.random() < 0.3
    passed = source.random() < (0.3 if hard else 0.585) + gain
    return source.choice([1, 2, 3] if hard else [0, 0, 1, 2]) or int(not passed), int(source.random() < 0.25), passed


def score(failures, corrections, passed):
    blank = dict.fromkeys(("action", "status", "error", "model", "subagent", "rejects"), "")
    prompts = [blank | {"kind": "prompt", "text": text} for text in ["Add refunds", *["No, not that"] * corrections]]
    run = blank | {"kind": "tool", "action": "shell", "text": "pytest"}
    runs = [run | {"status": "failed", "error": ERROR}] * failures + [run | {"status": "ok"}] * passed
    tally = grades.Tally()
    tally.count(prompts + runs)
    return tally.grade("")["score"]


def simulate():
    source, scores = random.Random(0), {}
    for gain in (0, GAIN / 2, GAIN):
        for sessions in (30, 100, 300):
            found = []
            for number in range(TRIALS):
                arms = [], []
                for session in range(sessions):
                    withheld = trial.is_withheld(f"{number}:{session}", f"lesson {gain} {sessions}")
                    went = behaviour(source, 0 if withheld else gain)
                    if went not in scores:
                        scores[went] = score(*went)
                    arms[withheld].append(scores[went])
                found.append(effects.estimate(*arms).verdict)
            judged = [verdict for verdict in found if verdict != "too little data"]
            if gain:
                name = f"Power, tests pass {gain * 100:.0f} points more often, {sessions} sessions"
                bench.show(name, f"{found.count('helps') / TRIALS:.1%}")
            else:
                rate = 1 - judged.count("unclear") / len(judged)
                result = f"{rate:.1%} of {len(judged)} trials"
                bench.show(
                    f"False positives, {sessions} sessions", result, target="5%, give or take 1.5", met=rate < 0.065
                )


def payload(project, session, name, **fields):
    return json.dumps({"hook_event_name": name, "session_id": session, "cwd": str(project), **fields}).encode()


def play(project, session, source, works):
    def send(name, **fields):
        command, data = [bench.BIN / "hardwon-hook", "claude-code"], payload(project, session, name, **fields)
        return subprocess.run(command, input=data, capture_output=True, check=True).stdout.decode()

    told = send("SessionStart", source="startup") + send("UserPromptSubmit", prompt="Add refunds")
    failures, corrections, passed = behaviour(source, GAIN if works in told else 0)
    for _ in range(corrections):
        send("UserPromptSubmit", prompt="No, not that")
    for number in range(failures + passed):
        call = {"tool_name": "Bash", "tool_input": {"command": "pytest"}, "tool_use_id": f"{session}-{number}"}
        if number < failures:
            send("PostToolUseFailure", error=f"Exit code 1\n{ERROR}", **call)
        else:
            send("PostToolUse", tool_response={"stdout": "3 passed"}, **call)
    send("SessionEnd")


def live(sessions):
    with bench.scratch(HARDWON_WORKER="on") as folder, hardwon.open() as memory:
        project, source = bench.new_project(folder, "shop"), random.Random(0)
        planted, null = (
            memory.remember(text, kind="lesson", project=project, triggers=Triggers(keywords=("refunds",))).id
            for text in ("Totals are whole cents", "The logo is blue")
        )
        memory.set_trial(True)
        for number in range(sessions):
            play(project, f"session-{number}", source, planted)
        memory.learn()
        found = {lesson.id: lesson.effect for lesson in memory.report_lessons(project=project).lessons}
        for name, id, wanted in (("planted", planted, "helps"), ("null", null, "unclear")):
            bench.show(
                f"Through the hook, the {name} lesson", found[id], target=wanted, met=found[id].verdict == wanted
            )


def cost(count=500):
    """The adviser's own time in a warm process, on the commands and outputs of a real history."""
    with bench.scratch() as folder, hardwon.open() as memory:
        project = bench.new_project(folder, "shop")
        memory.import_logs([bench.real_logs(folder) / "claude-code" / "context-evaluator"], project=project)
        store = memory.store
        events = [
            event
            for row in SessionQueries(store).recent(None, 1000)
            for event in EventQueries(store).of_session(row["id"])
        ]
        calls = [EventQueries(store).call(event) for event in events if event["action"] == "shell"][:2000]
        for n in range(count):
            triggers = Triggers((f"deploy svc{n}", f"E{n}X"), (rf"error \w+{n}: .*gone",), (), (f"pkg{n}/**/*.py",))
            id = memory.remember(f"Lesson {n}", project=project).id
            TriggerQueries(store).save(id, triggers)
        memory.publish()
        advise, times = adviser.advise, {"before_tool": [], "after_tool": []}

        def timed(occasion):
            start = time.thread_time()
            advice = advise(occasion)
            times[occasion.call.moment].append((time.thread_time() - start) * 1000)
            return advice

        adviser.advise = timed
        for call in calls:
            fields = {
                "tool_name": "Bash",
                "tool_input": {"command": call.subject},
                "tool_response": {"stdout": call.output},
            }
            for name in ("PreToolUse", "PostToolUse"):
                handle.handle("claude-code", payload(project, "timed", name, **fields), {}, time.time(), memory)
        adviser.advise = advise
        for moment, spent in times.items():
            median, tail = statistics.median(spent), statistics.quantiles(spent, n=20)[-1]
            result = (
                f"median {median:.2f} ms, 95th percentile {tail:.2f} ms, first {spent[0]:.0f} ms, {len(spent)} calls"
            )
            bench.show(f"{count} lessons, {moment}, CPU time", result, target="median 0.3 ms", met=median <= 0.3)


if __name__ == "__main__":
    simulate()
    live(int(sys.argv[1]) if sys.argv[1:] else 200)
    cost()
