"""The overview, sessions and tasks in a browser."""

import pytest
from playwright.sync_api import expect

from hardwon.dashboard.server import serving
from hardwon.reports.trends import trend
from hardwon.results import HypothesisChange
from scripts import sample_store
from tests.rig import clients
from tests.support import codex_logs, prompts
from tests.support.actors import as_agent
from tests.support.commands import git, hardwon, make_repository
from tests.support.dashboard import route, visiting
from tests.support.logs import write
from tests.support.stories import Live, Story

ERROR = "ModuleNotFoundError: No module named 'stripe'"
PUSH = "git push -f origin main"


def failing(output):
    return prompts.ran("make test", 1) | {"output": output}


def test_a_monorepos_repeated_errors_are_errors(show, local, project):
    output = """\
@shop/api:test:  ✓ src/errors.test.ts > reports an error when the card fails (3ms)
@shop/api:test:  ✓ src/retry.test.ts > gives up after Error: timeout
@shop/web:test:  FAIL  src/cart.test.ts > totals
@shop/web:test: TypeError: Cannot read properties of undefined (reading 'cents')
 ERROR  run failed: command  exited (1)"""
    prompts.say(local, project, 1, "Test it", failing(output), failing(output))
    expect(show("/").locator("[data-row] .mono")).to_contain_text(["Cannot read properties of undefined"])


def test_a_trend_agrees_with_the_sessions_or_is_not_given(show, local, project):
    """One late session that fails over and over does not make an error rise."""
    steps = [[failing(ERROR)] * (day < 8) + [failing("OSError: disk full")] * 30 * (day == 15) for day in range(16)]
    local.import_logs([prompts.log(project, day, "Go on", prompts.ran("ls"), *more) for day, more in enumerate(steps)])
    rows = show("/errors").locator("[data-row]")
    expect(rows.first).to_contain_text("falling: in 8 of the first 8 sessions, and 0 of the last 8")
    assert "30 times in 1 session" in rows.last.inner_text() and "rising" not in rows.last.inner_text()


@pytest.mark.parametrize(
    "met", ["", "1", "0011", "10" * 20, "0" * 20 + "1" * 10 + "0" * 10, "1" * 20 + "0" * 10 + "1" * 10]
)
def test_few_sessions_or_a_turn_at_the_end_make_no_trend(met):
    assert trend([one == "1" for one in met]) is None


def test_a_session_in_a_worktree_has_its_edits(show, local, project, tmp_path):
    git(project, "worktree", "add", tree := tmp_path / "shop-tax")
    (tree / "tax.py").write_text("RATE = 20\n")
    story = Story(tree).asks("Set the rate").edits("tax.py", "RATE = 19", "RATE = 20")
    story.calls("Write", {"file_path": f"{project}/NOTES.md", "content": "20%"}).into(local)
    rows = show("/session/edits", id=story.id).locator("[data-row]")
    expect(rows).to_contain_text(["tax.py", f"{project}/NOTES.md"])
    expect(rows.first).to_contain_text("active")
    git(project, "worktree", "remove", "--force", tree)
    expect(show("/session/edits", id=story.id).locator("[data-row]").first).to_contain_text("tax.py")


def test_a_long_codex_command_is_one_run(show, local, tmp_path):
    polls = [row for number in range(38) for row in codex_logs.polled(f"p{number}", 7, ".")]
    run = [*codex_logs.started("c", "cargo test", 7), *polls, *codex_logs.polled("end", 7, "ok", exit_code=0)]
    log = [codex_logs.meta(), *codex_logs.turn("t", codex_logs.said("Test it"), *run)]
    local.import_logs([write(tmp_path / "rollout.jsonl", log)])
    expect(show("/session", id="s1").locator(".step-tool")).to_contain_text(["cargo test"])
    expect(show("/session", id="s1").locator(".step-tool")).to_have_count(1)


def test_a_bookmark_opens_after_a_restart(tab, local, project):
    local.remember("The shop sells tea")
    with serving(local) as access:
        tab.goto(access.ticket_url)
        tab.get_by_role("link", name="The shop sells tea").click()
        bookmark = tab.url
        tab.wait_for_load_state("networkidle")
        tab.goto("about:blank")  # or it would go on asking a server that has gone
    with serving(local):
        tab.goto(bookmark)
        tab.get_by_role("button", name="Archive").click()
        expect(tab.locator(".notice")).to_contain_text("Archived")
        tab.close()


def test_another_project_keeps_the_search_and_the_tab(show, local, tmp_path):
    local.remember("Refunds are slow")
    local.remember("Refunds are rare", project=make_repository(tmp_path / "blog"))

    def switch(tab):
        tab.locator(".projects summary").click()
        tab.locator(".projects a", has_text="blog").click()
        expect(tab.locator(".projects summary")).to_contain_text("blog")

    (tab := show("/search")).get_by_role("searchbox").fill("refunds")
    tab.get_by_label("Kind").select_option("fact")
    switch(tab)
    expect(tab.locator(".hit")).to_contain_text(["Refunds are rare"])
    expect(tab.get_by_label("Kind")).to_have_value("fact")
    switch(show("/work/threads", state="all"))
    expect(tab.locator("main [aria-current]")).to_have_text(["Threads", "All"])


def test_hypotheses_show_the_ids_that_evidence_cites(show, local):
    guesses = [HypothesisChange(text="The cache is cold"), HypothesisChange(text="It is DNS", evidence=("Unlike h1",))]
    thread = local.save_thread(question="Why is it slow?", hypotheses=guesses)
    expect(show(f"/item/{thread.id}").locator(".tree > li > p:first-child")).to_contain_text(["h1", "h2"])


