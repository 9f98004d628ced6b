"""A lesson's effect on sessions' grades, from the two arms of the trial."""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean, variance

from hardwon.lessons.queries import OutcomeRow
from hardwon.lessons.records import Effect, LessonEffect
from hardwon.memories.rows import MemoryRow

SESSIONS_NEEDED = 10  # in each arm

_Z = NormalDist().inv_cdf(0.975)
_LEAST_VARIANCE = 0.005  # grades come in steps: a few equal ones do not show that there is no spread


def estimate(shown: Sequence[float], withheld: Sequence[float]) -> Effect:
    """The difference of the means, with Welch's interval."""
    arms = (shown, withheld)
    if min(map(len, arms)) < SESSIONS_NEEDED:
        return Effect(len(shown), len(withheld), "too little data")
    spreads = [max(variance(arm), _LEAST_VARIANCE) / len(arm) for arm in arms]
    freedom = sum(spreads) ** 2 / sum(spread**2 / (len(arm) - 1) for spread, arm in zip(spreads, arms, strict=True))
    difference, margin = fmean(shown) - fmean(withheld), _t_quantile(freedom) * math.sqrt(sum(spreads))
    verdict = "unclear" if abs(difference) <= margin else "helps" if difference > 0 else "harms"
    figures = (round(figure, 4) for figure in (difference, difference - margin, difference + margin))
    return Effect(len(shown), len(withheld), verdict, *figures)


def of_lesson(lesson: MemoryRow, outcomes: Sequence[OutcomeRow]) -> LessonEffect:
    by_agent, by_model = (
        {
            name or "unknown": _of_outcomes([row for row in outcomes if row[column] == name])
            for name in sorted({row[column] for row in outcomes})
        }
        for column in ("agent", "model")
    )
    return LessonEffect(lesson["id"], lesson["text"], _of_outcomes(outcomes), by_agent, by_model)


def _of_outcomes(outcomes: Sequence[OutcomeRow]) -> Effect:
    return estimate(*([row["score"] for row in outcomes if row["withheld"] == arm] for arm in (0, 1)))


def _t_quantile(freedom: float) -> float:
    """Fisher's expansion of Student's t. From 9 degrees of freedom, it is within 0.005."""
    return _Z + (_Z**3 + _Z) / (4 * freedom) + (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / (96 * freedom**2)
