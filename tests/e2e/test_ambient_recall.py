"""Recall that nobody asked for reaches the real clients' models."""

import pytest

from hardwon.core.config import find_home
from tests.rig import clients
from tests.support.commands import hardwon, hardwon_json
from tests.support.stories import Story

EDIT = {"edit": "prices.py", "old": "    return net - net // 5", "new": "    return net + net // 5"}


@pytest.mark.full
@pytest.mark.parametrize("agent", ["claude-code", "codex"])
def test_a_prompt_brings_an_episode_and_an_edit_brings_the_files_notes(set_up, shop, agent):
    set_up(agent)
    hardwon("remember", "Auditors read this, so keep it plain", "--kind", "lesson", "--file", "prices.py")
    past = Story(shop).asks("the nightly invoice export times out on large accounts").says("It now streams its rows.")
    hardwon("import", past.save())
    (find_home() / "config.toml").write_text(
        'brief_tokens = 1\nembeddings = "off"\n'  # so that neither can come with the brief
    )
    client = clients.claude_code if agent == "claude-code" else clients.codex
    sent = client(shop, "nightly invoice export times out again", [{"read": "prices.py"}, EDIT]).sent(index=-1)
    assert "It now streams its rows." in sent and "Auditors read this" in sent
    assert [one["source"] for one in hardwon_json("last", "-n", 5)["recalls"]] == ["file", "prompt"]
