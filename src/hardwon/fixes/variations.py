"""Cures that lie in how the command itself is run."""

import re

from hardwon.fixes import remedies
from hardwon.fixes.attempts import Attempt
from hardwon.fixes.case import Case
from hardwon.fixes.conditions import Conditions
from hardwon.fixes.retries import CommandChange, code, is_repeat, launcher
from hardwon.fixes.trials import Trial, where
from hardwon.shell.chores import chore
from hardwon.shell.steps import CommandStep
from hardwon.text import failures

_CONFINED = re.compile(r"(?i)not permitted|denied|read-only|connect|no such host|resolve host|network|ENOTFOUND|EPERM")


def find(case: Case, new: CommandStep, retry: Attempt, *, is_doubted: bool) -> Trial | None:
    """`is_doubted` says that edits or other commands came between, which may be the real reason."""
    trials = (find(case, new, retry, is_doubted=is_doubted) for find in (_reworded, unconfined, _adopted))
    return next(filter(None, trials), None)


def unconfined(case: Case, new: CommandStep, retry: Attempt, *, is_doubted: bool) -> Trial | None:
    if not any(remedies.job(new) == remedies.job(old) for old in case.suspects):
        return None
    is_only_change = retry.worked and not is_doubted and any(new.words == old.words for old in case.suspects)
    has_left = retry.is_unconfined and not case.failure.is_unconfined
    if not has_left or not (is_only_change or _CONFINED.search(case.error)) or retry.shows(case.signature):
        return None
    told = "It got past that after asking to run outside the sandbox"
    return case.cured("unconfined", told, [retry], Conditions(confined=True))


def _reworded(case: Case, new: CommandStep, retry: Attempt, *, is_doubted: bool) -> Trial | None:
    for old in case.suspects:
        if not (change := _change(case, old, new, retry)):
            continue
        is_general = failures.is_the_shells(case.error) or (change.in_front and case.nature != "code")
        when = Conditions(() if is_general else case.scope(old), change.mark)
        key = " ".join([*when.has, change.key])
        if retry.shows(case.signature):
            return case.not_cured(key, retry)
        rest_ran = all(any(is_repeat(one, step) for step in retry.steps) for one in case.suspects if one != old)
        is_clear = rest_ran and not is_doubted and retry.is_unconfined <= case.failure.is_unconfined
        if (ending := case.ending(retry)) and (is_clear or case.nature == "usage"):
            folder = retry.folder(new)
            moved = f" {where(folder)}" if folder is not None and folder != case.failure.folder(old) else ""
            needs = 1 if case.nature == "usage" or case.is_plain else 2
            return case.cured(key, change.told(ending) + moved, [retry], when, needs)._replace(failed=code(old.short))
    return None


def _change(case: Case, old: CommandStep, new: CommandStep, retry: Attempt) -> CommandChange | None:
    """One that bears on the error, and may be passed on."""
    change = CommandChange.between(old, new)
    if case.is_inline(old) and not case.is_asked_again(retry):
        return None
    if case.is_inline(old) or case.signature == f"command not found: {old.core.partition(' ')[0]}":
        change = change.of_launch()
    if not change.bears_on(case.error, case.output) or remedies.is_for_the_moment(" ".join(change.added)):
        return None
    return change if remedies.is_bypass(old) or not remedies.is_bypass(new) else None


def _adopted(case: Case, new: CommandStep, retry: Attempt, *, is_doubted: bool) -> Trial | None:
    """The same check on other files, which has gained a variable or an option and no longer meets the error."""
    old = case.suspects[-1]
    was, now = chore(old), chore(new)
    if not (was and now and was.family == now.family and launcher(old)[-1] == launcher(new)[-1]):
        return None
    if len(case.suspects) > 1 or case.nature != "other" or not case.is_plain or retry.event["status"] == "unknown":
        return None
    names = {"env", *(word.partition("=")[0] for word in old.words)}
    gained = [word for word in new.words if word.partition("=")[0] not in names]
    named = [word for word in gained if word.startswith("--") and remedies.share_a_name(word, case.error)]
    settings = named or [word for word in gained if word in new.launch and not is_doubted]
    if len(settings) != 1 or remedies.is_for_the_moment(settings[0]) or remedies.is_bypass(new):
        return None
    when = Conditions(case.scope(old), (settings[0].partition("=")[0],))
    key = " ".join([*when.has, CommandChange(old, new, [], settings, in_front=False, places=1).key])
    if retry.shows(case.signature):
        return case.not_cured(key, retry)
    return case.cured(key, f"It did not recur with {code(settings[0])}", [retry], when, 1 if named else 2)
