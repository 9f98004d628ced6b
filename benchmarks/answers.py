"""Questions about real histories: does search give the answer, and does a prompt get the last word?

    python -m benchmarks.answers [QUESTIONS.jsonl] [--told FILE]

The questions quote other people's logs, so none are kept here. Each line has a `project`, a `query` and a `kind`:

answer     a search, whose first 4,000 bytes must match the regular expression `wanted`
never      a search for something that did not happen in that project, which must have no hits
overruled  a prompt on a subject where the person overruled the agent: `rejected` must not be told without `wanted`
settled    a bug report about behaviour that a conversation settled, which must be told `wanted`
needless   a prompt from the same project that needs nothing, and must be told nothing

Expressions are matched without regard to case, line breaks, asterisks and backticks. `--told` writes down what each
query got, to be judged.
"""

import argparse
import json
import os
import re
import tarfile
import time
import uuid
from collections import Counter
from pathlib import Path

import hardwon
from benchmarks import bench
from hardwon.hook.fallback import InProcess
from hardwon.hook.handle import handle
from hardwon.recall import render

FIRST_BYTES = 4000
TARGETS = {
    "answer": ("The answer is in a search's first 4,000 bytes", 80),
    "never": ("A search for what never happened has no hits", 70),
    "not alone": ("An overruled approach is not told without its correction", 100),
    "overruled": ("The correction is told", 50),
    "settled": ("A bug report is told the settled decision", 80),
    "needless": ("A prompt that needs nothing is told nothing", 90),
}


def prompter(memory):
    """Gives what the prompt hook tells a new session, with the model loaded as in the worker."""
    host = InProcess(memory.config)
    host.catch_up = lambda call: None
    if memory.config.embeddings != "off":
        host.runtime().learning_embedder()

    def told(project, prompt):
        payload = {"session_id": str(uuid.uuid4()), "cwd": str(project), "hook_event_name": "UserPromptSubmit"}
        answer = handle("claude-code", json.dumps(payload | {"prompt": prompt}).encode(), os.environ, time.time(), host)
        for path in host.runtime().spool.waiting():  # so that one question cannot answer the next
            path.unlink()
        return json.loads(answer or "{}").get("hookSpecificOutput", {}).get("additionalContext", "")

    return told


def says(text, expression):
    return bool(re.search(expression, " ".join(re.sub("[*`]", "", text).split()), re.IGNORECASE))


def outcomes(memory, folder, questions):
    """Each question, with what it got and which measures that meets."""
    told = prompter(memory)
    for question in questions:
        kind, query, project = question["kind"], question["query"], folder / question["project"]
        if kind in ("answer", "never"):
            text = render.hits(memory.search(query, project=project), query)
            text = text.encode()[:FIRST_BYTES].decode(errors="ignore")
        else:
            text = told(project, query)
        met = {kind: says(text, question["wanted"]) if "wanted" in question else not text}
        if kind == "overruled":
            met["not alone"] = met[kind] or not says(text, question["rejected"])
        yield question | {"told": text, "met": met}


def write(path, rows):
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), "utf-8")


def report(results):
    counts = Counter((measure, met) for result in results for measure, met in result["met"].items())
    for measure, (name, target) in TARGETS.items():
        if asked := counts[measure, True] + counts[measure, False]:
            share = 100 * counts[measure, True] / asked
            bench.show(name, f"{share:.0f}% ({counts[measure, True]} of {asked})", "", f"{target}%", share >= target)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("questions", nargs="?", type=Path)
    parser.add_argument("--told", type=Path)
    given = parser.parse_args()
    if not given.questions:
        parser.print_help()
        return
    questions = [json.loads(line) for line in given.questions.open(encoding="utf-8")]
    with bench.scratch(model=True) as folder, hardwon.open() as memory:
        logs = bench.real_logs(folder)
        with tarfile.open(bench.DATA / "histories.tar.xz") as archive:
            archive.extractall(logs, filter="data")
        for name in dict.fromkeys(question["project"] for question in questions):
            memory.import_logs(list(logs.glob(f"*/{name}")), project=bench.new_project(folder, name))
        memory.learn()
        results = list(outcomes(memory, folder, questions))
    report(results)
    if given.told:
        write(given.told, results)


if __name__ == "__main__":
    main()
