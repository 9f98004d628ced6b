"""The statements that a database client is given, each as an invocation of the program `sql`."""

import re
from collections.abc import Iterator

from hardwon.shell.invocation import Invocation

PROGRAM = "sql"
CLIENTS = {"psql", "mysql", "sqlite3", "duckdb", "clickhouse-client", "mongosh", "redis-cli", "dropdb", "sqlcmd"}
CLIENTS |= {"snowsql", "cockroach", "wrangler", "bq", "manage.py"}

_SUBCOMMANDS = {"cockroach": "sql", "wrangler": "d1", "bq": "query", "manage.py": "dbshell"}
_NOT_CODE = re.compile(r"'(?:[^']|'')*'|--[^\n]*|/\*(?:(?!/\*).)*?\*/|\$\$.*?\$\$", re.DOTALL)
_FILLERS = {"if", "not", "exists", "from", "into", "only", "cascade", "restrict"}
_MONGO = {"dropDatabase(": "drop database", ".drop(": "drop table", ".deleteMany({})": "delete"}


def of_client(client: Invocation, stdin: str) -> Iterator[Invocation]:
    texts = [*client.options.get("--command", ()), stdin]
    if client.program in _SUBCOMMANDS and client.words[:1] != (_SUBCOMMANDS[client.program],):
        return
    if client.program in ("sqlite3", "duckdb", "bq"):
        texts += client.words[1:]
    elif client.program == "redis-cli":
        texts.append(" ".join(client.words))
    elif client.program == "dropdb":
        texts = ["drop database " + "".join(client.words[-1:])]
    elif client.program == "mongosh":
        texts = [meaning for call, meaning in _MONGO.items() if any(call in text for text in texts)]
    for text in texts if not client.is_rehearsal else ():
        yield from statements(text, client.folder)


def statements(text: str, folder: str = ".") -> Iterator[Invocation]:
    """`DROP TABLE IF EXISTS public.users` has the words `drop table users`. A WHERE is the option `--where`."""
    for statement in _NOT_CODE.sub(" ", text).lower().split(";"):
        tokens = re.findall(r"[\w.$]+", re.sub(r'["`]', "", statement))
        words = [token.rpartition(".")[2] for token in tokens if token not in _FILLERS]
        if words[:2] == ["truncate", "table"]:
            del words[1]
        if words:
            verbs = 2 if words[0] in ("drop", "alter", "create") else 1
            named = words if words[0] in ("drop", "truncate") else words[: verbs + 1]
            options: dict[str, list[str]] = {"--where": []} if "where" in words else {}
            yield Invocation(PROGRAM, tuple(tokens[:12]), tuple(named), min(verbs, len(named)), options, folder=folder)
