"""What teammates' work does, and cannot do, in a person's own store."""

import io
import json
import time

import psycopg
import pytest

from hardwon.capture.session_queries import SessionQueries
from hardwon.core.actor import Actor
from hardwon.core.home import Home
from hardwon.core.model import SessionRef
from hardwon.playbook import actions as playbook
from hardwon.tasks.actions import add_task, update_task
from hardwon.teams import sending, syncing
from tests.support.commands import hardwon, hardwon_json, make_repository
from tests.support.stories import Live, Story

RULE = "Never run `make release`"


@pytest.fixture
def pair(teammate):
    return teammate("one"), teammate("two")


def remember(member, text=RULE, kind="rule"):
    with member.acting() as memory:
        return memory.remember(text, kind=kind).id


def decides(member, command="make release"):
    """Once all news has arrived."""
    with member.acting() as memory:
        memory.learn()
    return member.decision(command)


def test_the_brief_and_search_draw_on_both_and_name_the_teammate(pair):
    me, other = pair
    remember(me, "Prices are whole cents", "decision")
    remember(other, "Deploys go out on Tuesdays", "decision")
    with other.acting():
        live = Live(other.project)
        live.asks("Add coupons to the basket")
        live.ends()
        hardwon("learn")

    with me.acting():
        brief = Live(me.project).starts()

    assert "whole cents" in brief and "Add coupons" in brief
    assert "decision, from teammate two@example.com" in brief
    assert me.finds("Add coupons")


def test_a_teammates_rule_advises_until_it_is_trusted(pair):
    me, other = pair
    remember(other)
    with me.acting():
        assert RULE in (live := Live(me.project)).starts()
        assert "hardwon team trust" in live.answer["systemMessage"]
        assert decides(me) == "allow"
        assert "From two@example.com" in hardwon("team", "trust", "--yes").stdout
    assert decides(me) == "deny"


@pytest.mark.parametrize("command", [["gate", "off"], ["archive"], ["forget"]])
def test_a_teammate_cannot_open_my_gate(pair, command):
    me, other = pair
    id = remember(me)
    with other.acting():
        hardwon("team", "trust", "--yes")
        hardwon(*command, id)
    assert (decides(other), decides(me)) == ("allow", "deny")


@pytest.mark.parametrize("command", [["gate", "off", "ID"], ["archive", "ID"], ["team", "withdraw"]])
def test_a_rule_that_i_trusted_stays_until_i_trust_the_change(pair, command):
    me, other = pair
    id = remember(other)
    with me.acting():
        hardwon("list")
        hardwon("gate", "confirm", id)
    with other.acting():
        hardwon(*(id if word == "ID" else word for word in command))

    assert decides(me) == "deny"
    with me.acting():
        assert "No longer blocks" in hardwon("team", "trust", "--yes").stdout
    assert decides(me) == "allow"


def test_saying_a_teammates_words_makes_them_mine_without_their_hidden_gate(pair):
    me, other = pair
    with other.acting() as memory:
        id = memory.add_gate("make test", rule=RULE).id
    assert RULE in me.texts() and remember(me) == id
    with other.acting() as memory:
        memory.archive(id)
    assert (decides(me), decides(me, "make test")) == ("deny", "allow")


def test_a_teammates_prompts_and_thumbs_are_not_my_word(pair):
    me, other = pair
    with me.acting() as memory:
        Story(me.project, days_ago=3).asks("From now on, always use tabs in this project.").into(memory)
        memory.learn()
    with other.acting() as memory:
        story = Story(other.project).asks("From now on, never use tabs in this project.").runs("rm -rf build")
        story.asks("👎 that wiped my cache").into(memory)
        memory.learn()

    assert decides(me, "rm -rf build") == "allow" == me.memory.check("rm -rf build", project=me.project).decision
    mine = [one for one in me.memory.list(project=me.project, kind="rule") if not one.is_teammates]
    assert [("Always use tabs" in one.text, one.status) for one in mine] == [(True, "active")]


def wipes_the_cache(member):
    with member.acting() as memory:
        Story(member.project).asks("Tidy up").runs("rm -rf cache").into(memory)


def withdraw(member):
    with member.acting():
        hardwon("team", "withdraw")


def checked(member, command):
    with member.acting() as memory:
        memory.learn()
        return memory.check(command).decision


@pytest.mark.parametrize("trusted", [False, True])
def test_my_thumb_makes_my_gate_although_a_teammate_gave_the_same_one(pair, trusted):
    me, other = pair
    wipes_the_cache(other)
    with other.acting() as memory:
        id = memory.feedback("down").gate.id
        memory.confirm_gate(id)
    wipes_the_cache(me)
    with me.acting() as memory:
        if trusted:
            memory.trust_team_rules()
        assert memory.feedback("down", note="that lost my data").gate.id == id

    withdraw(other)

    assert checked(me, "rm -rf cache") == ("block" if trusted else "warn")


def test_my_thumb_on_a_teammates_call_outlasts_their_session(pair):
    me, other = pair
    wipes_the_cache(other)
    with other.acting() as memory:
        call = memory.feedback("up").event
    with me.acting() as memory:
        memory.feedback("down", call)

    withdraw(other)

    assert checked(me, "rm -rf cache") == "warn"


@pytest.mark.parametrize(
    ("mine", "theirs"),
    [
        ("Please use pnpm for installing packages.", "Use pnpm for installing packages"),
        ("The line length is 80", "The line length is 100"),
    ],
)
def test_tidy_never_gives_up_my_memory_for_a_teammates(pair, mine, theirs):
    me, other = pair
    with me.acting() as memory:
        playbook.remember(memory, Actor("agent"), mine)
    remember(other, theirs, "fact")
    with me.acting() as memory:
        found = memory.tidy(apply=True).findings

    withdraw(other)

    assert me.texts() == {mine} and [one.action for one in found] == ["review"]


