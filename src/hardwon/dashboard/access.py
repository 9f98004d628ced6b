"""Who gets in: a request to this machine's own name, from the dashboard's own pages, with the token.

The token is in every address and not in a cookie, which a browser would also send to every other port of this machine.
"""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hardwon.dashboard.address import Address, hash_of, is_ours
from hardwon.dashboard.templating import error_page

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}
_NO_TOKEN = "Open the whole address that `hardwon dashboard` printed this time. On Linux, bookmarks then last."


class Access:
    def __init__(self, address: Address) -> None:
        self.token, self._hashes, self._ticket = address.token, address.hashes, secrets.token_urlsafe(24)
        self._port = port = address.listener.getsockname()[1]
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}
        self.url = f"http://127.0.0.1:{port}/?token={self.token}"
        # A browser's command line can be read by other users, so it gets an address that works only once.
        self.ticket_url = f"http://127.0.0.1:{port}/?ticket={self._ticket}"

    def around(self, app: ASGIApp) -> ASGIApp:
        async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
            request = Request(scope)

            async def with_headers(message: Message) -> None:
                if message["type"] == "http.response.start":
                    headers = MutableHeaders(scope=message)
                    headers.update(_HEADERS)
                    headers["Cache-Control"] = "no-cache" if _is_static(request) else "no-store"
                await send(message)

            await (self._turn_away(request) or app)(scope, receive, with_headers)

        return guarded

    def _turn_away(self, request: Request) -> Response | None:
        host = request.headers.get("host", "").lower()
        if host not in self._hosts:
            return error_page(
                403, "Wrong address", "The dashboard answers only at 127.0.0.1 and localhost, on its port."
            )
        if not _is_from_here(request, host):
            return error_page(403, "Refused", "This request did not come from the dashboard's own pages.")
        if _is_static(request):
            return None
        if request.client and is_ours(request.client.port, self._port) is False:
            return error_page(403, "Refused", "This dashboard was started by another user of this machine.")
        if hash_of(request.query_params.get("token", "")) in self._hashes:
            return None
        if _same(request.query_params.get("ticket"), self._ticket):
            self._ticket = ""
            return RedirectResponse(f"/?token={self.token}", 303)
        return error_page(403, "This address lacks the token", _NO_TOKEN)


def _is_from_here(request: Request, host: str) -> bool:
    origin = request.headers.get("origin")
    if origin == "null":  # what a form sends under `no-referrer`, but so does a sandboxed frame
        return request.headers.get("sec-fetch-site") == "same-origin"
    return origin == f"http://{host}" or (origin is None and request.method in ("GET", "HEAD"))


def _is_static(request: Request) -> bool:
    """These files hold nothing of the store, and the page that asks for the token needs them."""
    return request.method in ("GET", "HEAD") and request.scope["path"].startswith("/static/")


def _same(given: str | None, secret: str) -> bool:
    return bool(given and secret and secrets.compare_digest(given.encode(errors="replace"), secret.encode()))
