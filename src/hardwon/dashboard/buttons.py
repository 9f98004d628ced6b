"""Presses a button in the user's name, and says which page comes next."""

import re
import secrets
from urllib.parse import parse_qsl, urlsplit

from hardwon import wiring
from hardwon.core.actor import USER
from hardwon.core.errors import InvalidInput, NotFound
from hardwon.core.loading import load
from hardwon.runtime.page import Button, Dashboard, Form, Visit

BUTTONS: dict[str, Button] = load(wiring.BUTTONS)

_OUTCOMES_KEPT = 50


def press(site: Dashboard, visit: Visit, form: Form, subject: str, id: str, verb: str) -> str:
    """Returns where to go next: the form's `back`, or else the page of what was changed."""
    if not (site.writer and (button := BUTTONS.get(f"{subject}/{verb}"))):
        raise NotFound("The dashboard has no such action.")
    if (back := form.get("back", "")) and not re.fullmatch(r"/(?!/)[\w/]*(?:\?[^#]*)?(?:#[\w-]*)?", back):
        raise InvalidInput("`back` must be a page of the dashboard.")
    with site.writing:  # or two tabs could both find that nothing has changed
        site.follow_settings()
        outcome = site.outcomes[key := secrets.token_hex(4)] = button(site.writer, USER, id, form)
        for old in list(site.outcomes)[:-_OUTCOMES_KEPT]:
            del site.outcomes[old]
    parts = urlsplit(back or outcome.page or "/")
    return visit.url(parts.path, **dict(parse_qsl(parts.query), done=key)) + f"#{parts.fragment}".rstrip("#")
