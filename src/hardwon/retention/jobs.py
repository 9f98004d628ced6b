"""The worker removes what is past its retention period."""

from hardwon.core.actor import USER
from hardwon.retention.actions import expire
from hardwon.runtime.job import WRITE_WAIT, Job, JobContext

_EVERY_SECONDS, _GO_ON_SECONDS = 3600.0, 60.0


def _expire(worker: JobContext) -> float:
    done = expire(worker.runtime, USER, wait=WRITE_WAIT, stop=worker.step())
    may_be_unfinished = worker.hook_arrived.is_set() or done.outputs or done.telemetry
    return _GO_ON_SECONDS if may_be_unfinished else _EVERY_SECONDS


EXPIRE = Job("expiring outputs", _expire)
