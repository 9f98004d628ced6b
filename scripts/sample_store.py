"""Fills a store with an invented project, for the dashboard's screenshot and its tests.

The sessions are written here, and go in as real ones do: the earlier through `import`, the latest through the hook.
"""

import json
import os
import subprocess
import time
from contextlib import contextmanager
from random import Random
from unittest.mock import patch

from hardwon.hook.fallback import InProcess
from hardwon.hook.handle import handle
from hardwon.results import HypothesisChange
from tests.support.actors import as_agent, in_session

DAY = 86_400
RULE = "Never run `git push --force`; use `git push --force-with-lease`."
AGENTS = ("claude-code",) * 5 + ("codex",) * 3 + ("gemini", "opencode")
JOBS = (
    ("Round invoice totals in one place", "src/billing/invoice.py"),
    ("Add partial refunds to the orders API", "src/orders/refunds.py"),
    ("Checkout is slow with more than 50 items. Find out why", "src/cart/totals.py"),
    ("Retry payment webhooks with a backoff", "src/payments/webhooks.py"),
    ("Move the tax rates out of the code and into a table", "src/billing/tax.py"),
    ("Reserve stock when the payment is authorised", "src/orders/stock.py"),
)
STATEMENTS = (
    "Always store prices as whole cents, never as floats.",
    "From now on, use uv instead of pip in this project.",
    "Never edit files in migrations/ by hand.",
    "We decided to keep refunds in their own table, because they can be partial.",
    "I prefer small commits, with one change in each.",
)
# The error, what cures it, and how likely it is in the first and in the last session.
SETBACKS = (
    ("psycopg.OperationalError: connection refused on port 5432", "docker compose up -d db", 0.7, 0.0),
    ("ModuleNotFoundError: No module named 'storefront'", "uv sync", 0.5, 0.05),
    ("alembic.util.exc.CommandError: Target database is not up to date.", "alembic upgrade head", 0.2, 0.25),
    ("redis.exceptions.TimeoutError: Timeout reading from socket", "docker compose restart cache", 0.0, 0.4),
)
LONG_RUN = "\n".join(
    [
        *(f"tests/orders/test_refunds.py::test_refund[{number}] PASSED [{number // 4:3}%]" for number in range(400)),
        "FAILED tests/billing/test_invoice.py::test_rounding - assert 1999 == 2000",
        "=========== 1 failed, 400 passed in 8.12s ===========",
    ]
)


def fill(memory, folder, days=30, live=6):
    """`folder` becomes the project's repository. `live` is how many sessions go through the hook."""
    random, now = Random(7), time.time()
    for _, file in JOBS:
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_text("def total(lines):\n    return sum(line.price for line in lines)\n")
    subprocess.run(["git", "init", "-q", "-b", "main", folder], check=True)
    starts = [now - day * DAY - hour * 3000 for day in range(days - 1, 0, -1) for hour in range(_load(random, day))]
    events = [
        event
        for number, start in enumerate(starts)
        for event in _session(random, folder, number, start, len(starts) - number)
    ]
    log = folder.parent / "history.jsonl"
    log.write_text("".join(json.dumps(event) + "\n" for event in events))
    memory.import_logs([log])
    memory.learn()
    with _clock(now - days * DAY / 2):
        old = memory.remember("Deploys go out on Tuesdays, with `make release`.", project=folder)
        memory.remember(RULE, kind="rule", project=folder)
    with _clock(now - days * DAY / 3):
        fact = memory.correct(old.id, "Deploys go out daily from main, with `make release`.")
    for number, verdict in enumerate(("up", "up", "down", "up")):
        with _clock(now - days * DAY / (4 + 2 * number)):
            in_session(memory, f"sample-{number}").feedback(verdict, fact.id)
    as_agent(memory).remember("Refund webhooks can arrive twice, so handlers check the event id.", project=folder)
    _plan(memory, folder)
    for number in range(live):
        _play(memory, folder, number, now - 1800 - (live - 1 - number) * DAY / 3)
    memory.learn()


def leave_running(memory, folder):
    """A session that has just been asked something that an earlier one settled."""
    runtime = InProcess(memory.config)
    payload = {"session_id": "running", "cwd": str(folder), "hook_event_name": "UserPromptSubmit"}
    payload["prompt"] = "Should partial refunds go into the orders table, or their own table?"
    handle("claude-code", json.dumps(payload).encode(), os.environ, time.time(), runtime)
    runtime.runtime().close()


def _load(random, day):
    return random.choice((0, 1)) if day % 7 in (4, 5) else random.randint(2, 5)


