"""For tests whose queries other tests already run on PostgreSQL."""

from pathlib import Path

import pytest

SQLITE_IS_ENOUGH = Path(__file__).with_name("sqlite_is_enough.txt")  # written by scripts/choose_databases.py
ONE_DATABASE = pytest.mark.parametrize(
    "database", ["sqlite", pytest.param("postgres", marks=pytest.mark.full)], indirect=True
)
