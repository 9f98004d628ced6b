"""The installed hook command, whole process, as a multiple of `python -I -S -c pass`. Also a search.

    python -m benchmarks.hook_latency [--keep FOLDER] [ITEMS]...

The store holds generated text (Zipf-distributed words, one project), vectors and commits. Queries are embedded by the
real model. The hook runs through `sh -c`, as hosts run it; the baseline is started directly. A million items take six
minutes to make, and with `--keep` a later run finds them in FOLDER. The sizes take turns: one is timed while another's
worker idles.
"""

import argparse
import itertools
import json
import multiprocessing
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

import hardwon
from benchmarks import bench, generated
from benchmarks.generated import TURNS, Talk
from hardwon.capture.session_queries import SessionQueries
from hardwon.index.queries import PassageQueries

CALLS, BUSY_CALLS, SEARCHES = 72, 60, 32
BACKLOG = 150  # sessions
PAUSES = (0.01, 0.01, 0.05, 0.3)  # the longer ones let background work begin, and so collide with hooks
IDLE_SECONDS = 90  # a worker rests after a sixth of this
SHELL = {"tool_name": "Bash", "tool_input": {"command": "pytest -q tests/test_cart.py | tail -40"}}


def milliseconds(command, payload=None, folder=None):
    data = json.dumps(payload).encode()
    start = time.perf_counter()
    subprocess.run(command, input=data, stdout=subprocess.PIPE, check=True, cwd=folder)
    return (time.perf_counter() - start) * 1000


def measure(name, runs, *, median=None, p95=None):
    """Each run is the arguments of `milliseconds`. The baseline is timed between them."""
    bare, ours = [], []
    for pause, run in zip(itertools.cycle(PAUSES), runs):
        time.sleep(pause)
        timings = [(bare, [[sys.executable, "-I", "-S", "-c", "pass"]]), (ours, run)]
        for times, arguments in timings if len(bare) % 8 < 4 else reversed(timings):
            times.append(milliseconds(*arguments))
    base, middle, late = statistics.median(bare), statistics.median(ours), statistics.quantiles(ours, n=20)[-1]
    text = f"median {middle:.1f} ms, {middle / base:.2f}x; p95 {late:.1f} ms, {late / base:.2f}x"
    target = (f"{median}x", middle <= median * base) if median else (f"p95 {p95}x", late <= p95 * base) if p95 else ()
    bench.show(name, text, f"bare start {base:.1f} ms", *target)


def hooks(command, project, name, talk, count=CALLS):
    fields = {
        "PreToolUse": lambda: SHELL,
        "PostToolUse": lambda: SHELL | {"tool_response": {"stdout": talk.say(300), "stderr": ""}},
        "UserPromptSubmit": lambda: {"prompt": talk.say(15)},
    }[name]
    series = uuid.uuid4()
    for number in range(count):
        common = {"session_id": f"{series}-{number // 10}", "cwd": str(project), "hook_event_name": name}
        ids = {"prompt_id": str(uuid.uuid4()), "tool_use_id": str(uuid.uuid4())}
        yield ["/bin/sh", "-c", command], common | ids | fields()


def installed_command(folder):
    subprocess.run([bench.BIN / "hardwon", "setup", "--agent", "claude-code", "--yes"], check=True, capture_output=True)
    settings = json.loads((folder / ".claude" / "settings.json").read_text())
    return settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]


def warm_worker(memory, command, project):
    """Start it, and wait until its recalls use vectors."""
    memory.start_worker()
    memory.remember("Invoices are rounded to whole cents in billing.py", project=project)
    for run, payload in hooks(command, project, "UserPromptSubmit", Talk(), 200):
        session = str(uuid.uuid4())
        milliseconds(run, payload | {"session_id": session, "prompt": "how are invoices rounded?"})
        if any("vector" in recall.paths for recall in memory.last(session=session)):
            return memory.worker_status().pid
        time.sleep(1)
    raise SystemExit("The worker never recalled by vector.")


def megabytes(pid, name):
    return int(Path(f"/proc/{pid}/status").read_text().partition(f"{name}:")[2].split()[0]) / 1024


