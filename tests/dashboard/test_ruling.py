"""Running the playbook in a browser: adding, editing, rejecting and restoring rules, gates and projects."""

import os

import pytest
from playwright.sync_api import expect

from hardwon.core import config
from tests.support import prompts
from tests.support.actors import as_agent
from tests.support.commands import make_repository

PUSH, RULE = "git push -f origin main", "Never force-push to main"


def press(tab, name, notice):
    tab.get_by_role("button", name=name).first.click()
    expect(tab.get_by_role("status").filter(has_text=notice)).to_be_visible()


def edit(tab, text):
    tab.locator("summary", has_text="Edit").click()
    tab.get_by_role("textbox").fill(text)


def test_a_new_rule_shows_what_it_would_stop_and_how_often_history_did(show, local, project):
    prompts.say(local, project, 1, "Ship it", prompts.ran(PUSH), prompts.ran("git push"), prompts.ran(f"sudo {PUSH}"))
    tab = show("/playbook/new")
    tab.get_by_label("In your words").fill(RULE)
    expect(tab.locator(".preview")).to_contain_text("did this 2 times, in 1 session, among 3 recorded calls")
    expect(tab.locator(".preview a")).to_contain_text([PUSH, PUSH])
    assert local.gates() == []
    press(tab, "Add", "Blocks")
    assert local.check(PUSH).decision == "block"

    show("/playbook/new").get_by_text("Spell the gate out").click()
    tab.get_by_label("Stop this command").fill("terraform apply")
    tab.get_by_label("Ask me").check()
    expect(tab.locator(".preview")).to_contain_text("It will ask you before `terraform apply`")
    press(tab, "Add", "Asks before")
    assert local.check("terraform apply").decision == "ask"


def test_an_edit_says_what_becomes_of_the_gate_before_and_after(show, local):
    id = local.remember(RULE).id
    edit(tab := show(f"/memory/{id}"), "Be careful with main")
    expect(tab.locator(".preview")).to_contain_text("Its gate will end")
    press(tab, "Save", "Its gate has ended")
    press(tab, "Undo", "Restored. Blocks")
    local.gate_off(id)
    edit(show(f"/memory/{id}"), f"{RULE} or master")
    expect(tab.locator(".preview")).to_contain_text("It will stay off")
    press(tab, "Save", "Off for")
    assert local.check(PUSH).decision == "allow"


def test_letter_case_and_spacing_are_saved(show, local, project):
    prompts.say(local, project, 1, "From now on, keep  the api stable.")
    for one in (*local.review(), local.remember("the shop  sells tea")):
        edit(tab := show(f"/memory/{one.id}"), mended := " ".join(one.text.title().split()))
        press(tab, "Save", "Saved")
        assert tab.get_by_role("heading", level=1).text_content() == mended


def test_a_key_changes_no_row_that_is_out_of_sight(show, local):
    for number in range(20):
        as_agent(local).remember(f"Service {number} has its own queue")
    tab = show("/review")
    for key in "rax":
        tab.evaluate("scrollTo(0, 10000)")
        expect(tab.locator("#row-1")).not_to_be_in_viewport()
        tab.keyboard.press(key)
        expect(tab.locator("#row-1:focus")).to_be_in_viewport()
    assert len(local.review()) == 20 and not tab.locator(":checked[type=checkbox]").count()


def test_what_is_rejected_and_restored_is_as_before(show, local, project):
    prompts.say(local, project, 1, f"From now on, {RULE.lower()}.", prompts.ran("pytest -x tests"))
    prompts.say(local, project, 2, "Test it", *[prompts.ran("pytest -x tests")] * 2)
    for kind in ("rule", "procedure"):
        [before] = local.list(kind=kind)
        press(tab := show(f"/memory/{before.id}"), "Reject", "Rejected")
        press(tab, "Restore", "Restored")
        assert local.list(kind=kind) == [before]
    assert local.check(PUSH).decision == "warn"


def test_the_second_of_two_tabs_is_told_of_the_first(show, tab, local):
    id = local.remember("Deploys go out on tuesdays").id
    for first_words in ("Deploys go out on Tuesdays", "Deploys go out daily"):
        edit(second := show(f"/memory/{id}", tab=tab.context.new_page()), "Deploys go out on Fridays")
        edit(show(f"/memory/{id}"), first_words)
        press(tab, "Save", "Saved")
        second.get_by_role("button", name="Save").click()
        expect(second.locator("main")).to_contain_text(f"It now says: “{first_words}”")
        expect(second.get_by_role("textbox")).to_have_value("Deploys go out on Fridays")
        second.close()
        assert [one.text for one in local.list()] == [first_words]


def test_a_gate_that_cannot_be_armed_gives_the_reason(show, local, project):
    tab = show(f"/gate/{local.archive(local.remember(RULE).id).id}")
    tab.get_by_role("button", name="Turn on").click()
    expect(tab.locator("main")).to_contain_text("cannot be armed. Its memory is archived")

    prompts.say(local, project, 1, "Tidy up", *[prompts.ran("git clean -f")] * 3)
    prompts.say(local, project, 2, "From now on, never run `git clean`.")
    [habit] = local.gates()
    local.gate_off(habit.id)
    press(show(f"/gate/{habit.id}"), "Turn on", "It is not armed")
    expect(tab.locator(".notice")).to_contain_text("it would have stopped 3 ordinary calls")


