"""Whether two statements in English say the same, or cannot both hold, by their polarity and what they name."""

from enum import Enum

from hardwon.claims.stance import RIVAL_TERMS, Stance, Terms


class Relation(Enum):
    NONE = "none"
    SAME = "same"
    AKIN = "akin"  # too far apart to merge, but near enough for a rejection of one to cover the other
    UNCLEAR = "unclear"
    CONTRARY = "contrary"


def relation(one: Stance, other: Stance, *, facts: bool = False) -> Relation:
    """`one` is the later. `facts` is for statements that allow only one answer."""
    if not (one.terms and other.terms):
        return Relation.NONE
    if (one.wanted, one.unwanted) == (other.wanted, other.unwanted):
        return Relation.SAME
    if one.naming and other.naming and one.naming[0] == other.naming[0]:
        shorter, longer = sorted((one.naming[1], other.naming[1]), key=len)
        return Relation.SAME if f"/{longer}".endswith(f"/{shorter}") else Relation.CONTRARY
    found = {_reversal(one, other), _reversal(other, one), _rivalry(one, other), _new_value(one, other, facts)}
    # A sweeping change ends a narrower rule, but a later exception does not end a sweeping one.
    if _reversal(other, one) is Relation.UNCLEAR and one.marks_change and other.circumstance and not one.circumstance:
        return Relation.CONTRARY
    for verdict in (Relation.CONTRARY, Relation.UNCLEAR):
        if verdict in found:
            return verdict
    return _likeness(one, other)


def _reversal(one: Stance, other: Stance) -> Relation:
    """One is for what the other is against."""
    wanted, refused = one.wanted, other.unwanted
    if not (shared := wanted & refused):
        return Relation.NONE
    if wanted == refused:
        return Relation.CONTRARY
    if wanted - one.circumstance == refused - other.circumstance != frozenset():
        return _where(one, other)
    if refused <= wanted and wanted - refused <= other.wanted:  # "renamed from a to b", against "the repo is a"
        return Relation.CONTRARY
    if refused <= one.numbers and other.wanted & other.numbers and len(wanted & other.wanted) * 2 >= len(wanted):
        return Relation.CONTRARY  # "lines are 120 characters, not 80", against "keep lines to 80 characters"
    if wanted - refused and refused - wanted:  # "never push to main" and "push to a branch" agree
        return Relation.NONE
    return Relation.UNCLEAR if len(shared) / len(wanted | refused) >= 0.5 else Relation.NONE


def _rivalry(one: Stance, other: Stance) -> Relation:
    for rivals in RIVAL_TERMS:
        mine, theirs = one.wanted & rivals, other.wanted & rivals
        if mine and theirs and not mine & theirs:
            rest, other_rest = one.wanted - rivals, other.wanted - rivals
            if rest == other_rest:
                return Relation.CONTRARY
            if rest <= other_rest or other_rest <= rest:
                narrowed = (rest ^ other_rest) & (one.circumstance | other.circumstance)
                return Relation.UNCLEAR if narrowed or len(rest ^ other_rest) > 2 else Relation.CONTRARY
            if len(rest & other_rest) / len(rest | other_rest) >= 0.5:
                return Relation.UNCLEAR
    return Relation.NONE


def _where(one: Stance, other: Stance) -> Relation:
    if one.circumstance == other.circumstance:
        return Relation.CONTRARY
    apart = one.circumstance - other.circumstance and other.circumstance - one.circumstance
    return Relation.NONE if apart else Relation.UNCLEAR


def _new_value(one: Stance, other: Stance, facts: bool) -> Relation:
    """The same words around a different value."""
    mine, theirs, frame = one.wanted - other.wanted, other.wanted - one.wanted, one.wanted & other.wanted
    if not (mine and theirs and frame) or len(mine) > 2 or len(theirs) > 2:
        return Relation.NONE
    if mine <= one.numbers and theirs <= other.numbers:
        return Relation.CONTRARY
    same_subject = one.order[0] <= frame and other.order[0] <= frame
    changed = any(side.marks_change and not side.naming for side in (one, other))  # a renaming changes only the name
    if facts and same_subject and _ends_with(one, mine) and _ends_with(other, theirs):
        if mine <= one.names and theirs <= other.names:
            return Relation.CONTRARY
        return (Relation.CONTRARY if len(mine | theirs) == 2 else Relation.UNCLEAR) if changed else Relation.NONE
    if frame == one.circumstance == other.circumstance and len(mine) == len(theirs) == 1:  # "use X for logging"
        return Relation.CONTRARY if changed or one.is_exclusive else Relation.UNCLEAR
    return Relation.NONE


def _ends_with(stance: Stance, value: Terms) -> bool:
    return bool(stance.order[-1] & value)


def _likeness(one: Stance, other: Stance) -> Relation:
    if bool(one.wanted) != bool(other.wanted):
        return Relation.NONE
    # "Use pnpm" is said again by "use pnpm, not npm".
    mine, theirs = (one.wanted, other.wanted) if one.wanted else (one.unwanted, other.unwanted)
    if mine == theirs:
        return Relation.SAME
    only_mine, only_theirs = mine - theirs, theirs - mine
    swapped = len(only_mine) == len(only_theirs) == 1  # "run the tests first", "run the linter first"
    renamed = only_mine & one.names or only_theirs & other.names
    if swapped or (renamed and only_mine and only_theirs):
        return Relation.NONE
    overlap = len(mine & theirs) / len(mine | theirs)
    if not renamed and overlap >= 0.75:
        return Relation.SAME
    return Relation.AKIN if overlap >= 0.6 else Relation.NONE
