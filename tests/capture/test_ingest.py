import json
import os
import time

import pytest

from hardwon.hook.fallback import InProcess
from hardwon.hook.handle import handle
from tests.support.commands import hook
from tests.support.logs import SAMPLES
from tests.support.stories import Live, Story, everything_on_disk

KEY = "sk-ant-" + "api03-Zq8Lm2Xv9Tr4Bn7Kd1Hs6Wy3"


def replay(memory, agent):
    runtime = InProcess(memory.config)
    for line in (SAMPLES / agent / "hook-payloads.jsonl").read_bytes().splitlines()[:15]:
        handle(agent, line, {}, time.time(), runtime)
    runtime.runtime().close()


def totals(memory):
    stats = memory.stats(all_projects=True)
    return stats.sessions, stats.prompts, stats.tool_calls, stats.failed_tool_calls


@pytest.mark.parametrize("agent", ["claude-code", "codex"])
@pytest.mark.parametrize("order", ["hooks log", "log hooks", "hooks hooks log log hooks"])
def test_what_is_seen_live_and_in_the_log_is_stored_once(memory, agent, order):
    for step in order.split():
        replay(memory, agent) if step == "hooks" else memory.import_logs([SAMPLES / agent / "session.jsonl"])
    assert totals(memory) == (1, 1, 6, 2)
    events = memory.show(memory.sessions(all_projects=True)[0].session).events
    assert [event.kind for event in events] == ["prompt", *["tool"] * 6, "reply"]
    assert (events[1].exit_code, events[3].files) == (1, ("calc.py",))


def test_words_said_twice_are_two_prompts_even_without_ids(memory, project):
    story = Story(project).asks("yes").says("one").asks("yes").says("two")
    for _ in range(2):
        Live(project, story.id).send("UserPromptSubmit", prompt="yes")
    story.into(memory)
    assert totals(memory)[1] == 2


def test_the_end_of_a_turn_takes_in_what_only_the_log_has(memory, project):
    story = Story(project).asks("tidy up").runs("rm build", "not allowed", failed=True).says("I could not.")
    Live(project, story.id).send("Stop", last_assistant_message="I could not.", transcript_path=str(story.save()))
    assert totals(memory) == (1, 1, 1, 1)
    assert len(memory.show(story.id).events) == 3


def test_a_growing_log_adds_only_what_is_new_and_completes_an_open_call(memory, project):
    story = Story(project).asks("run it").says("Running.").runs("make", "boom", failed=True)
    result = story.rows.pop()
    first = memory.import_logs([story.save()])
    story.rows.append(result)
    second = memory.import_logs([story.asks("again").save()])
    third = memory.import_logs([story.save()])
    counts = [(new.sessions, new.prompts, new.tool_calls, new.failed_tool_calls) for new in (first, second, third)]
    assert counts == [(1, 1, 1, 0), (0, 1, 0, 1), (0, 0, 0, 0)]
    assert memory.search("boom")[0].kind == "tool"


def test_short_call_ids_do_not_collide_across_sessions(memory, project):
    for session in (Live(project), Live(project)):
        session.send(
            "PostToolUse", tool_name="Bash", tool_input={"command": "ls"}, tool_use_id="call_1", tool_response=""
        )
    assert totals(memory)[2] == 2


def test_a_failure_behind_a_pipe_counts(memory, project):
    story = Story(project).runs(
        "pytest -q | tail -3", "FAILED test_cart.py::test_total - assert 1 == 2\n1 failed in 0.1s"
    )
    story.runs("grep -r FAILED logs | head", "FAILED test_cart.py::test_total").runs("pytest -q | tail -3", "3 passed")
    imported = memory.import_logs([story.save()])
    assert (imported.failed_tool_calls, imported.hidden_failures) == (1, 1)


def test_bad_lines_and_files_are_named_and_the_rest_goes_in(memory, project, home):
    log = Story(project).asks("before").asks("after").save()
    first, second = log.read_text().splitlines()
    log.write_text(f"{first}\n{{broken\n{second}\n")
    (home / "logs" / "photo.png").write_bytes(b"\x89PNG\x00\x01")
    os.mkfifo(home / "logs" / "pipe.jsonl")
    imported = memory.import_logs([home / "logs"])
    reasons = {os.path.basename(skipped.path): skipped.reason for skipped in imported.skipped}
    assert imported.prompts == 2
    assert reasons.keys() == {log.name, "photo.png", "pipe.jsonl"} and reasons[log.name].startswith("line 2: not valid")


def test_import_finds_the_agents_folders_and_project_overrides_theirs(memory, project):
    Story("/somewhere/else").asks("find the kumquat").save(".claude/projects/-somewhere-else")
    assert memory.import_logs().prompts == 1
    assert memory.search("kumquat") == []
    memory.import_logs(project=project)
    assert len(memory.search("kumquat")) == 1


