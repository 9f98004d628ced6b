"""Whether the configured model may be called now: the daily budget, and the wait after a failure."""

from hardwon.core.config import Config
from hardwon.core.model import digest
from hardwon.core.times import iso
from hardwon.reflection.queries import LlmCallRow, ReflectionQueries
from hardwon.store import Store

DAY = 86_400
_FIRST_WAIT = 60


def spent(store: Store, now: float) -> int:
    """In the last 24 hours, which needs no time zone and allows no double spending around midnight."""
    return ReflectionQueries(store).tokens_since(now - DAY)


def settings_mark(config: Config) -> str:
    limits = f"{config.llm_answer_tokens} {config.llm_timeout_seconds}"
    return digest(config.llm, config.llm_model, config.llm_url, config.llm_api_key, config.llm_command, limits, size=2)


def last_failure(store: Store, config: Config) -> LlmCallRow | None:
    """The latest call, if it failed and the settings are still the same."""
    call = ReflectionQueries(store).last_call()
    return call if call and call["error"] and call["settings"] == settings_mark(config) else None


def back_off(failures: int, longest: float) -> float:
    return float(min(_FIRST_WAIT * 4 ** min(failures - 1, 10), longest))


def failed(error: str, retry_at: float) -> str:
    return f"{error} The next try is after {iso(retry_at)}; `hardwon reflect --retry` does not wait."


def too_dear(config: Config, used: int, most: int) -> str:
    return (
        f"The next session could take {most:,} tokens, and {used:,} of llm_daily_tokens "
        f"({config.llm_daily_tokens:,}) went in the last 24 hours. It waits until there is room."
    )
