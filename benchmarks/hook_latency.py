"""The installed hook command, whole process, as a multiple of `python -I -S -c pass`.

    python -m benchmarks.hook_latency [ITEMS]...

The store is filled with generated text (Zipf-distributed words, one project) and generated vectors. Queries are
embedded by the real model. The hook runs through `sh -c`, as hosts run it; the baseline is started directly.
"""

import itertools
import json
import os
import statistics
import subprocess
import sys
import time
import uuid
from pathlib import Path

import hardwon
from benchmarks import bench
from benchmarks.generated import TURNS, Talk, fill
from hardwon.index.queries import PassageQueries

CALLS = 200
BACKLOG = 80  # sessions
PAUSES = (0.01, 0.01, 0.05, 0.3)  # the longer ones let background work begin, and so collide with hooks


def milliseconds(command, payload=None):
    data = json.dumps(payload).encode()
    start = time.perf_counter()
    subprocess.run(command, input=data, stdout=subprocess.PIPE, check=True)
    return (time.perf_counter() - start) * 1000


def measure(command, payloads):
    """Median and 95th percentile as multiples of the baseline, which is timed between the calls."""
    bare, ours = [], []
    for pause, payload in zip(itertools.cycle(PAUSES), payloads):
        time.sleep(pause)
        timings = [(bare, [sys.executable, "-I", "-S", "-c", "pass"]), (ours, ["/bin/sh", "-c", command])]
        for times, run in timings if len(bare) % 8 < 4 else reversed(timings):
            times.append(milliseconds(run, payload))
    base, median, p95 = statistics.median(bare), statistics.median(ours), statistics.quantiles(ours, n=20)[-1]
    text = f"median {median:.1f} ms, {median / base:.2f}x; p95 {p95:.1f} ms, {p95 / base:.2f}x"
    return text, f"bare start {base:.1f} ms", median / base, p95 / base


def payloads(project, name, fields, count=CALLS):
    for number in range(count):
        common = {"session_id": f"{name}-{number // 10}", "cwd": str(project), "hook_event_name": name}
        yield {**common, "prompt_id": str(uuid.uuid4()), "tool_use_id": str(uuid.uuid4()), **fields()}


def installed_command(folder):
    subprocess.run([bench.BIN / "hardwon", "setup", "--agent", "claude-code", "--yes"], check=True, capture_output=True)
    settings = json.loads((folder / ".claude" / "settings.json").read_text())
    return settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]


def warm_worker(memory, command, project):
    """Start it, and wait until its recalls use vectors."""
    memory.start_worker()
    memory.remember("Invoices are rounded to whole cents in billing.py", project=project)
    for payload in payloads(project, "UserPromptSubmit", lambda: {"prompt": "how are invoices rounded?"}, 200):
        milliseconds(["/bin/sh", "-c", command], payload | {"session_id": (session := str(uuid.uuid4()))})
        if any("vector" in recall.paths for recall in memory.last(session=session)):
            return memory.worker_status().pid
        time.sleep(1)
    raise SystemExit("The worker never recalled by vector.")


def while_busy(memory, command, project, talk, tools):
    """With a fresh import to learn from and to embed, which must outlast the measuring."""
    other = bench.new_project(project.parent, "backlog")
    for number in range(BACKLOG):
        turns = [("assistant" if turn % 2 else "user", talk.say(60)) for turn in range(TURNS)]
        bench.write_session(other / f"{number}.jsonl", f"backlog-{number}", other, time.time() - 86_400, turns)
    memory.import_logs([other])
    for name, fields in (*tools.items(), ("UserPromptSubmit", lambda: {"prompt": talk.say(15)})):
        bench.show(f"{name} hook during background work", *measure(command, payloads(project, name, fields, 60))[:2])
    model = memory.embedder().model
    assert PassageQueries(memory.store).to_embed(model, 1), "the backlog ran out"
    memory.stop_worker()
    for number in range(BACKLOG):
        memory.forget(f"backlog-{number}")


def main():
    talk, stored = Talk(), 0
    with bench.scratch(model=True, HARDWON_WORKER="on") as folder, hardwon.open() as memory:
        project = bench.new_project(folder, "shop")
        subprocess.run(["git", "init", "-q", project], check=True)
        command = installed_command(folder)
        shell = {"tool_name": "Bash", "tool_input": {"command": "pytest -q tests/test_cart.py | tail -40"}}
        tools = {
            "PreToolUse": lambda: shell,
            "PostToolUse": lambda: shell | {"tool_response": {"stdout": talk.say(300), "stderr": ""}},
        }
        for size in map(int, sys.argv[1:] or [100_000, 1_000_000]):
            memory.stop_worker()
            fill(memory, project, talk, stored, stored := size)
            pid = warm_worker(memory, command, project)
            for name, fields in tools.items():
                text, base, median, _ = measure(command, payloads(project, name, fields))
                bench.show(f"{name} hook, {size:,} items", text, base, "1.5x", median <= 1.5)
            prompts = payloads(project, "UserPromptSubmit", lambda: {"prompt": talk.say(15)})
            text, base, median, p95 = measure(command, prompts)
            target, met = ("4x, p95 8x", median <= 4 and p95 <= 8) if size <= 100_000 else ("10x", median <= 10)
            bench.show(f"Prompt hook, {size:,} items", text, base, target, met)
            assert memory.worker_status().pid == pid, "the worker was replaced during the run"
            if (status := Path(f"/proc/{pid}/status")).exists():
                peak = int(status.read_text().partition("VmHWM:")[2].split()[0]) / 1024
                bench.show(
                    f"Worker's peak memory, {size:,} items", f"{peak:.0f} MB", target="1,500 MB", met=peak < 1500
                )
            if size <= 100_000:
                while_busy(memory, command, project, talk, tools)
                memory.stop_worker()
                os.environ["HARDWON_WORKER"] = "off"
                for name, fields in (*tools.items(), ("UserPromptSubmit", lambda: {"prompt": talk.say(15)})):
                    bench.show(
                        f"{name} hook without the worker", *measure(command, payloads(project, name, fields, 20))[:2]
                    )
                os.environ["HARDWON_WORKER"] = "on"


if __name__ == "__main__":
    main()