def test_secrets_and_private_spans_reach_no_file(memory, project, home):
    text = f"use {KEY} with postgres://app:hunter2pw@db/x <PRIVATE>my salary</Private> then <private>the rest"
    session = Live(project)
    session.runs(f"echo {text}", text), session.send("PostToolUse", tool_name="X", tool_input={"password": "hunter2pw"})
    spooled = everything_on_disk(home / "hardwon")
    session.asks(text), session.says(text)
    Story(project).asks(text).edits("a.py", new=text).runs("env", text, failed=True).says(text).into(memory)
    memory.remember(text, tags=[KEY]), memory.search(text), memory.learn()

    events = [event for one in memory.sessions() for event in memory.show(one.session).events]
    stored = repr([memory.show(event.id) for event in events] + memory.list()).encode()
    assert b"postgres://app:[redacted]@db/x" in spooled and b"postgres://app:[redacted]@db/x" in stored
    for secret in (KEY.encode(), b"hunter2pw", b"my salary", b"the rest"):
        assert secret not in spooled + stored + everything_on_disk(home / "hardwon")


def test_our_own_words_are_not_taken_in_again(memory, project):
    stored = memory.remember("Deploys go through the zeppelin script", kind="decision")
    brief = memory.context().text
    story = Story(project).asks(f"{brief}\nadd a footer").runs("hardwon search deploys", stored.text)
    story.calls("mcp__hardwon__remember", {"text": stored.text}, stored.text).into(memory)
    memory.forget(stored.id)
    assert memory.search("zeppelin") == []
    assert memory.search("footer")[0].text == "add a footer"


@pytest.mark.parametrize("what", ["event", "session", "live event"])
def test_what_is_forgotten_is_not_brought_back(memory, project, home, what):
    story = Story(project).asks("the zeppelin launch code").says("Noted.")
    Live(project, story.id).asks("the zeppelin launch code") if what == "live event" else story.into(memory)
    memory.forget(story.id if what == "session" else memory.search("launch")[0].id)
    memory.import_logs([story.save("copy")]), memory.learn()
    assert b"zeppelin" not in everything_on_disk(home / "hardwon")
    assert memory.search("zeppelin") == []
    assert memory.stats().sessions == (what != "session")


def test_a_spoiled_spool_record_is_set_aside_and_the_others_go_in(memory, project, home):
    session = Live(project)
    session.runs("ls")
    (home / "hardwon" / "spool" / "5.events").write_text(json.dumps({"format": 1}))
    session.runs("pwd")
    assert totals(memory)[2] == 2
    assert [path.name for path in memory.spool.rejected.iterdir()] == ["5.events"]


def test_a_session_in_which_nothing_happened_is_counted_but_not_listed(memory, project):
    assert memory.import_logs([Story(project).asks("/clear").save()]).sessions == 1
    assert memory.sessions() == []


def test_a_long_id_that_is_used_again_for_something_else_loses_nothing(memory, project):
    first, second = Story(project, days_ago=2).asks("tidy the cart"), Story(project).asks("speed up checkout")
    second.rows[0]["uuid"] = first.rows[0]["uuid"]
    fork = Story(project)
    fork.rows = [first.rows[0] | {"sessionId": fork.id, "timestamp": second.rows[0]["timestamp"]}]
    for folder in ("logs", "copies"):
        for story in (first, second, fork):
            memory.import_logs([story.save(folder)])
    assert memory.stats().prompts == 2
    memory.forget(memory.search("checkout")[0].id)
    memory.import_logs([second.save("again")])
    assert memory.stats().prompts == 1


def test_what_a_session_taught_follows_it_to_another_project(memory, project):
    log = Story("/gone/app").asks("From now on always use pnpm, never npm.").runs("pnpm test", "ok").says("OK").save()
    memory.import_logs([log])
    taught = sorted(one.text for one in memory.list(project="/gone/app"))
    assert len(taught) >= 2
    memory.import_logs([log], project=project)
    assert sorted(one.text for one in memory.list()) == taught
    assert memory.list(project="/gone/app") == []


def test_secrets_in_names_reach_no_file(memory, project, home):
    (project / ".git" / "HEAD").write_text(f"ref: refs/heads/try/{KEY}\n")
    with (project / ".git" / "config").open("a") as config:
        config.write(f'[remote "origin"]\nurl = https://example.org/acme/shop.git?access_token={KEY}\n')
    Live(project).asks("tidy the cart")
    Story(project, branch=KEY).asks("speed up checkout").into(memory)
    memory.remember("The key is kept in a file", files=[f"keys/{KEY}"])
    assert memory.stats().prompts == 2
    assert KEY.lower().encode() not in everything_on_disk(home / "hardwon").lower()


@pytest.mark.parametrize("agent", ["claude-code", "codex"])
def test_a_result_under_the_name_output_is_kept(memory, project, agent):
    call = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_response": {"output": "numbat built"}}
    hook(agent, Live(project).payload("PostToolUse", **call))
    assert len(memory.search("numbat")) == 1
