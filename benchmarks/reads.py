"""The time that Hardwon's hooks add to one read in the real Claude Code, as a multiple of `python -I -S -c pass`.

A scripted model asks for one file after another, and a read takes from one request to the next. Sessions with and
without the hooks take turns. The model answers after a pause, as a real one does, which is not counted.
"""

import itertools
import json
import statistics
import subprocess
import sys

import hardwon
from benchmarks import bench
from benchmarks.hook_latency import installed_command, milliseconds, warm_worker
from tests.rig import clients

READS, ROUNDS, PAUSE = 30, 3, 0.1
NO_HOOKS = ["--settings", json.dumps({"disableAllHooks": True})]


def session(project, arguments=()):
    steps = [{"read": f"{number}.txt", "pause": PAUSE} for number in range(READS)]
    requests = clients.claude_code(project, "Read them all", steps, arguments=arguments).requests
    times = [request["at"] for request in requests if request["purpose"] == "main"]
    return [(later - earlier - PAUSE) * 1000 for earlier, later in itertools.pairwise(times)][2:]


def main():
    with bench.scratch(model=True, HARDWON_WORKER="on") as folder, hardwon.open() as memory:
        project = bench.new_project(folder, "shop")
        subprocess.run(["git", "init", "-q", project], check=True)
        for number in range(READS):
            (project / f"{number}.txt").write_text(f"line {number}\n" * 100)
        warm_worker(memory, installed_command(folder), project)
        for rule, target in (("Never force-push", 1), ("Never read .env", None)):
            memory.remember(rule, kind="rule", project=project)
            bare, ours, without = [], [], []
            for _ in range(ROUNDS):
                bare += [milliseconds([sys.executable, "-I", "-S", "-c", "pass"]) for _ in range(READS)]
                ours += session(project)
                without += session(project, NO_HOOKS)
            base, added = statistics.median(bare), statistics.median(ours) - statistics.median(without)
            bench.show(
                f'Added to a read, with the gate "{rule}"',
                f"{added:.1f} ms, {added / base:.2f}x",
                f"bare start {base:.1f} ms; a read without hooks {statistics.median(without):.1f} ms",
                *(("under 1x", added < base) if target else ()),
            )


if __name__ == "__main__":
    main()
