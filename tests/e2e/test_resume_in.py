"""Claude Code meets a rate limit, and `resume-in` starts the real next agent on its work."""

import pytest

from tests.rig import clients
from tests.support.commands import hardwon, hardwon_json

pytestmark = pytest.mark.full
GOAL = "From now on, always round VAT per invoice. Fix with_tax in prices.py."


@pytest.mark.parametrize("agent", ["codex", "claude-code"])
def test_the_next_agent_carries_on(agent, shop, monkeypatch):
    monkeypatch.delenv("HARDWON_HOME")
    hardwon("setup", "--yes", "--agent=claude-code", "--agent=codex")
    clients.trust_codex_hooks()
    steps = [{"write": "vat.py", "content": "RATE = 20\n"}, {"shell": "python test_prices.py"}, clients.RATE_LIMIT]
    clients.claude_code(shop, GOAL, steps)
    memories = hardwon_json("list")["memories"]
    run = clients.resumed(agent, shop, [{"shell": "cat vat.py"}, {"text": "Finished."}])
    assert all(words in run.sent() for words in (GOAL, "- vat.py", "AssertionError", "cut off"))
    assert "RATE = 20" in run.sent(index=1)
    (turn,) = hardwon_json("timeline", "--turn", "1")["turns"]
    assert [event["kind"] for event in turn["events"]] == ["request", "tool", "reply"]
    assert [one["id"] for one in hardwon_json("list")["memories"]] == [one["id"] for one in memories]
