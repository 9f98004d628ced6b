"""MCP calls and dashboard addresses with odd values in them, put to the specimen's store."""

import contextlib
import io
import random
import re
from pathlib import Path
from urllib.parse import quote, urlencode

from starlette.testclient import TestClient

import hardwon
from benchmarks.stress import records, stores
from hardwon import wiring
from hardwon.core import config
from hardwon.core.files import write_atomically
from hardwon.dashboard import app
from hardwon.mcp.asker import Request
from hardwon.mcp.runner import ToolRunner, load_tools
from hardwon.reports import pages
from hardwon.runtime.page import Dashboard
from tests.support import specimen

TOOLS = list(load_tools())
PAGES = list(wiring.PAGES)

_COMMANDS = ["$(touch ran)", "; touch ran", "`touch ran`", "open('ran', 'w')"]
_WORDS = ["1", "1-2", "-", "(", "*", "30d", "refunds", "cart.py", "session-1", "turn 1", "git push -f", *_COMMANDS]


def fuzz_tool(name, examples):
    with _specimen() as (memory, project, texts):
        chance, desk = random.Random(name), ToolRunner(memory.config.home, str(project))
        schema, answered = desk.tools[name].definition(name)["inputSchema"], 0
        for _ in range(examples):
            arguments = _instance(schema, texts, chance)
            answered += not desk.answer(Request(name, "tests", {}), arguments)[1]
            assert not (faults := records.reported(memory.config.home)), f"{faults} on {arguments!r:.200}"
        assert answered, "every call was refused"
        assert not list(project.parent.rglob("ran")), "an argument was run"


def fuzz_page(path, examples):
    source = "".join(file.read_text("utf-8") for file in Path(pages.__file__).parent.glob("*.py"))
    names = sorted({*re.findall(r'visit\.(?:text|given|number)\("(\w+)"', source), "project", "page"})
    with (
        _specimen() as (memory, _, texts),
        TestClient(app.application(Dashboard(memory, None, "token", None))) as client,
    ):
        chance = random.Random(path)
        for _ in range(examples):
            given = {name: chance.choice(texts) for name in chance.sample(names, chance.randint(1, 4))}
            address = path.format(id=quote(chance.choice(texts), safe="", errors="surrogatepass"))
            with contextlib.redirect_stderr(trace := io.StringIO()):
                status = client.get(f"{address}?{urlencode(given, errors='surrogatepass')}").status_code
            assert status < 500, f"{status} on {given!r:.100} {trace.getvalue()[-200:]}"


@contextlib.contextmanager
def _specimen():
    """With texts to draw from: odd ones, likely ones, and ids that exist."""
    write_atomically(config.find_home() / "hardwon.db", stores.unpacked("hardwon.db"))
    with hardwon.open() as memory:
        tables = ("memories", "events", "outputs", "tasks", "threads", "sessions")
        ids = [id for table in tables for id in memory.store.column(f"SELECT id FROM {table} ORDER BY id LIMIT 4")]
        odd = [value for value in records.ODD if isinstance(value, str)]
        yield memory, specimen.clone(Path("clone").absolute()), [*odd, *_WORDS, *ids]


def _instance(schema, texts, chance):
    """Mostly of the declared type, since another is refused at once."""
    kind = schema.get("type")
    if chance.random() < 0.04 and "properties" not in schema:
        return chance.choice(records.ODD)
    if kind == "object":
        needed, parts = schema.get("required", ()), schema.get("properties", {})
        chosen = [name for name in parts if name in needed or chance.random() < 0.35]
        return {name: _instance(parts[name], texts, chance) for name in chosen}
    if kind == "array":
        return [_instance(schema["items"], texts, chance) for _ in range(chance.randint(0, 2))]
    plain = {"integer": [-1, 0, 1, 7, 2**31, 2**70], "number": [-1, 0.5, 1e300], "boolean": [True, False]}
    return chance.choice(schema.get("enum") or plain.get(kind) or texts)
