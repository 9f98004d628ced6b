"""Decides whether a database that the settings name is a team's, and saves the choice."""

from contextlib import closing
from dataclasses import replace

from hardwon.core import config
from hardwon.core.config import Config
from hardwon.core.identity import Identity
from hardwon.store.opening import open_postgres
from hardwon.teams import whole_store

_WAIT = 10.0


def url_to_join(settings: Config) -> str:
    """The team that `setup` would join, or ''. Keeping everything in a database takes the user's word for it."""
    saved, url = config.load(settings.home, environ={}), settings.database_url
    if settings.team_url != saved.team_url:
        return settings.team_url
    if not url or settings.own_database == "on":
        return ""
    with closing(open_postgres(url, Identity(settings), _WAIT)) as database:
        is_known = url == saved.database_url or whole_store.exposed(database)
        return "" if is_known and not whole_store.has_others(database) else url


def as_member(settings: Config, url: str) -> Config:
    """The personal store is the one from before, unless that was this database."""
    stores = (settings.database_url, config.load(settings.home, environ={}).database_url)
    return replace(settings, team_url=url, database_url=next((one for one in stores if one != url), ""))


def save(settings: Config) -> None:
    was_the_store = config.load(settings.home, environ={}).database_url == settings.team_url
    if settings.person:  # or an agent that lacks the variable would send all of it again, under another name
        config.save(settings, "person", settings.person)
    config.save(settings, "team_url", settings.team_url)
    if was_the_store:
        config.save(settings, "database_url", "")
