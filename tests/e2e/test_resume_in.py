"""Claude Code meets a rate limit, and `resume-in` starts the real next agent on its work."""

import os
from pathlib import Path

import pytest

from tests.rig import clients, isolation
from tests.support.commands import BIN, hardwon, hardwon_json

pytestmark = pytest.mark.full
GOAL = "From now on, always round VAT per invoice. Fix with_tax in prices.py."
LIMIT = {
    "status": 429,
    "error": {"type": "rate_limit_error", "message": "Limit"},
    "headers": {"x-should-retry": "false"},
}


@pytest.mark.parametrize(("agent", "client"), [("codex", clients.codex), ("claude-code", clients.claude_code)])
def test_the_next_agent_carries_on(agent, client, shop, home, monkeypatch):
    monkeypatch.delenv("HARDWON_HOME")
    hardwon("setup", "--yes", "--agent=claude-code", "--agent=codex")
    clients.trust_codex_hooks()
    steps = [{"write": "vat.py", "content": "RATE = 20\n"}, {"shell": "python test_prices.py"}, LIMIT]
    with pytest.raises(AssertionError, match="failed or hung"):
        clients.claude_code(shop, GOAL, steps)
    memories, play = hardwon_json("list")["memories"], isolation.play

    def through_hardwon(command, folder, script, **variables):
        path = f"{Path(command[0]).parent}{os.pathsep}{isolation.environment()['PATH']}"
        resume = [str(BIN / "hardwon"), "resume-in", agent, "--project", str(shop), "--", *filter(None, command[1:])]
        return play(resume, home, script, PATH=path, **variables)

    monkeypatch.setattr(isolation, "play", through_hardwon)
    run = client(shop, "", [{"shell": "cat vat.py"}, {"text": "Finished."}])
    assert all(words in run.sent() for words in (GOAL, "- vat.py", "AssertionError", "cut off"))
    assert "RATE = 20" in run.sent(index=1)
    (turn,) = hardwon_json("timeline", "--turn", "1")["turns"]
    assert [event["kind"] for event in turn["events"]] == ["request", "tool", "reply"]
    assert [one["id"] for one in hardwon_json("list")["memories"]] == [one["id"] for one in memories]
