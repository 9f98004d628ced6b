from itertools import permutations

import pytest

import hardwon
from hardwon.memories.queries import MemoryQueries
from tests.support.actors import as_agent
from tests.support.commands import hook, make_repository
from tests.support.prompts import log, ran, say, soon, statements, statuses

PNPM, NPM = "Always use pnpm", "Always use npm instead of pnpm"


def test_a_plain_statement_is_in_the_next_brief_with_its_quote(memory, project):
    say(memory, project, 1, "Fix the failing test, and never force-push.")
    rule = statements(memory)["Never force-push"]
    assert (rule.kind, rule.status, rule.author) == ("rule", "active", "learned")
    (evidence,) = rule.evidence
    assert evidence.session == "day-1"
    assert evidence.quote in memory.show(evidence.event).text
    assert f"Never force-push [{rule.id}]" in memory.context().text


def test_only_prompts_are_the_users_word(memory, project):
    others = [{"kind": kind, "text": PNPM} for kind in ("request", "reply")]
    say(memory, project, 1, *others, {"kind": "prompt", "text": PNPM, "subagent": "a"}, ran("cat x") | {"output": PNPM})
    assert statuses(memory) == {}


def test_a_candidate_is_searchable_and_never_volunteered(memory, project):
    say(memory, project, 1, "Always skip the tests of the Redis session storage.")
    (candidate,) = statements(memory).values()
    assert candidate.status == "candidate"
    assert candidate.id in [hit.id for hit in memory.search("redis session storage")]
    assert candidate.id not in memory.context("move the session storage to redis").text


def test_paraphrases_merge_and_projects_do_not(memory, project, tmp_path):
    say(memory, project, 1, "Never force-push to main")
    say(memory, project, 2, "don't ever force push to main")
    say(memory, make_repository(tmp_path / "other"), 3, "Never force-push to main")
    (rule,) = statements(memory).values()
    assert [one.session for one in rule.evidence] == ["day-1", "day-2"]


@pytest.mark.parametrize("remembered_first", [True, False])
def test_a_statement_merges_with_what_the_user_remembered(memory, project, remembered_first):
    steps = [lambda: memory.remember("Use pnpm, never npm", kind="rule"), lambda: say(memory, project, 1, PNPM)]
    for step in steps if remembered_first else reversed(steps):
        step()
    (rule,) = statements(memory).values()
    assert (rule.text, rule.author) == ("Use pnpm, never npm", "user")
    assert PNPM in [one.quote for one in rule.evidence]


def test_the_latest_word_holds_in_whatever_order_the_logs_come(memory, tmp_path, monkeypatch):
    said = {1: PNPM, 2: NPM, 3: "Always use yarn"}
    for number, order in enumerate(permutations(said)):
        monkeypatch.chdir(folder := make_repository(tmp_path / f"p{number}"))
        for day in order:
            say(memory, folder, day + 10 * number, said[day])
        assert statuses(memory) == {PNPM: "superseded", NPM: "superseded", said[3]: "active"}
        history = memory.why(statements(memory)[said[3]].id).history
        assert [step.text for step in history if step.change == "learned"] == list(said.values())


def test_changing_back_revives_the_same_memory(memory, project):
    say(memory, project, 1, PNPM)
    first = statements(memory)[PNPM].id
    say(memory, project, 2, NPM)
    say(memory, project, 3, PNPM)
    assert statuses(memory) == {PNPM: "active", NPM: "superseded"}
    assert statements(memory)[PNPM].id == first


def test_leave_does_not_lift_a_ban_without_review(memory, project):
    ban, leave = "Never force-push to main", "Always force-push to main"
    say(memory, project, 1, ban)
    say(memory, project, 2, leave)
    assert statuses(memory) == {ban: "active", leave: "candidate"}
    memory.accept(memory.review()[0].id)
    assert statuses(memory) == {ban: "superseded", leave: "active"}


def test_inference_never_supersedes_what_the_user_remembered(memory, project):
    mine = memory.remember(PNPM, kind="rule")
    say(memory, project, soon(), NPM)
    assert statuses(memory) == {PNPM: "active", NPM: "candidate"}
    assert [one.id for one in memory.review()[0].conflicts] == [mine.id]
    memory.archive(mine.id)
    assert statuses(memory) == {NPM: "active"}


def test_remember_supersedes_an_earlier_inference(memory, project):
    say(memory, project, 1, NPM)
    memory.remember(PNPM, kind="rule")
    assert statuses(memory) == {PNPM: "active", NPM: "superseded"}


def test_the_users_word_replaces_an_agents_note_of_it(memory, project):
    as_agent(memory).remember("We use pnpm")
    say(memory, project, 1, PNPM)
    assert statuses(memory) == {PNPM: "active"}


