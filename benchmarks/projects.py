"""How real logs are grouped into projects, against the repositories that they were published in.

`python -m benchmarks.projects [--command HARDWON] [HISTORY...]`. Only released commands are used, so that another
version can be measured too. All logs go into one store, where they can be joined wrongly as well as left apart.
"""

import argparse
import sqlite3
import subprocess
import tarfile
from collections import Counter
from contextlib import closing

from benchmarks import bench

AGENTS = ("claude-code", "codex", "gemini", "opencode", "pi")


def repositories(folder, histories):
    """Each repository's folders of logs."""
    found = {}
    with tarfile.open(bench.DATA / "histories.tar.xz") as archive:
        wanted = (one for one in archive if not histories or set(one.name.split("/")) & set(histories))
        archive.extractall(folder, wanted, filter="data")
    for path in sorted((folder / "histories").glob("*")):
        if path.name != "LICENSES":
            found[path.name] = [path]
    logs = bench.real_logs(folder)
    for path in (path for agent in AGENTS for path in sorted((logs / agent).glob("*"))):
        if path.name != "synthetic" and (not histories or "logs" in histories):
            found.setdefault(path.name, []).append(path)
    return found


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.projects")
    parser.add_argument("--command", default=bench.BIN / "hardwon")
    parser.add_argument("histories", nargs="*", metavar="HISTORY", help="such as ars-ui; `logs` is the other archive")
    given = parser.parse_args()
    with bench.scratch() as folder:
        truth = {}
        for name, paths in repositories(folder, given.histories).items():
            subprocess.run([given.command, "import", *paths], check=True, capture_output=True)
            with closing(sqlite3.connect(folder / "hardwon/hardwon.db")) as store:
                select = "SELECT s.id, p.id, p.name FROM sessions s JOIN projects p ON p.id = s.project"
                rows = store.execute(select).fetchall()
            truth = {session: name for session, _, _ in rows} | truth
    found = {name: Counter() for name in truth.values()}
    for session, *project in rows:
        found[truth[session]][tuple(project)] += 1
    filed = {name: Counter({one: n for one, n in own.items() if one[1] != "unfiled"}) for name, own in found.items()}
    for name, own in sorted(found.items()):
        print(f"    {name}: " + ", ".join(f"{project} {count}" for (_, project), count in own.most_common()))
    spread = Counter(project for own in filed.values() for project in own)
    whole, mixed = sum(len(own) == 1 for own in filed.values()), sum(count > 1 for count in spread.values())
    together = sum(max(own.values(), default=0) for own in filed.values())
    bench.show(
        "Projects found",
        f"{len(spread)} for {len(found)} repositories, of which {whole} are one project; "
        f"{together} of {len(rows)} sessions are in their repository's largest",
        target="one for each repository",
        met=whole == len(found),
    )
    bench.show("Projects that mix repositories", mixed, target="none", met=not mixed)


if __name__ == "__main__":
    main()
