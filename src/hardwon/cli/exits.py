"""How a command ends: exit codes, and errors without tracebacks."""

import os
import sys
from typing import NoReturn

import click

from hardwon.core.errors import HardwonError


def run(group: click.Group) -> NoReturn:
    try:
        code = group.main(prog_name="hardwon", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        if error.message.startswith("Got unexpected extra argument"):
            click.echo("Put words that belong together in quotes.", err=True)
        _fail("usage", error.format_message(), error.exit_code, shown=True)
    except click.Abort:
        _fail("interrupted", "Interrupted.", 130)
    except HardwonError as error:
        _fail(error.code, str(error))
    except OSError as error:
        _fail("system", f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}")
    except Exception as error:
        if os.environ.get("HARDWON_DEBUG"):
            raise
        _fail("internal", f"This is a fault in Hardwon: {error!r}. HARDWON_DEBUG=1 shows where.")
    sys.exit(code if isinstance(code, int) else 0)


def _fail(code: str, message: str, status: int = 1, *, shown: bool = False) -> NoReturn:
    import json

    from hardwon.core.redact import redact
    from hardwon.text.plain import clean, printable

    message = redact(clean(message))
    options = sys.argv[: sys.argv.index("--")] if "--" in sys.argv else sys.argv
    if "--json" in options:
        print(json.dumps({"error": {"code": code, "message": message}}))
    elif not shown:
        click.echo(f"hardwon: {printable(message)}", err=True)
    sys.exit(status)
