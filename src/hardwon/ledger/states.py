"""Names what has become of a change, once its lines have been traced."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from hardwon.ledger import hunks
from hardwon.ledger.hunks import Hunk
from hardwon.ledger.lines import END, START, occurrences, weight
from hardwon.ledger.placing import DISTINCTIVE
from hardwon.ledger.work import Work

STATES = ACTIVE, PARTLY, SUPERSEDED, REVERTED = ("active", "partly_superseded", "superseded", "reverted")

_ALIKE = 0.5


def judge(works: Sequence[Work], today: Sequence[str], sha: str | None) -> None:
    """For one file's changes, the oldest first. `sha` is today's, and '' if the file is gone."""
    text = [START, *today, END]
    changed = [(work.keys("-"), work.keys("+")) for work in works]
    undone: set[str] = set()  # the lines of reverted changes
    for at, work in enumerate(works):
        removed, added = changed[at]
        if work.kind == "delete":
            work.state = ACTIVE if sha == "" else SUPERSEDED if works[at + 1 :] else REVERTED
        elif sha is not None and work.sha_before == sha != work.sha_after:
            work.state, work.spots = REVERTED, [()] * len(added)
        elif work.old_file == work.file and not work.surviving:
            work.state = REVERTED
        elif work.surviving:
            work.state = ACTIVE if work.surviving == len(added) else PARTLY
        elif not added:
            work.state = _of_removal(work, text) if sha != "" else SUPERSEDED
        else:
            is_back = sha == "" if work.creates else all(_is_back(hunk, text, changed[at + 1 :]) for hunk in work.hunks)
            was_back = (added, removed) in changed[at + 1 :] or any(
                work.sha_before is not None and later.sha_after == work.sha_before for later in works[at + 1 :]
            )
            is_redone = weight(added) >= DISTINCTIVE and occurrences(added, text)
            # What only reworked a reverted change went with it.
            went_too = bool(undone) and (sha == "" or (bool(removed) and undone.issuperset(removed)))
            work.state = REVERTED if is_back or went_too or (was_back and not is_redone) else SUPERSEDED
        if work.state == REVERTED and (sha != "" or work.creates):
            undone.update(added)


def _of_removal(work: Work, text: list[str]) -> str:
    back = [_is_back(hunk, text, ()) for hunk in work.hunks if hunk.keys("-")]
    return ACTIVE if not any(back) else REVERTED if all(back) else PARTLY


def _is_back(hunk: Hunk, text: list[str], later: Sequence[tuple[list[str], list[str]]]) -> bool:
    """Whether each place that the hunk changed reads as it did before."""
    after = hunk.after
    for start, removed, added in hunk.blocks():
        above, below = after[max(start - 1, 0) : start], after[start + len(added) : start + len(added) + 1]
        found = occurrences([*above, *removed, *below], text)
        if removed:
            is_unique = bool(added) and weight(removed) >= DISTINCTIVE and len(occurrences(removed, text)) == 1
            if not (found or is_unique or (added and _is_inside_a_line(hunk, text))):
                return False
        elif not found or (not (above and below) and _was_replaced(added, text, found, 1 if above else -1, later)):
            return False
    return True


def _is_inside_a_line(hunk: Hunk, text: list[str]) -> bool:
    return not occurrences(hunk.before, text) and hunks.widened(hunk, hunk.before, text) is not None


def _was_replaced(
    added: list[str], text: list[str], found: list[int], side: int, later: Sequence[tuple[list[str], list[str]]]
) -> bool:
    """An insertion of which only one neighbour is known may have been taken out, or rewritten."""
    if any(put and not set(added).isdisjoint(taken) for taken, put in later):
        return True
    nearest = added[0 if side > 0 else -1]
    return any(SequenceMatcher(None, nearest, text[at + side]).ratio() >= _ALIKE for at in found)
