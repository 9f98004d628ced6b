"""An import, a round of learning and a migration, each killed part-way and then run again."""

import contextlib
import os
import random
import signal
import subprocess
import sys
from pathlib import Path

import hardwon
from benchmarks.bench import ROOT
from benchmarks.stress import checks
from hardwon.core import config
from hardwon.store import migrations
from hardwon.store.opening import connect


def _run(last, *arguments):
    """How often it used the database, or None if it was killed."""
    command = [sys.executable, "-m", "benchmarks.stress.dying", str(last), *map(str, arguments)]
    # Not in the checkout, whose commits `learn` would read.
    done = subprocess.run(
        command, cwd=Path.home(), env=os.environ | {"PYTHONPATH": str(ROOT)}, capture_output=True, text=True
    )
    assert done.returncode in (0, -signal.SIGKILL), done.stdout + done.stderr
    return None if done.returncode else int(done.stderr.splitlines()[-1])


def killed_import(logs, new_store, kills, seed=0):
    """`new_store` points the environment at an empty store. Half of the kills go to `learn`."""
    chance, steps, killed = random.Random(seed), [("import", logs), ("learn",)], {"import": 0, "learn": 0}
    new_store()
    hardwon.open().store.close()
    lengths = [_run(0, *step) for step in steps]
    clean = checks.contents()
    new_store()
    hardwon.open().store.close()
    for step, length in zip(steps, lengths, strict=True):
        for _ in range(kills // 2):  # each goes on from where the last was killed
            killed[step[0]] += not _run(chance.randint(length // kills, 2 * length // kills), *step)
        _run(0, *step)
    checks.assert_same(checks.contents(), clean)
    checks.assert_sound()
    return {f"kills of {name}": count for name, count in killed.items()} | {name: len(clean[name]) for name in clean}


def killed_migration(new_store, kills, seed=0):
    """From the first format to this one. Each kill must leave the old store, or the new one, whole."""
    latest, versions = len(migrations.MIGRATIONS), []
    with _old_store(new_store):
        length = _run(0, "stats", "--all-projects")
    with _old_store(new_store) as database:
        for last in sorted(random.Random(seed).sample(range(1, length), min(kills, length - 1))):
            if _run(last, "stats", "--all-projects"):
                break
            versions.append(migrations.version(database))
            assert versions[-1] in (1, latest) and database.has_table("notes") == (versions[-1] == latest)
        assert "error" not in checks.command("stats", "--all-projects")
        assert migrations.version(database) == latest
        assert database.column("SELECT id FROM forgotten") == ["kept"]
    checks.assert_sound()
    return {"kills": len(versions), "rolled back": versions.count(1)}


@contextlib.contextmanager
def _old_store(new_store):
    new_store()
    with contextlib.closing(connect(config.load())) as database:
        migrations.migrate(database, migrations.MIGRATIONS[:1])
        database.execute("INSERT INTO forgotten (id, at) VALUES ('kept', 1)")
        yield database
