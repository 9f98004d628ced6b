"""The dashboard in Chromium."""

import pytest
from playwright.sync_api import expect

from hardwon.dashboard.server import serving
from tests.support import prompts
from tests.support.stories import Live, Story


@pytest.fixture
def go(tab, local, project):
    """Opens the dashboard, and goes to a section by its keys."""
    with serving(local) as access:

        def to(key, title):
            tab.goto(access.ticket_url)
            tab.keyboard.type(f"g{key}")
            expect(tab).to_have_title(f"{title} · Hardwon")
            tab.wait_for_load_state()

        yield to
        tab.close()  # before the server goes


def test_search_answers_as_you_type_and_says_why(tab, go, local, project):
    fact = local.remember("Refunds are kept in their own <b>table</b>")
    Story(project).asks("Why do refunds time out?").into(local)
    go("f", "Search")
    expect(tab.get_by_role("searchbox")).to_be_focused()
    tab.keyboard.type("refunds")
    expect(tab.locator(".hit")).to_have_count(2)
    tab.get_by_label("Kind").select_option("fact")
    expect(tab.locator(".hit")).to_have_count(1)
    tab.get_by_text("Why no. 1").click()
    expect(tab.get_by_text("has the query’s words")).to_be_visible()

    tab.reload()
    expect(tab.locator(".hit")).to_have_count(1)
    for key in ("/", "ArrowDown", "Enter"):
        tab.keyboard.press(key)
    expect(tab.get_by_role("heading", level=1)).to_have_text(fact.text)


def test_the_queue_is_reviewed_from_the_keyboard(tab, go, local, project):
    said = ("Always store prices as whole cents.", "Never edit the lock file by hand.", "From now on, use uv.")
    prompts.say(local, project, 1, *said)
    first, second, third = local.review()
    go("r", "Review")
    focused = tab.locator("[data-row]:focus")

    expect(focused).to_contain_text(first.text)
    tab.keyboard.type("jr")
    expect(tab.get_by_role("status")).to_contain_text("Rejected")
    expect(focused).to_contain_text(third.text)
    tab.keyboard.type("e And rarely again.")  # in the editor, `a` and `r` are letters
    tab.keyboard.press("Control+Enter")
    expect(tab.get_by_role("status")).to_contain_text("Saved")
    expect(focused).to_contain_text(first.text)
    tab.keyboard.type("a")
    expect(tab.get_by_text("Nothing waits for you")).to_be_visible()

    authors = {text: one.author for text, one in prompts.statements(local).items()}
    assert authors == {first.text: "user", f"{third.text} And rarely again.": "user"}
    assert local.show(second.id).status == "archived"


def test_an_edit_reaches_the_next_brief(tab, go, local, project):
    old = local.remember("Deploys go out on Tuesdays")
    go("p", "Playbook")
    tab.get_by_role("link", name=old.text).click()
    tab.locator("summary", has_text="Edit").click()
    tab.get_by_role("textbox").fill("Deploys go out daily")
    tab.get_by_role("button", name="Save").click()
    expect(tab.get_by_role("heading", level=1)).to_have_text("Deploys go out daily")
    expect(tab.locator("section", has_text="It replaced")).to_contain_text(old.text)
    brief = Live(project).starts()
    assert "daily" in brief and "Tuesdays" not in brief


def test_a_gate_is_tried_and_lifted_for_one_call(tab, go, local, project):
    rule, live = local.remember("Never force-push to main", kind="rule"), Live(project)

    def decision():
        live.send("PreToolUse", tool_name="Bash", tool_input={"command": "git push -f origin main"})
        return live.answer.get("hookSpecificOutput", {}).get("permissionDecision")

    go("g", "Gates")
    tab.keyboard.type("/git push -f origin main")
    expect(tab.locator("#verdict .tag")).to_have_text("block")
    tab.locator("#verdict").get_by_role("link", name=rule.text).click()
    tab.get_by_role("button", name="Lift", exact=True).click()
    expect(tab.get_by_text("Lifted for one call")).to_be_visible()
    assert [decision(), decision()] == [None, "deny"]


def test_the_theme_follows_the_system_until_it_is_chosen(tab, go):
    def is_dark():
        return int(tab.evaluate("getComputedStyle(document.body).color")[4:].split(",")[0]) > 128

    tab.emulate_media(color_scheme="dark")
    go("s", "Sessions")
    assert is_dark()
    tab.keyboard.type("t")
    tab.reload()
    assert not is_dark()
