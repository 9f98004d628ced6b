"""A project's history stays stored after it is excluded, and must then reach no model."""

from hardwon.capture import places
from hardwon.capture.project_queries import ProjectQueries
from hardwon.capture.row_types import SessionRow
from hardwon.core.config import Config
from hardwon.core.model import Place
from hardwon.store import Store


def is_excluded(store: Store, config: Config, session: SessionRow) -> bool:
    if not config.exclude:
        return False
    project = ProjectQueries(store).get(session["project"])
    # As it was recorded, since the folder may be gone, and as it is now, since its remote may have changed.
    known = [Place(session["root"], project.root, project.remote) if project else Place(session["root"])]
    known += [places.locate(session["root"])] if session["root"] and not places.is_windows(session["root"]) else []
    return any(places.is_excluded(place, session["folder"], config.exclude) for place in known)
