"""Passes a deletion on to the team's database."""

from hardwon.core.errors import StoreError
from hardwon.runtime.runtime import Runtime
from hardwon.teams.syncing import team_link, team_server


def forget_with_team(runtime: Runtime) -> list[str]:
    """Returns a sentence for each copy that may remain."""
    if not runtime.config.team_url:
        return []
    from hardwon.teams import whole_store

    try:
        team_link(runtime).send(wait=True, stop=lambda: False)
        is_exposed = bool(whole_store.exposed(team_server(runtime)))
    except StoreError as error:
        return [f"If it was shared, the team's database has it until that can be reached. {error}"]
    return ["The team's database has your old store. Run `hardwon team withdraw --old`."] * is_exposed
