"""The real Claude Code and Codex logs through `hardwon import`: counts, time and memory."""

import csv
import json
import os
import shutil
import subprocess
import sys
import time

from benchmarks import bench

RUNS = 5
AGENTS = ("claude-code", "codex")
BARE_PASS = """
import json, pathlib, sys
for folder in sys.argv[1:]:
    for path in pathlib.Path(folder).rglob("*.jsonl"):
        for line in path.open("rb"):
            try:
                json.loads(line)
            except ValueError:
                pass
"""


def timed(*command):
    """Whole-process seconds, peak megabytes of the largest process, stdout, and CPU seconds of all processes."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.PIPE)
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, output
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return time.perf_counter() - start, megabytes, output, usage.ru_utime + usage.ru_stime


def main():
    with bench.scratch() as folder:
        logs = bench.real_logs(folder)
        folders, bare, ours = [logs / agent for agent in AGENTS], [], []
        for _ in range(RUNS):
            shutil.rmtree(folder / "hardwon", ignore_errors=True)
            bare.append(timed(sys.executable, "-c", BARE_PASS, *folders))
            ours.append(timed(bench.BIN / "hardwon", "import", "--json", *folders))
        again = timed(bench.BIN / "hardwon", "import", "--json", *folders)
        with (logs / "counts.csv").open() as file:
            rows = [row for row in csv.DictReader(file) if row["agent"] in AGENTS]
    new, (seconds, *_), (base, *_) = json.loads(ours[0][2]), min(ours), min(bare)
    listed = {name: sum(int(row[name]) for row in rows) for name in ("sessions", "prompts", "calls", "failed")}
    bench.show(
        "Import counts",
        f"{new['sessions']} sessions, {new['prompts']} prompts ({new['rejection_notes']} typed while rejecting), "
        f"{new['tool_calls']} calls, {new['failed_tool_calls']} failed ({new['hidden_failures']} hidden)",
        "counts.csv " + ", ".join(f"{count} {name}" for name, count in listed.items()),
    )
    result = f"{seconds:.2f} s, {seconds / base:.1f}x; {again[0]:.2f} s when nothing is new"
    bench.show(f"Import time, best of {RUNS}", result, f"json.loads pass {base:.2f} s", "3x", seconds <= 3 * base)
    cpu, bare_cpu = (min(run[3] for run in runs) for runs in (ours, bare))
    bench.show("Import CPU time, all processes", f"{cpu:.2f} s, {cpu / bare_cpu:.1f}x")
    peak = max(run[1] for run in ours)
    bench.show("Import memory, largest process", f"{peak:.0f} MB", target="500 MB", met=peak < 500)


if __name__ == "__main__":
    main()
