import time

import pytest

from hardwon.capture.project_queries import ProjectQueries
from hardwon.claims.proposals import consider
from hardwon.runtime.learning_run import LearningRun
from tests.support.prompts import ran, say, statements, statuses

FACT, OUTPUT = "The integration tests need a running Redis", "ConnectionError: redis refused"


@pytest.fixture
def propose(memory, project):
    for day in (1, 2, 3):
        say(memory, project, day, ran("pytest integration", 1) | {"output": OUTPUT})

    def propose(text, days=(1,), kind="fact", quote=OUTPUT):
        events = [memory.show(f"day-{day}").events[0].id for day in days]
        study = LearningRun(
            memory.store, memory.config, ProjectQueries(memory.store).all()[0].id, time.time(), memory.embedder
        )
        return consider(study, kind, text, [(event, quote) for event in events])

    return propose


def test_a_proposal_is_promoted_by_distinct_sessions(propose):
    outcomes = [propose(FACT, [day]) for day in (1, 1, 2, 3)]
    assert [one.verdict for one in outcomes] == ["candidate", "candidate", "candidate", "active"]
    assert len({one.memory for one in outcomes}) == 1


def test_a_proposed_rule_needs_a_precedent(propose):
    outcome = propose("Never run `docker system prune`", (1, 2, 3), "rule")
    assert (outcome.verdict, outcome.reason) == ("candidate", "no past session bears it out")
    assert propose("Never run `pytest integration`", (1, 2, 3), "rule").verdict == "active"


@pytest.mark.parametrize(
    ("text", "options", "reason"),
    [
        ("Write good code", {}, "too vague"),
        ("It needs the running Redis", {}, "does not name"),
        (FACT, {"quote": "Redis must be running"}, "does not hold the quote"),
        (FACT, {"days": ()}, "quotes no event"),
        (FACT, {"kind": "diary"}, "no kind"),
    ],
)
def test_a_poor_or_unfounded_proposal_writes_nothing(memory, propose, text, options, reason):
    outcome = propose(text, **options)
    assert outcome.verdict == "refused"
    assert reason in outcome.reason
    assert statuses(memory) == {}


def test_a_proposal_yields_to_the_user(memory, project, propose):
    say(memory, project, 0, "Always use pnpm", "Never force-push to main")
    assert propose("We use pnpm").verdict == "duplicate"
    assert propose("We use npm now, not pnpm", (1, 2, 3)).verdict == "candidate"
    assert statuses(memory)["Always use pnpm"] == "active"
    memory.reject(statements(memory)["Never force-push to main"].id)
    assert propose("Do not force push to main", kind="rule").verdict == "refused"
