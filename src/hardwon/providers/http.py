"""Posts JSON to a model's service, and retries what is worth retrying. The key never appears in a message."""

import ipaddress
import math
import random
import ssl
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.request import getproxies, proxy_bypass

import httpx2

from hardwon.core.errors import ProviderError
from hardwon.core.redact import MASK, redact
from hardwon.text.plain import clean, one_line


@dataclass(frozen=True, slots=True)
class RetryPolicy:
    tries: int
    timeout: float  # seconds of silence that end a try
    first_wait: float = 0.5  # doubles with each try
    longest_wait: float = 30  # a service that asks for more is left for a later run


BACKGROUND = RetryPolicy(tries=5, timeout=60)
INTERACTIVE = RetryPolicy(tries=1, timeout=2)


class Refused(ProviderError):
    """The service answered with an error."""

    def __init__(self, message: str, status: int, detail: str, wait: float = 0) -> None:
        super().__init__(message)
        self.status = status
        self.detail = detail
        self.wait = wait  # seconds that it asked for


class Unreachable(ProviderError):
    """No connection was made, so nothing was sent."""


def parse_url(text: str, setting: str) -> httpx2.URL:
    try:
        url = httpx2.URL(text)
        if url.scheme in ("http", "https") and url.host:
            return url
    except (httpx2.InvalidURL, ValueError):
        pass
    raise ProviderError(f"{setting} must be a URL that starts with http:// or https:// and names a host.")


def open_client(url: httpx2.URL, *, plain: bool = False, **options: Any) -> httpx2.Client:
    """It trusts the system's certificates. Loading them is slow, so one that is for `plain` HTTP alone goes without."""
    proxies = {} if _is_loopback(url.host) or proxy_bypass(url.netloc.decode()) else getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if proxy:  # Desktops write `socks://`, and people often no scheme at all.
        proxy = proxy.replace("socks://", "socks5://") if "://" in proxy else f"http://{proxy}"
    try:
        verify = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if plain else httpx2.create_ssl_context()
        return httpx2.Client(verify=verify, proxy=proxy or None, trust_env=False, **options)
    except (OSError, ValueError, httpx2.InvalidURL) as error:
        cause = one_line(redact(str(error)), 300)
        raise ProviderError(f"Cannot use the proxy or certificate settings: {cause}.") from None


class Service:
    """Safe across threads. `mends` says what the user can do about a status; 0 stands for no connection."""

    def __init__(
        self,
        url: httpx2.URL,
        key: str = "",
        mends: Mapping[int, str] | None = None,
        sleep: Callable[[float], None] = time.sleep,
        headers: Mapping[str, str] | None = None,  # for a service that does not take the key as a bearer token
    ) -> None:
        self.name = str(url.copy_with(userinfo=b"", query=None, fragment=None))
        if not (key.isascii() and key.isprintable()):
            raise ProviderError(f"The key for {self.name} has a character that no key has. Copy it again.")
        self._url = url
        self._secrets = [secret for secret in (key, url.password) if secret]
        self._mends = mends or {}
        self._sleep = sleep
        headers = headers or ({"Authorization": f"Bearer {key}"} if key else {})
        self._client = open_client(url, headers=headers, plain=url.scheme == "http")

    def post(self, body: Mapping[str, Any], patience: RetryPolicy = BACKGROUND) -> Any:
        tries = 0
        while True:
            tries += 1
            wait: float | None = patience.first_wait * 2 ** (tries - 1) * random.uniform(0.75, 1)
            if self._client.is_closed:
                raise ProviderError(f"The connection to {self.name} has been closed.")
            try:
                response = self._client.post(self._url, json=body, timeout=patience.timeout)
            except httpx2.TimeoutException:
                failure = ProviderError(f"{self.name} did not answer within {patience.timeout:g} seconds.")
            except httpx2.HTTPError as error:
                failure = ProviderError(f"Cannot reach {self.name}: {self._safe(error)}. {self._mend(0)}".strip())
                if isinstance(error, httpx2.ConnectError):
                    failure = Unreachable(str(failure))
                    wait = None  # Nothing is listening, and a few seconds will not change that.
            else:
                if response.is_success:
                    return self._parsed(response)
                failure = self._refusal(response)
                wait = (_asked_wait(response.headers) or wait) if _is_passing(response) else None
            if wait is None or tries >= patience.tries or wait > patience.longest_wait:
                raise failure
            self._sleep(wait)

    def close(self) -> None:
        self._client.close()

    def _parsed(self, response: httpx2.Response) -> Any:
        try:
            answer = response.json()
        except (ValueError, RecursionError):
            raise ProviderError(
                f"{self.name} did not answer in JSON ({self._safe(response.text)}). Check the URL."
            ) from None
        if isinstance(answer, dict) and answer.get("error"):  # Some gateways report failures with a 200.
            raise self._refusal(response)
        return answer

    def _refusal(self, response: httpx2.Response) -> Refused:
        status = response.status_code
        detail = self._safe(_error(response).get("message") or response.text or response.reason_phrase)
        mend, wait = self._mend(status), _asked_wait(response.headers) or 0
        if _is_out_of_quota(response):
            mend = "The account is out of credit or over its spending limit."
        elif response.is_redirect:
            mend = "Redirects are not followed: set the URL that it points to."
        elif wait:
            mend = f"It asks for a wait of {math.ceil(wait)} seconds."
        return Refused(f"{self.name} answered {status}: {detail}. {mend}".strip(), status, detail, wait)

    def _mend(self, status: int) -> str:
        return self._mends.get(status, "")

    def _safe(self, cause: object) -> str:
        text = clean(str(cause))
        for secret in self._secrets:  # Services quote the key that they reject.
            text = text.replace(secret, MASK)
        return one_line(redact(text[:4000]), 300).rstrip(".")


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _error(response: httpx2.Response) -> dict[str, Any]:
    """OpenAI's `error` is an object and Ollama's is a string."""
    try:
        error = response.json()["error"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return {}
    return error if isinstance(error, dict) else {"message": error}


def _is_out_of_quota(response: httpx2.Response) -> bool:
    error = _error(response)
    return "insufficient_quota" in (error.get("type"), error.get("code"))


def _is_passing(response: httpx2.Response) -> bool:
    status = response.status_code
    return (status in (408, 409, 429) or (status >= 500 and status != 501)) and not _is_out_of_quota(response)


def _asked_wait(headers: httpx2.Headers) -> float | None:
    """`Retry-After` holds seconds or a date; OpenAI also sends milliseconds under a name of its own."""
    try:
        if "retry-after-ms" in headers:
            seconds = float(headers["retry-after-ms"]) / 1000
        elif (value := headers.get("retry-after", ""))[:1].isalpha():
            seconds = parsedate_to_datetime(value).timestamp() - time.time()
        else:
            seconds = float(value)
    except ValueError:
        return None
    return seconds if 0 < seconds < math.inf else None
