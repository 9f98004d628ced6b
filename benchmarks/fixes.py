"""Replays the three whole histories in time order, and counts the errors that got the right hint in time.

Each tool call goes to the hook's `handle` at its own moment. A session is imported and learned from only once it is
over, so a hint can rest only on earlier sessions. An occurrence is a session in which the error appeared.

`FIXABLE` is model-labelled, from reading the failed calls and what followed them. It shares no code with the product.
It holds each error of a command or a skill that appears in two or more sessions of a project, and for which those
sessions show a cure that is not a change to the code. Errors of the hosts' file tools are left out. A hint is right if
it matches the cure of an error that the output shows. Every other hint counts as wrong. The learner was developed on
these same histories.
"""

import json
import os
import re
import statistics
import sys
import time
from collections import defaultdict

import hardwon
from benchmarks import bench, histories
from hardwon.capture import places
from hardwon.fixes import snapshot as fixes
from hardwon.hook.fallback import InProcess
from hardwon.hook.handle import handle
from hardwon.text.plain import clean

OUTSIDE = "outside the sandbox"
# For each error: what its output holds, and what a right hint holds after the words "failed with".
FIXABLE = {
    "context-evaluator": {
        "the wrapper has no bun subcommand": (r"unrecognized subcommand 'bun'", r"`(rtk test )?bun "),
        "unformatted code": (r"Formatter would have printed", r"lint:fix"),
        "unsorted imports": (r"imports and exports are not sorted", r"lint:fix"),
        "the wrapper has no git -C": (r"unexpected argument '-C'", r"without `-C|`(rtk )?git (?!-C)"),
        "BSD cat has no -A": (r"cat: illegal option -- A", r"od -c|cat -[etv]"),
        "a script run from a subfolder": (r"Script not found", r"top of the project|cd "),
        "adding an ignored file": (r"paths are ignored by", r"without `\S*dist"),
        "tests pick up leftover clones": (r"tmp/clones/\S+(\.test\.|__tests)", r"rm -rf \S*tmp/clones"),
        "there is no commit skill": (r"Unknown skill: commit", r"git commit"),
    },
    "git-sync": {
        "the sandbox forbids listening": (r"failed to listen on a port.*not permitted", OUTSIDE),
        "the sandbox forbids GitHub's API": (r"error connecting to api\.github\.com", OUTSIDE),
        "the sandbox forbids DNS": (r"dial tcp: lookup \S+ no such host", OUTSIDE),
        "the sandbox forbids new branches": (r"cannot lock ref", OUTSIDE),
        "the sandbox forbids Go's cache": (r"go-build/\S+ operation not permitted", f"GOCACHE=|{OUTSIDE}"),
        "go is not on the PATH": (r"command not found: go\b", r"mise exec"),
        "a stale index lock": (r"index\.lock': File exists", r"rm (-f )?\S*index\.lock"),
        "the user's git config breaks a test": (r"FAIL: TestClientSyncEndToEnd", r"GIT_CONFIG_GLOBAL"),
        "gofmt given Markdown": (r"\.md:1:1: illegal character", r"without `\S+\.md|`gofmt (?![^`]*\.md)"),
        "unformatted code": (r"To fix: mise run fmt", r"mise run fmt|gofmt (-s )?-w"),
        "zsh finds no match for a pattern": (r"no matches found: ", r"['\"]\S*\*\S*['\"]"),
        "a task folder read as a file": (r"mise-tasks/lint: Is a directory", r"`ls "),
    },
    "session-bridge": {"mocha is not a direct dependency": (r'Command "mocha" not found', r"pnpm test|mocha\.js")},
}
REQUIRED = "the wrapper has no bun subcommand"


