"""What one session hears of the others."""

import time

import pytest

from hardwon.core.config import find_home
from hardwon.core.home import Home
from tests.support.commands import git
from tests.support.marks import ONE_DATABASE
from tests.support.stories import Live, Story


@pytest.fixture
def worktree(project):
    git(project, "worktree", "add", "-b", "coupons", project.parent / "shop-coupons")
    return project.parent / "shop-coupons"


def test_a_session_that_has_not_ended_is_labelled_so_with_its_worktree(memory, project, worktree):
    first = Live(worktree)
    first.asks("Let a basket take two vouchers"), first.edits("basket.py")
    second = Live(project)
    told = second.starts()
    assert all(words in told for words in ("two vouchers", "basket.py", "just cut off", str(worktree), "not ended"))
    assert "vouchers" not in second.asks("Let a basket take two vouchers, please")
    first.says("Half of it works.")
    assert "between turns" in memory.context().text
    first.asks("Go on"), first.edits("basket.py"), first.ends()
    told = memory.context().text
    assert "cut off mid-turn" in told.partition("Where the last sessions stopped")[2]


@ONE_DATABASE
@pytest.mark.parametrize(
    ("command", "branch", "is_open"),
    [
        ("pytest -q", "main", False),
        ("pytest tests/test_tax.py", "main", False),
        ("pytest tests/test_banner.py", "main", True),
        ("pytest -q", "other", True),
        ("ruff check .", "main", True),
    ],
)
def test_a_failure_is_open_until_the_same_check_passes_on_its_branch(memory, project, command, branch, is_open):
    first = Story(project, days_ago=2).asks("Add VAT to the invoice totals")
    first.runs("pytest tests/test_tax.py", "E   assert 119 == 120\n1 failed", failed=True).into(memory)
    Story(project, branch=branch).asks("Repair the rounding").runs(command, "ok").says("Done.").into(memory)
    assert ("119 == 120" in memory.context().text) == ("119 == 120" in memory.handoff(session=first.id).text)
    assert ("119 == 120" in memory.context().text) == is_open


def test_greetings_and_finished_work_take_no_slot(memory, project):
    Story(project, days_ago=6).asks("Move the refunds to the ledger").edits("refunds.py").into(memory)
    for days, subject in ((5, "footer"), (4, "header")):
        story = Story(project, days_ago=days).asks(f"Restyle the {subject}").edits(f"{subject}.css")
        story.runs(f'git commit -qam "Paint the {subject}" -m "It was grey."').says("Done.").into(memory)
    for days, words in ((3, "hi"), (2, "test"), (1, "thanks")):
        Story(project, days_ago=days).asks(words).says("Hello!").into(memory)
    told = memory.context().text
    assert 'committed "Paint the header"' in told and "refunds to the ledger" in told
    assert "footer" not in told and "Hello" not in told
    later = Story(project, days_ago=0.5).asks("Finish the move of the rows").edits("refunds.py")
    later.runs("git commit -m Move").says("Done.").into(memory)
    assert "refunds to the ledger" not in memory.context().text


def test_questions_that_were_answered_do_not_push_out_work_that_was_cut_off(memory, project):
    Story(project, days_ago=9).asks("Rename the shelf categories").edits("shelves.py").into(memory)
    for days, subject in ((6, "spreadsheet headers"), (3, "grant percentages"), (1, "sticker glue")):
        Story(project, days_ago=days).asks(f"Explain {subject}").says("Like this.").into(memory)
    told = memory.context().text
    assert "shelf categories" in told and "cut off mid-turn" in told and "Explain" not in told
    Story(project, days_ago=0.2).asks("Explain barcode scanners").says("Like this.").into(memory)
    assert "barcode scanners" in memory.context().text


def test_what_later_sessions_passed_by_gives_way(memory, project):
    todos = {"todos": [{"content": "Backfill the rows", "status": "pending"}]}
    Story(project, days_ago=6, branch="spike").asks("Try the other ledger").calls("TodoWrite", todos).into(memory)
    Story(project, days_ago=5).asks("Move the refunds to the ledger").edits("refunds.py").into(memory)
    assert "Backfill" not in (told := memory.context().text) and "refunds" in told
    for days in (3, 2, 1):
        Story(project, days_ago=days).asks(f"Restyle banner {days}").edits("a.css").says("Done.").into(memory)
    reasons = {one.reason for one in memory.context().left_out}
    assert "it was on another branch" in reasons and "refunds" not in memory.context().text


