"""The worker checks memories against the code, in the projects where an agent is at work."""

import time

from hardwon.ledger.checking import check_code
from hardwon.runtime.job import Job, JobContext, workplaces

_EVERY_SECONDS = 10.0


def _check(worker: JobContext) -> float:
    for place in workplaces(worker.runtime.store, time.time()):
        check_code(worker.runtime, place)
    return _EVERY_SECONDS


CHECK_CODE = Job("checking memories against the code", _check)