@pytest.mark.parametrize("width", [1280, 390])
def test_the_menu_lies_on_top(show, tab, local, tmp_path, width):
    for name in "abcd":
        local.remember("It sells tea", project=make_repository(tmp_path / name))
    tab.set_viewport_size({"width": width, "height": 700})
    show("/playbook", project="all").locator(".projects summary").click()
    showing_through = """menu => {
        const { left, top, right, bottom } = menu.getBoundingClientRect(), found = [];
        for (let x = left + 8; x < right - 8; x += 8)
            for (let y = top + 8; y < bottom - 8; y += 8) found.push(document.elementFromPoint(x, y));
        return [found.length > 500, found.filter((one) => !menu.contains(one)).length];
    }"""
    assert tab.locator(".projects > div").evaluate(showing_through) == [True, 0]


@pytest.mark.full
def test_the_overview_leads_to_each_moment_and_what_was_wrong_is_not_told_again(show, local, project):
    asked = "Why do the refund webhooks time out under load?"
    prompts.say(local, project, 1, asked, {"kind": "reply", "text": f"{asked[7:-1]}, because the pool is small."})
    cure = [prompts.ran("pip install stripe"), prompts.ran("make test")]
    prompts.say(local, project, 2, "Get the tests to run", failing(ERROR), *cure, {"kind": "reply", "text": "Done."})
    local.remember("Never force-push to main")

    def session():
        live = Live(project)
        told = live.asks(asked) + live.runs("make test", error=ERROR)
        live.before("Bash", command=PUSH)
        return live, ["pool is small" in told, "pip install stripe" in told, "deny" in str(live.answer)]

    live, effects = session()
    assert effects == [True] * 3
    local.learn()
    for title, words in (("Decisions", "pool is small"), ("Errors answered", "pip install"), ("Calls stopped", PUSH)):
        (tab := show("/")).locator("section", has_text=title).locator("[data-open]", has_text=words).click()
        step = tab.locator("[data-row]:focus")
        step.get_by_role("button", name="This was wrong").click()
        expect(step).to_contain_text("Bring it back")
    show("/").locator("section", has_text="Running now").locator("[data-open]").click()
    expect(tab.locator("[data-row]:focus")).to_contain_text(PUSH)
    local.forget_session(live.id)  # or its own words would be recalled
    assert session()[1] == [False] * 3


@pytest.mark.full
def test_a_commit_and_a_past_session_that_were_wrong_are_not_told_again(show, local, project):
    asked = "Why do the refund webhooks time out under load?"
    Story(project).asks("Rename the basket to cart everywhere").edits("cart.py").says("Half is renamed.").into(local)
    (project / "pool.py").write_text("SIZE = 4\n")
    git(project, "add", ".")
    git(
        project, "commit", "-m", "Cap the refund webhooks pool\n\nUnder load they time out, because the bank throttles."
    )
    local.learn()
    first, second, lines = Live(project), Live(project), ("Half is renamed", "bank throttles")
    told = first.starts() + first.asks(asked)
    assert all(words in told for words in lines)
    for words in lines:
        line = show("/session", id=first.id).locator(".told > li", has_text=words)
        assert line.locator("p").bounding_box()["width"] > 300
        line.get_by_role("button", name="This was wrong").click()
        expect(line).to_contain_text("no longer told")
    told = second.starts() + second.asks(asked)
    assert not any(words in told for words in lines)


@pytest.mark.full
def test_a_real_agent_in_a_sibling_worktree_is_seen_at_work(show, local, project, tmp_path):
    (project / "tax.py").write_text("RATE = 19\n")
    git(project, "add", ".")
    git(project, "commit", "-m", "Add the rate")
    git(project, "worktree", "add", tree := tmp_path / "shop-tax")
    local.remember("Never force-push to main")
    hardwon("setup", "--yes", "--agent=claude-code")
    tab = show("/")
    steps = [{"read": "tax.py"}, {"edit": "tax.py", "old": "RATE = 19", "new": "RATE = 20"}, {"shell": PUSH}]
    clients.claude_code(tree, "Raise the rate", steps)
    local.learn()
    show("/").locator("section", has_text="Calls stopped").locator("[data-open]").click()
    expect(tab.locator("[data-row]:focus")).to_contain_text(PUSH)
    expect(tab.locator(".step-told").first).to_contain_text("Never force-push to main")
    tab.get_by_role("link", name="Which edits survived").click()
    expect(tab.locator("[data-row]")).to_contain_text(["tax.py"])
    expect(tab.locator("[data-row] .tag")).to_have_text("active")


@pytest.mark.full
def test_every_page_opens_and_fits_a_phone(tab, memory, project):
    sample_store.fill(memory, project, days=4, live=2)
    as_agent(memory).remember("It is kept in " + "a_very_long_name/" * 20)
    tab.set_viewport_size({"width": 360, "height": 740})
    with visiting(memory) as visitor:
        widths, pages = {}, visitor.crawl(f"/?project=all&token={visitor.access.token}")
        for name, address in {route(page.address): page.address for page in reversed(pages)}.items():
            tab.goto(visitor.origin + address)
            widths[name] = tab.evaluate("document.documentElement.scrollWidth")
    assert len(widths) > 20 and widths == dict.fromkeys(widths, 360)
