"""What OpenCode, Pi and gptme do with a refusal, a replacement, and a launcher that is broken."""

import shutil

import pytest

from hardwon import agents
from hardwon.core.config import find_home
from tests.e2e import plugin_story as story
from tests.rig import plugin_hosts
from tests.support import scripted_hook
from tests.support.scripted_hook import REASON, REPLACEMENT

pytestmark = [
    pytest.mark.full,
    pytest.mark.parametrize("set_up", ["off"], indirect=True),
    pytest.mark.parametrize("agent", ["opencode", "pi", "gptme"]),
]


def test_a_refusal_stops_the_call_and_a_replacement_is_all_that_the_model_sees(set_up, shop, agent):
    set_up(agent)
    scripted_hook.install()
    steps = [
        {"shell": "touch forbidden"},
        {"write": "forbidden.txt", "content": "x\n"},
        {"shell": "seq 100001 105000; (exit 3)"},
        {"mcp": "hardwon/search", "input": {"query": "prices"}},
    ]
    run = getattr(plugin_hosts, agent)(shop, "Try some things", steps)
    assert not list(shop.glob("forbidden*"))
    last = run.sent(index=-1)
    assert last.count(REASON) == 2
    if agents.hooks(agent).REPLACES_OUTPUT:
        assert f"{REPLACEMENT} Saved lines: 5000." in last
        assert (last.count(REPLACEMENT), "104999" in last) == (2, False)
    else:
        assert (REPLACEMENT in last, "104999" in last) == (False, True)
    story.assert_import_adds_nothing(agent)
    (session,) = story.stored(agent)
    verdicts = [call[2:] for call in story.calls(session)]
    assert verdicts == [("rejected", None), ("rejected", None), ("failed", 3), ("ok", None)]


@pytest.mark.parametrize("damage", ["all deleted", "hung", "garbage"])
def test_a_broken_launcher_is_reported_and_does_not_stop_the_agent(set_up, shop, home, agent, damage):
    set_up(agent)
    launcher = find_home() / "bin/hardwon-hook"
    if damage == "all deleted":
        shutil.rmtree(find_home())
    elif damage == "hung":
        launcher.write_text("#!/bin/sh\nsleep 170\n")
        (plugin,) = [*home.rglob("hardwon.js"), *home.rglob("hooks/events.py")]
        impatient = plugin.read_text().replace("MS = 10000", "MS = 300").replace("SECONDS = 10", "SECONDS = 0.3")
        plugin.write_text(impatient)
    else:
        launcher.write_text("#!/bin/sh\nprintf '\\377{\"deny\": '\necho 'a complaint' >&2\n")
    steps = [{"shell": "echo $((6 * 7))marks | tee mark"}, {"text": "Left it."}]
    run = getattr(plugin_hosts, agent)(shop, "Leave a mark", steps)
    assert (shop / "mark").read_text() == "42marks\n"
    assert "42marks" in run.sent(index=1)
    is_left = (agent, damage) != ("gptme", "all deleted")  # its plugin lies in the home, and goes with it
    assert run.sent(index=1).count("Tell the user: Hardwon did not answer") == is_left
    assert "Left it." in run.output
    assert "a complaint" not in run.output
