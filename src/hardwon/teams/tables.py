"""The team's rules as the user trusted them, and what is shared through its database."""

from hardwon.store.catalogue import Table
from hardwon.store.versions import by


def _read_entry(text: str) -> object:
    from hardwon.teams.rules_file import Rule  # it brings a TOML library, which few stores need

    return text and Rule.from_json(text)


TABLES = [
    Table("team_rules", json={"entry": _read_entry}, merge=by("trusted_at"), forget="memory"),
    Table("shares", export=False, places=("remote",)),
    Table("shared_items", export=False, words=(), places=("remote",)),
]
