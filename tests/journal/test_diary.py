import pytest

from hardwon.brief.composing import compose
from hardwon.capture.project_queries import ProjectQueries
from hardwon.core.errors import InvalidInput
from hardwon.memories.queries import MemoryQueries
from hardwon.runtime.sections import Audience
from tests.support.commands import hardwon, hardwon_json, hook
from tests.support.work import DAY, START, Work, asked, edit, failed, ok, said

STORY = [
    asked("Add VAT to the invoice totals"),
    edit("shop/tax.py"),
    failed("pytest -q | tail", "E   assert 3 == 4\n=== 1 failed in 0.1s ==="),
    asked("Let's use whole cents for the rounding. Carry on."),
    edit("shop/tax.py", "shop/invoice.py"),
    ok("pytest -q"),
    ok("git commit -m \"$(cat <<'EOF'\nAdd VAT\n\nBecause.\nEOF\n)\" && git push"),
    failed("ruff check .", "shop/tax.py:1:8: F401 `os` imported but unused"),
    said("VAT is in."),
]


@pytest.fixture
def work(memory, project):
    return Work(memory, project)


def test_an_entry_tells_the_session(work):
    work.session(*STORY)
    (entry,) = hardwon_json("journal")["entries"]
    assert (entry["session"], entry["goal"]) == ("session-1", "Add VAT to the invoice totals")
    assert entry["done"] == ["shop/tax.py, shop/invoice.py", '"VAT is in."']
    assert entry["decisions"] == ['"Let\'s use whole cents for the rounding."']
    assert entry["milestones"] == ['committed "Add VAT"; pushed']
    assert entry["errors"] == ['`pytest` failed with "E assert 3 == 4"; later `pytest` worked']
    assert len(entry["left_open"]) == 1 and "F401" in entry["left_open"][0]
    assert "Left open: `ruff check .` failed" in hardwon("journal", "--session", "session-1").stdout
    assert "Add VAT to the invoice totals" in [one.quote for one in work.memory.show(entry["id"]).evidence]


def test_lint_that_its_fixer_cleared_is_not_left_open(work):
    work.session(asked("Tidy the cart module"), failed("npm run lint", "Found 1 error."), ok("npm run lint:fix"))
    (entry,) = work.memory.journal()
    assert entry.left_open == () and entry.errors[0].endswith("later `npm run lint:fix` worked")


def test_a_quoted_todo_is_nothing_left_open(work):
    reply = "All is done. " * 30 + 'I replaced "TODO: unhandled case" with a real message.\nTODO: translate it'
    work.session(asked("Improve the error messages"), said(reply))
    assert work.memory.journal()[0].left_open == ('"TODO: translate it"',)


def test_entries_are_listed_only_when_asked_for(work):
    work.session(asked("Add VAT to the invoice totals"), said("Done."))
    assert len(work.texts("diary")) == 1
    assert work.memory.list() == [] and work.memory.stats().memories == 0
    assert {hit.kind for hit in work.memory.search("VAT invoice")} == {"prompt"}
    with pytest.raises(InvalidInput):
        work.memory.search("VAT", kind="diary")


def test_the_brief_is_the_same_before_and_after_learning(work):
    work.memory.import_logs([work.write(*STORY)])
    store = work.memory.store
    audience = Audience(work.memory.place(None), ProjectQueries(store).all()[0].id)
    before = compose(store, audience, 2000, START + 9 * DAY).text.partition("Where the last")[2]
    assert "Left open: `ruff check .`" in before and "Add VAT to the invoice" in before
    assert work.memory.context().text.partition("Where the last")[2] == before
    work.memory.forget(work.memory.journal()[0].id)
    assert "VAT" not in work.memory.context().text


def test_a_resumed_session_adds_an_entry_and_leaves_the_first(database, project):
    def send(name, **fields):
        hook("claude-code", {"hook_event_name": name, "session_id": "live", "cwd": str(project), **fields})

    send("UserPromptSubmit", prompt="Add VAT to the invoice totals")
    send("Stop", last_assistant_message="VAT is in.")
    send("UserPromptSubmit", prompt="Round the invoice totals too")
    send("SessionEnd")
    (first,) = hardwon_json("journal")["entries"]
    send("SessionStart", source="resume")
    send("UserPromptSubmit", prompt="Now translate the receipts")
    send("SessionEnd")
    second, again = hardwon_json("journal")["entries"]
    assert again == first and second["goal"] == "Now translate the receipts"


def test_a_night_in_a_log_begins_a_new_entry(work):
    work.session(*STORY, asked("Now translate the receipts", time=START + 2 * DAY))
    assert [entry.goal for entry in work.memory.journal()] == ["Now translate the receipts", STORY[0]["text"]]
    assert 'Last asked: "Now translate the receipts"' in work.memory.context().text


def test_forgetting_takes_words_out_of_the_diary(work):
    work.session(*STORY)
    (hit,) = work.memory.search("whole cents rounding", kind="prompt", limit=1)
    work.memory.forget(hit.id)
    assert "cents" not in repr(MemoryQueries(work.memory.store).listed(None, ["active"], ["diary"]))
    (entry,) = work.memory.journal()
    assert "cents" not in entry.text and "VAT" in entry.goal
    work.memory.forget("session-1")
    assert work.memory.journal() == [] and work.texts("diary") == [] and work.texts("procedure") == []
