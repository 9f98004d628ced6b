"""The projects, as people are shown them."""

from hardwon.capture import places
from hardwon.capture.project_queries import ProjectQueries
from hardwon.capture.records import KnownProject, MergedProject
from hardwon.core.times import iso
from hardwon.store import Store


def known_projects(store: Store) -> list[KnownProject]:
    """The latest worked on first."""
    merged = dict[str, list[MergedProject]]()
    for row in ProjectQueries(store).merges():
        merged.setdefault(row["project"], []).append(MergedProject(row["id"], row["name"], row["root"], row["reason"]))
    return [
        KnownProject(
            row["id"],
            row["name"],
            row["root"],
            row["sessions"],
            iso(row["last_at"]) if row["last_at"] else None,
            places.hosted(row["remote"]) or None,
            tuple(merged.get(row["id"], ())),
        )
        for row in ProjectQueries(store).with_activity()
    ]
