"""What the pages show."""

import time
from urllib.parse import quote

import pytest

from hardwon.projects.actions import known_project
from hardwon.results import HypothesisChange
from hardwon.wiring import PAGES
from tests.support import prompts
from tests.support.actors import as_agent
from tests.support.commands import make_repository
from tests.support.dashboard import route, visiting
from tests.support.logs import write
from tests.support.stories import Live, Story

MARKUP = """"'><x-odd x-odd=1></textarea></pre></title>{{ 7*7 }}&amp;"""
NO_LISTS = ("/session", "/session/edits", "/gates/verdict", "/playbook/new", "/playbook/preview")
LISTS = [path for path in PAGES if "{" not in path and path not in NO_LISTS]


def test_each_figure_leads_to_as_many_records(sample):
    with visiting(sample) as visitor:
        overview = visitor.open("/")
        figures = {one["href"]: int(one["data-figure"]) for one in overview.having("data-figure")}
        assert {link: visitor.open(link).total for link in figures} == figures
    stats = sample.stats()
    totals = [count for link, count in figures.items() if route(link) in ("/sessions", "/events")]
    assert totals[:3] == [stats.sessions, stats.prompts, stats.tool_calls]
    assert {route(link) for link, count in figures.items() if count} == {
        *("/sessions", "/events", "/gates/log", "/review", "/playbook", "/errors", "/recalls")
    }


def test_a_replay_shows_exactly_what_was_told_stopped_and_shortened(sample):
    with visiting(sample) as visitor:
        replay, edits = (visitor.open(path, id="live-0") for path in ("/session", "/session/edits"))
        [shortened] = [one["href"] for one in replay.having("href") if one.get("class") == "tag is-told"]
        pair = visitor.open(shortened)
    told = sample.last(session="live-0", limit=10)
    assert told and all(one.text in replay.text for one in told)
    order = ("Round invoice totals in one place\n", "not up to date", "Gate: blocked", "$ git push --force-with-lease")
    timeline = replay.text.partition("Urgency")[2]
    assert sorted(order, key=timeline.index) == list(order)
    compact, _, full = pair.text.partition("Full output")
    assert "given to the agent" in compact and "assert 1999 == 2000" in compact
    assert "test_refund[200]" in full and "test_refund[200]" not in compact
    assert "src/billing/invoice.py" in edits.text and "active" in edits.text


def test_a_memorys_page_has_its_evidence_in_context_and_its_lineage(memory, project, visitor):
    reply = {"kind": "reply", "text": "I stored the price as a float."}
    prompts.say(memory, project, 1, "Add prices", reply, "That is off. Always store prices as whole cents. Try again")
    [learned] = prompts.statements(memory).values()
    page = visitor.open(f"/memory/{learned.id}")
    assert "That is off. <mark>Always store prices as whole cents" in page.html and reply["text"] in page.text

    old = memory.remember("Deploys go out on Tuesdays")
    new = memory.correct(old.id, "Deploys go out daily")
    memory.feedback("down", new.id, note="Not on holidays")
    page = visitor.open(f"/memory/{new.id}")
    assert f"It replaced {old.text}" in " ".join(page.text.split()) and "Not on holidays" in page.text
    assert f"It was replaced by {new.text}" in " ".join(visitor.open(f"/memory/{old.id}").text.split())


def test_search_filters_and_says_why(memory, project, visitor):
    id = memory.remember("Refunds are kept in their own table").id
    Story(project).asks("Why do refunds time out?").into(memory)
    assert len(visitor.open("/search", q="refunds").having("data-row")) == 2
    page = visitor.open("/search/hits", q="refunds", kind="fact")
    assert [link.partition("?")[0] for link in page.links] == [f"/item/{id}"]
    assert "<mark>Refunds</mark>" in page.html and "has the query’s words" in page.text
    assert "Nothing found" in visitor.open("/search/hits", q="refunds", agent="codex").text


def test_a_command_is_tried_in_the_chosen_project_even_if_its_folder_is_gone(memory, project, tmp_path):
    other = make_repository(tmp_path / "blog")
    memory.remember("Never force-push to main", kind="rule", project=other)
    memory.remember("The shop sells tea")
    blog = known_project(memory, other).id
    other.rename(tmp_path / "elsewhere")
    with visiting(memory) as visitor:
        command = "git push -f origin main"
        assert "No gate stands in its way in shop" in visitor.open("/gates", command=command).text
        assert "is-block" in visitor.open("/gates/verdict", command=command, project=blog).html


