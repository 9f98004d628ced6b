"""Prompts that an agent scheduled or sent, or that a job repeats."""

import itertools

import pytest

from tests.support.logs import write
from tests.support.stories import Live, Story

TASK = 'Review the diff. From now on, never suggest new "tests".'
MINUTE = 1 / 1440


def kinds(memory, session):
    return [event.kind for event in memory.show(session.id).events if event.kind in ("prompt", "request")]


def rules(memory):
    memory.learn()
    return [one.text for one in memory.list() if one.kind in ("rule", "preference")]


def headless(project, task, minutes_ago=0):
    story = Story(project, days_ago=1 + minutes_ago * MINUTE).asks(task).edits("tickets.py").says("Labelled it.")
    story.rows[0]["entrypoint"] = "sdk-cli"
    return story


@pytest.mark.parametrize("tool", ["CronCreate", "ScheduleWakeup", "automation_update", "mcp__tasks__schedule_job"])
def test_a_scheduled_prompt_is_no_prompt_but_the_persons_own_words_are(memory, project, tool):
    story = Story(project).asks(TASK).calls(tool, {"prompt": TASK}).says("Scheduled.").into(memory)
    story.at += 20_000
    story.asks(TASK).says("Done.").asks("From now on, never suggest new tests.").asks(f"{TASK} Stop that.").into(memory)
    assert kinds(memory, story) == ["prompt", "request", "prompt", "prompt"]


def test_a_schedule_that_only_the_log_reports_takes_back_what_was_learned(memory, project):
    story = Story(project).asks("Watch the deploy").calls("CronCreate", {"prompt": TASK}).says("Scheduled.")
    (live := Live(project, session=story.id)).asks(TASK)
    assert rules(memory)
    story.into(memory)
    assert (kinds(memory, live), rules(memory)) == (["prompt", "request"], [])


def test_a_codex_automation_is_no_prompt(memory, project):
    (live := Live(project)).asks(f"Automation: Review\nAutomation ID: review\n\n{TASK}")
    assert kinds(memory, live) == ["request"]


LAUNCHES = {
    "an argument": [("Bash", {"command": f"cd api && timeout 90 codex exec -s read-only '{TASK}' | tail"})],
    "escapes": [("Bash", {"command": 'npx @google/gemini-cli -p "{}"'.format(TASK.replace('"', '\\"'))})],
    "a pipe": [("Bash", {"command": f"echo '{TASK}' | claude -p"})],
    "a here-document": [("Bash", {"command": f"claude -p \"$(cat <<'END'\n{TASK}\nEND\n)\""})],
    "an unknown end": [("Bash", {"command": 'opencode run "Review the diff. From now on, $(cat rest.txt)"'})],
    "a written file": [
        ("Write", {"file_path": "/tmp/p.md", "content": TASK}),
        ("Bash", {"command": "pi -p </tmp/p.md"}),
    ],
    "a printed file": [
        ("Bash", {"command": f"cat >p <<'END'\n{TASK}\nEND"}),
        ("Bash", {"command": "cat p | claude -p"}),
    ],
    "a terminal": [("Bash", {"command": f"tmux send-keys -t two '{TASK}' Enter"})],
    "MCP": [("mcp__codex__codex", {"prompt": TASK})],
}


@pytest.mark.parametrize("how", LAUNCHES)
@pytest.mark.parametrize("order", [1, -1], ids=["the call first", "the prompt first"])
def test_what_an_agent_sends_to_another_is_no_prompt(memory, project, how, order):
    outer, inner = Story(project).asks("Get a second opinion"), Story(project, days_ago=1 - MINUTE).asks(TASK)
    for call in LAUNCHES[how]:
        outer.calls(*call)
    for story in (outer, inner)[::order]:
        story.into(memory)
        memory.learn()
    assert (kinds(memory, outer), kinds(memory, inner), rules(memory)) == (["prompt"], ["request"], [])


def test_a_persons_words_stay_theirs_when_an_agent_passes_them_on(memory, project):
    before, meanwhile = Story(project, days_ago=1 + MINUTE).asks(TASK), headless(project, "Fix the failing test", -1)
    outer = Story(project).asks(TASK).runs(f"claude -p '{TASK}'")
    next_day = Story(project, days_ago=0.1).asks(TASK)
    stories = [before, meanwhile, outer, next_day]
    assert memory.import_logs([story.save() for story in stories]).prompts == 4
    assert [kinds(memory, story) for story in stories] == [["prompt"]] * 4


