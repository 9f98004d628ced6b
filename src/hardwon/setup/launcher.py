"""The scripts that agents' settings name. Their paths stay the same when Hardwon or Python is upgraded or moved.

The hook's runs on every tool call, so on the way to Python it uses shell built-ins only. It imports the client
and does not run it as a script, which Python would compile every time.

Windows runs no such scripts. There, each is a copy of the program that pip made, and knows the home by where it lies.
"""

import os
import shlex
import sys
import sysconfig
from pathlib import Path

from hardwon.agents.installer import InstallTarget, PlannedEdit
from hardwon.agents.settings.mcp import server_command
from hardwon.core.errors import ConfigError
from hardwon.core.files import write_atomically

_SCRIPT = """\
#!/bin/sh
# Written by `hardwon setup`. Agents run it for every hook; `hardwon uninstall` removes it.
[ -n "$HARDWON_HOME" ] || HARDWON_HOME={home}
export HARDWON_HOME
# Python need not start before a read that nothing heeds. Outside a repository, it may reach one that has rules.
ignores() {{ read -r first <"$HARDWON_HOME/snapshots/$1.json" && [ "$first" = '{{"heeds_reads": false,' ]; }}
none() {{ [ ! -e "$1" ]; }}
[ "$2" = --before-read ] && [ -e "$CLAUDE_PROJECT_DIR/.git" ] && {{ ignores gates && ignores lessons; }} 2>/dev/null &&
    none "$HARDWON_HOME"/sessions/heeding/* && {{ while read -r _; do :; done; echo '{{}}'; exit 0; }}
[ -x {python} ] && [ -r {client} ] &&
    exec {python} -I -S -c 'import sys;sys.path[:0]=[sys.argv.pop()];import client;del sys.path[0];client.main()' \\
        "$@" {folder}
# Hardwon has moved or gone. The variable ends the loop if PATH leads back here.
[ -z "$HARDWON_LAUNCHED" ] && HARDWON_LAUNCHED=1 hardwon-hook "$@" 2>/dev/null && exit 0
case $1 in opencode | pi | cline | gptme) exit 1 ;; esac # their plugins tell the user
grep -q '"SessionStart"' 2>/dev/null &&
    echo '{{"systemMessage": "Hardwon is not where its hooks expect it, so your gates do not hold. Install it again."}}'
exit 0
"""
# -E and -P: the project's own PYTHONPATH, or a folder in it called `mcp`, must not stand in for our packages.
_SERVER_SCRIPT = """\
#!/bin/sh
# Written by `hardwon setup`. Agents start the MCP server with it; `hardwon uninstall` removes it.
[ -n "$HARDWON_HOME" ] || HARDWON_HOME={home}
export HARDWON_HOME
[ -x {python} ] && [ -r {client} ] &&
    exec {python} -E -P -m hardwon mcp "$@"
# Hardwon has moved or gone.
exec hardwon mcp "$@"
"""


def script(home: Path, python: str | None = None, client: Path | None = None, template: str = _SCRIPT) -> bytes:
    client = client or Path(__file__).parents[1] / "hook" / "client.py"
    paths = {"home": home, "python": python or sys.executable, "client": client, "folder": client.parent}
    return os.fsencode(template.format_map({name: shlex.quote(str(path)) for name, path in paths.items()}))


def install(site: InstallTarget) -> list[PlannedEdit]:
    changes = []
    for path, template, description in _launchers(site):
        before = _read(path)
        after = _program(path) if site.is_windows else script(site.home, template=template)
        if before != after or not os.access(path, os.X_OK):
            changes.append(PlannedEdit(path, before, after, description))
    return changes


def write(changes: list[PlannedEdit]) -> None:
    for change in changes:
        try:
            write_atomically(change.path, change.after or b"", mode=0o700)
        except PermissionError as error:
            if not _is_running(change.path):
                raise
            if os.fsencode(sys.prefix + os.sep).lower() not in (change.before or b"").lower():  # or it does as well
                raise ConfigError(f"{change.path} is running. Close your agents and try again.") from error


def remove(program: Path) -> bool:
    """Whether it has gone."""
    try:
        program.unlink()
    except PermissionError:
        if not _is_running(program):
            raise
        return False
    return True


def _is_running(refused: Path) -> bool:
    """While one of pip's programs runs, as an MCP server may, Windows lets nobody replace, rename or delete it."""
    return refused.suffix == ".exe" and refused.exists()


def uninstall(site: InstallTarget) -> list[PlannedEdit]:
    return [
        PlannedEdit(path, _read(path), None, "remove the launcher") for path, *_ in _launchers(site) if path.exists()
    ]


def _launchers(site: InstallTarget) -> list[tuple[Path, str, str]]:
    return [
        (site.launcher, _SCRIPT, "the script that the hooks run"),
        (Path(server_command(site)[0]), _SERVER_SCRIPT, "the script that starts the MCP server"),
    ]


def _program(launcher: Path) -> bytes:
    name = "hardwon-hook" if launcher.stem == "hardwon-hook" else "hardwon"
    folders = [sysconfig.get_path("scripts", scheme) for scheme in (sysconfig.get_default_scheme(), "nt_user")]
    programs = (Path(folder, name + sysconfig.get_config_var("EXE")) for folder in folders)
    if not (found := next(filter(Path.exists, programs), None)):
        raise ConfigError(f"The program {name} is not in {folders[0]}. Install Hardwon again.")
    return found.read_bytes()


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except OSError:
        return None
