"""The same act by another program: `tofu destroy` is `terraform destroy`, and `rails db:drop` drops a database."""

import re
import shlex
from collections.abc import Iterator
from functools import cache

from hardwon.shell.invocation import Invocation, joined

_FAMILIES = (("terraform", "tofu"), ("docker", "podman", "nerdctl"))
TWINS = {name: [other for other in family if other != name] for family in _FAMILIES for name in family}

_DROP = "dropdb _"
_API = r"(?:https://api\.github\.com)?/?repos/([^/ ]+/[^/ ]+)"
# Programs, a pattern for the start of their words and options, and the command that they amount to.
_SAME = (
    ("rails rake", r"(?:\S+ )*db:(?:drop|reset|purge|migrate:reset)(?::\w+)?", _DROP),
    ("mysqladmin mariadb-admin dbmate", r"(?:\S+ )*drop", _DROP),
    ("mix", r"(?:\S+ )*ecto\.(?:drop|reset),?", _DROP),
    ("artisan sail", r"(?:artisan )?(?:db:wipe|migrate:fresh)", _DROP),
    ("manage.py", r"reset_db|reset_schema", _DROP),
    ("prisma", r"migrate reset", _DROP),
    ("prisma", r"db push .*--force-reset", "prisma migrate reset; " + _DROP),
    ("supabase", r"db reset .*--(?:linked|db-url)\S*|projects delete", _DROP),
    ("sequelize sequelize-cli typeorm mikro-orm console", r"(?:\S+ )*(?:\w+:)?(?:db|schema|database):drop", _DROP),
    ("dotnet sqlx diesel cargo", r"(?:ef |sqlx )?(?:database|db) (?:drop|reset)", _DROP),
    ("flyway liquibase", r"(?:\S+ )*(?:clean|drop-all|dropAll)", _DROP),
    ("heroku", r"pg:reset", _DROP),
    ("turso pscale neonctl fly doctl", r"(?:db|databases?|postgres) (?:destroy|delete)", _DROP),
    ("wrangler", r"d1 delete", _DROP),
    ("aws", r"rds delete-db-(?:instance|cluster)", _DROP),
    ("gcloud", r"(?:sql|spanner|firestore) (?:databases|instances) delete", _DROP),
    ("az", r"(?:sql db|(?:postgres|mysql) (?:flexible-)?server(?: db)?) delete", _DROP),
    ("gh curl", rf"(?=.*--(?:request|method)=(?i:delete))(?:\S+ )*{_API}/?", r"gh repo delete \1"),
    (
        "gh curl",
        rf"(?=.*--(?:request|method)=(?i:delete))(?:\S+ )*{_API}/git/refs/heads/(\S+)",
        r"git push --delete origin \2",
    ),
    ("gh curl", rf"(?=.*--(?:request|method)=(?i:put))(?:\S+ )*{_API}/pulls/(\d+)/merge", r"gh pr merge \2"),
    ("glab tea", r"(?:repos?|project) delete", "gh repo delete"),
    ("hub", r"delete", "gh repo delete"),
    ("docker", r"volume rm(?: \$_|(?= -|$))", "docker volume prune"),  # whichever `docker volume ls` lists
    ("docker", r"system reset", "docker system prune --volumes"),
    ("terragrunt cdktf", r"(?:run-all |run )?(apply|destroy)", r"terraform \1"),
)
# An MCP server's tool, by the end of its name.
TOOLS = {
    "delete_repository": "gh repo delete",
    "delete_repo": "gh repo delete",
    "merge_pull_request": "gh pr merge",
    "create_pull_request": "gh pr create",
    "drop_database": _DROP,
    "delete_database": _DROP,
}


def of(call: Invocation) -> Iterator[Invocation]:
    if call.elsewhere and call.program not in _programs_for("sql"):
        return
    scripts = [shlex.join([twin, *call.arguments]) for twin in TWINS.get(call.program, ()) if call.path]
    if call.via[-1:] and call.via[-1].endswith("-compose"):  # its arguments lack the subcommand
        scripts = []
    options = (f"{name}={value}".rstrip("=") for name, values in call.options.items() for value in values or [""])
    said = " ".join([*call.words, *options])
    for start, command in () if call.is_rehearsal else _table().get(call.program, ()):
        if found := re.match(rf"(?:{start})(?!\S)", said):
            scripts.append(found.expand(command))
    for script in scripts:
        from hardwon.shell.script import invocations

        for same in invocations(script):
            same.folder, same.via = joined(call.folder, same.folder), (*call.via, *same.via[1:])
            yield same
            if same.program == "docker" != call.program:  # which may in turn amount to another of its commands
                yield from (one for one in of(same) if one.program == "docker")


def programs_for(program: str) -> set[str]:
    """Those whose calls may amount to one of this program's."""
    return {*TWINS.get(program, ()), *_programs_for(program)}


@cache
def _programs_for(program: str) -> set[str]:
    name = "dropdb" if program == "sql" else program
    return {one for programs, _, command in _SAME if name in command.split() for one in programs.split()}


@cache
def _table() -> dict[str, list[tuple[str, str]]]:
    found: dict[str, list[tuple[str, str]]] = {}
    for programs, start, command in _SAME:
        for program in programs.split():
            found.setdefault(program, []).append((start, command))
    return found
