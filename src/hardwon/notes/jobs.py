"""The worker follows the notes of the projects where an agent is at work."""

import time

from hardwon.notes.following import follow_notes
from hardwon.runtime.job import Job, JobContext, workplaces

_EVERY_SECONDS, _LOOK_SECONDS = 10.0, 1.0


def _follow(worker: JobContext) -> float:
    follow_notes(worker.runtime, workplaces(worker.runtime.store, time.time()), _LOOK_SECONDS)
    return _EVERY_SECONDS


FOLLOW = Job("reading notes", _follow)
