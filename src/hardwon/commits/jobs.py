"""The worker reads the commits of the projects where an agent is at work."""

import time

from hardwon.commits.reading import read_commits
from hardwon.runtime.job import NEXT_ROUND, Job, JobContext, workplaces

_EVERY_SECONDS, _LOOK_SECONDS = 30.0, 2.0


def _read(worker: JobContext) -> float:
    unfinished = read_commits(worker.runtime, workplaces(worker.runtime.store, time.time()), _LOOK_SECONDS)
    worker.has_backlog |= unfinished
    return NEXT_ROUND if unfinished else _EVERY_SECONDS


READ = Job("reading commits", _read)
