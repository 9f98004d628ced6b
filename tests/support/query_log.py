"""Notes which test runs which query, for `scripts/choose_databases.py`."""

import os
import zlib

from hardwon.store import Store

VARIABLE = "PYTEST_QUERY_LOG"  # tests clear all other variables


def start():
    """In this process and its forks, whenever the variable names a file."""
    for name in ("_cursor", "execute_many"):
        setattr(Store, name, _noting(getattr(Store, name), lambda sql, _: sql))
    Store.insert = _noting(
        Store.insert, lambda table, rows, conflict="": rows and f"INSERT {table} {list(rows[0])} {conflict}"
    )


def _noting(method, query_of):
    def noted(store, *arguments, **options):
        if (file := os.environ.get(VARIABLE)) and (query := query_of(*arguments, **options)):
            test = os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" (")[0]
            with open(file, "a", encoding="utf-8") as log:
                log.write(f"{test}\t{zlib.crc32(query.encode())}\n")
        return method(store, *arguments, **options)

    return noted
