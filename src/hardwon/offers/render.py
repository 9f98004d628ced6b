"""Gates on offer, as text."""

from hardwon.core.figures import counted
from hardwon.offers.records import Offer, Offers, Translations
from hardwon.text.plain import one_line, printable_lines

_ACCEPT = "To enforce them: `hardwon gate accept ID...` or `hardwon gate accept --all`. `gate decline` says no."


def history(offer: Offer) -> str:
    """Whether the user was asked cannot be seen in the calls, so a rule to ask is never said to be broken."""
    verb = ("would have asked" if offer.asks else "broken") + " at least" * offer.is_partial
    if offer.broken_last_month:
        return f"{verb} {counted(offer.broken_last_month, 'time')} in the last month"
    if offer.broken:
        return f"{verb} {counted(offer.broken, 'time')}, none in the last month"
    return (
        "not counted in the history"
        if offer.broken is None
        else f"not met in the {'recent ' * offer.is_partial}history"
    )


def offers(found: Offers) -> str:
    lines = [line for offer in found.offers for line in _lines(offer)]
    lines += (
        [_ACCEPT] if lines else ["No gate is on offer: none could be read from a CLAUDE.md, AGENTS.md or the like."]
    )
    more = f"`hardwon gate translate` has your agent or model try {counted(found.unread, 'other rule')}."
    return printable_lines(lines + [more] * bool(found.unread))


def translations(done: Translations) -> str:
    if done.request:
        return printable_lines(done.request.splitlines())
    lines = [line for offer in done.offers for line in _lines(offer)]
    for one in done.untranslated:
        lines += [
            f"{one.id}  {one_line(one.rule, 200)}",
            f"  {'Refused' if one.is_fault else 'Advice'}: {one.reason}",
            "",
        ]
    accept = f"To make them hold: hardwon gate accept {' '.join(offer.id for offer in done.offers)}"
    return printable_lines(lines + [accept] * bool(done.offers)).strip() or "No rule here lacks a gate."


def _lines(offer: Offer) -> list[str]:
    return [
        f"{offer.id}  ({offer.source}, {history(offer)})  {' '.join(offer.rule.split())}",
        f"  Would {'ask before' if offer.asks else 'block'} {offer.understood}.",
        *[f"  Last met: {offer.last_call}" if offer.last_call else f"  For example: {offer.example}"]
        * bool(offer.last_call or offer.example),
        "",
    ]
