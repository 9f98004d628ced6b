"""One scenario on each of the real clients that are installed only for `--full`."""

import pytest

import hardwon as api
from hardwon.core.config import find_home
from tests.e2e.plugin_story import stored
from tests.rig import full_clients
from tests.support import live_agents as live
from tests.support.commands import hardwon, hardwon_json
from tests.support.live_agents import BY_COMMAND, BY_MCP, FACT, FILE_NOTE, RULE

pytestmark = [pytest.mark.full, pytest.mark.parametrize("set_up", ["on"], indirect=True)]


@pytest.mark.parametrize("agent", live.SETTINGS)
def test_a_session_is_briefed_reminded_gated_and_stored_once(agent, set_up, shop, home, monkeypatch):
    client, theirs = getattr(full_clients, agent), live.write_settings(home, agent)
    set_up(agent, "claude-code")
    with api.open() as memory:
        live.remember(memory, monkeypatch)
    hardwon("worker", "start")  # on a busy machine, a hook that starts from nothing has no time to recall

    run = client(shop, live.PROMPT, live.STEPS)

    assert RULE in run.sent()
    assert [run.sent(index=4).count(text) for text in (RULE, FACT, FILE_NOTE)] == [1, 1, agent != "kimi"]
    assert not (shop / "forbidden").exists()
    assert live.BETTER_WAY in run.sent(index=4)
    (session,) = before = stored(agent)
    assert session["events"] == live.STORED
    with api.open() as memory:
        authors = live.authors(memory)
    assert [authors[text] for text in (RULE, BY_COMMAND, BY_MCP, live.NOTED)] == ["user", "agent", "agent", "learned"]
    assert hardwon_json("import")["skipped"] == []
    assert stored(agent) == before

    (find_home() / "bin/hardwon-hook").unlink()
    client(shop, "Leave a mark", [{"shell": "touch mark"}])
    assert (shop / "mark").exists()

    hardwon("uninstall", "--yes")
    assert live.snapshot(theirs) == theirs
