import time

import pytest

import hardwon as package
from hardwon.capture.session_queries import SessionQueries
from hardwon.core.errors import InvalidInput, NotFound
from tests.support.actors import as_agent, in_session
from tests.support.commands import git, hardwon, hardwon_json
from tests.support.marks import ONE_DATABASE
from tests.support.stories import Story


def found(tidied):
    return {(one.memory.id, one.problem, one.action) for one in tidied.findings}


def state(memory):
    rows = memory.store.rows("SELECT id, text, status, superseded_by, tags FROM memories ORDER BY id")
    return rows, sorted(memory.store.tuples("SELECT * FROM evidence"))


def twins(memory, **options):
    kept = memory.remember("Use pnpm for installing packages in the workspace", kind="preference", **options)
    text = "Please use pnpm for installing packages in this workspace."
    return kept, as_agent(memory, "one").remember(text, kind="preference", tags=["tools"], **options)


def test_a_duplicate_is_shown_then_merged_then_put_back(memory, project):
    kept, twin = twins(memory)
    before = state(memory)
    assert found(memory.tidy()) == {(twin.id, "duplicate", "merge")}
    assert state(memory) == before

    memory.tidy(apply=True)
    [merged] = memory.list()
    assert (merged.id, merged.tags, len(merged.evidence)) == (kept.id, ("tools",), 2)
    assert [hit.id for hit in memory.search("pnpm")] == [kept.id]
    assert memory.tidy().findings == ()

    assert found(memory.undo_tidy()) == {(twin.id, "duplicate", "restore")}
    assert state(memory) == before
    assert memory.tidy().findings == ()
    with pytest.raises(NotFound):
        memory.undo_tidy()


def test_forgetting_a_merged_memory_takes_its_words_from_the_one_that_stayed(memory, project):
    kept, twin = twins(memory)
    memory.tidy(apply=True)
    memory.forget(twin.id)
    [left] = memory.list()
    assert ([one.quote for one in left.evidence], left.tags) == ([kept.text], ())


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_memories_that_only_look_alike_are_left(memory, project):
    for text in (
        *("The gateway calls the billing service", "The billing service calls the gateway"),
        *("Shard 3 is read only", "Shard 4 is read only"),
        *("Run the tests before a commit", "Run the linter before a commit"),
        *("Use tabs in Go files", "Use spaces in Python files"),
        *("Staging listens on port 8080", "Production listens on port 443"),
        *("The API lives in services/api", "The worker lives in services/worker"),
    ):
        memory.remember(text)
    assert [(one.memory.text, one.reason) for one in memory.tidy().findings if one.action != "review"] == []


def test_the_later_word_wins_unless_it_is_only_an_agents(memory, project):
    old = memory.remember("The request timeout is 30 seconds")
    memory.remember("The request timeout is 60 seconds")
    memory.remember("Always squash commits", kind="preference")
    guess = as_agent(memory).remember("Never squash commits", kind="preference")
    assert found(memory.tidy(apply=True)) == {
        (old.id, "contradicted", "supersede"),
        (guess.id, "contradicted", "review"),
    }
    assert [one.id for one in memory.list(status="superseded")] == [old.id]


def test_a_memory_about_a_deleted_file_is_stale_and_the_users_own_is_theirs_to_judge(memory, project):
    (project / "cart.py").write_text("a\n")
    git(project, "add", ".")
    git(project, "commit", "-m", "cart")
    note = as_agent(memory).remember("cart.py rounds prices down")
    word = memory.remember("Discounts belong in cart.py")
    assert memory.tidy().findings == ()
    git(project, "rm", "cart.py")
    git(project, "commit", "-m", "gone")
    assert found(memory.tidy(apply=True)) == {(note.id, "stale", "archive"), (word.id, "stale", "review")}
    assert [one.id for one in memory.list()] == [word.id]


