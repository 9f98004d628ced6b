"""Listing, accepting and declining gates on offer, and having rules translated into more."""

import time
from collections.abc import Iterable, Sequence

from hardwon.capture import places, projects
from hardwon.capture.sanitise import safe_text
from hardwon.core.actor import USER, Actor
from hardwon.core.errors import InvalidInput, NotFound, ProviderError
from hardwon.gates import actions as gates
from hardwon.gates import arming, hints
from hardwon.gates.queries import GateQueries
from hardwon.gates.state import TRANSLATED
from hardwon.memories import writing
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.records import Gate
from hardwon.memories.rows import MemoryRow
from hardwon.offers import finding
from hardwon.offers.finding import Rule
from hardwon.offers.records import Offer, Offers, Translations, Untranslated
from hardwon.runtime.action import ANYONE, USER_ONLY, reads, writes
from hardwon.runtime.runtime import Folder, Runtime
from hardwon.text.plain import one_line

_CALLS_AT_A_GLANCE = 2000  # about a second's work
_RULES_A_REQUEST = 100
_RULES_AN_ANSWER = 20  # of a model, within the default `llm_answer_tokens`
_HOW_TO_ANSWER = (
    "Give the answer to `hardwon gate translate --answer -` on stdin, mend what it refuses, and tell the user what is "
    "then on offer. Only they can accept it."
)


@reads()
def gate_offers(runtime: Runtime, *, project: Folder = None) -> Offers:
    """Gates for the rules in the instruction files, and translations that wait for the user."""
    rules = _waiting(runtime, project)
    offers = finding.offered(runtime.store, rules, time.time())
    return Offers(tuple(offers), len(rules) - len(offers))


def offers_at_a_glance(
    runtime: Runtime, folders: Iterable[Folder], calls: int = _CALLS_AT_A_GLANCE
) -> tuple[Offer, ...]:
    rules = {(rule.project, rule.id): rule for folder in folders for rule in _waiting(runtime, folder)}
    return tuple(finding.offered(runtime.store, list(rules.values()), time.time(), calls))


@writes(USER_ONLY)
def accept_offers(runtime: Runtime, actor: Actor, *ids: str, project: Folder = None) -> list[Gate]:
    """Make these gates, or without `ids` all on offer, hold as the user's own."""
    store, now = runtime.store, time.time()
    rules = _chosen([rule for rule in _waiting(runtime, project) if rule.form.patterns], ids, "gate on offer")
    with store.transaction():
        made = [_stored(runtime, rule, project, now, USER, "active")["id"] for rule in rules]
        arming.keep_up(store, now)
        for id in made:
            gates.confirm_gate(runtime, actor, id)
    return [hints.described(row) for id in made if (row := GateQueries(store).get(id))]


@writes(USER_ONLY)
def decline_offers(runtime: Runtime, actor: Actor, *ids: str, project: Folder = None) -> list[Offer]:
    """Do not offer these again, or without `ids` any that is on offer now. A rule that was remembered stays advice."""
    store, now = runtime.store, time.time()
    rules = _chosen([rule for rule in _waiting(runtime, project) if rule.form.patterns], ids, "gate on offer")
    with store.transaction():
        for rule in rules:
            if (row := _stored(runtime, rule, project, now, USER, "archived"))["status"] == "active":
                gates.gate_off(runtime, actor, row["id"])
    return finding.offered(store, rules, now)


@writes(ANYONE)
def translate_rules(
    runtime: Runtime, actor: Actor, *ids: str, answer: str | None = None, project: Folder = None
) -> Translations:
    """Have the model translate the rules that have no gate, or check an agent's `answer`.

    With neither, the result is the `request`. An agent always gets that, since it is a model itself.
    """
    from hardwon.offers import translating  # it loads pydantic

    unread = [rule for rule in _waiting(runtime, project) if not rule.form.patterns]
    if answer is not None:
        given = translating.entries(answer)
        return _take(runtime, _chosen(unread, [*given], "rule that lacks a gate") if given else [], given, project)
    rules = _chosen(unread, ids, "rule that lacks a gate")[:_RULES_A_REQUEST]
    if not rules:
        return Translations()
    if actor.is_user and runtime.config.llm != "off":
        return _by_model(runtime, rules, project)
    request = [translating.INSTRUCTIONS, _HOW_TO_ANSWER, translating.material(rules, {})]
    return Translations(request="\n\n".join(request))


