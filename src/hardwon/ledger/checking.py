"""A quick look at whether the code has outgrown a project's memories."""

from contextlib import suppress

from hardwon.capture import projects
from hardwon.core.errors import StoreError
from hardwon.core.model import Place
from hardwon.runtime.deadlines import BRIEF_WAIT, until
from hardwon.runtime.runtime import Runtime


def check_code(runtime: Runtime, place: Place, seconds: float = BRIEF_WAIT) -> None:
    """Note which of a project's memories its code has outgrown. A reader can do without it."""
    from hardwon.ledger.outgrown import review

    if runtime.read_only:
        return
    with suppress(StoreError):
        project = projects.find(runtime.store, place) if place.exists else None
        if project and review(runtime.store, project.id, place, min(runtime.wait, BRIEF_WAIT), until(seconds)):
            runtime.publish()
