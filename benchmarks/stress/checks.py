"""How a store is driven, and judged afterwards."""

import json
import subprocess

import hardwon
from benchmarks.bench import BIN

_ORPHANS = {
    "an event without its session": "FROM events WHERE session NOT IN (SELECT id FROM sessions)",
    "a session without its project": "FROM sessions WHERE project NOT IN (SELECT id FROM projects)",
    "a prompt that search cannot find": "FROM events WHERE kind = 'prompt' AND text LIKE '%marker%' "
    "AND id NOT IN (SELECT item FROM passages)",
    "an active memory that search cannot find": "FROM memories WHERE status = 'active' AND kind <> 'diary' "
    "AND id NOT IN (SELECT item FROM passages)",
    "a passage stored twice": "FROM (SELECT 1 AS one FROM passages GROUP BY item, role, start, stop, terms "
    "HAVING COUNT(*) > 1) AS twice",
    "evidence without its event": "FROM evidence WHERE event <> '' AND event NOT IN (SELECT id FROM events)",
}
# What the same logs must give, however often their import was cut short.
_CONTENTS = {
    "sessions": "SELECT id, started_at, last_at FROM sessions",
    "events": "SELECT id, session, kind, status, text FROM events",
    "memories": "SELECT id, status, text FROM memories",
    "evidence": "SELECT memory, event FROM evidence",
    "passages": "SELECT item, role, start FROM passages",
    "changes": "SELECT event, path FROM changes",
    "tasks": "SELECT id, state FROM tasks",
}


def command(*arguments, **options):
    """The command's JSON, which may be an error's."""
    done = subprocess.run([BIN / "hardwon", *map(str, arguments), "--json"], capture_output=True, text=True, **options)
    assert "Traceback" not in done.stderr and done.returncode in (0, 1), done.stderr
    answer = json.loads(done.stdout)
    assert answer.get("error", {}).get("code") != "internal", answer
    return answer


def assert_sound():
    with hardwon.open() as memory:
        database = memory.store
        if memory.config.database_url:
            database.execute("CREATE EXTENSION IF NOT EXISTS amcheck")
            assert database.column(
                "SELECT bt_index_check(c.oid, true) FROM pg_class c JOIN pg_am a ON a.oid = c.relam "
                "WHERE a.amname = 'btree' AND c.relnamespace = current_schema()::regnamespace"
            )
        else:
            assert database.column("PRAGMA integrity_check") == ["ok"]
            assert not database.rows("PRAGMA foreign_key_check")
        for fault, rows in _ORPHANS.items():
            assert not database.value("SELECT COUNT(*) " + rows), fault
        assert not memory.spool.rejected.exists(), "a spool record was unreadable"


def contents():
    with hardwon.open() as memory:
        return {name: sorted(memory.store.tuples(query)) for name, query in _CONTENTS.items()}


def assert_same(found, expected):
    for name in expected:
        odd = sorted(set(found[name]) ^ set(expected[name]))[:3]
        assert found[name] == expected[name], f"{len(found[name])} {name}, not {len(expected[name])}: {odd}"
