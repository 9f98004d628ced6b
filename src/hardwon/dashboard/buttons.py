"""Presses a button in the user's name, and says which page comes next."""

import re
from urllib.parse import parse_qsl, urlsplit

from hardwon import wiring
from hardwon.core.actor import USER
from hardwon.core.errors import InvalidInput, NotFound
from hardwon.core.loading import load
from hardwon.runtime.page import Button, Form, Successor, Visit
from hardwon.runtime.runtime import Runtime

BUTTONS: dict[str, Button] = load(wiring.BUTTONS)


def press(runtime: Runtime, visit: Visit, form: Form, subject: str, id: str, verb: str) -> str:
    """Returns where to go next: the form's `back`, or else the page of what was changed."""
    if not (button := BUTTONS.get(name := f"{subject}/{verb}")):
        raise NotFound("The dashboard has no such action.")
    if (back := form.get("back", "")) and not re.fullmatch(r"/(?!/)[a-z/]*(?:\?[^#]*)?(?:#[\w-]*)?", back):
        raise InvalidInput("`back` must be a page of the dashboard.")
    result = button.press(runtime, USER, id, form)
    id, outcome = result if isinstance(result, Successor) else (id, "")
    if button.leads_to:
        return visit.url(button.leads_to, done=name)
    if not back:
        return visit.url(f"/{subject}", id, done=name, outcome=outcome)
    parts = urlsplit(back)
    return (
        visit.url(parts.path, **dict(parse_qsl(parts.query), done=name, outcome=outcome, about=id))
        + f"#{parts.fragment}"
    )
