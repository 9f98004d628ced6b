"""The agents that share one contract, and the session that each real client was taken through to make its samples."""

import json

from tests.support.commands import hardwon
from tests.support.logs import write

_THEIRS = {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}
_SERVERS = '{\n\t"mcpServers": {}\n}'
# As their users might have them.
SETTINGS = {
    "copilot": {".copilot/settings.json": {"hooks": _THEIRS}, ".copilot/mcp-config.json": _SERVERS},
    "qwen": {".qwen/settings.json": json.dumps({"$version": 4, "hooks": _THEIRS})},
    "cline": {".cline/data/settings/cline_mcp_settings.json": _SERVERS},
    "kimi": {
        ".kimi-code/config.toml": '# Mine.\n[[hooks]]\nevent = "Stop"\ncommand = "true"\n\n[thinking]  # and this\n',
        ".kimi-code/mcp.json": _SERVERS,
    },
    "droid": {".factory/hooks.json": _THEIRS, ".factory/mcp.json": _SERVERS},
}
LOGS = {
    "copilot": ".copilot/session-state/{0}/events.jsonl",
    "qwen": ".qwen/projects/-srv-shop/chats/{0}.jsonl",
    "cline": ".cline/data/sessions/{0}/{0}.messages.json",
    "kimi": ".kimi-code/sessions/wd_shop/{0}/agents/main/wire.jsonl",
    "droid": ".factory/sessions/-srv-shop/{0}.jsonl",
}

RULE = "Run the migrations with make migrate, never by hand."
FACT = "The VAT calculation for the checkout total rounds down to whole cents."
FILE_NOTE = "Two other services copy this module by hand."
BETTER_WAY = "wake the night shift"
BY_COMMAND, BY_MCP = "Refunds are issued in whole cents.", "Invoices are numbered by year."
NOTED, QUOTE = "Amounts are always integers, in cents.", "We keep amounts as integer cents here"
PROMPT = f"Fix the VAT calculation so that the checkout total is right. {QUOTE}"
REPLY = f'VAT was being subtracted; it is now added.\n\nHardwon fact: {NOTED} — "{QUOTE}"'
TEST = "python -B test_prices.py"
STEPS = [
    {"text": "Testing first.", "shell": TEST},
    {"read": "prices.py"},
    {"edit": "prices.py", "old": "net - net", "new": "net + net"},
    {"shell": "touch forbidden"},
    {"shell": TEST},
    {"shell": f"hardwon remember '{BY_COMMAND}'"},
    {"mcp": "hardwon/remember", "input": {"text": BY_MCP}},
    {"text": REPLY},
]
STORED = [
    ("prompt", PROMPT),
    ("reply", "Testing first."),
    ("shell", TEST, "failed", 1),
    ("read", "prices.py", "ok", None),
    ("edit", "prices.py", "ok", None),
    ("shell", "touch forbidden", "rejected", None),
    ("shell", TEST, "ok", 0),
    ("shell", f"hardwon remember '{BY_COMMAND}'", "ok", 0),
    ("other", "", "ok", None),
    ("reply", REPLY),
]


def remember(memory, monkeypatch):
    """The brief has room for the gate and the rule, so the rest can only come by ambient recall and as a file note."""
    monkeypatch.setenv("HARDWON_BRIEF_TOKENS", "115")
    memory.remember(RULE, kind="rule")
    memory.remember(FACT)
    memory.remember(FILE_NOTE, files=["prices.py"])
    hardwon("gate", "add", "touch forbidden", "--instead", BETTER_WAY)


def authors(memory):
    return {row["text"]: row["author"] for row in memory.store.rows("SELECT text, author FROM memories")}


def write_settings(home, agent):
    return snapshot(write(home / name, content) for name, content in SETTINGS[agent].items())


def snapshot(paths):
    return {path: path.read_bytes() for path in paths}
