"""Whether what is stored as typed was typed, in seven projects' histories. The labels are a model's."""

import argparse
import json
import re
import sqlite3
import subprocess
import tarfile
from contextlib import closing

from benchmarks import bench

SEEN, HELD_OUT = ("ars-ui", "cee", "code-insights", "dsa110-FLITS"), ("DataQ", "cc-backend", "meow")
TARGET = 0.99


def gist(text):
    """The labels hold only a prompt's start, and the store masks secrets."""
    return "".join(text.split())[:80]


def listed_counts():
    rows = re.findall(
        r"^\| `([\w-]+)` \|.*\| (\d+) \| \d+ \|$", (bench.DATA / "histories.md").read_text(), re.MULTILINE
    )
    return {project: int(prompts) for project, prompts in rows}


def imported(command, projects):
    """The stored prompts, the sessions, and how many of those have no folder."""
    with bench.scratch() as folder:
        with tarfile.open(bench.DATA / "histories.tar.xz", "r|xz") as archive:
            for member in archive:
                if member.name.startswith(tuple(f"histories/{project}/" for project in projects)):
                    archive.extract(member, folder, filter="data")
        logs = [folder / "histories" / project for project in projects]
        subprocess.run([command, "import", *logs], check=True, capture_output=True)
        with closing(sqlite3.connect(folder / "hardwon/hardwon.db")) as store:
            prompts = [text for (text,) in store.execute("SELECT text FROM events WHERE kind = 'prompt'")]
            return prompts, *store.execute("SELECT COUNT(*), SUM(folder = '') FROM sessions").fetchone()


def measure(name, command, projects, *, explain):
    labels = [json.loads(line) for line in (bench.DATA / "history_labels.jsonl").read_bytes().splitlines()]
    typed = {gist(label["text"]) for label in labels}  # each text is listed once, under the first project that has it
    own = {gist(label["text"]) for label in labels if label["project"] in projects}
    prompts, sessions, unfiled = imported(command, projects)
    wrong, missed = [text for text in prompts if gist(text) not in typed], own - set(map(gist, prompts))
    precision, recall = 1 - len(wrong) / len(prompts), 1 - len(missed) / len(own)
    bench.show(
        f"Typed prompts, {name}",
        f"precision {precision:.1%} ({len(wrong)} wrong of {len(prompts)}), recall {recall:.1%} ({len(missed)} missed "
        f"of {len(own)} distinct); {unfiled} of {sessions} sessions unfiled",
        f"histories.md counts {sum(listed_counts()[project] for project in projects)}",
        f"{TARGET:.0%} of each",
        min(precision, recall) >= TARGET,
    )
    for label, texts in (("wrong", wrong), ("missed", missed)) if explain else ():
        print(*(f"    {label}: {text[:160]!r}" for text in sorted(texts)), sep="\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--command", default=bench.BIN / "hardwon", help="another installation, to compare with")
    parser.add_argument("--seen-only", action="store_true", help="leave the held-out histories alone")
    parser.add_argument("--explain", action="store_true", help="list the disagreements")
    options = parser.parse_args()
    measure("four histories that the rules were made on", options.command, SEEN, explain=options.explain)
    if not options.seen_only:
        measure("three held-out histories", options.command, HELD_OUT, explain=options.explain)


if __name__ == "__main__":
    main()
