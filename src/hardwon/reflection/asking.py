"""One call to the configured model: within the daily cap, and never during the wait after a failure."""

import time
from collections.abc import Callable
from contextlib import closing
from typing import TypeVar

from hardwon.core.config import Config
from hardwon.core.errors import InvalidInput, ProviderError
from hardwon.core.model import digest
from hardwon.core.times import iso
from hardwon.providers import http
from hardwon.providers.llm import Model, open_model
from hardwon.reflection.queries import LlmCallRow, ReflectionQueries
from hardwon.runtime.runtime import Runtime
from hardwon.store import Store

T = TypeVar("T")

DAY = 86_400
_FIRST_WAIT, _LONGEST_WAIT = 60, 6 * 3600
_RATE_LIMIT_WAIT = 6 * 3600  # the person needs that quota for their own work. Subscriptions renew it every 5 hours
_TOO_MANY_REQUESTS = 429


class Paused(ProviderError):
    """No more calls for now."""


def ask(runtime: Runtime, instructions: str, material: str) -> str:
    """For a question that the user has just asked for. Raises `ProviderError`."""
    with closing(open_model(runtime.config)) as model:
        return call(runtime.store, runtime.config, model, instructions, material, str)


def call(store: Store, config: Config, model: Model, instructions: str, material: str, read: Callable[[str], T]) -> T:
    """`read` raises `InvalidInput` for an answer of no use. Raises `Paused` with the cause."""
    tokens = model.most_tokens(instructions, material)  # it stands for a call that timed out, and may have been billed
    with store.transaction():  # booked first, so that neither a crash nor a second machine overruns the cap
        require_room(store, config, tokens)
        number = ReflectionQueries(store).begin_call(time.time(), settings_mark(config), tokens)
    wait = 0.0
    try:
        answer = model.ask(instructions, material)
        tokens = answer.tokens or likely_tokens(instructions, material, answer.text)
        if answer.fault:
            raise InvalidInput(answer.fault)
        found = read(answer.text)
        ReflectionQueries(store).end_call(number, tokens)
        return found
    except InvalidInput as error:
        cause = f"{model.address} gave an answer of no use: {error}."
    except http.Refused as error:
        cause, tokens = str(error), 0
        wait = max(min(error.wait, 7 * DAY), _RATE_LIMIT_WAIT if error.status == _TOO_MANY_REQUESTS else 0)
    except ProviderError as error:
        cause, tokens = str(error), 0 if isinstance(error, http.Unreachable) else tokens
    failures = before["failures"] + 1 if (before := last_failure(store, config)) else 1
    retry_at = time.time() + max(back_off(failures, _LONGEST_WAIT), wait)
    ReflectionQueries(store).end_call(number, tokens, cause, failures, retry_at)
    raise Paused(failed(cause, retry_at))


def require_room(store: Store, config: Config, tokens: int) -> None:
    if (used := spent(store)) + tokens > config.llm_daily_tokens:
        raise Paused(
            f"The next call could take {tokens:,} tokens, and {used:,} of llm_daily_tokens "
            f"({config.llm_daily_tokens:,}) went in the last 24 hours. It waits until there is room."
        )


def likely_tokens(*texts: str) -> int:
    """Three bytes to a token is a little high for English, and about right for Chinese and Japanese."""
    return sum(len(text.encode("utf-8", "replace")) for text in texts) // 3


def spent(store: Store) -> int:
    """In the last 24 hours, which needs no time zone and allows no double spending around midnight."""
    return ReflectionQueries(store).tokens_since(time.time() - DAY)


def settings_mark(config: Config) -> str:
    limits = f"{config.llm_answer_tokens} {config.llm_timeout_seconds} {config.llm_request_bytes}"
    return digest(config.llm, config.llm_model, config.llm_url, config.llm_api_key, config.llm_command, limits, size=2)


def last_failure(store: Store, config: Config) -> LlmCallRow | None:
    """The latest call, if it failed and the settings are still the same."""
    last = ReflectionQueries(store).last_call()
    return last if last and last["error"] and last["settings"] == settings_mark(config) else None


def back_off(failures: int, longest: float) -> float:
    return float(min(_FIRST_WAIT * 4 ** min(failures - 1, 10), longest))


def failed(error: str, retry_at: float) -> str:
    return f"{error} The next try is after {iso(retry_at)}; `hardwon reflect --retry` does not wait."