def _by_model(runtime: Runtime, rules: list[Rule], project: Folder) -> Translations:
    """A translation that fails is asked for once more, with the cause."""
    from hardwon.offers import translating
    from hardwon.reflection.asking import ask

    offers, left, faults = list[Offer](), dict[str, Untranslated](), dict[str, str]()
    while rules:
        batch, rules = rules[:_RULES_AN_ANSWER], rules[_RULES_AN_ANSWER:]
        try:
            given = translating.entries(ask(runtime, translating.INSTRUCTIONS, translating.material(batch, faults)))
        except (ProviderError, InvalidInput) as error:
            if not (offers or left):
                raise ProviderError(str(error)) from error
            unasked = {rule.id: Untranslated(rule.id, rule.text, str(error), True) for rule in (*batch, *rules)}
            return Translations(tuple(offers), tuple((unasked | left).values()))
        done = _take(runtime, batch, given, project)
        offers += done.offers
        left = {id: one for id, one in left.items() if all(rule.id != id for rule in batch)}
        left |= {one.id: one for one in done.untranslated}
        failed = {one.id: one.reason for one in done.untranslated if one.is_fault and one.id not in faults}
        rules, faults = rules + [rule for rule in batch if rule.id in failed], faults | failed
    return Translations(tuple(offers), tuple(left.values()))


def _take(runtime: Runtime, rules: Sequence[Rule], given: dict[str, object], project: Folder) -> Translations:
    from hardwon.offers import translating

    store, now, taken, left = runtime.store, time.time(), list[Rule](), list[Untranslated]()
    for rule in rules:
        try:
            if rule.id not in given:
                raise InvalidInput("The answer has no entry with its id.")
            form = translating.checked(given[rule.id])
        except InvalidInput as error:
            left.append(Untranslated(rule.id, rule.text, one_line(safe_text(str(error)), 600), is_fault=True))
            continue
        if isinstance(form, str):
            left.append(Untranslated(rule.id, rule.text, one_line(safe_text(form), 300), is_fault=False))
            continue
        with store.transaction():
            row = _stored(runtime, rule, project, now, Actor("agent"), "candidate")
            arming.attach(store, row, form, TRANSLATED, now)
            GateQueries(store).set_switch(row["id"], "")  # nobody has yet said yes to this form
        taken.append(rule._replace(id=row["id"], form=form, source=TRANSLATED))
    arming.keep_up(store, now)
    return Translations(tuple(finding.offered(store, taken, now)), tuple(left))


def _waiting(runtime: Runtime, project: Folder) -> list[Rule]:
    known, place = runtime.project(project), runtime.place(project)
    if places.is_excluded(place, "", runtime.config.exclude):
        return []
    return finding.waiting(runtime.store, known.id if known else "unknown", place.root)


def _chosen(rules: list[Rule], ids: Sequence[str], what: str) -> list[Rule]:
    chosen = {}
    for id in ids:
        found = [rule for rule in rules if rule.id.startswith(id.strip().lower())]
        if len(found) != 1 or len(id.strip()) < 4:
            raise NotFound(f"{id!r} names no single {what} here, so nothing was changed. See `hardwon gate offers`.")
        chosen[found[0].id] = found[0]
    return list(chosen.values()) if ids else rules


def _stored(runtime: Runtime, rule: Rule, project: Folder, now: float, author: Actor, status: str) -> MemoryRow:
    """A memory that is in force stays as it is."""
    old = MemoryQueries(runtime.store).by_ids([rule.id]).get(rule.id)
    if old and old["status"] == "active":
        return old
    owner = rule.project and runtime.own_project(project)
    row = writing.write_as(runtime.store, author, owner, "rule", rule.text, now, status=status)
    projects.note_written(runtime.store, owner, runtime.place(project), [row["id"]])
    return row
