"""Only what was chosen reaches a team's database, and it can be taken back."""

import psycopg
import pytest

from hardwon.capture.session_queries import SessionQueries
from hardwon.core import config
from tests.support import stores
from tests.support.commands import git, hardwon, hardwon_json, make_repository
from tests.support.stories import Live, Story, everything_on_disk
from tests.teams.conftest import REMOTE

PRIVATE = ("landlord", "limericks", "salary review", "memoirs")


def with_private_work(member):
    home = member.project.parent
    (home / ".claude").mkdir(exist_ok=True)
    (home / ".claude/CLAUDE.md").write_text("# Me\n\nMy salary review is in the spring.\n")
    memoirs = make_repository(home / "memoirs", "https://code.example/me/memoirs.git")
    with member.acting() as memory:
        for folder in (memoirs, home):
            Story(folder).asks("Draft my letter to the landlord").says("Here it is.").into(memory)
        Story(member.project).asks("Add coupons to the basket").says("Coupons are in.").into(memory)
        memory.remember("I like answers in limericks", kind="preference", is_global=True)
        memory.remember("Never run `make release`", kind="rule")
        memory.learn()
    return memoirs


def set_up(member, url, *options):
    with member.acting(), pytest.MonkeyPatch.context() as patch:
        patch.setenv("HARDWON_DATABASE_URL", url)
        printed = hardwon("setup", "--agent", "claude-code", "--yes", *options).stdout
    member.reopen()
    return printed


def test_setup_shares_the_repository_that_it_is_run_in_and_nothing_else(person, teammate, postgres_url, readable):
    with_private_work(me := person("one"))

    printed = set_up(me, postgres_url)

    assert "shop (example.com/team/shop)" in printed and "`hardwon team withdraw`" in printed
    assert [word for word in PRIVATE if word in readable()] == []
    assert me.finds("landlord") and me.decision("make release") == "deny"
    other = teammate("two")
    assert other.finds("Add coupons") and not other.finds("landlord")


def test_a_variable_left_in_the_shell_shares_nothing_more(person, postgres_url, readable, monkeypatch):
    memoirs = with_private_work(me := person("one"))
    set_up(me, postgres_url)

    with me.acting():
        monkeypatch.setenv("HARDWON_DATABASE_URL", postgres_url)
        hardwon("setup", "--agent", "claude-code", "--yes", cwd=memoirs)
        hardwon("remember", "The landlord is away", cwd=memoirs)
        hardwon("learn")

    assert "landlord" not in readable()


def test_a_teams_database_never_becomes_a_newcomers_whole_store(teammate, join, readable):
    teammate("one")
    with join("two").acting():
        assert "is a team's database" in hardwon("remember", "The landlord is away", code=1).stderr
    assert "landlord" not in readable()


def test_one_person_can_keep_everything_in_a_database_of_their_own(person, postgres_url, readable):
    set_up(me := person("one"), postgres_url, "--own-database")
    with me.acting():
        hardwon("remember", "I like answers in limericks", "--global")
        assert hardwon_json("team", "status")["sharing"] is None
    assert "limericks" in readable()


def test_another_repository_is_added_and_withdrawn(teammate, readable):
    me, other = teammate("one"), teammate("two")
    memoirs = with_private_work(me)
    assert other.finds("Add coupons") and "Never run `make release`" in other.texts()

    with me.acting():
        hardwon("team", "join", cwd=memoirs)
        assert "landlord" in readable()
        hardwon("team", "withdraw", "--project", "memoirs")
        assert "Deleted there: example.com/team/shop" in hardwon("team", "withdraw").stdout
        hardwon("learn")
        assert "is not shared" in hardwon("team", "withdraw", code=1).stderr

    assert [word for word in ("landlord", "coupons", "release", "one@") if word in readable()] == []
    assert me.finds("Add coupons") and not other.finds("Add coupons") and not other.texts()
    with me.acting():
        hardwon("team", "join")
    assert other.finds("Add coupons")


def test_withdrawing_keeps_what_came_from_my_other_machine(teammate, readable):
    with_private_work(teammate("one"))
    with (desktop := teammate("one", "desktop")).acting():
        hardwon("team", "withdraw")
    assert "coupons" not in readable()
    assert desktop.finds("Add coupons") and "Never run `make release`" in desktop.texts()


