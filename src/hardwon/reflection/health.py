"""The configured model's health, from the record of its calls. A test call would cost the user money."""

import time

from hardwon.core.config import Config
from hardwon.core.errors import ProviderError
from hardwon.core.findings import Check
from hardwon.reflection.queries import ReflectionQueries
from hardwon.store import Store

_NAME = "language model"


def check_model(settings: Config, store: Store) -> Check:
    if settings.llm == "off":
        return Check(_NAME, "ok", "Off: no session is sent to one.")
    from hardwon.reflection import asking
    from hardwon.reflection.exclusion import is_excluded
    from hardwon.reflection.runner import Runner

    try:
        state = Runner(store, lambda: settings).preview(None, 1)
    except ProviderError as error:
        return Check(_NAME, "warning", "No session is being read.", str(error))
    figures = f"Sessions waiting: {state.waiting:,}. Tokens in the last 24 hours: {state.spent:,} of {state.budget:,}."
    if failure := asking.last_failure(store, settings):
        detail = f"Failed calls in a row: {failure['failures']}. {figures}"
        return Check(_NAME, "warning", detail, asking.failed(failure["error"], failure["retry_at"]))
    if state.questions and state.spent + state.questions[0].most_tokens > state.budget:
        return Check(_NAME, "warning", f"The budget is used up. {figures}", "Wait, or raise llm_daily_tokens.")
    # One try may be under way.
    tried = [row for row in ReflectionQueries(store).unread(None, time.time()) if row["tries"] > 1]
    if stuck := sum(not is_excluded(store, settings, row) for row in tried):
        detail = f"Requests that have had no good answer yet: {stuck}. {figures}"
        return Check(_NAME, "warning", detail, "`hardwon reflect --all-projects --retry` tries them now.")
    return Check(_NAME, "ok", f"{', '.join(filter(None, [settings.llm, settings.llm_model]))}. {figures}")
