import json
import re

import pytest

from hardwon.runtime import answers as tool_answers
from hardwon.text.plain import estimate_tokens
from hardwon.told.queries import RecallQueries
from tests.support import mcp
from tests.support.commands import hardwon, hook, make_repository

RULE = "Never push to main without a review."


@pytest.fixture
def server(database, project):
    with mcp.connect(project) as connection:
        yield connection


def first_id(text, letter="m"):
    return re.search(rf"\b{letter}[0-9a-f]{{12,}}", text)[0]


def happen(project, event, session="one", **fields):
    hook("claude-code", {"hook_event_name": event, "session_id": session, "cwd": str(project), **fields})


def test_the_definitions_are_small_and_true(project):
    with mcp.connect(project) as server:
        tools, client = server.tools(), server.client
        assert client.server_info.name == "hardwon"
        assert estimate_tokens(client.instructions) <= 90
    text = json.dumps(tools, separators=(",", ":"))
    assert len(tools) <= 12
    assert estimate_tokens(text) <= min(2000, 130 * len(tools))
    assert not re.search('"title":"|"(anyOf|default|\\$ref)"', text)
    hints = {tool["name"]: tool["annotations"] for tool in tools}
    assert {name for name, hint in hints.items() if hint.get("readOnlyHint")} == {"search", "show", "context"}
    assert (hints["remember"]["destructiveHint"], hints["revise"]["destructiveHint"]) == (False, True)


def test_what_an_agent_remembers_is_found_and_marked_as_its_own(server, memory):
    id = first_id(server.call("remember", text="Refunds go through the ledger, for the audit", kind="decision"))
    assert [(one.id, one.kind, one.author) for one in memory.list()] == [(id, "decision", "agent")]
    assert f"{id}  decision · by an agent" in server.call("search", query="how do refunds work", kind=None)
    assert "by: agent" in server.call("show", id=id)
    assert "noted by an agent" in server.call("context", task="refunds")
    assert "author" in server.call("remember", text="The user said so", author="user", fails=True)

    new = first_id(server.call("revise", id=id, text="Refunds go through the gateway"))
    assert (memory.show(id).superseded_by, memory.show(new).author) == (new, "agent")
    assert f"superseded by {new}" in server.call("revise", id=id, retire=True, fails=True)
    server.call("revise", id=new, retire=True)
    assert memory.show(new).status == "archived"
    assert server.call("search", query="refunds").startswith("Nothing found")


def test_an_agent_cannot_change_renew_or_revive_the_users_word(server, memory):
    rule = memory.remember(RULE, kind="rule")
    assert "Not changed" in server.call("revise", id=rule.id, text="Pushing to main is fine.")
    assert f"hardwon archive {rule.id}" in server.call("revise", id=rule.id, retire=True, text="No reviewers left")
    assert "Already known" in server.call("remember", text=RULE, kind="rule", files=["a.py"])
    assert memory.show(rule.id) == rule
    assert [one.author for one in memory.list(status="candidate")] == ["agent", "agent"]
    assert RULE in (brief := memory.context().text) and "is fine" not in brief

    memory.archive(rule.id)
    own = first_id(server.call("remember", text="Reviews are quick here.", kind="rule"))
    assert "withdrawn" in server.call("remember", text=RULE, kind="rule", fails=True)
    assert "withdrawn" in server.call("revise", id=own, text=RULE, fails=True)
    memory.forget(rule.id)
    assert "withdrawn" in server.call("remember", text=RULE, kind="rule", fails=True)
    assert [one.id for one in memory.list(status="active")] == [own]


