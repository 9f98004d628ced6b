"""Templates, with all that is put into them escaped."""

import jinja2
from starlette.responses import HTMLResponse

from hardwon import agents
from hardwon.core.figures import counted, minute
from hardwon.core.model import MEMORY_KINDS
from hardwon.dashboard import charts, wording
from hardwon.reports.browsing import browse_review
from hardwon.reports.buttons import ACTIONS
from hardwon.runtime.page import View, Visit, pages_around
from hardwon.text.digests import sized
from hardwon.text.plain import one_line

_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("hardwon.dashboard"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.filters |= wording.FILTERS
_templates.filters |= {
    "agent": agents.title,
    "counted": counted,
    "minute": minute,
    "sized": sized,
    "one_line": one_line,
}
_templates.globals |= {
    "charts": charts,
    "browse_review": browse_review,
    "pages_around": pages_around,
    "WRITTEN_KINDS": MEMORY_KINDS,
}


def compile_all() -> None:
    for name in _templates.list_templates():
        _templates.get_template(name)


def page(visit: Visit, view: View) -> HTMLResponse:
    done = ACTIONS.get(visit.text("done"))
    values = {"visit": visit, "url": visit.url, "here": visit.here, "notice": done.notice if done else None}
    return HTMLResponse(_templates.get_template(view.template).render(values | view.values))


def error_page(status: int, title: str, message: str, home: str = "", typed: str = "") -> HTMLResponse:
    """It needs no store. `typed` is handed back, so that a failed edit loses nothing."""
    values = {"status": status, "title": title, "message": message, "home": home, "typed": typed}
    return HTMLResponse(_templates.get_template("error.html").render(values), status)
