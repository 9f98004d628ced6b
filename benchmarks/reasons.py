"""Whether a bug report about behaviour that a commit message settled brings that decision, through the prompt hook.

    python -m benchmarks.reasons REPORTS.jsonl CLONES [--logs FOLDER]

A report is `{"repository": NAME, "commit": HASH, "report": TEXT, "decision": [WORDS, ...]}`. It counts if the hook's
answer holds any of those words of the message. CLONES and FOLDER have a folder for each NAME. Reports quote other
people's repositories, so they are not kept here.
"""

import argparse
import json
import os
import time
import uuid
from pathlib import Path

import hardwon
from benchmarks import bench
from hardwon.hook.fallback import InProcess
from hardwon.hook.handle import handle


def told(host, project, prompt):
    payload = {"session_id": str(uuid.uuid4()), "cwd": str(project), "hook_event_name": "UserPromptSubmit"}
    answer = handle("claude-code", json.dumps(payload | {"prompt": prompt}).encode(), os.environ, time.time(), host)
    return json.loads(answer or "{}").get("hookSpecificOutput", {}).get("additionalContext", "")


def measure(memory, reports, clones):
    for mode in ("text only", "hybrid"):
        host = InProcess(memory.config)
        host.catch_up = lambda call: None
        if mode == "hybrid":
            host.runtime().learning_embedder()
        answers = [(one, told(host, clones / one["repository"], one["report"])) for one in reports]
        for path in host.runtime().spool.waiting():  # so that no report is stored, and answers another
            path.unlink()
        named = sum(f"commit {one['commit'][:7]}" in text for one, text in answers)
        settled = sum(any(words in text for words in one["decision"]) for one, text in answers)
        share = 100 * settled / len(reports)
        bench.show(
            f"Bug reports that bring the decision, {mode}",
            f"{share:.0f}% ({settled} of {len(reports)}); {named} bring that very commit",
            target="80%",
            met=share >= 80,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("reports", type=Path, nargs="?")
    parser.add_argument("clones", type=Path, nargs="?", default=Path())
    parser.add_argument("--logs", type=Path, help="so that commits compete with sessions for the budget")
    given = parser.parse_args()
    if not given.reports:
        parser.print_help()
        return
    reports = [json.loads(line) for line in given.reports.read_text("utf-8").splitlines()]
    with bench.scratch(model=True), hardwon.open() as memory:
        for name in dict.fromkeys(one["repository"] for one in reports):
            if given.logs:
                memory.import_logs([given.logs / name], project=given.clones / name)
            memory.search(name, project=given.clones / name)  # which makes it a project
        memory.learn()
        measure(memory, reports, given.clones.resolve())


if __name__ == "__main__":
    main()
