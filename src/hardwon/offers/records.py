"""Gates on offer."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Offer:
    id: str
    rule: str
    project: str | None  # its name; None for a rule in the user's own instructions for all projects
    source: str  # a file and line, or "translated"
    understood: str
    asks: bool  # it would ask the user, and not block
    example: str | None
    broken: int | None  # earlier calls that it would have met; None for a rule that the history cannot show
    broken_last_month: int
    is_partial: bool  # only the latest calls were counted
    last_broken: str | None  # when
    last_call: str | None


@dataclass(frozen=True, slots=True)
class Offers:
    offers: tuple[Offer, ...]  # the most often broken first
    unread: int  # rules that only an agent or a model could translate


@dataclass(frozen=True, slots=True)
class Untranslated:
    id: str
    rule: str
    reason: str
    is_fault: bool  # the translation failed a check, so another may do


@dataclass(frozen=True, slots=True)
class Translations:
    offers: tuple[Offer, ...] = ()
    untranslated: tuple[Untranslated, ...] = ()
    request: str | None = None  # for an agent to answer, when no model was asked
