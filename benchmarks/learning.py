"""CPU time that one more call costs in a session of 500 calls and in one of 10,000, with all the learning it causes.

    python -m benchmarks.learning [CALLS]...

The session's past is real Claude Code sessions, strung together into one log. The same made-up turns then follow at
each size, through the hooks and with a log that grows. Counted is all that is done beside a tool's hooks: storing the
spool and the log, learning, and publishing. The worker does that after every call and message. With no worker, the
prompt and Stop hooks do, and they are timed as whole processes. A memory is tied to an edited file, so that outcomes
are weighed.
"""

import json
import random
import shutil
import subprocess
import sys
import time
from datetime import UTC, datetime

import hardwon
from benchmarks import bench
from benchmarks.stress import made_up
from hardwon.agents.logfile import LogFile
from hardwon.hook.fallback import InProcess
from hardwon.hook.handle import handle
from hardwon.runtime.drain import drain

SIZES = (500, 10_000)
ALLOWED = 1.5
TASKS = 3  # in a turn, of about three calls each
SESSION = "long"


def write_past(logs, path, project, calls):
    """The calls are 10 s apart, on average, and the last was an hour ago."""
    rows, made, files = [], 0, sorted((logs / "claude-code").rglob("*.jsonl"))
    for number, file in enumerate([file for file in files if not file.name.startswith("agent-")] * 9):
        said = [row for row in LogFile(file).records() if row.get("type") in ("user", "assistant")]
        for line in map(json.dumps, said):
            row = json.loads(line.replace("toolu_", f"toolu_{number}_").replace(said[0]["cwd"], str(project)))
            rows.append(row | {"sessionId": SESSION, "uuid": f"past-row-{len(rows):08}", "promptId": None})
            if (made := made + ('"type": "tool_result"' in line)) == calls:
                start, step = time.time() - 3600 - calls * 10, calls * 10 / len(rows)
                return append(path, [(start + n * step, row) for n, row in enumerate(rows)])
    raise SystemExit("The logs hold too few calls.")


def append(path, rows):
    with path.open("a", encoding="utf-8") as file:
        for at, row in rows:
            print(json.dumps(row | {"timestamp": datetime.fromtimestamp(at, UTC).isoformat()}), file=file)


def payloads(project, log, chance, contents, turn):
    """One turn. The log and the files change as they would between the hooks."""
    session = made_up._Session(f"{SESSION}-{turn:04}", project, 0)
    for _ in range(TASKS):
        made_up._turn(session, chance, project / f"part_{chance.randrange(4)}.py", contents)
    common = {"session_id": SESSION, "cwd": str(project), "transcript_path": str(log), "prompt_id": f"turn-{turn}"}
    for row in session.rows:
        block, row = row["message"]["content"][0], row | {"sessionId": SESSION, "promptId": f"turn-{turn}"}
        if is_prompt := (row["type"], block["type"]) == ("user", "text"):
            if row["uuid"] != session.rows[0]["uuid"]:
                continue
            block["text"] = f"Carry on with the {made_up.word(chance)} work"
        append(log, [(time.time(), row)])
        if is_prompt:
            yield common | {"hook_event_name": "UserPromptSubmit", "prompt": block["text"]}
        elif block["type"] == "tool_use":
            call = common | {"tool_name": block["name"], "tool_input": block["input"], "tool_use_id": block["id"]}
            yield call | {"hook_event_name": "PreToolUse"}
            for path, lines in contents.items() if "file_path" in block["input"] else ():
                path.write_text("".join(line + "\n" for line in lines), "utf-8")
        elif block.get("is_error"):
            yield call | {"hook_event_name": "PostToolUseFailure", "error": block["content"]}
        elif block["type"] == "tool_result":
            result = row["toolUseResult"] or {"stdout": block["content"]}
            yield call | {"hook_event_name": "PostToolUse", "tool_response": result}
    yield common | {"hook_event_name": "Stop", "last_assistant_message": block["text"]}


def as_worker(memory, payload):
    host = InProcess(memory.config)
    host.catch_up = lambda call: None
    handle("claude-code", json.dumps(payload).encode(), {}, time.time(), host)
    start = bench.cpu_seconds()
    if payload["hook_event_name"] != "PreToolUse":
        drain(memory.store, memory.config)
        memory.study()
    return bench.cpu_seconds() - start


def without_worker(memory, payload):
    if "tool_name" in payload:
        handle("claude-code", json.dumps(payload).encode(), {}, time.time(), InProcess(memory.config))
        return 0
    start = bench.cpu_seconds()
    subprocess.run(
        [bench.BIN / "hardwon-hook", "claude-code"], input=json.dumps(payload).encode(), capture_output=True, check=True
    )
    if payload["hook_event_name"] == "Stop":  # on a busy machine it runs out of time, and what it leaves counts too
        drain(memory.store, memory.config)
        memory.study()
    return bench.cpu_seconds() - start


# With their numbers of turns. Outcomes are weighed every 256 calls at the larger size, and that must be counted.
WAYS = {as_worker: ("In the worker", 36), without_worker: ("With no worker", 6)}


def measure(folder, logs, size):
    """For each way: milliseconds a call, and those of a turn's end."""
    project, log = made_up.repository(folder / f"project-{size}"), folder / f"{size}.jsonl"
    write_past(logs, log, project, size)
    shutil.rmtree(folder / "hardwon", ignore_errors=True)
    chance, contents, figures, turns = random.Random(0), {}, {}, iter(range(999))
    with hardwon.open() as memory:
        memory.import_logs([log])
        memory.remember("Functions in part_0.py take an order", files=["part_0.py"], project=project)
        memory.study()
        for way, (_, count) in WAYS.items():
            spent = []
            for turn in range(1 + count):
                for payload in payloads(project, log, chance, contents, next(turns)):
                    spent += [(payload["hook_event_name"], way(memory, payload))][:turn]  # the first only warms up
            calls = sum(name == "PreToolUse" for name, _ in spent)
            ends = sum(seconds for name, seconds in spent if name == "Stop")
            figures[way] = 1000 * sum(seconds for _, seconds in spent) / calls, 1000 * ends / count
    return figures


def main(*sizes):
    sizes = [int(size) for size in sizes] or SIZES
    with bench.scratch() as folder:
        logs = bench.real_logs(folder)
        figures = [measure(folder, logs, size) for size in sizes]
    for way, (name, _) in WAYS.items():
        for column, what in enumerate(("a call, with its share of the turn's end", "the end of a turn")):
            costs = [one[way][column] for one in figures]
            result = ", ".join(f"{cost:.0f} ms at {size:,} calls" for cost, size in zip(costs, sizes, strict=True))
            growth = costs[-1] / costs[0]
            bench.show(f"{name}, {what}", f"{result}: {growth:.2f}x", target=f"{ALLOWED}x", met=growth <= ALLOWED)


if __name__ == "__main__":
    main(*sys.argv[1:])