def test_stored_text_stays_text(memory, tmp_path, monkeypatch):
    folder = make_repository(tmp_path / MARKUP.replace("/", ""))
    monkeypatch.chdir(folder)
    session = {"agent": "test", "session": f"a/b?{MARKUP}", "folder": str(folder), "branch": MARKUP, "model": MARKUP}
    failure = {"kind": "tool", "command": f"make {MARKUP}", "output": f"Error: no rule for {MARKUP}", "exit_code": 2}
    steps = [{"kind": "prompt", "text": f"Always use tabs in {MARKUP}"}, failure, failure]
    steps += [{"kind": "tool", "tool": MARKUP, "action": "edit", "files": [MARKUP], "status": "ok"}]
    rows = [session | step | {"time": time.time() - 9000 + number} for number, step in enumerate(steps)]
    memory.import_logs([write(tmp_path / "log.jsonl", rows)])
    (folder / "AGENTS.md").write_text(f"# Tabs {MARKUP}\n\nTabs and {MARKUP}\n")
    fact = as_agent(memory).remember(f"Tabs `{MARKUP}` {MARKUP}", tags=["<x-odd>"])
    memory.feedback("up", fact.id, note=MARKUP)
    memory.add_gate("make clean", rule=MARKUP, instead=MARKUP)
    memory.add_task(MARKUP, next_action=MARKUP, blocker=MARKUP, depends_on=[memory.add_task(f"A {MARKUP}").id])
    memory.save_thread(question=MARKUP, hypotheses=[HypothesisChange(text=MARKUP, evidence=(MARKUP,))])
    live = Live(folder)
    live.starts()
    live.send("PreToolUse", tool_name="Bash", tool_input={"command": "make clean '<x-odd>'"})
    live.runs("make", f"{MARKUP}\n" * 400)
    memory.learn()

    with visiting(memory) as visitor:
        pages = visitor.crawl(f"/search?q=tabs+{quote(MARKUP)}&token={visitor.access.token}", each=2)
        pages += [visitor.open("/gates/verdict", command="make clean"), visitor.open("/search/hits", q="odd")]
        pages += [visitor.open("/playbook/preview", path=MARKUP, text=MARKUP)]
        pages += [visitor.press("/memory/new/add", path=MARKUP, text=f"Not {MARKUP}")]
        for name in ("command", "task", "since", "agent", "kind", "source", "item", "q", "by", "page", "project"):
            asked = ("/gates", "/work/brief", "/events", "/recalls", "/search", "/playbook")
            pages += [visitor.get(path, **{name: MARKUP}) for path in asked]
        pages += [visitor.get("/item/" + quote("<x-odd>")), visitor.post("/memory/m0000/edit", text=MARKUP)]
    for page in pages:
        assert not page.having("x-odd") and "x-odd" not in dict(page.elements), page.address
    assert {route(page.address) for page in pages[:-1] if "<x-odd" in page.text} == set(PAGES)
    assert fact.text in next(page for page in pages if page.address.startswith("/review")).text
    assert MARKUP in pages[-1].text


def test_paging_reaches_every_row_once(memory, project, visitor):
    ids = {as_agent(memory).remember(f"Service {number} has its own queue").id for number in range(65)}
    prompts.say(memory, project, 1, *(prompts.ran(f"make part{number}") for number in range(120)))
    events = memory.store.column("SELECT id FROM events ORDER BY at, seq")
    for first, expected, count in (
        (visitor.open("/playbook", status="current", kind="fact"), ids, 3),
        (visitor.open("/review"), ids, 4),
        (visitor.open("/search", q="queue"), ids, 4),
        (visitor.open("/events"), events, 3),
        (visitor.open("/session", id="day-1"), events, 2),
    ):
        pages = [first]
        while pages[-1].next:
            pages.append(visitor.open(pages[-1].next))
        found = [one["href"].partition("?")[0].split("/")[2] for page in pages for one in page.having("data-open")]
        assert (sorted(found), len(pages)) == (sorted(expected), count)
    assert "101–120 of 120 events" in visitor.open("/events", page="9" * 30).text
    assert "101–120 of 120 steps" in visitor.open("/session", id="day-1", event=events[-1]).text


def test_an_empty_store_says_what_to_do_on_every_page(visitor):
    for path in LISTS:
        assert 'class="empty"' in visitor.open(path).html, path
    assert "`hardwon setup`" in visitor.open("/").text