def cpu_seconds(pid):
    return sum(int(file.read_text().split()[0]) for file in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9


def when_idle(pid, size, prompt):
    """The worker's own figures, which another size's timing does not change."""
    at_work, peak = megabytes(pid, "VmRSS"), megabytes(pid, "VmHWM")
    time.sleep(IDLE_SECONDS / 3)
    before = cpu_seconds(pid)
    time.sleep(seconds := IDLE_SECONDS / 3)
    share = (cpu_seconds(pid) - before) / seconds
    bench.show(f"Idle worker's CPU, {size:,} items", f"{share:.2%} of a core", target="0.5%", met=share < 0.005)
    memory = f"{at_work:.0f} MB at work, {peak:.0f} MB at its peak, {megabytes(pid, 'VmRSS'):.0f} MB at rest"
    bench.show(f"Worker's memory, {size:,} items", memory, target="a peak of 1,500 MB", met=peak < 1500)
    bench.show(f"First prompt after a rest, {size:,} items", f"{milliseconds(*prompt):.0f} ms")


def while_busy(memory, command, project, talk):
    """With a fresh import to learn from and to embed, which must outlast the measuring."""
    other = bench.new_project(Path.home(), "backlog")
    for number in range(BACKLOG):
        turns = [("assistant" if turn % 2 else "user", talk.say(60)) for turn in range(TURNS)]
        bench.write_session(other / f"{number}.jsonl", f"backlog-{number}", other, time.time() - 86_400, turns)
    memory.import_logs([other])
    for name in ("UserPromptSubmit", "PreToolUse", "PostToolUse"):
        left = len(SessionQueries(memory.store).unlearned(time.time(), BACKLOG))
        runs, target = hooks(command, project, name, talk, BUSY_CALLS), 6 if name == "UserPromptSubmit" else None
        measure(f"{name} hook during background work ({left} sessions to learn)", runs, p95=target)
    assert PassageQueries(memory.store).to_embed(memory.embedder().model, 1), "the backlog ran out"


def copy_store(folder, kept, size, talk):
    """Returns its project."""
    home, project = generated.kept(kept, size)
    shutil.copytree(home, folder / "hardwon", dirs_exist_ok=True)
    os.sync()
    with hardwon.open() as memory:
        memory.remember("Never force-push", kind="rule", project=project)
        memory.search("reads the commits", project=project)
        generated.embed_at_random(memory, talk.random)
    return project


def at_size(size, kept, turn):
    """It begins with the `turn`, a lock that is held for all that is timed or takes CPU."""
    talk = Talk(1)
    with bench.scratch(model=True, HARDWON_WORKER="off", HARDWON_WORKER_IDLE_SECONDS=str(IDLE_SECONDS)) as folder:
        try:
            command = installed_command(folder)
            project = copy_store(folder, kept, size, talk)
            os.environ["HARDWON_WORKER"] = "on"
            with hardwon.open() as memory:
                pid = warm_worker(memory, command, project)
            for name, target in (("PreToolUse", 1.3), ("PostToolUse", 1.3), ("UserPromptSubmit", 3 + 3 * (size > 1e5))):
                measure(f"{name} hook, {size:,} items", hooks(command, project, name, talk), median=target)
            searches = (([bench.BIN / "hardwon", "search", talk.say(6)], None, project) for _ in range(SEARCHES))
            measure(f"hardwon search, {size:,} items", searches, median=8 if size <= 1e5 else None)
        finally:
            turn.release()
        if Path("/proc").is_dir():
            when_idle(pid, size, next(hooks(command, project, "UserPromptSubmit", talk)))
        with hardwon.open() as memory:
            assert memory.worker_status().pid == pid, "the worker was replaced during the run"
            if size <= 1e5:
                with turn:
                    warm_worker(memory, command, project)  # it may have rested again meanwhile
                    while_busy(memory, command, project, talk)


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.hook_latency")
    parser.add_argument("--keep", type=lambda name: Path(name).resolve(), metavar="FOLDER")
    parser.add_argument("sizes", nargs="*", type=int, default=[100_000, 1_000_000], metavar="ITEMS")
    given = parser.parse_args()
    turn, runs = multiprocessing.Lock(), []
    with tempfile.TemporaryDirectory(prefix="stores-") as stores:
        kept = given.keep or Path(stores)
        with bench.scratch(model=True):
            for size in given.sizes:
                generated.kept(kept, size)
        for size in given.sizes:  # each in a process, for an environment of its own
            turn.acquire()
            runs.append(multiprocessing.Process(target=at_size, args=(size, kept, turn)))
            runs[-1].start()
        for run in runs:
            run.join()
    if any(run.exitcode for run in runs):
        raise SystemExit("A size could not be measured.")


if __name__ == "__main__":
    main()
