"""Prints today's tables from the migrations: python scripts/readable_schema.py > src/hardwon/store/schema.sql"""

import re
import sqlite3
from contextlib import closing

from hardwon import wiring
from hardwon.core.loading import load
from hardwon.store import migrations

OPENING = """\
-- Today's tables, for reading. Stores are made by the numbered files in the `schema` folders, and
-- `scripts/readable_schema.py` makes this file from those.
--
-- Times are seconds since the epoch. Unknown text is '', never NULL. Flags are 0 or 1.
-- Text ids are the same on every machine. Numbers (`number`, `seq`) are this store's own, and come from `counters`.
"""
CREATED = re.compile(r"CREATE (?:UNIQUE )?(?:TABLE|INDEX) (\w+)")
ADDED = re.compile(r"ALTER TABLE (\w+) ADD COLUMN (\w+)")
BETWEEN_COLUMNS = re.compile(r",(?![^()]*\))")


def comments():
    """The lines above each table, index and added column, and the remark beside each column."""
    above, beside = {}, {}
    for file in migrations.MIGRATIONS:
        block, table, is_open, is_used = [], "", False, False
        for line in file.read_text("utf-8").removeprefix(OPENING.split("--\n")[1]).splitlines():
            code, _, remark = map(str.strip, line.partition("--"))
            if line.startswith("--"):
                block, is_used = [*block, line] if is_open else [line], False
            elif found := CREATED.match(code):
                table, above[found[1]], block = found[1], [] if is_used else block, []
            elif found := ADDED.match(code):  # one comment can cover several
                above[found.groups()], beside[found.groups()], is_used = block, remark, True
            elif code and remark:
                beside[table, code.split()[0]] = remark
            is_open = line.startswith("--")
    return above, beside


def table_lines(name, sql, above, beside):
    parts = [" ".join(part.split()) for part in BETWEEN_COLUMNS.split(sql[sql.index("(") + 1 : sql.rindex(")")])]
    yield from ["", *above.get(name, ()), f"CREATE TABLE {name} ("]
    for part in parts:
        column = name, part.split()[0]
        yield from (f"    {line}" for line in above.get(column, ()))
        yield f"    {part}{',' * (part != parts[-1])}" + (f"  -- {beside[column]}" if beside.get(column) else "")
    yield ");"


def page():
    with closing(sqlite3.connect(":memory:")) as scratch:
        scratch.executescript(";".join(migrations.statements({}, migrations.MIGRATIONS)))
        made = scratch.execute("SELECT name, tbl_name, sql FROM sqlite_master WHERE sql NOT NULL").fetchall()
    lines, (above, beside) = [], comments()
    for module in wiring.TABLES:
        lines += ["", "", f"-- {module.partition('.')[0]}/ ".ljust(80, "-")]
        for table in load(module).TABLES:
            for name, _, sql in sorted((one for one in made if one[1] == table.name), key=lambda one: one[0] != one[1]):
                is_table = name == table.name
                lines += table_lines(name, sql, above, beside) if is_table else [*above.get(name, ()), sql + ";"]
    return OPENING + "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(page(), end="")
