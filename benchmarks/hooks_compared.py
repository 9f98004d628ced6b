"""This installation's hooks beside another's, taking turns in one run, so that the machine's mood hits both alike.

    python -m benchmarks.hooks_compared OTHER/bin/hardwon

Each has a home of its own, with one project's real history and a gate. Without a second installation, this one is
compared with itself, which shows the noise.
"""

import json
import os
import statistics
import subprocess
import sys
import time
import uuid

from benchmarks import bench

CALLS = {"on": 150, "off": 20}  # with the worker, and without it
SHELL = {"tool_name": "Bash", "tool_input": {"command": "pytest -q tests/test_cart.py | tail -40"}}
OUTPUT = "".join(f"tests/test_cart.py::test_total_{number} PASSED\n" for number in range(40))
HOOKS = {
    "PreToolUse": SHELL,
    "PostToolUse": SHELL | {"tool_response": {"stdout": OUTPUT, "stderr": ""}},
    "UserPromptSubmit": {"prompt": "Why does the sync of a large repository run out of memory?"},
    "SessionStart": {"source": "startup"},
}


class Installation:
    def __init__(self, program, home, project):
        self.program, self.project = program, project
        self.variables = os.environ | {"HOME": str(home), "HARDWON_HOME": str(home / "hardwon")}
        home.mkdir()
        self.run("setup", "--agent", "claude-code", "--yes")
        settings = json.loads((home / ".claude/settings.json").read_text())
        self.command = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]

    def run(self, *arguments):
        subprocess.run(
            [self.program, *arguments], env=self.variables, cwd=self.project, capture_output=True, check=True
        )

    def milliseconds(self, payload):
        start = time.perf_counter()
        data = json.dumps(payload).encode()
        subprocess.run(self.command, shell=True, input=data, env=self.variables, stdout=subprocess.PIPE, check=True)
        return (time.perf_counter() - start) * 1000


def compare(pair, name, worker):
    times = {one: [] for one in pair}
    for number in range(CALLS[worker]):
        common = {"session_id": f"{name}-{worker}-{number // 10}", "cwd": str(pair[0].project), "hook_event_name": name}
        payload = common | HOOKS[name] | {"prompt_id": str(uuid.uuid4()), "tool_use_id": str(uuid.uuid4())}
        for one in pair[:: 1 if number % 2 else -1]:
            times[one].append(one.milliseconds(payload))
    ours, other = (statistics.median(times[one]) for one in pair)
    has_target = sys.argv[1:] and worker == "off" and name != "SessionStart"
    result = f"{ours:.1f} ms, {ours / other:.2f} of the other's {other:.1f} ms"
    bench.show(f"{name}, worker {worker}", result, "", *(("0.5", ours <= other / 2) if has_target else ()))


def main():
    programs = [bench.BIN / "hardwon", os.path.abspath(sys.argv[1]) if sys.argv[1:] else bench.BIN / "hardwon"]
    with bench.scratch() as folder:
        logs, project = bench.real_logs(folder) / "claude-code/git-sync", bench.new_project(folder, "shop")
        subprocess.run(["git", "init", "-q", project], check=True)
        pair = [Installation(program, folder / f"home-{n}", project) for n, program in enumerate(programs)]
        for one in pair:
            for command in (["import", logs, "--project", project], ["gate", "add", "make wipe"], ["learn"]):
                one.run(*command)
        for name in HOOKS:
            compare(pair, name, "off")
        try:
            for one in pair:
                one.variables["HARDWON_WORKER"] = "on"
                one.run("learn")
                one.run("worker", "start")
            for name in HOOKS:
                compare(pair, name, "on")
        finally:
            for one in pair:
                one.run("worker", "stop")


if __name__ == "__main__":
    main()