def test_work_stays_shared_under_one_name_when_the_variable_is_missing_or_changes(teammate, readable):
    me, other = teammate("one"), teammate("two")
    with_private_work(me)
    del me.variables["HARDWON_PERSON"]
    with me.acting():
        hardwon("learn")
    assert other.finds("Add coupons") and "one@example.com" in readable()

    me.variables["HARDWON_PERSON"] = "renamed@example.com"
    with me.acting():
        hardwon("learn")

    assert other.finds("Add coupons") and me.decision("make release") == "deny"


def test_a_private_project_is_not_merged_into_a_shared_one(teammate, readable):
    with_private_work(me := teammate("one"))
    with me.acting():
        assert "shared with your team" in hardwon("projects", "merge", "memoirs", "shop", code=1).stderr
        hardwon("learn")
    assert "landlord" not in readable()


def test_a_folder_with_no_remote_cannot_be_shared(teammate, tmp_path):
    with teammate("one").acting():
        failed = hardwon("team", "join", cwd=make_repository(tmp_path / "sketch"), code=1)
    assert "no repository with a remote" in failed.stderr


def test_joining_another_team_gives_it_nothing_of_the_first(teammate, postgres_url, tmp_path):
    me = teammate("one")
    with_private_work(me)
    with stores.postgres_database() as (_, url), me.acting() as memory:
        blog = make_repository(tmp_path / "blog", "https://code.example/club/blog.git")
        assert [one.name for one in memory.join_team(url, project=blog).projects] == ["blog"]


def test_a_clone_that_is_pointed_at_another_remote_sends_no_more(teammate, readable):
    me = teammate("one")
    git(me.project, "remote", "set-url", "origin", "git@example.com:me/shop.git")
    with me.acting() as memory:
        memory.remember("The landlord is away")
        memory.learn()
        assert "paused" in hardwon("team", "status").stdout
    assert "landlord" not in readable()


def test_only_a_failures_output_is_sent_and_nothing_of_a_file_outside_the_repository(teammate, readable):
    with (me := teammate("one")).acting() as memory:
        story = Story(me.project).asks("Fix the totals").runs("cat ~/letters/rent.txt", "Dear landlord")
        story.calls("Write", {"file_path": f"{me.project.parent}/notes.md", "content": "My salary review"})
        story.runs("make test", "AssertionError: totals differ", failed=True).edits("cart.py", "a", "whole_cents")
        story.into(memory)
    there = readable()
    assert [word for word in ("totals differ", "whole_cents", *PRIVATE) if word in there] == [
        "totals differ",
        "whole_cents",
    ]


def test_what_is_forgotten_leaves_the_database_and_teammates_stores(teammate, readable):
    me, other = teammate("one"), teammate("two")
    with me.acting() as memory:
        Story(me.project).asks("Add coupons to the basket").asks("The client is Heron Ltd").into(memory)
        memory.remember("Heron Ltd pays late")
    assert other.finds("Heron Ltd")

    with me.acting():
        hardwon("forget", "--pattern", "Heron", "--yes")

    assert "Heron" not in readable()
    assert other.finds("Add coupons") and not other.finds("Heron Ltd")


def test_a_forgotten_project_leaves_the_database(teammate, readable):
    with_private_work(me := teammate("one"))
    assert "coupons" in readable()

    with me.acting():
        hardwon("forget", "--project", me.project, "--yes")

    assert "one@" not in readable()


@pytest.mark.parametrize("pause", ["excluded", "pointed elsewhere"])
def test_what_is_forgotten_while_sharing_is_paused_leaves_the_database(teammate, readable, pause):
    with_private_work(me := teammate("one"))
    with me.acting() as memory:
        Story(me.project).asks("Send the invoice").asks("The client is Heron Ltd").into(memory)
        memory.remember("Heron Ltd pays late")
        assert "Heron" in readable()
        if pause == "excluded":
            hardwon("exclude", me.project)
        else:
            git(me.project, "remote", "set-url", "origin", "git@example.com:me/shop.git")
            hardwon("remember", "The landlord is away")
        assert "paused" in hardwon("team", "status").stdout
        SessionQueries(memory.store).offer_again(None)  # which changes none of them

        hardwon("forget", "--pattern", "Heron", "--yes")

    there = readable()
    assert [word for word in ("Heron", "landlord", "coupons", "release") if word in there] == ["coupons", "release"]