def hint_for(runtime, project, event):
    """The call as Claude Code would report it, whichever agent made it."""
    call = event.call
    payload = {"session_id": "replay-" + event.session.id, "cwd": str(project), "tool_use_id": event.key}
    payload |= {"tool_name": "Bash" if call.action == "shell" else call.tool, "tool_input": {"command": call.subject}}
    if call.status == "failed":
        payload |= {"hook_event_name": "PostToolUseFailure", "error": call.output}
    else:
        payload |= {"hook_event_name": "PostToolUse", "tool_response": {"stdout": call.output}}
    answer = json.loads(handle("claude-code", json.dumps(payload).encode(), os.environ, time.time(), runtime) or "{}")
    for path in runtime.runtime().spool.waiting():  # only the logs may teach
        path.unlink()
    context = answer.get("hookSpecificOutput", {}).get("additionalContext", "")
    return next((line for line in context.split("\n") if line.startswith("- fix")), "")


def timeline(logs, name):
    moments = []
    for logged in histories.in_order(logs, name):
        calls = {event.key: event for event in logged.events if event.call}.values()
        moments += [(event.at, 0, event) for event in calls if event.call.action in ("shell", "other")]
        moments.append((max(event.at for event in logged.events), 1, logged.path))
    return [(is_end, what) for _, is_end, what in sorted(moments, key=lambda moment: moment[:2])]


def replay(memory, logs, project, times):
    """For each labelled error, whether each of its sessions got the right hint. And all the hints, right or not."""
    runtime, labels = InProcess(memory.config), FIXABLE[project.name]
    sessions, hints = defaultdict(dict), []
    for is_end, what in timeline(logs, project.name):
        if is_end:
            memory.import_logs([what], project=project)
            memory.study()
            continue
        output, hint = clean(what.call.output), hint_for(runtime, project, what)
        # Output that only quotes an error, as a file or a commit message can, is no occurrence of it.
        counts = what.call.status == "failed" or hint or re.search(r"2>&1 *\|", what.call.subject)
        shown = [name for name, (error, _) in labels.items() if counts and re.search(error, output)]
        right = [name for name in shown if re.search(labels[name][1], hint.partition("failed with")[2])]
        for name in shown:
            sessions[name][what.session.id] = sessions[name].get(what.session.id) or name in right
        if hint:
            hints.append((bool(right), hint, what.call.subject))
            place, start = places.locate(project), time.perf_counter()
            fixes.fix_for_output(memory.config.home, place, output)
            times.append(1000 * (time.perf_counter() - start))
    return {name: list(sessions[name].values()) for name in labels}, hints


def main():
    errors, hints, times = {}, [], []
    with bench.scratch() as folder, hardwon.open() as memory:
        logs = bench.real_logs(folder)
        for name in histories.PROJECTS:
            found, given = replay(memory, logs, bench.new_project(folder, name), times)
            errors |= {f"{name}: {error}": hinted for error, hinted in found.items() if len(hinted) > 1}
            hints += given
    for name, hinted in errors.items():
        first = f"first right at occurrence {hinted.index(True) + 1}" if any(hinted) else "never right"
        print(f"  {name}: {len(hinted)} sessions, {sum(hinted)} with the right hint, {first}")
    for least in (3, 2):
        timely = [any(hinted[:3]) for hinted in errors.values() if len(hinted) >= least]
        share = 100 * sum(timely) / len(timely)
        measure = f"Fixable errors of {least} or more sessions with the right hint by their third occurrence"
        bench.show(measure, f"{share:.0f}% ({sum(timely)} of {len(timely)})", target="80%", met=share >= 80)
    repeats = [one for hinted in errors.values() for one in hinted[1:]]
    bench.show("Recurrences with the right hint", f"{100 * sum(repeats) / len(repeats):.0f}% of {len(repeats)}")
    wrapper = any(errors[f"context-evaluator: {REQUIRED}"][:3])
    bench.show("The wrapper with no bun subcommand", "hinted" if wrapper else "missed", target="hinted", met=wrapper)
    wrong = [(hint, command) for right, hint, command in hints if not right]
    bench.show("Wrong hints", f"{len(wrong)} of {len(hints)}")
    bench.show("Finding the error and its fix", f"median {statistics.median(times):.2f} ms, most {max(times):.2f} ms")
    for hint, command in wrong if "--wrong" in sys.argv else ():
        print(f"  {command[:100]!r}\n    {hint}")


if __name__ == "__main__":
    main()
