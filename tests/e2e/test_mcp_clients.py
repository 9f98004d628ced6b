"""The real clients find the server that set-up registered, and call its tools."""

import pytest

import hardwon
from hardwon.mcp.server import INSTRUCTIONS
from hardwon.told.queries import RecallQueries
from tests.rig import clients
from tests.support.commands import hardwon as command

STEPS = [
    {"mcp": "hardwon/search", "input": {"query": "staging database"}},
    {"mcp": "hardwon/remember", "input": {"text": "VAT is added last, to round once", "kind": "decision"}},
    {"mcp": "hardwon/search", "input": {"query": "flamingo", "scope": "session"}},
]


@pytest.mark.parametrize("agent", ["claude-code", "codex"])
def test_a_real_client_searches_and_remembers_as_its_session(set_up, shop, agent):
    set_up(agent)
    command("remember", "The staging database listens on port 6543")
    if agent == "codex":
        run = clients.codex(shop, "Look into the flamingo bug", STEPS)
    else:
        run = clients.claude_code(shop, "Look into the flamingo bug", STEPS, allow="mcp__hardwon")
    assert INSTRUCTIONS[:80] in run.sent(index=-1)
    assert "\n  The staging database listens" in run.sent(index=-1).replace("\\n", "\n")
    assert "\n  Look into the flamingo bug" in run.sent(index=-1).replace("\\n", "\n")
    with hardwon.open() as memory:
        [session] = memory.sessions()
        [decision] = memory.list(kind="decision")
        assert (decision.author, decision.scope, decision.evidence[0].session) == ("agent", "project", session.session)
        logged = [row for row in RecallQueries(memory.store).latest(None) if row["source"] == "search"]
        assert [(row["agent"], row["session"]) for row in logged] == [(agent, session.session)] * 2