def test_sessions_in_an_excluded_clone_are_not_sent(person, postgres_url, readable):
    me = person("one")
    private = make_repository(me.project.parent / "experiments", REMOTE)
    with me.acting() as memory:
        Story(private).asks("Draft my letter to the landlord").into(memory)
        Story(me.project).asks("Add coupons to the basket").into(memory)
        memory.exclude(private)
        memory.join_team(postgres_url)
    assert [word for word in ("landlord", "coupons") if word in readable()] == ["coupons"]


@pytest.fixture
def whole_stores(join, postgres_url):
    """As the last release left a team."""
    members = join("one"), join("two")
    for member in members:
        config.save(member.memory.config, "database_url", postgres_url)
        del member.variables["HARDWON_DATABASE_URL"]
    with members[1].acting() as memory:
        Story(members[1].project).asks("Speed up the stock report").says("It is quicker.").into(memory)
        Story(members[1].project.parent).asks("Plan my holiday in Crete").into(memory)
        memory.remember("Never run `make docs`", kind="rule")
        memory.learn()
    with_private_work(members[0])
    return members


def test_someone_whose_whole_store_is_in_a_teams_database_is_told(whole_stores):
    me, _ = whole_stores
    with me.acting():
        (live := Live(me.project)).starts()
        assert "Teammates can read all of your store" in live.answer["systemMessage"]
        assert "memoirs" in hardwon("team", "status").stdout
        [check] = [one for one in hardwon_json("doctor")["checks"] if one["name"] == "team"]
        assert check["status"] == "warning" and "hardwon team join" in check["mend"]


def test_setup_brings_a_whole_store_home_and_the_rest_can_be_withdrawn(whole_stores, readable):
    me, other = whole_stores
    with me.acting():
        printed = hardwon("setup", "--agent", "claude-code", "--yes", cwd=me.project.parent / "memoirs").stdout
    me.reopen()
    assert "Still exposed there" in printed and [one.name for one in me.memory.sharing().projects] == ["shop"]
    assert me.finds("landlord") and me.finds("stock report") and "I like answers in limericks" in me.texts()
    assert (me.decision("make release"), me.decision("make docs")) == ("deny", "allow")
    assert b"Crete" not in everything_on_disk(me.memory.config.home)

    with me.acting():
        hardwon("team", "withdraw", "--old")

    assert [word for word in PRIVATE if word in readable()] == []
    assert me.finds("landlord") and me.finds("Add coupons") and me.memory.sharing().exposed == ()
    with other.acting():
        hardwon("team", "join")
    other.reopen()
    assert other.finds("Crete") and other.finds("Add coupons") and other.decision("make docs") == "deny"


def moves_home(member):
    with member.acting():
        hardwon("team", "join")
    member.reopen()


def test_withdrawing_my_old_store_leaves_a_teammates_work_theirs(whole_stores, postgres_url):
    me, _ = whole_stores
    moves_home(me)

    with me.acting() as memory:
        hardwon("team", "withdraw", "--old")
        memory.learn()

    assert (me.decision("make release"), me.decision("make docs")) == ("deny", "allow")
    with psycopg.connect(postgres_url) as connection:
        sent = str(connection.execute("SELECT record FROM team_items").fetchall())
    assert "make release" in sent and "two@example.com" not in sent


def test_a_rule_that_i_trusted_outlasts_its_authors_old_store(whole_stores):
    me, other = whole_stores
    with me.acting():
        hardwon("team", "trust", "--yes")
    moves_home(other)

    with other.acting():
        hardwon("team", "withdraw", "--old")

    assert me.memory.check("make docs", project=me.project).decision == "block"


@pytest.mark.parametrize("command", [["gate", "off"], ["archive"]])
def test_a_teammates_old_store_does_not_open_a_newcomers_gate(whole_stores, person, postgres_url, command):
    with (newcomer := person("three")).acting() as memory:
        id = memory.remember("Never run `make docs`", kind="rule").id
    with whole_stores[1].acting():
        hardwon(*command, id)

    set_up(newcomer, postgres_url)

    assert newcomer.decision("make docs") == "deny"