def test_an_edit_of_a_file_that_a_live_session_changed_is_told_once(project, worktree):
    first, second = Live(worktree), Live(project)
    first.edits("basket.py"), first.edits("tax.py")
    assert first.is_about_to_edit("basket.py") == second.is_about_to_edit("other.py") == ""
    told = second.is_about_to_edit("basket.py")
    assert "basket.py" in told and "branch coupons" in told and first.id[:8] in told
    assert second.is_about_to_edit("basket.py") == ""
    first.ends()
    assert second.is_about_to_edit("tax.py") == ""


def test_an_edit_that_is_committed_or_long_past_is_no_overlap(project):
    first = Live(project)
    first.edits("basket.py")
    assert "this worktree" in Live(project).is_about_to_edit("basket.py")
    first.runs("git commit -am Vouchers")
    assert Live(project).is_about_to_edit("basket.py") == ""
    first.edits("basket.py")
    [pulse] = Home(find_home()).sessions.glob("*.pulse")
    pulse.write_text(f"[{time.time() - 3600},{pulse.read_text().partition(',')[2]}")
    assert Live(project).is_about_to_edit("basket.py") == ""


def test_only_unfinished_work_is_told_in_full(memory, project):
    Story(project, days_ago=4, branch="spike").asks("Try the other ledger").edits("ledger.py").into(memory)
    Story(project, days_ago=3).asks("Explain the tax table").says("It has rates.").into(memory)
    story = Story(project, days_ago=2).asks("Restyle the footer").edits("footer.css")
    story.runs('git commit -am "Paint the footer"').says("It is teal now.").into(memory)
    [line] = [line for line in memory.context().text.splitlines() if line.startswith(("- ", "  "))]
    assert "finished" in line and "Restyle the footer" in line and "Paint the footer" in line and "teal" not in line


def test_to_dos_are_told_with_their_session_until_other_work_has_passed_it_by(memory, project):
    plan = {"Run the review": "pending", "Backfill the rows": "in_progress"}
    story = Story(project, days_ago=9).asks("Move the refunds to the ledger").edits("refunds.py")
    story.calls("TodoWrite", {"todos": [{"content": title, "status": state} for title, state in plan.items()]})
    story.says("Which table?").into(memory)
    Story(project, days_ago=5).asks("Explain the tax table").says("Rates.").into(memory)
    assert 'Which table?"\n  Still to do: Backfill the rows; Run the review\n' in (told := memory.context().text)
    assert told.count("Backfill") == 1
    for days in (4, 3):
        assert "Backfill" in memory.context().text
        Story(project, days_ago=days).asks("Restyle the footer").edits("footer.css").says("It is teal.").into(memory)
    assert "Backfill" not in memory.context().text


@ONE_DATABASE
@pytest.mark.parametrize(("file", "stays"), [("footer.css", True), ("refunds.py", False)])
def test_a_commit_of_other_work_leaves_a_to_do_standing(memory, project, file, stays):
    story = Story(project, days_ago=3).asks("Move the refunds to the ledger").edits("refunds.py")
    story.calls("TodoWrite", {"todos": [{"content": "Backfill the rows", "status": "pending"}]})
    story.runs("git commit -am Move").says("Shall I go on?").into(memory)
    Story(project).asks("Polish the layout").edits(file).runs("git commit -am Polish").says("Done.").into(memory)
    assert ("Backfill" in memory.context().text) == stays


@ONE_DATABASE
def test_work_on_other_branches_passes_a_to_do_by_too(memory, project):
    todos = {"todos": [{"content": "Backfill the rows", "status": "pending"}]}
    Story(project, days_ago=12).asks("Move the refunds to the ledger").calls("TodoWrite", todos).into(memory)
    for days in (3, 2, 1):
        assert "Backfill" in memory.context().text
        story = Story(project, days_ago=days, branch=f"banner-{days}").asks("Restyle the banner").edits("a.css")
        story.says("Done.").into(memory)
    assert "Backfill" not in memory.context().text


def test_a_finished_session_does_not_quote_a_muted_turn(memory, project):
    story = Story(project, days_ago=2).asks("Restyle the footer").edits("footer.css")
    story.runs('git commit -am "Paint the footer"').says("It is teal now.").into(memory)
    assert "Restyle the footer" in memory.context().text
    memory.mute(memory.search("restyle the footer", kind="prompt")[0].id)
    assert "Restyle the footer" not in memory.context().text