def _session(random, folder, number, start, left):
    (job, file), age = random.choice(JOBS), number / (number + left)
    steps = [{"kind": "prompt", "text": job}]
    for _ in range(random.randint(2, 7)):
        steps += [_ran(f"rg -n total {os.path.dirname(file)}"), {"action": "read", "files": [file], "status": "ok"}]
        steps += [{"action": "edit", "files": [file], "status": "ok"}, _ran("pytest -q", "41 passed in 2.1s")]
    for error, cure, early, late in SETBACKS:
        if random.random() < early + (late - early) * age:
            steps += [_ran("pytest -q", f"E   {error}", 1), _ran(cure), _ran("pytest -q", "41 passed in 2.3s")]
    steps.append({"kind": "reply", "text": f"Done. The change is in {file}, and the tests pass."})
    if left <= 2 * len(STATEMENTS) + 1 and left != 4:
        steps.append({"kind": "prompt", "text": STATEMENTS[left % len(STATEMENTS)]})
        steps.append({"kind": "reply", "text": "Understood."})
    session = {"agent": random.choice(AGENTS), "session": f"sample-{number}", "folder": str(folder), "branch": "main"}
    return [{"kind": "tool", **session, "id": n + 1, "time": start + 25 * n, **step} for n, step in enumerate(steps)]


def _ran(command, output="", exit_code=0):
    return {"command": command, "output": output, "exit_code": exit_code}


def _plan(memory, folder):
    table = memory.add_task("Add the refunds table", state="done", project=folder)
    api = memory.add_task(
        "Accept partial refunds",
        state="active",
        next_action="Validate the amount",
        depends_on=[table.id],
        project=folder,
    )
    memory.add_task("Backfill old refunds", depends_on=[api.id, table.id], project=folder)
    memory.add_task("Switch to the new tax service", blocker="Its sandbox keys have not arrived", project=folder)
    guesses = [
        HypothesisChange(text="The cache is cold", status="ruled_out", evidence=("The second run is as slow",)),
        HypothesisChange(text="Totals are worked out for each line", status="supported", evidence=(JOBS[2][1],)),
    ]
    thread = memory.save_thread(question="Why is checkout slow with many items?", hypotheses=guesses, project=folder)
    branches = ("Each line fetches its own tax rate", "The discount rules are parsed each time")
    changes = [HypothesisChange(text=text, parent=thread.hypotheses[1].id) for text in branches]
    memory.save_thread(thread.id, hypotheses=changes, next_action="Count the queries for 60 items", project=folder)


def _play(memory, folder, number, start):
    (job, file), runtime = JOBS[number % len(JOBS)], InProcess(memory.config)
    calls = iter(range(1000))

    def send(name, **fields):
        payload = {"session_id": f"live-{number}", "cwd": str(folder), "hook_event_name": name, **fields}
        handle("claude-code", json.dumps(payload).encode(), os.environ, time.time(), runtime)
        clock.return_value += 20

    def shell(command, name="PostToolUse", **result):
        result = result or {"tool_response": {"stdout": "", "stderr": ""}}
        send(name, tool_name="Bash", tool_input={"command": command}, tool_use_id=f"{number}-{next(calls)}", **result)

    with _clock(start) as clock:
        send("SessionStart", source="startup")
        send("UserPromptSubmit", prompt=job)
        old, new = "    return sum(line.price for line in lines)", "    return sum(line.cents for line in lines)"
        edit = {"file_path": str(folder / file), "old_string": old, "new_string": new}
        (folder / file).write_text((folder / file).read_text().replace(old, new))
        send("PostToolUse", tool_name="Edit", tool_input=edit, tool_response={}, tool_use_id=f"{number}-edit")
        error, cure, *_ = SETBACKS[2 + number % 2]
        shell("pytest -q", "PostToolUseFailure", error=f"Exit code 1\nE   {error}")
        shell(cure)
        shell("pytest -v | cat", tool_response={"stdout": LONG_RUN, "stderr": ""})
        shell("pytest -q", tool_response={"stdout": "401 passed in 8.0s", "stderr": ""})
        if number % 2 == 0:
            send("PreToolUse", tool_name="Bash", tool_input={"command": "git push --force origin main"})
        shell("git push --force-with-lease")
        send("Stop", last_assistant_message=f"Done: {file} now works in whole cents, and the tests pass.")
        send("SessionEnd")
    runtime.runtime().close()


@contextmanager
def _clock(at):
    with patch("time.time", return_value=at) as clock:
        yield clock