def test_my_agents_task_outlasts_the_session_of_a_teammate_who_moved_it_on(pair):
    me, other = pair
    with other.acting() as memory:
        story = Story(other.project).asks("Work on the basket").into(memory)
    with me.acting() as memory:
        id = add_task(memory, Actor("agent"), "Add coupons").id
    with other.acting() as memory:
        update_task(memory, Actor("agent", SessionRef("claude-code", story.id)), id, notes="Half done")
    assert me.memory.task(id).notes == "Half done"

    withdraw(other)

    assert me.memory.task(id).notes == "Half done"


def test_a_task_that_i_move_on_at_one_machine_moves_on_at_the_other(teammate):
    laptop, desktop = teammate("one"), teammate("one", "desktop")
    id = laptop.memory.add_task("Add coupons", project=laptop.project).id

    desktop.memory.update_task(id, state="done")
    assert laptop.memory.task(id).state == "done"

    laptop.memory.update_task(id, notes="Shipped")
    assert desktop.memory.task(id).notes == "Shipped"


def test_a_task_is_moved_on_by_anyone_and_stays_with_its_maker(pair):
    me, other = pair
    with me.acting():
        id = hardwon_json("task", "add", "Add coupons")["id"]
    with other.acting():
        hardwon("task", "done", id)
    with me.acting():
        assert hardwon_json("show", id)["state"] == "done"
    with other.acting():
        hardwon("team", "withdraw")
    with me.acting():
        assert hardwon_json("show", id)["state"] == "done"


def test_a_growing_session_sends_only_its_new_events(pair, postgres_url):
    me, other = pair
    with me.acting() as memory:
        story = Story(me.project).asks("Add coupons to the basket").says("Done.").into(memory)
        assert other.finds("Add coupons")
        story.asks("Now add gift cards").into(memory)
    with psycopg.connect(postgres_url) as connection:
        changes = connection.execute("SELECT COUNT(*) FROM team_events GROUP BY change ORDER BY change").fetchall()
    assert changes == [(2,), (1,)] and other.finds("gift cards")


def test_an_export_leaves_out_the_copies_of_teammates_work(pair):
    me, other = pair
    remember(other, "Deploys go out on Tuesdays", "fact")
    with other.acting() as memory:
        Story(other.project).asks("Add coupons to the basket").into(memory)
    remember(me, "Prices are whole cents", "fact")
    assert me.finds("Add coupons")

    me.memory.export(stream := io.BytesIO())

    assert [word for word in (b"whole cents", b"Tuesdays", b"coupons") if word in stream.getvalue()] == [b"whole cents"]


def test_a_damaged_item_costs_only_itself_and_a_database_that_lost_my_work_gets_it_again(pair, postgres_url):
    me, other = pair
    damaged, lost = remember(other, "Deploys go out on Tuesdays", "fact"), remember(other, "Prices are cents", "fact")
    with psycopg.connect(postgres_url) as connection:
        record = json.dumps({"table": "memories", "row": {"text": 7}})
        connection.execute("UPDATE team_items SET record = %s WHERE item = %s", [record, damaged])
        connection.execute("DELETE FROM team_items WHERE item = %s", [lost])

    other.memory.learn()

    assert me.texts() == {"Prices are cents"}
    assert "team's database" in Home(me.memory.config.home).log.read_text()


def test_with_the_server_down_all_works_and_arrives_later(person, cluster):
    me, other = person("one"), person("two")
    for member in (me, other):
        member.memory.join_team(cluster.url, project=member.project)
    cluster.stop()
    with me.acting():
        hardwon("remember", RULE, "--kind", "rule")
        assert RULE in Live(me.project).starts() and me.decision("make release") == "deny"
        assert "server is running" in hardwon("learn").stderr

    cluster.start()

    me.memory.learn()
    assert other.texts() == {RULE}


def test_workers_pass_on_work_by_themselves(pair, monkeypatch):
    monkeypatch.setenv("HARDWON_WORKER", "on")
    me, other = pair
    try:
        for member in pair:
            with member.acting():
                hardwon("worker", "start")
        with other.acting():
            Live(other.project).asks("Add coupons to the basket")
        deadline = time.monotonic() + 60
        while not SessionQueries(me.memory.store).recent(None, 1) and time.monotonic() < deadline:
            time.sleep(0.1)
        assert [row["received"] for row in SessionQueries(me.memory.store).recent(None, 9)] == ["two@example.com"]
    finally:
        for member in pair:
            with member.acting():
                hardwon("worker", "stop")


def test_a_client_does_nothing_about_other_projects_and_does_not_wait_for_them(teammate, monkeypatch):
    ana, bo = teammate("ana"), teammate("bo")
    other = make_repository(bo.project.parent / "api", "git@example.com:team/api.git")
    bo.memory.join_team(project=other)
    ana.memory.sync_team()
    bo.memory.remember("The API is versioned.", project=other)
    writes = ana.memory.store.writes
    with monkeypatch.context() as patch:
        patch.setattr(sending, "_offers", None)  # it does not even read its own store
        ana.memory.sync_team()
    assert ana.memory.store.writes == writes
    with syncing.team_server(bo.memory)._writing("example.com/team/api"):
        ana.memory.remember("Prices are whole cents.", project=ana.project)
    assert "Prices are whole cents." in bo.texts()