def test_a_gate_that_always_blocks_still_does_after_off_and_on(show, local, project):
    prompts.say(local, project, 1, f"From now on, {RULE.lower()}.")
    press(tab := show(f"/gate/{local.gates()[0].id}"), "Always block", "Confirmed. Blocks")
    press(tab, "Turn off", "Turned off")
    press(tab, "Turn on", "Turned on. Blocks")
    assert local.check(PUSH).decision == "block"


@pytest.mark.full
def test_in_all_projects_each_row_names_its_own(show, local, project, tmp_path):
    failure = prompts.ran("make", 2) | {"output": "make: *** No rule to make target 'docs'.  Stop."}
    for day, folder in enumerate((project, make_repository(tmp_path / "blog"))):
        prompts.say(local, folder, day, f"From now on, never run `tool{day} wipe`.", failure, failure)
        local.add_task("Write it up", project=folder)
        local.save_thread(question="Why is it slow?", project=folder)
    for path in ("/playbook", "/review", "/gates", "/events", "/work", "/work/threads"):
        tab = show(path, project="all")
        names = tab.locator("[data-row] .home").all_text_contents()
        assert set(names) == {"shop", "blog"} and len(names) == tab.locator("[data-row]").count(), path
    expect(show("/errors", project="all").locator(".home")).to_have_text("shop, blog")


def test_rows_are_filtered_and_several_are_ruled_on_at_once(show, local):
    for text in ("Größe is in cents", "GRÖSSE is never negative", "The shop sells tea"):
        as_agent(local).remember(text, kind="fact")
    tab = show("/review")
    tab.get_by_label("Words", exact=True).fill("größe")
    tab.keyboard.press("Enter")
    expect(tab.locator("[data-row]")).to_have_count(2)
    tab.get_by_label("Choose all").check()
    press(tab, "Reject the chosen", "Rejected 2 memories")
    assert [one.text for one in local.list()] == ["The shop sells tea"]
    press(tab, "Undo", "Restored 2 memories")
    tab.get_by_label("Choose this row").last.check()
    press(tab, "Accept the chosen", "Accepted")
    show("/playbook").get_by_label("Author").select_option("user")
    expect(tab.locator("[data-row]")).to_have_count(1)


def test_a_row_shows_its_quotes_and_what_it_replaced(show, local, project):
    prompts.say(local, project, 1, "From now on, use uv for everything.")
    local.accept(local.review()[0].id, text="Install with uv")
    quotes = show("/playbook").locator("[data-row] blockquote")
    expect(quotes).to_contain_text(["use uv for everything", "It replaced"])
    assert "%" not in quotes.page.locator("main").inner_text()


@pytest.mark.full
def test_projects_are_renamed_merged_split_and_excluded(show, local, project, tmp_path):
    prompts.say(local, project, 2, "Add prices")
    prompts.say(local, blog := make_repository(tmp_path / "blog"), 1, "Add posts")
    tab = show("/projects")

    def change(name):
        row = tab.locator("[data-row]", has=tab.get_by_role("link", name=name, exact=True))
        row.get_by_text("Change").click()
        return row

    change("blog").get_by_label("Name").fill("journal")
    press(tab, "Rename", "Renamed blog to journal")
    change("journal").get_by_label("Merge into").select_option(index=1)
    press(tab, "Merge", "Merged journal, with 1 session, into shop")
    assert [(one.name, one.sessions) for one in local.projects()] == [("shop", 2)]
    change("shop")
    press(tab, "Split off", "journal is a project of its own")
    change("journal")
    press(tab, "Exclude", "journal is excluded")
    assert config.load().exclude == (str(blog),)
    change("journal")
    press(tab, "Include again", "included again")
    assert config.load().exclude == ()


@pytest.mark.full
def test_a_project_is_shared_and_withdrawn(show, local, project, tmp_path, postgres_url):
    local.join_team(postgres_url, project=make_repository(tmp_path / "api", "git@example.com:team/api.git"))
    prompts.say(local, make_repository(tmp_path / "blog", "git@example.com:team/blog.git"), 1, "Add posts")
    row = show("/projects", project="all").locator("[data-row]").first
    for button, notice, tag, count in (
        ("Share", "is shared", "shared", 2),
        ("Stop sharing", "is out of", "private", 1),
    ):
        row.get_by_text("Change").click()
        press(row.page, button, f"blog {notice}")
        expect(row.locator(".tag")).to_have_text(tag)
        assert len(local.sharing().projects) == count


@pytest.mark.parametrize(("button", "llm"), [("Let Codex read it", "codex"), ("No, thanks", "off")])
def test_the_offer_to_read_the_history_gives_its_cost(show, local, project, tmp_path, monkeypatch, button, llm):
    (program := tmp_path / "codex").touch(0o755)  # it is found, and never started
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.defpath}")
    prompts.say(local, project, 1, "Add prices to the basket")
    (tab := show("/")).get_by_role("link", name="See what it would cost").click()
    expect(tab.locator("main")).to_contain_text("That takes 1 call and about")
    press(tab, button, "nothing is read until" if llm == "codex" else "not be asked again")
    assert config.load().llm == llm and not show("/").locator(".banner").count()
