import pytest

from hardwon.memories.confidence import assess

DAY = 86_400


def memory(kind="lesson", author="agent"):
    return {"kind": kind, "author": author, "status": "active", "quality": 1.0, "updated_at": 0}


def marks(verdict, count, author="user"):
    return [{"verdict": verdict, "author": author, "at": 0}] * count


def test_evidence_halves_every_ninety_days():
    later = [assess(memory(), marks("up", 8) + marks("down", 4), days * DAY) for days in (0, 90, 180)]
    assert [(one.help, one.harm) for one in later] == [(8, 4), (4, 2), (2, 1)]


def test_one_harm_cancels_four_helps():
    long_ago = memory() | {"updated_at": -10_000 * DAY}
    assert assess(long_ago, marks("up", 4) + marks("down", 1), 0).value == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("ups", "downs", "days", "maturity"),
    [(2, 0, 0, "candidate"), (3, 0, 1, "established"), (10, 0, 1, "proven"), (10, 1, 0, "established"),
     (10, 0, 90, "established"), (10, 0, 400, "candidate"), (3, 1, 0, "candidate")],
)  # fmt: skip
def test_maturity_is_earned_and_lost(ups, downs, days, maturity):
    assert assess(memory(), marks("up", ups) + marks("down", downs), days * DAY).maturity == maturity


def test_a_users_rule_does_not_fade_and_only_they_can_lower_it():
    rule, given = memory("rule", "user"), marks("up", 2)
    fresh = assess(rule, given, 0)
    assert assess(rule, given + marks("down", 9, "agent") + marks("down", 9, "automatic"), 2000 * DAY) == fresh
    assert assess(rule, given + marks("down", 1), 0).value < fresh.value
    assert assess(memory("rule"), given, 2000 * DAY).value < assess(memory("rule"), given, 0).value
