"""What `setup` ends with."""

import pytest

from tests.support.commands import git, hardwon, hardwon_json
from tests.support.stories import Story

LOGS = ".claude/projects/shop"
QUESTION = "What is the default for the cart's expiry if the setting is missing?"
ANSWER = "The default expiry of a cart is 30 days, which is what a missing setting falls back to."


def found(memory):
    return [(one.kind, one.text) for one in memory.setup().highlights]


def test_setup_ends_with_three_things_and_one_step(database, project):
    for day in (1, 2, 3):
        story = Story(project, days_ago=day).asks("Never use npm in this repo, always use pnpm")
        story.runs("python -m shop", "bash: python: command not found", failed=True).runs("python3 -m shop", "ok")
        story.says("Done.").save(LOGS)
    Story(project, days_ago=4).asks(QUESTION).says(ANSWER).save(LOGS)
    ending = " ".join(hardwon("setup", "--yes").stdout.partition("From your history:")[2].split())
    assert "1. You told one agent this." in ending and "always use pnpm" in ending
    assert "2. Agents met this error in 3 sessions of shop." in ending and "`python3 -m shop`" in ending
    assert "3. Any agent can now find" in ending and ANSWER in ending
    assert ending.endswith("Next: `hardwon context` shows what your agents now start with.")


@pytest.mark.sqlite
def test_nothing_is_better_than_filler(memory, project):
    for day in range(1, 6):
        story = Story(project, days_ago=day).asks("Create the invoice report for accounting").edits("report.py")
        story.runs("pytest", "FAILED tests/test_cart.py::test_total - assert 1 == 2", failed=True).runs("pytest", "ok")
        story.runs("./deploy.sh", "Command timed out after 2m 0s", failed=True)
        story.asks(f"Rename module{day} to cart{day}. Then commit and push.").says("Done.").save(LOGS)
    Story(project).asks("always subagent, please read the notes").says("I will.").save(LOGS)
    Story(project).asks(QUESTION).says("Here is how the default expiry of a cart is chosen, in three steps.").save(LOGS)
    Story(project).asks(QUESTION).says(ANSWER.replace("30 days", "ghp_" + "aB3" * 12)).save(LOGS)
    assert found(memory) == []


@pytest.mark.sqlite
def test_one_cure_is_shown_once(memory, project):
    for day in (1, 2):
        story = Story(project, days_ago=day).asks("Look for tabs in the cart")
        story.runs("cat -A cart.py", "cat: illegal option -- A", failed=True).runs("cat -vet cart.py", "ok")
        story.runs("cat -A tax.py", "error: unexpected argument '-A' found", failed=True).runs("cat -v tax.py", "ok")
        story.says("There are none.").save(LOGS)
    assert [kind for kind, _ in found(memory)] == ["fix"]
    assert len(memory.list(kind="fix")) == 2


@pytest.mark.sqlite
def test_a_wish_that_rides_along_with_many_tasks(memory, project):
    wish = "Run the subagents in parallel, on the cheap model."
    for task in ("Add refunds", "Speed up checkout", "Translate the invoice", "Drop the coupons"):
        Story(project).asks(f"{task}. {wish}").says("Done.").save(LOGS)
    assert found(memory) == [("repeated", f'"{wish}"')]


@pytest.mark.sqlite
@pytest.mark.parametrize(("days_ago", "is_shown"), [(0, False), (1, True), (20, False)])
def test_work_that_was_lately_cut_off_leads_to_the_other_agent(memory, project, days_ago, is_shown):
    story = Story(project, days_ago=days_ago + 0.001).asks("Add partial refunds to the checkout").edits("refunds.py")
    story.save(LOGS)
    done = memory.setup(["claude-code", "codex"])
    assert [one.text for one in done.highlights] == ['"Add partial refunds to the checkout"'] * is_shown
    assert (done.next.command == f"hardwon resume-in codex {story.id[:13]}") == is_shown
    assert (memory.status().next.command == "hardwon resume-in codex") == is_shown


def test_without_a_history_the_repository_serves(project):
    assert hardwon_json("setup", "--agent", "claude-code", "--yes")["next"]["command"] == "hardwon demo"
    (project / "payments.py").write_text("DELAY = 35\n")
    git(project, "add", ".")
    git(project, "commit", "-m", "Wait 35 seconds before a retry\n\nOtherwise the bank locks the card.")
    (project / "CLAUDE.md").write_text("Never edit files in `vendor/`.\n")
    ending = " ".join(hardwon("setup", "--yes").stdout.split())
    assert '"Never edit files in `vendor/`."' in ending and "Otherwise the bank locks the card." in ending
    assert ending.endswith("Next: `hardwon gate offers` shows each rule that it can enforce, for you to accept.")


@pytest.mark.sqlite
def test_only_a_command_that_no_agent_would_guess_is_named(memory, project):
    for day in (1, 2, 3):
        story = Story(project, days_ago=day).asks("Check the cart").runs("go build ./...")
        story.runs("conda run -n shop python -m pytest", "12 passed").says("It passes.").save(LOGS)
    assert found(memory) == [("procedure", "Test: `conda run -n shop python -m pytest` (worked in 3 sessions)")]


@pytest.mark.sqlite
def test_nothing_is_promised_for_a_project_that_has_since_been_excluded(memory, project):
    Story(project).asks("Never use npm in this repo, always use pnpm").says("Right.").save(LOGS)
    Story(project).asks(QUESTION).says(ANSWER).save(LOGS)
    assert len(found(memory)) == 2
    memory.exclude(project)
    assert found(memory) == []
