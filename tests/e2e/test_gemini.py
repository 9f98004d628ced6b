"""Hardwon in the real Gemini CLI."""

import shlex
import shutil
import sys

import pytest

from hardwon.core.config import find_home
from tests.rig.gemini import FULL, gemini
from tests.support import denying_hook
from tests.support.commands import hardwon, hardwon_json

RULE = "Run the migrations with make migrate, never by hand."
PROMPT = "Why does the refund webhook time out on staging?"
# Too long for the brief's budget in these tests, so that only its own kind of recall can bring each.
FILLER = " That was found after a long afternoon of reading through the logs of the last three releases." * 4
ABOUT_PROMPT = "The refund webhook times out on staging when the proxy buffers it." + FILLER
ABOUT_FILE = "prices.py is copied into the mobile app." + FILLER
REASON = "The user has forbidden this."
EDIT = {"edit": "prices.py", "old": "net - net", "new": "net + net"}


def refusing(word):
    command = shlex.join([sys.executable, denying_hook.__file__, "gemini", word, REASON])
    return {"hooks": {"BeforeTool": [{"hooks": [{"type": "command", "command": command}]}]}}


def stored():
    [session] = hardwon_json("sessions")["sessions"]
    assert session["agent"] == "gemini"
    return hardwon_json("show", session["session"])["events"]


def test_a_session_is_briefed_reminded_refused_and_stored_once(set_up, shop):
    set_up("gemini")
    (find_home() / "config.toml").write_text("brief_tokens = 110\n")
    hardwon("remember", RULE, "--kind", "rule")
    for text in (ABOUT_PROMPT, ABOUT_FILE):
        hardwon("remember", text, "--kind", "lesson")
    test = {"shell": "python -B test_prices.py"}
    steps = [test | {"text": "Testing first."}, EDIT, {"shell": "touch forbidden"}, test, {"text": "Fixed."}]

    run = gemini(shop, PROMPT, steps, settings=refusing("forbidden"))

    assert RULE in run.sent()
    assert ABOUT_PROMPT in run.sent()
    assert [run.sent(index=index).count(ABOUT_FILE) for index in (1, 2, 4)] == [0, 1, 1]
    assert not (shop / "forbidden").exists()
    assert REASON in run.sent(index=3)
    events = stored()
    assert [(event["text"], event["status"], event["exit_code"]) for event in events] == [
        (PROMPT, None, None),
        ("Testing first.", None, None),
        (test["shell"], "failed", 1),
        ("prices.py", "ok", None),
        ("touch forbidden", "rejected", None),
        (test["shell"], "ok", None),
        ("Fixed.", None, None),
    ]
    assert hardwon_json("search", "mobile app", "--session", events[0]["session"])["hits"] == []
    assert hardwon_json("last", "-n", "5")["recalls"][0]["source"] == "file"
    hardwon("import")
    assert stored() == events


@pytest.mark.full
def test_a_resumed_session_keeps_its_first_prompt_and_is_told_only_what_is_new(set_up, shop):
    set_up("gemini")
    hardwon("remember", RULE, "--kind", "rule")
    gemini(shop, PROMPT)
    hardwon("remember", "Releases are cut on Tuesdays.", "--kind", "decision")
    sent = gemini(shop, "Carry on", arguments=["--resume", "latest"]).sent()
    assert [sent.count(text) for text in (PROMPT, RULE, "Releases are cut on Tuesdays.")] == [1, 1, 1]


@pytest.mark.full
def test_the_brief_comes_again_at_the_prompt_after_a_compaction(set_up, shop):
    set_up("gemini")
    hardwon("remember", RULE, "--kind", "rule")
    resume = ["--resume", "latest"]
    gemini(shop, PROMPT)
    compacted = gemini(shop, "Look around", [{"shell": "ls", "tokens": FULL}, {"shell": "pwd"}], arguments=resume)
    assert RULE in compacted.sent()
    assert RULE not in compacted.sent(index=-1)
    assert gemini(shop, "Carry on", arguments=resume).sent().count(RULE) == 1
    assert gemini(shop, "And then?", arguments=resume).sent().count(RULE) == 1
    prompts = [event["text"] for event in stored() if event["kind"] == "prompt"]
    assert prompts == [PROMPT, "Look around", "Carry on", "And then?"]


@pytest.mark.full
def test_a_file_named_in_a_prompt_is_not_taken_for_the_users_words(set_up, shop):
    set_up("gemini")
    assert "net - net" in gemini(shop, "Explain @prices.py to me").sent()
    assert [event["text"] for event in stored()] == ["Explain @prices.py to me", "Done."]


@pytest.mark.full
def test_the_model_can_call_the_mcp_server(set_up, shop):
    set_up("gemini")
    gemini(shop, "Note this", [{"mcp": "hardwon/remember", "input": {"text": RULE}}])
    assert [memory["text"] for memory in hardwon_json("list")["memories"]] == [RULE]


@pytest.mark.full
def test_a_deleted_install_does_not_stop_the_agent(set_up, shop):
    set_up("gemini")
    shutil.rmtree(find_home())
    assert "Left it." in gemini(shop, "Leave a mark", [{"shell": "touch mark"}, {"text": "Left it."}]).output
    assert (shop / "mark").exists()