def test_the_running_session_is_seen_at_once_and_every_view_opens(server, memory, project):
    happen(project, "UserPromptSubmit", "other", prompt="Rounding in the invoice export is off")
    happen(project, "UserPromptSubmit", prompt="Fix the rounding in prices.py")
    edit = {"file_path": str(project / "prices.py"), "old_string": "round(x)", "new_string": "half_even(x)"}
    happen(project, "PostToolUse", tool_name="Edit", tool_input=edit, tool_use_id="toolu_1", tool_response={})
    happen(project, "PreToolUse", tool_name="mcp__hardwon__search", tool_input={}, tool_use_id="toolu_2")

    found = server.call("search", query="rounding", scope="session", meta={"claudecode/toolUseId": "toolu_2"})
    assert "Fix the rounding" in found and "invoice" not in found
    assert "invoice" in server.call("search", query="rounding")
    assert "which session" in server.call("search", query="rounding", scope="session", fails=True)
    prompt = first_id(found, "e")
    assert "Edit prices.py" in server.call("show", id=prompt, view="timeline")
    assert "shares" in server.call("show", id=prompt, view="related")
    assert "Asked: Fix the rounding" in server.call("show", id="prices.py", view="history")
    assert re.search("user: Fix the rounding.*Edit prices.py", server.call("show", id="one"), re.DOTALL)
    logged = [row for row in RecallQueries(memory.store).latest(None, session="one") if row["source"] == "search"]
    assert [(row["agent"], row["query"], row["hits"][0]["item"]) for row in logged] == [("claude-code", "", prompt)]


def test_a_long_output_comes_whole_in_bounded_pages(project):
    lines = [f"{number} 個目のテストが失敗しました" for number in range(500)]
    response = {"stdout": "\n".join(lines)}
    happen(project, "PostToolUse", tool_name="Bash", tool_input={"command": "make zebra"}, tool_response=response)
    with mcp.connect(project) as server:
        id = first_id(server.call("search", query="zebra"), "e")
        total = int(re.search(r"\[Page 1 of (\d+)\. Call again with page=2", server.call("show", id=id))[1])
        shown = [server.call("show", id=id, page=number + 1) for number in range(total)]
        assert f"this has {total}" in server.call("show", id=id, page=total + 1, fails=True)
    assert max(len(page.encode()) for page in shown) <= tool_answers.PAGE_BYTES + 100
    assert [line for page in shown for line in page.split("\n") if "個目" in line] == lines


def test_one_endless_line_is_cut_between_characters():
    text = "x" + "記" * 5000
    assert "".join(tool_answers.page(text, number).rpartition("\n")[0] for number in (1, 2, 3)) == text
    assert tool_answers.bounded(text).endswith("`show` one id.]")


def test_errors_say_what_to_do_and_the_server_carries_on(project, home):
    with mcp.connect(project) as server:
        assert "query: Field required" in server.call("search", q="x", fails=True)
        assert "'decision'" in server.call("remember", text="x", kind="opinion", fails=True)
        assert "empty" in server.call("remember", text=" ", fails=True)
        assert "Ids come from" in server.call("show", id="m123456", fails=True)
        assert "`retire`" in server.call("revise", id="m123456", fails=True)
        assert "The tools are" in server.call("forget", id="m123456", fails=True)
        (home / "hardwon/config.toml").write_text("exclude = [")
        assert "config.toml is not valid TOML" in server.call("context", fails=True)
        (home / "hardwon/config.toml").unlink()
        assert server.call("search", query="\"'; DROP TABLE -- \x00", limit="3").startswith("Nothing found")


def test_a_project_excluded_meanwhile_gets_and_stores_nothing(server, memory, project, tmp_path):
    rule = memory.remember(RULE, is_global=True)
    assert RULE in server.call("search", query="push")
    hardwon("exclude", project)
    for tool, arguments in {
        "search": {"query": "push", "scope": "all"},
        "show": {"id": rule.id},
        "context": {},
        "remember": {"text": "The client is Acme", "scope": "global"},
        "revise": {"id": rule.id, "text": "The client is Acme"},
    }.items():
        assert "excluded" in server.call(tool, fails=True, **arguments)
    assert memory.list(project=make_repository(tmp_path / "other"), all_projects=True) == [rule]
