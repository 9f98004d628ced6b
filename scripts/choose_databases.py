"""Lists the tests whose run on PostgreSQL can wait for `./check --full`, since others run all their queries there.

usage: python -m scripts.choose_databases
"""

import ast
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from tests.support import query_log
from tests.support.marks import SQLITE_IS_ENOUGH

# These are about the databases themselves, or about what happens to whole stores.
FOLDERS = ("exchange", "forgetting", "repair", "retention", "runtime", "store", "syncing", "teams", "upgrade")
# A test that knows which database it has, writes side by side, or stores what only one of them takes.
SIGNS = re.compile(r"postgres|database|[Tt]hread(?:ing|Pool|\()|\\x00|\\0|\\ud|store\.(?:execute|insert)")


def pytest(*arguments, **variables):
    command = [sys.executable, "-m", "pytest", "-q", *arguments]
    return subprocess.run(command, env=os.environ | variables, stdout=subprocess.PIPE, text=True, check=True).stdout


def on_both_databases():
    """The tests as they run on SQLite."""
    ids = set(pytest("--collect-only").splitlines())
    return sorted(
        id for id in ids if (twin := re.sub(r"(?<=[\[-])sqlite(?=[\]-])", "postgres", id)) != id and twin in ids
    )


def needs_both(test):
    file, name = test.split("::")
    text = Path(file).read_text("utf-8")
    sources = (ast.get_source_segment(text, node) for node in ast.parse(text).body if getattr(node, "name", "") == name)
    return Path(file).parts[1] in FOLDERS or any(map(SIGNS.search, sources))


def spared(log):
    queries = defaultdict(set)
    for line in log:
        test, _, query = line.rpartition("\t")
        queries[test.partition("[")[0]].add(query)
    others = sorted(test for test in queries if test and not needs_both(test))
    covered = {query for test in queries if test not in others for query in queries[test]}
    while others and queries[best := max(others, key=lambda test: len(queries[test] - covered))] - covered:
        covered |= queries[best]
        others.remove(best)
    return others


def main():
    SQLITE_IS_ENOUGH.write_text("")
    with tempfile.NamedTemporaryFile("r", encoding="utf-8") as log:
        pytest(*on_both_databases(), **{query_log.VARIABLE: log.name})
        SQLITE_IS_ENOUGH.write_text("".join(f"{test}\n" for test in spared(log.read().splitlines())))


if __name__ == "__main__":
    main()
