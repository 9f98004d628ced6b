"""Templates, with all that is put into them escaped."""

import re
from collections.abc import Collection

import jinja2
from markupsafe import Markup, escape
from starlette.responses import HTMLResponse

from hardwon import wiring
from hardwon.core.loading import load
from hardwon.runtime.page import Templates, View, Visit

_CODE = re.compile(r"`([^`\n]+)`")


def prose(text: str, words: Collection[str] = ()) -> Markup:
    """With `code` set apart and `words` marked. The backticks stay, so that a copy is the stored text."""
    code = Markup("<code><i>`</i>{}<i>`</i></code>")
    parts = (_marked(part, words) for part in _CODE.split(text))
    return Markup().join(code.format(part) if number % 2 else part for number, part in enumerate(parts))


def _marked(text: str, words: Collection[str]) -> Markup:
    if not words:
        return escape(text)
    parts = re.split(r"(\w+)", text)
    return Markup().join(Markup("<mark>{}</mark>").format(part) if part in words else part for part in parts)


def _environment(kit: Templates) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader("hardwon.dashboard"), jinja2.PackageLoader(kit.package)]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters["prose"] = prose
    environment.filters |= kit.filters
    environment.globals |= kit.values
    return environment


_templates = _environment(load(wiring.TEMPLATES))


def compile_all() -> None:
    for name in _templates.list_templates():
        _templates.get_template(name)


def page(visit: Visit, view: View) -> HTMLResponse:
    values = {"visit": visit, "url": visit.url, "here": visit.here}
    return HTMLResponse(_templates.get_template(view.template).render(values | view.values))


def error_page(
    status: int, title: str, message: str, home: str = "", typed: str = "", current: str = ""
) -> HTMLResponse:
    """It needs no store. `typed` is handed back, so that a failed edit loses nothing."""
    values = {"status": status, "title": title, "message": message, "home": home, "typed": typed, "current": current}
    return HTMLResponse(_templates.get_template("error.html").render(values), status)
