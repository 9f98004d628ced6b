"""One contract, whether the worker or the hook's own process does the work."""

import json
import sqlite3

import pytest

from hardwon.text.plain import estimate_tokens
from tests.support.commands import hardwon, hardwon_json, hook, make_repository
from tests.support.stories import Live, Story

WEBHOOK = "Stripe webhook handlers must be idempotent, keyed on the event id"


def test_a_session_is_captured_and_handed_to_the_next(path, memory, project, home):
    first = Live(project)
    (
        first.starts(),
        first.asks("add partial refunds"),
        first.runs("ls", "cart.py"),
        first.says("Refunds work."),
        first.ends(),
    )
    second = Live(project)
    brief = second.starts()
    assert "add partial refunds" in brief and "Refunds work." in brief
    assert "hardwon last" in second.answer["systemMessage"]
    assert hardwon_json("last")["text"] == brief
    assert (memory.stats().prompts, memory.stats().tool_calls) == (1, 1)
    assert not (home / "hardwon" / "hook.log").exists()
    assert [entry.name for entry in project.iterdir()] == [".git"]


def test_a_prompt_gets_what_bears_on_it_once_and_only_here(path, memory, project, tmp_path):
    stored = memory.remember(WEBHOOK, kind="lesson")
    memory.remember("Commit messages are imperative")
    session = Live(project)
    for prompt in ("yes", "commit", "What is the capital of Mongolia?", "<task-notification>stripe webhook handlers"):
        assert session.asks(prompt) == ""
    told = session.asks("add retries to the stripe webhook handler")
    assert WEBHOOK in told and stored.id in told and stored.created_at[:10] in told and "imperative" not in told
    assert session.asks("add retries to the stripe webhook handler") == ""
    assert Live(make_repository(tmp_path / "blog")).asks("add retries to the stripe webhook handler") == ""


def test_a_past_episode_comes_with_how_it_ended(path, memory, project):
    story = Story(project).asks("the nightly invoice export times out on large accounts")
    story.says("Let me look at the nightly invoice export and its times.").runs("ls").says("It now streams rows.").into(
        memory
    )
    told = Live(project).asks("nightly invoice export times out again")
    assert "It now streams rows." in told and "Claude Code" in told and "Let me look" not in told


def test_the_budgets_of_a_prompt_and_of_a_session_hold(path, memory, project):
    topics = ["invoice ledger", "webhook retry", "avatar upload", "search ranking", "email bounce", "tenant quota"]
    for topic in topics:
        for number in range(4):
            memory.remember(f"The {topic} " + " ".join(f"w{number}x{word}" for word in range(70)))
    session = Live(project)
    sizes = [estimate_tokens(session.asks(f"what about the {topic}?")) for topic in topics]
    assert 0 < max(sizes) <= 400 and 900 < sum(sizes) <= 1200 and sizes[-1] == 0


def test_the_first_edit_of_a_file_brings_its_memories(path, memory, project):
    memory.remember("Totals in src/cart.py are whole cents", kind="decision")
    memory.remember("Keep this free of I/O", kind="lesson", files=["src/cart.py"])
    session = Live(project)
    assert session.is_about_to_edit("src/other.py") == session.is_about_to_edit("web/cart.py") == ""
    told = session.is_about_to_edit("src/cart.py")
    assert "whole cents" in told and "free of I/O" in told
    assert "permissionDecision" not in json.dumps(session.answer)
    assert session.is_about_to_edit("src/cart.py") == ""


def test_rates_are_per_query(path, memory, project):
    stored = memory.remember(WEBHOOK + ". See hooks/stripe.py")
    memory.remember("The stripe webhook handler logs each event")
    session = Live(project)
    session.asks("fix the stripe webhook handler"), session.asks("thanks"), session.runs("cat hooks/stripe.py")
    Live(project).asks("what is the capital of Mongolia?")
    memory.show(stored.id)
    [rates] = [one for one in memory.report_recall().sources if one.source == "prompt"]
    assert (rates.queries, rates.answered, rates.opened, rates.acted_on) == (3, 1, 1, 1)
    assert "1 (33%)" in hardwon("report", "recall").stdout


GARBAGE = [b"", b"\xff\xfe\x00", b"[]", b"{", b"null", b'{"hook_event_name": 7}', b"[" * 100_000, b"\x00" * 1000]


def test_garbage_is_ignored(path, project):
    odd = Live(project).payload("PostToolUse", tool_name=[], tool_input="text", tool_response=3, cwd={})
    assert [hook("claude-code", payload) for payload in [*GARBAGE, odd]] == [{}] * 9
    assert hook("no-such-agent", odd) == {}


def test_a_payload_with_a_bom_is_read(path, memory, project):
    hook(
        "claude-code", b"\xef\xbb\xbf" + json.dumps(Live(project).payload("UserPromptSubmit", prompt="héllo")).encode()
    )
    assert memory.stats().prompts == 1


@pytest.mark.sqlite
@pytest.mark.parametrize("trouble", ["corrupt", "locked", "no spool", "no home", "bad settings", "no server"])
def test_the_agent_carries_on_whatever_is_wrong(project, home, monkeypatch, trouble):
    hardwon("remember", "Keep migrations reversible", "--kind", "rule")
    folder, holder = home / "hardwon", sqlite3.connect(home / "hardwon" / "hardwon.db")
    if trouble == "locked":
        holder.execute("BEGIN IMMEDIATE")
    elif trouble == "corrupt":
        (folder / "hardwon.db").write_bytes(b"not a database" * 100)
    elif trouble == "no spool":
        (folder / "spool").touch()
    elif trouble == "no home":
        monkeypatch.setenv("HARDWON_HOME", str(folder / "hardwon.db" / "inside"))
    elif trouble == "bad settings":
        (folder / "config.toml").write_text("exclude = [")
    else:
        monkeypatch.setenv("HARDWON_DATABASE_URL", f"postgresql:///none?host={home}")
    session = Live(project)
    brief = session.starts()
    session.asks("add refunds"), session.runs("ls"), session.says("Done."), session.ends()
    holder.close()
    assert ("reversible" in brief) == (trouble not in ("no home", "bad settings"))
    if trouble in ("locked", "no server"):
        monkeypatch.delenv("HARDWON_DATABASE_URL", raising=False)
        stats = hardwon_json("stats")
        assert (stats["prompts"], stats["tool_calls"]) == (1, 1)