@pytest.mark.parametrize("value", ["", " ", "0", "-1", "1e9", "٣", "9" * 5000, "\0", "%", "9999-12-31", "0001-01-01"])
@pytest.mark.full
def test_no_odd_parameter_is_a_fault(memory, project, visitor, value):
    id = memory.remember("Never force-push to main", kind="rule").id
    Story(project, session="one").asks("Push it").runs("git push", "error: no remote", failed=True).into(memory)
    taken = {
        "/": "days project done",
        "/errors": "days page",
        "/events": "kind error agent since until page",
        "/recalls": "source only item since",
        "/savings": "since",
        "/search": "q kind agent since page",
        "/playbook": "kind status author q",
        "/review": "kind status author q",
        "/playbook/preview": "text kind in id command path",
        "/gates": "command in state",
        "/gates/log": "outcome since",
        "/sessions": "agent since until",
        "/session": "id agent event page",
        "/session/edits": "id agent",
        "/work": "state",
        "/work/threads": "state",
        "/work/capabilities": "by",
        "/work/brief": "task",
        f"/memory/{id}": "page",
    }
    asked = [(path, {name: value}) for path, names in taken.items() for name in names.split()]
    asked += [(f"/{kind}/{quote(value)}", {}) for kind in ("item", "memory", "gate")]
    for path, parameters in asked:
        answer = visitor.get(path, **{"id": "one", "q": "push"} | parameters)
        assert answer.status in (200, 400, 404), f"{path} {parameters}: {answer.text}"


def test_a_bad_parameter_is_named(memory, visitor):
    fact = memory.remember("The shop sells tea").id
    for path, parameters, status, cause in (
        ("/events", {"page": "two"}, 400, "`page` must be a whole number"),
        ("/events", {"kind": "thought"}, 400, "thought"),
        ("/events", {"since": "teatime"}, 400, "teatime"),
        ("/", {"days": "0"}, 400, "`days`"),
        ("/", {"project": "p0"}, 404, "no such project"),
        ("/playbook", {"status": "gone"}, 400, "gone"),
        ("/work/capabilities", {"by": "mood"}, 400, "mood"),
        ("/memory/m00000", {}, 404, "m00000"),
        (f"/gate/{fact}", {}, 404, "has no gate"),
        ("/session", {"id": fact}, 400, "not a session"),
        ("/nowhere", {}, 404, "no such page"),
    ):
        answer = visitor.get(path, **parameters)
        assert (answer.status, cause in answer.text) == (status, True), answer.text
        assert visitor.open(answer.links[-1]).text  # the way back


def test_what_a_hook_records_appears_without_a_restart(local, project):
    with visiting(local) as visitor:
        Live(project).asks("Rename the basket to cart")
        deadline = time.monotonic() + 30
        while "Rename the basket" not in visitor.open("/events").text:
            assert time.monotonic() < deadline
            time.sleep(0.2)


@pytest.mark.full
def test_every_kind_of_link_opens_on_the_real_logs(local, real_logs):
    local.import_logs([*sorted(real_logs.glob("*/session-bridge")), real_logs / "aider", real_logs / "chatgpt"])
    local.learn()
    with visiting(local) as visitor:
        pages = visitor.crawl(each=3)
    assert {"/session", "/session/edits", "/item/{id}", "/memory/{id}"} <= {route(page.address) for page in pages}


def test_what_the_host_says_of_its_own_tools_is_no_repeated_error(memory, project, visitor):
    story = Story(project).asks("Plan the refunds")
    for _ in range(2):
        story.calls("ExitPlanMode", {}, "The client captured your proposed plan. Stop here and wait.", failed=True)
        story.calls("Write", {"file_path": "a.py"}, "File has not been read yet. Read it first.", failed=True)
        story.runs("make", "m-5 is temporarily unavailable, so auto mode cannot determine its safety.", failed=True)
        story.runs("sleep 90; ls", "<tool_use_error>Blocked: sleep 90 followed by: ls</tool_use_error>", failed=True)
        story.calls("mcp__chrome__open", {}, "The browser is already running for this profile", failed=True)
        story.runs("pytest", "ModuleNotFoundError: No module named 'stripe'", failed=True)
    story.into(memory)
    page = visitor.open("/errors", days="all")
    assert len(page.having("data-row")) == 2 and "ModuleNotFoundError" in page.text and "The browser is" in page.text
