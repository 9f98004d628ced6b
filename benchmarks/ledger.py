"""Survival on the real histories, against a plain replay; and what the ledger adds to a tool hook.

The repositories are not at hand, so each file that an agent created is rebuilt from its patches, with an author on
every line. Where every later patch applies, the replay knows exactly what has survived.
"""

import statistics
import subprocess
import time
from collections import Counter
from difflib import SequenceMatcher
from pathlib import Path

import hardwon
from benchmarks import bench
from benchmarks.histories import PROJECTS
from hardwon.capture import places
from hardwon.capture.event_queries import EventQueries
from hardwon.core.model import Event, SessionRef, ToolCall
from hardwon.ledger import recorded
from hardwon.ledger.journal import Journal


def bare(line):
    return "".join(line.split()).rstrip(",;")


def replaced(old, new, author):
    made = []
    matcher = SequenceMatcher(None, [bare(line) for line, _ in old], list(map(bare, new)), autojunk=False)
    for tag, start, _, first, last in matcher.get_opcodes():
        made += [(line, old[start + n][1] if tag == "equal" else author) for n, line in enumerate(new[first:last])]
    return made


def applied(content, body, author):
    """None if a hunk has no one place."""
    for hunk in filter(None, "\n".join("\0" if line.startswith("@@") else line or " " for line in body).split("\0")):
        old, new = ([line[1:] for line in hunk.split("\n") if line and line[0] in signs] for signs in (" -", " +"))
        text, wanted = [bare(line) for line, _ in content], list(map(bare, old))
        found = [at for at in range(len(text)) if text[at : at + len(old)] == wanted]
        if len(found) != 1:
            return None
        span = slice(found[0], found[0] + len(old))
        content[span] = replaced(content[span], new, author)
    return content


def rebuilt(store, rows):
    files, broken = {}, set()
    for row in rows:
        call, path = EventQueries(store).call(row | {"id": row["event"]}), row["path"]
        body = recorded.bodies(call.patch, call.files, row["folder"], row["root"]).get(path, [])
        if row["kind"] == "write":
            files[path] = replaced(files.get(path, []), [line[1:] for line in body if line[:1] == "+"], row["event"])
        elif row["kind"] == "delete" or row["old_path"] or not applied(files.get(path, []), body, row["event"]):
            broken |= {path, row["old_path"]}
    return {path: content for path, content in files.items() if path not in broken}


def survival(memory, logs, name):
    root = Path.home() / name
    subprocess.run(["git", "init", "-q", root], check=True)
    memory.import_logs(sorted(logs.glob(f"*/{name}")), project=root)
    memory.learn()
    files = rebuilt(memory.store, recorded.of_project(memory.store, memory.project_at(places.locate(root)).id))
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text("".join(line + "\n" for line, _ in content), "utf-8")
    alive = Counter((path, author) for path, content in files.items() for line, author in content if bare(line))
    changes, whole = timed(lambda: memory.ledger(project=root).changes)
    _, blame = timed(lambda: memory.blame(max(files, key=lambda path: len(files[path])), project=root))
    errors = [abs(one.lines_surviving - alive[one.path, one.call]) for one in changes if one.path in files]
    bench.show(
        name,
        f"{len(changes)} changes, {len(errors)} replayed, {errors.count(0)} exact; "
        f"{sum(errors)} of {alive.total()} lines off; CPU s: ledger {whole:.2f}, blame {blame:.2f}",
    )


def timed(step):
    started = time.process_time()
    return step(), time.process_time() - started


def hook_costs():
    root = Path.home()
    (root / "cart.py").write_text("".join(f"    total_{n} = price(items[{n}], rate)\n" for n in range(1000)))
    session, edit = SessionRef("claude-code", "one", str(root)), ToolCall("Edit", "edit", files=("cart.py",))
    journal, event = Journal(root / "hooks", session, places.locate(root)), Event(session, "tool", "call", 0)
    for name, step in {
        "a shell call": lambda: journal.after_shell(event),
        "both hooks of an edit to 1,000 lines": lambda: (
            journal.before_edit(edit, "call"),
            journal.after_edit(event, edit),
        ),
    }.items():
        bench.show(
            f"The ledger's part of {name}", f"{statistics.median(timed(step)[1] for _ in range(200)) * 1000:.2f} CPU ms"
        )


def main():
    with bench.scratch() as folder, hardwon.open() as memory:
        logs = bench.real_logs(folder)
        for name in PROJECTS:
            survival(memory, logs, name)
        hook_costs()


if __name__ == "__main__":
    main()