@ONE_DATABASE
def test_an_idle_candidate_goes_and_comes_back_when_it_is_said_again(memory, project):
    said = "Always skip the flaky browser tests"
    Story(project, days_ago=100).asks(said).says("Done.").into(memory)
    [candidate] = memory.list(status="candidate")
    assert memory.tidy().findings == ()  # the project has lain idle
    memory.import_logs([Story(project, days_ago=50 - day).asks(f"What is {day}?").save() for day in range(20)])
    assert found(memory.tidy(apply=True)) == {(candidate.id, "never useful", "archive")}
    SessionQueries(memory.store).offer_again(None)
    memory.learn()
    assert said not in [one.text for one in memory.list()]
    Story(project, days_ago=-0.01).asks(said).says("Done.").into(memory)
    assert said in [one.text for one in memory.list()]


@ONE_DATABASE
def test_an_agents_note_is_useless_if_it_is_marked_down_or_never_recalled(memory, project, monkeypatch):
    texts = ("Builds are quicker at night", "The mascot is a heron", "Invoices are rounded up")
    wrong, unused, used = (as_agent(memory).remember(text) for text in texts)
    for session in "ab":
        in_session(memory, session).feedback("down", wrong.id)
    assert found(memory.tidy()) == {(wrong.id, "never useful", "archive")}
    for number in range(20):
        memory.search("invoices", asker=package.core.model.SessionRef("claude-code", f"s{number}"))
    later = time.time() + 61 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    ids = {one.memory.id for one in memory.tidy().findings}
    assert (unused.id in ids, used.id in ids) == (True, False)


def test_no_gate_is_lifted(memory, project):
    memory.remember("Never run `terraform destroy`", kind="rule")
    memory.remember("Please never run `terraform destroy`.", kind="rule")
    [finding] = memory.tidy(apply=True).findings
    assert (finding.action, "gate" in finding.reason, len(memory.list())) == ("review", True, 2)


def test_undo_leaves_what_has_changed_since(memory, project):
    _, twin = twins(memory)
    memory.tidy(apply=True)
    memory.restore(twin.id), memory.archive(twin.id)
    assert found(memory.undo_tidy([twin.id])) == {(twin.id, "duplicate", "review")}
    assert [one.id for one in memory.list(status="archived")] == [twin.id]


def test_the_commands(project):
    with package.open() as memory:
        kept, twin = twins(memory)
        old = memory.remember("The request timeout is 30 seconds")
        memory.remember("The request timeout is 60 seconds")
        with pytest.raises(InvalidInput, match="nothing wrong"):
            memory.tidy([kept.id], apply=True)
    shown = hardwon("tidy").stdout
    assert f"it repeats {kept.id}" in shown
    assert "Nothing has changed" in shown
    assert twin.id in hardwon("tidy", "--apply", twin.id[:8]).stdout
    report = hardwon_json("report", "governance")
    assert (report["memories"]["superseded"], report["tidied"], report["problems"]) == (1, 1, {"contradicted": 1})
    assert old.id not in hardwon("tidy", "--undo").stdout


def test_a_teammates_memories_are_not_changed_and_their_private_ones_not_seen(postgres_url, project, home, monkeypatch):
    monkeypatch.setenv("HARDWON_DATABASE_URL", postgres_url)
    monkeypatch.setenv("HARDWON_PERSON", "two")
    with package.open(home / "two") as other:
        _, shared = twins(other)
        _, private = twins(other, is_global=True)
        other.tidy([private.id], apply=True)
        other.remember("My editor's line length is 80", is_global=True)
        other.remember("My editor's line length is 100", is_global=True)
        before = state(other)
        monkeypatch.setenv("HARDWON_PERSON", "one")
        with package.open(home / "one") as me:
            assert found(me.tidy(apply=True, all_projects=True)) == {(shared.id, "duplicate", "review")}
            assert me.report_governance(all_projects=True).memories["active"] == 2
            assert state(other) == before
            other.tidy([shared.id], apply=True)
            with pytest.raises(NotFound):
                me.undo_tidy(all_projects=True)