def test_a_prompt_that_only_shares_a_name_with_an_agents_command_is_typed(memory, project):
    Story(project).asks("Get a review").runs(
        "git switch verify-the-review && codex exec review --base verify-the-review"
    ).into(memory)
    other = Story(project, days_ago=1 - MINUTE).asks("do we need to PR verify-the-review?").into(memory)
    assert kinds(memory, other) == ["prompt"]


@pytest.mark.parametrize(("entrypoint", "kind"), [("sdk-cli", "request"), ("cli", "prompt")])
def test_a_headless_run_in_an_agents_shell_is_no_prompt_from_the_start(memory, project, monkeypatch, entrypoint, kind):
    monkeypatch.setenv("CLAUDE_CODE_ENTRYPOINT", entrypoint)
    monkeypatch.setenv("CODEX_THREAD_ID", "outer")
    (live := Live(project)).asks(TASK)
    assert kinds(memory, live) == [kind]


@pytest.mark.parametrize("order", [*itertools.permutations(range(3))][::2])
def test_a_jobs_third_run_takes_back_the_first_two(memory, project, order):
    runs = [
        headless(project, f"Label ticket {881 + n}. From now on, always answer in one word.", 60 * n) for n in range(3)
    ]
    for n in order[:2]:
        runs[n].into(memory)
    assert rules(memory)
    assert memory.import_logs([runs[order[2]].save()]).prompts == 0
    assert ([kinds(memory, run) for run in runs], rules(memory)) == ([["request"]] * 3, [])
    assert [one.session for one in memory.sessions() if not one.parent] == [runs[0].id]


def test_a_job_that_continues_one_session_is_no_prompt(memory, project):
    story = Story(project).asks(TASK).says("Done.").asks(TASK).says("Done.").asks(TASK)
    story.rows = [row | {"entrypoint": "sdk-cli"} for row in story.rows]
    assert kinds(memory, story.into(memory)) == ["request"] * 3


def test_a_job_takes_one_place_in_the_brief_until_a_person_takes_a_run_over(memory, project):
    Story(project, days_ago=2).asks("Move the invoice totals to whole cents").edits("totals.py").into(memory)
    runs = [headless(project, "Label the newest support ticket. " * 9, n) for n in range(45)]
    memory.import_logs([run.save() for run in runs])
    memory.learn()
    brief = Live(project).starts()
    assert "invoice totals" in brief
    assert sum("support ticket" in line for line in brief.splitlines()) <= 1
    runs[9].asks("From now on, always label refunds as billing.").into(memory)
    assert ["refunds" in text for text in rules(memory)] == [True]


def test_what_a_person_types_in_many_sessions_is_no_job(memory, project):
    stories = [Story(project, days_ago=n).asks(TASK) for n in range(1, 8)]
    assert memory.import_logs([story.save() for story in stories]).prompts == 7


@pytest.mark.parametrize(("more", "prompts"), [([], [4, 0]), (["Now the next one"], [8, 10])], ids=["a job", "a habit"])
def test_an_agent_that_does_not_mark_its_headless_runs_has_a_job_in_five(memory, project, tmp_path, more, prompts):
    counts = []
    for n in range(5):
        header = {"type": "session", "version": 3, "id": f"run-{n}", "cwd": str(project)}
        said = [
            {
                "type": "message",
                "id": f"m{n}{i}",
                "timestamp": 1.7e9 + 9000 * n + i,
                "message": {"role": "user", "content": text},
            }
            for i, text in enumerate([TASK, *more])
        ]
        memory.import_logs([write(tmp_path / f"{n}.jsonl", [header, *said])])
        counts.append(sum(one.prompts for one in memory.sessions()))
    assert counts[3:] == prompts


def test_the_log_of_our_own_question_to_a_model_is_not_imported(memory, home):
    story = Story(home / "hardwon/run/model/hardwon-model").asks(TASK)
    assert (memory.import_logs([story.save()]).sessions, memory.sessions(all_projects=True)) == (0, [])