def test_learning_at_once_equals_learning_turn_by_turn(database, project, tmp_path, monkeypatch):
    lint = "Always run `make check`"
    days = {1: [PNPM, "Never edit vendor/"], 2: ["From now on use pnpm", lint], 3: [NPM, lint]}

    def learned(memory):
        found = [*statements(memory).values(), *statements(memory, "superseded").values()]
        return [(one.id, one.text, one.status, one.superseded_by, one.quality, one.evidence) for one in found]

    with hardwon.open() as memory:
        for day, turns in days.items():
            for length in (1, 2):
                say(memory, project, day, *turns[:length])
        gradually = learned(memory)
        assert memory.study() == 0
    monkeypatch.delenv("HARDWON_DATABASE_URL", raising=False)
    with hardwon.open(tmp_path / "second") as memory:
        memory.import_logs([log(project, day, *turns) for day, turns in days.items()])
        assert learned(memory) == gradually
    assert len(gradually) == 4


def test_a_live_session_is_learned_from_as_it_grows(memory, project):
    for prompt, expected in (("fix the build", {}), (PNPM, {PNPM: "active"}), ("thanks", {PNPM: "active"})):
        payload = {"hook_event_name": "UserPromptSubmit", "session_id": "live", "cwd": str(project), "prompt": prompt}
        hook("claude-code", payload)
        assert statuses(memory) == expected


def test_a_forgotten_memory_is_not_learned_again(memory, project):
    say(memory, project, 1, PNPM)
    say(memory, project, 2, "From now on use pnpm")
    (rule,) = statements(memory).values()
    memory.forget(rule.id)
    say(memory, project, 2, "From now on use pnpm", "thanks")
    say(memory, project, 3, PNPM)
    assert statuses(memory) == {}


def test_forgetting_holds_against_rewordings_but_not_against_the_opposite(memory, project):
    say(memory, project, 1, PNPM)
    memory.forget(statements(memory)[PNPM].id)
    say(memory, project, 2, "From now on use pnpm in this repo, not npm")
    assert statuses(memory) == {}
    say(memory, project, 3, NPM)
    assert statuses(memory) == {NPM: "active"}


def test_forgetting_holds_against_a_word_more_or_fewer_but_not_another_word(memory, project):
    say(memory, project, 1, "Always run the whole test suite before committing")
    (rule,) = statements(memory).values()
    memory.forget(rule.id)
    other = "Always run the whole lint suite before committing"
    say(memory, project, 2, "Always run the test suite before you commit", other)
    say(memory, project, 3, "Always run the whole slow test suite before committing")
    assert statuses(memory) == {other: "active"}


def test_forgetting_a_session_takes_its_words_and_its_effect(memory, project):
    say(memory, project, 1, PNPM)
    say(memory, project, 2, NPM)
    say(memory, project, 3, "Always use pnpm, not npm")
    memory.forget("day-3")
    rows = MemoryQueries(memory.store).listed(None, ["active", "superseded"], ["rule", "fact", "decision"])
    assert {row["text"]: row["status"] for row in rows} == {PNPM: "superseded", NPM: "active"}


def test_a_dry_run_reports_what_learning_then_does_and_writes_nothing(memory, project):
    memory.import_logs([log(project, 1, PNPM), log(project, 2, NPM, "run the tests")])
    scan = memory.scan()
    assert (scan.sessions, scan.prompts, {one.was for one in scan.patterns}) == (2, 3, {None})
    for table in ("memories", "standings"):
        assert memory.store.value(f"SELECT COUNT(*) FROM {table}") == 0
    assert memory.study() == 2
    assert {one.text: one.status for one in scan.patterns} == statuses(memory) != {}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The admin panel lives in apps/admin", "We moved the admin panel to apps/console"),
        ("The default branch is called trunk", "The default branch is called develop"),
        ("The invoices bucket is called acme-invoices", "The invoices bucket was renamed to acme-billing"),
    ],
)
def test_a_corrected_fact_gives_way(memory, project, old, new):
    other = "The storefront lives in apps/web"
    for day, text in enumerate((old, other, new), 1):
        say(memory, project, day, f"Remember that {text}")
    assert statuses(memory) == {old: "superseded", other: "active", new: "active"}


def test_a_correction_of_letter_case_or_spacing_is_kept(memory):
    for old, new in (
        ("The tag is Stable", "The tag is stable"),
        ("Lists use `-  `", "Lists use `- `"),
    ):
        assert memory.correct(memory.remember(old).id, new).text == new


def test_forgetting_a_memory_forgets_its_earlier_wordings(memory, project):
    second = memory.correct(memory.remember("The buyer is Kestrel Holdings").id, "The buyer is Kestrel")
    memory.forget(memory.correct(second.id, "The buyer is confidential").id)
    assert statuses(memory) == {}
