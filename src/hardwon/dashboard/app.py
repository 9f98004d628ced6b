"""The routes. A page only reads; an action is a POST that ends in a redirect."""

import sys
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path
from urllib.parse import parse_qsl

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from hardwon import wiring
from hardwon.core.errors import HardwonError, InvalidInput, NotFound, StoreError
from hardwon.core.loading import load
from hardwon.core.redact import redact
from hardwon.dashboard import buttons
from hardwon.dashboard.templating import error_page, page
from hardwon.runtime.page import ALL, Dashboard, Stale, View, Visit

_LARGEST_FORM = 2**20
_TYPED = ("text", "command", "path", "instead", "note", "name")
_FAILURES = (
    (NotFound, 404, "Not found"),
    (Stale, 409, "It has changed meanwhile"),
    (InvalidInput, 400, "That did not work"),
    (StoreError, 503, "The store is not answering"),
    (HardwonError, 500, "That did not work"),
)


def application(site: Dashboard) -> Starlette:
    routes = [
        *(Route(path, partial(_show, site, load(view))) for path, view in wiring.PAGES.items()),
        Route("/{subject}/{id}/{verb}", partial(_act, site), methods=["POST"]),
        Mount("/static", StaticFiles(directory=Path(__file__).parent / "static")),
    ]
    app = Starlette(routes=routes, exception_handlers={HTTPException: partial(_no_route, site)})
    app.router.redirect_slashes = False
    return app


def _show(site: Dashboard, view: Callable[..., View], request: Request) -> Response:
    visit = _visit(site, request)
    try:
        site.follow_settings()
        return page(visit, view(visit, **request.path_params))
    except Exception as error:
        return _failure(visit, error)


async def _act(site: Dashboard, request: Request) -> Response:
    visit, body = _visit(site, request), b""
    if not site.writer:
        return error_page(
            403, "Read-only", "Start `hardwon dashboard` without `--read-only` to make changes.", _home(visit)
        )
    async for piece in request.stream():
        if len(body := body + piece) > _LARGEST_FORM:
            return error_page(413, "That is too long", "A form holds at most 1 MB.", _home(visit))
    form = dict(parse_qsl(body.decode(errors="replace"), keep_blank_values=True))
    try:
        return RedirectResponse(await run_in_threadpool(buttons.press, site, visit, form, **request.path_params), 303)
    except Exception as error:
        return _failure(visit, error, typed="\n".join(filter(None, map(form.get, _TYPED))))


def _no_route(site: Dashboard, request: Request, error: Exception) -> Response:
    home = _home(_visit(site, request))
    if isinstance(error, HTTPException) and error.status_code == 405:
        return error_page(
            405, "Not this way", "Pages are read with GET, and changes are made with their buttons.", home
        )
    return error_page(404, "Not found", "The dashboard has no such page.", home)


def _failure(visit: Visit, error: Exception, typed: str = "") -> Response:
    for kind, status, title in _FAILURES:
        if isinstance(error, kind):
            current = visit.url(error.page) if isinstance(error, Stale) else ""
            return error_page(status, title, redact(str(error)), _home(visit), typed, current)
    print(redact("".join(traceback.format_exception(error))), file=sys.stderr)
    cause = redact(f"{error!r}. The terminal that runs the dashboard shows where.")
    return error_page(500, "This is a fault in Hardwon", cause, _home(visit), typed)


def _visit(site: Dashboard, request: Request) -> Visit:
    return Visit(site, request.scope["path"], request.query_params)


def _home(visit: Visit) -> str:
    """Of all projects, since the project may be what is wrong. A static file is asked for without the token."""
    return "" if visit.path.startswith("/static/") else visit.url("/", project=ALL)
