"""The newest specimen's export with odd values in its rows, and its store with damaged bytes.

Either may be refused with a reason. What is taken in must leave a store that answers.
"""

import contextlib
import gzip
import io
import json
import os
import random
import tempfile
from copy import deepcopy
from pathlib import Path

import orjson

import hardwon
from benchmarks.bench import ROOT
from benchmarks.stress import records
from hardwon.core.errors import HardwonError
from hardwon.exchange import framing
from hardwon.store import catalogue
from tests.support import specimen
from tests.support.odd_json import slots

_SPECIMEN = max((ROOT / "tests" / "specimens").iterdir())

TABLES = [name for name, table in catalogue.exported().items() if not table.within]
DAMAGE = ["bits", "bytes", "pages", "cut"]


def unpacked(name):
    os.environ["HARDWON_PERSON"] = "dev@example.com"  # whose it is
    return gzip.decompress((_SPECIMEN / f"{name}.gz").read_bytes())


def fuzz_export(table, examples):
    """The lines are framed anew, so that their checksums let the rows through."""
    header, *lines, _ = map(json.loads, unpacked("export.jsonl").splitlines())
    header = {key: header[key] for key in ("person", "machine", "at", "projects")}
    chance, project = random.Random(table), specimen.clone(Path("clone").absolute())
    for _ in range(examples):
        odd = deepcopy(lines)
        rows = [line["row"] for line in odd if line["table"] == table]
        if not rows:
            return  # the table is newer than the specimen
        change = _spoil(chance.choice(rows), chance)
        writer = framing.ExportWriter(stream := io.BytesIO(), header)
        with contextlib.suppress(orjson.JSONEncodeError):  # no export can hold a lone surrogate
            for line in odd:
                writer.add(line["table"], line["row"])
            writer.end()
        stream.seek(0)
        with _home(change) as home, hardwon.open(home) as memory:
            try:
                memory.import_export(stream)
            except HardwonError:
                assert not memory.stats(all_projects=True).sessions, "a refused export left something"
            else:
                _assert_answers(memory, project)


def fuzz_store(damage, examples):
    chance, project = random.Random(damage), specimen.clone(Path("clone").absolute())
    sound = unpacked("hardwon.db")
    for number in range(examples):
        with _home(f"example {number}") as home:
            (home / "hardwon.db").write_bytes(_damaged(sound, damage, chance))
            with hardwon.open(home) as memory:
                memory.repair()
                assert memory.store.column("PRAGMA integrity_check") == ["ok"]
                _assert_answers(memory, project)


def _spoil(value, chance):
    """Mostly keeps the type, since another is refused at once. Returns what it did."""
    holder, key = chance.choice(list(slots(value)))
    old = holder[key]
    if isinstance(old, str) and old.startswith(("{", "[")) and chance.random() < 0.8:
        with contextlib.suppress(ValueError, IndexError):
            change = _spoil(inner := json.loads(old), chance)
            holder[key] = json.dumps(inner)
            return f"{key}, {change}"
    alike = [one for one in records.ODD if type(one) is type(old)]
    holder[key] = deepcopy(chance.choice(alike if alike and chance.random() < 0.7 else records.ODD))
    return f"{key} = {holder[key]!r:.60}"


def _damaged(sound, damage, chance):
    data, used = bytearray(sound), [at for at in range(0, len(sound), 16) if any(sound[at : at + 16])]
    for _ in range(chance.choice([1, 3, 30])):
        at = chance.choice(used) + chance.randrange(16)
        page, other = at // 4096 * 4096, chance.choice(used) // 4096 * 4096
        if damage == "bits":
            data[at] ^= 1 << chance.randrange(8)
        elif damage == "bytes":
            data[at : at + 64] = chance.randbytes(len(data[at : at + 64]))
        elif damage == "pages":
            data[page : page + 4096] = chance.choice([bytes(4096), sound[other : other + 4096]])
        else:
            return data[:at]
    return data


@contextlib.contextmanager
def _home(example):
    with tempfile.TemporaryDirectory() as folder:
        try:
            yield Path(folder)
        except BaseException as error:
            error.add_note(example)
            raise


def _assert_answers(memory, project):
    memory.remember("Webhooks must be idempotent", project=project)
    memory.learn()
    assert "Webhooks" in memory.context("webhooks and refunds", project=project).text
    memory.search("refunds pnpm deadlock cart", project=project), memory.check("git push -f", project=project)
    for view in ("list", "journal", "ready_tasks", "threads", "ledger", "gates", "lessons", "checkpoints", "tidy"):
        getattr(memory, view)(project=project)
    memory.export(io.BytesIO())
    assert not records.reported(memory.config.home)
