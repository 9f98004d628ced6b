"""Applies the settings for retention now."""

import time
from collections.abc import Callable

from hardwon.capture import clock
from hardwon.core.actor import Actor
from hardwon.retention.expiry import Expired, Expiry
from hardwon.runtime.action import ANYONE, Fresh, writes
from hardwon.runtime.runtime import Runtime


@writes(ANYONE, Fresh.AS_IS)
def expire(
    runtime: Runtime, actor: Actor, *, wait: float | None = None, stop: Callable[[], bool] = lambda: False
) -> Expired:
    """Remove the outputs and telemetry that are past their retention period or their cap."""
    return Expiry(runtime.store, runtime.config, clock.believed(runtime.store, time.time(), wait), wait, stop).run()
