"""Keeps a merge of projects from sending private work to the team."""

from collections.abc import Sequence

from hardwon.capture.project_queries import Project
from hardwon.core.errors import InvalidInput
from hardwon.store import Store


def refuse_private(store: Store, sources: Sequence[Project], target: Project) -> None:
    shared = set(store.column("SELECT remote FROM shares"))
    if target.remote in shared and (private := [one.name for one in sources if one.remote not in shared]):
        raise InvalidInput(
            f"{target.name} is shared with your team, so this would send them your work in {', '.join(private)}. "
            f"If you want that, run `hardwon team withdraw` in {target.name}, merge, and run `hardwon team join`."
        )
