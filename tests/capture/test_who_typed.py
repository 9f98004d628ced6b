"""Machine text in the user's role, through hooks and logs."""

import pytest

from tests.support import codex_logs
from tests.support.commands import hardwon_json, hook
from tests.support.logs import write
from tests.support.stories import Live, Story

RULE = "From now on, always run the migrations with make migrate."
LONG = "\n".join([RULE] * 4)
WRAPPED = "<system_instruction>\nFrom now on, always use tabs in every file.\n</system_instruction>\n\nAdd coupons"


def said(memory, session):
    return [(event.kind, event.text) for event in memory.show(session).events]


def test_a_wrapped_prompt_is_stored_once_without_its_wrapper(memory, project):
    (live := Live(project)).asks(WRAPPED)
    Story(project, session=live.id).asks(WRAPPED).into(memory)
    memory.learn()
    assert said(memory, live.id) == [("prompt", "Add coupons")]
    assert [one.title for one in memory.sessions()] == ["Add coupons"]
    assert memory.list(kind="rule") == []


def test_an_agents_own_title_is_no_wrapper_either(memory, project):
    story = Story(project).asks(WRAPPED)
    story.rows.append({"type": "ai-title", "aiTitle": WRAPPED[:40]})
    story.into(memory)
    assert [one.title for one in memory.sessions()] == ["Add coupons"]


@pytest.mark.parametrize(
    ("entrypoint", "kind"), [("sdk-py", "request"), ("sdk-cli", "prompt"), ("sdk-ts", "prompt"), ("cli", "prompt")]
)
def test_claude_codes_headless_runs(memory, project, monkeypatch, entrypoint, kind):
    monkeypatch.setenv("CLAUDE_CODE_ENTRYPOINT", entrypoint)
    (live := Live(project)).asks(RULE)
    story = Story(project).asks(RULE)
    story.rows[0]["entrypoint"] = entrypoint
    story.into(memory)
    assert said(memory, live.id) == said(memory, story.id) == [(kind, RULE)]


def test_a_headless_run_still_gets_ambient_recall(memory, project, monkeypatch):
    memory.remember("The pelican exporter needs the staging tunnel on port 5433.")
    monkeypatch.setenv("CLAUDE_CODE_ENTRYPOINT", "sdk-py")
    assert "5433" in Live(project).asks("Why can the pelican exporter not reach the staging tunnel?")


@pytest.mark.parametrize(
    ("source", "text", "kind"),
    [("exec", LONG, "request"), ("exec", RULE, "prompt"), ("mcp", RULE, "request"), ("cli", LONG, "prompt")],
)
def test_codexs_hook_learns_from_the_log_how_it_was_started(memory, project, tmp_path, source, text, kind):
    log = write(tmp_path / "rollout.jsonl", [codex_logs.meta(source=source)])
    payload = {"session_id": "s1", "turn_id": "t1", "cwd": str(project), "transcript_path": str(log), "prompt": text}
    hook("codex", payload | {"hook_event_name": "UserPromptSubmit"})
    assert said(memory, "s1") == [(kind, text)]


@pytest.mark.parametrize("mark", [{"isMeta": True}, {"promptSource": "system"}, {"origin": {"kind": "scheduled"}}])
def test_the_log_takes_back_what_the_hook_took_for_typed(memory, project, mark):
    (live := Live(project)).send("UserPromptSubmit", prompt=RULE, prompt_id="turn-one")
    memory.learn()
    assert [one for one in memory.list() if one.kind != "diary"]
    story = Story(project, session=live.id).asks(RULE)
    story.rows[0] |= {"promptId": "turn-one", **mark}
    story.into(memory)
    memory.learn()
    assert said(memory, live.id) == [("request", RULE)]
    assert [one for one in memory.list() if one.kind != "diary"] == []


def test_the_clients_copy_of_a_typed_prompt_takes_nothing_back(memory, project):
    story = Story(project).asks(RULE).asks(RULE)
    story.rows = [story.rows[0] | {"promptId": "turn-one"}, story.rows[1] | {"promptId": "turn-one", "isMeta": True}]
    story.into(memory)
    assert said(memory, story.id) == [("prompt", RULE)]


@pytest.mark.parametrize("folder", [".claude/projects", ".config/claude/projects"])
def test_links_among_logs_are_followed_once(project, home, folder):
    Story(project).asks("Near").save(f"{folder}/near")
    far = Story(project).asks("Far").save("disk/far")
    Story(project).asks("Not the agent's").save("elsewhere")
    for name, target in {"far": far.parent, "again.jsonl": far, "loop": home / folder, "home": home}.items():
        (home / folder / name).symlink_to(target)
    imported = hardwon_json("import")
    assert (imported["files"], imported["prompts"], imported["skipped"]) == (2, 2, [])


def test_nobody_typed_the_prompt_of_any_agent_that_anothers_script_started(memory, project, monkeypatch):
    def kind(session):
        hook(
            "kimi", {"hook_event_name": "UserPromptSubmit", "session_id": session, "cwd": str(project), "prompt": RULE}
        )
        return said(memory, session)[0][0]

    (outer := Live(project)).before("Bash", command="make review")
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", outer.id)
    assert kind("scripted") == "request"
    outer.runs("make review")
    assert kind("in-an-editor-that-it-opened") == "prompt"


@pytest.mark.parametrize(
    ("agent", "event", "sign"),
    [("gemini", "BeforeAgent", "logs.json"), ("qwen", "UserPromptSubmit", "chats/typed.runtime.json")],
)
def test_a_long_task_is_typed_only_if_the_terminal_interface_left_its_sign(
    memory, project, tmp_path, agent, event, sign
):
    write(tmp_path / sign, '[{"sessionId": "typed"}]')
    for session in ("typed", "piped"):
        about = {"session_id": session, "cwd": str(project), "transcript_path": f"{tmp_path}/chats/{session}.jsonl"}
        hook(agent, {"hook_event_name": event, "prompt": LONG, "submitted_prompt": LONG, **about})
    assert [said(memory, session)[0][0] for session in ("typed", "piped")] == ["prompt", "request"]
