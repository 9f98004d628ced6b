"""One session that OpenCode, Pi and gptme each go through, and what must be true after it."""

import hardwon as api
from hardwon.capture.event_queries import EventQueries
from hardwon.core.model import SessionRef
from tests.support.commands import hardwon, hardwon_json

RULE = "Run the migrations with make migrate, never by hand."
FACT = "The VAT calculation for the checkout total rounds down to whole cents."
FILE_NOTE = "Two other services copy this module by hand."
REQUEST = "Fix the VAT calculation so that the checkout total is right"
OUTCOME = "VAT was being subtracted; it is now added."
STOCK_REPLY = ("reply", "Done.")  # gptme asks twice whether the model has finished
LATER_RULE = "Deploy on weekdays only."
ASSIGNMENT = "Subtask: check the VAT calculation for the checkout total"
STEPS = [
    {"shell": "python -B test_prices.py"},
    {"edit": "missing.py", "old": "a", "new": "b"},
    {"edit": "prices.py", "old": "    return net - net // 5", "new": "    return net + net // 5"},
    {"shell": "python -B test_prices.py"},
    {"mcp": "hardwon/search", "input": {"query": "migrations"}},
    {"text": OUTCOME},
]


def remember(monkeypatch):
    """The brief has room for the rule alone, so the rest can only come by ambient recall and as a file note."""
    monkeypatch.setenv("HARDWON_BRIEF_TOKENS", "85")
    with api.open() as memory:
        memory.remember(RULE, kind="rule")
        memory.remember(FACT)
        memory.remember(FILE_NOTE, files=["prices.py"])


def prompts(session):
    return [event for event in session["events"] if event[0] in ("prompt", "request")]


def calls(session):
    return [event for event in session["events"] if len(event) == 4]


def stored(agent):
    """Each session's events, oldest first, as (kind, text) or (action, subject, status, exit code)."""
    hardwon("learn")
    with api.open() as memory:
        rows = memory.store.rows("SELECT native_id, parent, project, ended_at FROM sessions ORDER BY started_at")
        return [
            dict(row) | {"events": [_told(event) for event in EventQueries(memory.store).of_session(key)]}
            for row in rows
            for key in [SessionRef(agent, row["native_id"]).key]
        ]


def _told(row):
    if row["kind"] == "tool":
        return row["action"], row["text"], row["status"], row["exit_code"]
    return row["kind"], row["text"]


def assert_import_adds_nothing(agent):
    """And that the log alone tells the same story as the hooks did."""
    live = stored(agent)
    imported = hardwon_json("import")
    assert [imported[name] for name in ("sessions", "prompts", "tool_calls", "skipped")] == [0, 0, 0, []]
    assert [sorted(one["events"], key=str) for one in stored(agent)] == [sorted(one["events"], key=str) for one in live]
    with api.open() as memory:
        assert {row["seen"] for row in memory.store.rows("SELECT seen FROM events")} == {3}, "both saw everything"


def assert_whole_loop(agent, run, shop):
    assert "net + net" in (shop / "prices.py").read_text()
    first, last = run.sent(), run.sent(index=-1)
    assert [first.count(text) for text in (RULE, FACT, FILE_NOTE)] == [1, 1, 0]
    assert [run.sent(index=3).count(text) for text in (RULE, FACT, FILE_NOTE)] == [1, 1, 1]
    assert last.count(RULE) == 2, "the second is the MCP server's answer"
    (session,) = stored(agent)
    assert [event for event in session["events"] if event[0] != "other" and event != STOCK_REPLY] == [
        ("prompt", REQUEST),
        ("shell", "python -B test_prices.py", "failed", 1),
        ("edit", "missing.py", "failed", None),
        ("edit", "prices.py", "ok", None),
        ("shell", "python -B test_prices.py", "ok", 0),
        ("reply", OUTCOME),
    ]
    assert session["ended_at"]
    assert_import_adds_nothing(agent)


def assert_subagent_served(agent, run):
    told = run.sent("subagent")
    assert (told.count(RULE), told.count(FACT)) == (1, 0)
    main, child = stored(agent)
    assert (child["parent"], child["project"]) == (main["native_id"], main["project"])
    assert [(kind, text.splitlines()[0]) for kind, text in prompts(child)] == [("request", ASSIGNMENT)]
    assert calls(child) == [("shell", "ls", "ok", 0)]
    assert_import_adds_nothing(agent)
