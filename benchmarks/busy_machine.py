"""Whether a session gets its brief and its gates with 16 busy processes on two cores, and no worker yet.

The home is as `setup`, an import of one project's real history and two rules leave it. Every other session starts in a
new worktree. A hook counts only if it answers within the time that Claude Code gives it.
"""

import contextlib
import json
import os
import subprocess
import sys
import time
import uuid

from benchmarks import bench
from benchmarks.hook_latency import installed_command
from hardwon.agents.claude_code.install import TIMEOUTS
from hardwon.claims.notes import INSTRUCTION
from hardwon.worker import control as worker

SESSIONS, BUSY = 4, 16
RULE = "Keep migrations reversible"


@contextlib.contextmanager
def busy():
    """In this process's session, or Linux would give all of them together no more time than one hook."""
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    spin = "import time\nend = time.time() + 120\nwhile time.time() < end: pass"
    processes = [subprocess.Popen([sys.executable, "-I", "-S", "-c", spin]) for _ in range(BUSY)]
    try:
        yield
    finally:
        for process in processes:
            process.kill()
            process.wait()


def answer(command, payload, seconds):
    """Also how long it took."""
    start, printed = time.monotonic(), b""
    with contextlib.suppress(subprocess.TimeoutExpired):
        printed = subprocess.check_output(command, shell=True, input=json.dumps(payload).encode(), timeout=seconds)
    return json.loads(printed or "{}"), time.monotonic() - start


def main(sessions=SESSIONS):
    with bench.scratch(model=True) as folder:
        logs, project = bench.real_logs(folder) / "claude-code/git-sync", bench.new_project(folder, "shop")
        git = ["git", "-C", project, "-c", "user.name=dev", "-c", "user.email=dev@example.com"]
        for arguments in (["init"], ["commit", "--allow-empty", "-m", "Start"]):
            subprocess.run([*git, *arguments], check=True, capture_output=True)
        command, rules = (
            installed_command(folder),
            (["remember", one, "--kind=rule"] for one in (RULE, "Never force-push")),
        )
        for arguments in (["import", logs, "--project", project], *rules):
            subprocess.run([bench.BIN / "hardwon", *arguments], cwd=project, check=True, capture_output=True)
        os.environ["HARDWON_WORKER"], briefs, gates, ready = "on", [], [], 0
        for number in range(int(sessions)):
            place = folder / f"worktree-{number}" if number % 2 else project
            if number % 2:
                subprocess.run([*git, "worktree", "add", place], check=True, capture_output=True)
            common = {"session_id": str(uuid.uuid4()), "cwd": str(place)}
            push = {"tool_name": "Bash", "tool_input": {"command": "git push -f"}}
            for name, fields, results in (("SessionStart", {"source": "startup"}, briefs), ("PreToolUse", push, gates)):
                with busy():
                    said, seconds = answer(command, common | fields | {"hook_event_name": name}, TIMEOUTS[name])
                worker.stop(folder / "hardwon", patience=20)
                own = said.get("hookSpecificOutput", {})
                is_whole = all(
                    part in own.get("additionalContext", "") for part in (RULE, "last sessions", INSTRUCTION)
                )
                results.append((is_whole or own.get("permissionDecision") == "deny", seconds))
                ready += "that was ready" in said.get("systemMessage", "")
        for name, results, note in (("Briefs", briefs, f", {ready} from the ready copy"), ("Gates", gates, "")):
            given, slowest = sum(one for one, _ in results), max(seconds for _, seconds in results)
            result = f"{given} of {len(results)}{note}; the slowest took {slowest:.1f} s"
            bench.show(f"{name} delivered under load", result, target="all", met=given == len(results))


if __name__ == "__main__":
    main(*sys.argv[1:])
