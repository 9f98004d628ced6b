"""CPU time and memory at the usual input, and at ten times as much.

    python -m benchmarks.scaling [SIZE]

Each size runs in a process of its own. Memory is that process's peak, less what it took to load the code.
"""

import contextlib
import json
import resource
import subprocess
import sys
import time

import hardwon
from benchmarks import bench
from benchmarks.stress import limits, made_up
from hardwon.hook.fallback import InProcess
from hardwon.hook.handle import handle

_FACTOR = 10
_ALLOWED = 15  # ten, with room for noise and for sorting
_LEAST_SECONDS, _LEAST_MEGABYTES = 0.02, 5  # a smaller figure is mostly noise, so it counts as this


def many_sessions(memory, project, size):
    yield from _history(memory, project, made_up.history(project.parent / "logs", project, size, 5, files=size))


def one_long_session(memory, project, size):
    yield from _history(memory, project, made_up.history(project.parent / "logs", project, 1, size * 3))


def live_session(memory, project, size):
    def play():
        runtime = InProcess(memory.config)
        for number in range(size * 5):
            call = {"tool_name": "Bash", "tool_use_id": f"call-{number}", "tool_input": {"command": f"make a{number}"}}
            for name in ("PreToolUse", "PostToolUse"):
                payload = {"hook_event_name": name, "session_id": "long", "cwd": str(project), **call}
                payload["tool_response"] = {"stdout": "built", "stderr": ""}
                handle("claude-code", json.dumps(payload).encode(), {}, time.time(), runtime)

    memory.remember("Run the tests before committing", kind="rule", project=project)
    yield "hooks", play
    yield "learn", memory.learn


def repeated_words(memory, project, size):
    """Prompts that hooks and the log both report, with no id to pair them by."""
    runtime, logs = InProcess(memory.config), project.parent / "logs"
    runtime.catch_up = lambda call: None
    bench.write_session(logs / "yes.jsonl", "yes", project, start := time.time() - 1e5, [("user", "yes")] * size * 10)
    payload = {"hook_event_name": "UserPromptSubmit", "session_id": "yes", "cwd": str(project), "prompt": "yes"}
    for number in range(size * 10):
        handle("claude-code", json.dumps(payload).encode(), {}, start + number, runtime)
    yield "import", lambda: memory.import_logs([logs])


def large_output(memory, project, size):
    lines = (
        f"FAILED tests/test_{n}.py::test_{n} - KeyError: 'k{n}'"
        if n % 97 == 0
        else f"worker {n % 7}: handled order {n}"
        for n in range(size * 250)
    )
    text, made = "\n".join(lines), []
    yield "compact", lambda: made.append(memory.compact(text, command="pytest", project=project))
    yield "store", memory.learn
    yield "search in it", lambda: memory.read_output(made[0].id, grep="KeyError: 'k0'")


def _history(memory, project, logs):
    yield "import", lambda: memory.import_logs([logs])
    yield "learn", memory.learn
    yield "search", lambda: [memory.search(query, project=project) for query in ("job retry", "module not found") * 5]
    yield "brief", lambda: memory.context("rename the importer", project=project)
    yield "ledger", lambda: memory.ledger(project=project)


WORKLOADS = {one.__name__: one for one in (many_sessions, one_long_session, live_session, repeated_words, large_output)}


def measure(name, size):
    """CPU seconds for each step, and megabytes for the whole."""
    for warming in (True, False):  # the first pass only loads the code
        with bench.scratch() as folder, hardwon.open() as memory:
            project, figures, before = made_up.repository(folder / "project"), {}, _peak_megabytes()
            with contextlib.chdir(project):
                for step, work in WORKLOADS[name](memory, project, 2 if warming else size):
                    start = bench.cpu_seconds()
                    work()
                    figures[step] = bench.cpu_seconds() - start
    return figures | {"memory": _peak_megabytes() - before}


def _peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def _measured_apart(name, size):
    code = f"import json; from benchmarks.scaling import measure; print(json.dumps(measure({name!r}, {size})))"
    return json.loads(subprocess.check_output([sys.executable, "-c", code], cwd=bench.ROOT))


def main(size="50", *names):
    limits.confine()
    growths = []
    for name in names or WORKLOADS:
        usual, large = (_measured_apart(name, int(size) * factor) for factor in (1, _FACTOR))
        for step in usual:
            unit, least = ("MB", _LEAST_MEGABYTES) if step == "memory" else ("s", _LEAST_SECONDS)
            growth = large[step] / max(usual[step], least)
            result = f"{usual[step]:.2f} {unit}, then {large[step]:.2f} {unit}: {growth:.1f}x"
            measured = f"Ten times the input, {name.replace('_', ' ')}, {step}"
            bench.show(measured, result, target=f"at most {_ALLOWED}x", met=growth <= _ALLOWED)
            growths.append(growth)
    return max(growths) > _ALLOWED


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
