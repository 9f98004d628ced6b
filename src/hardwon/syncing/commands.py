"""The command that syncs."""

import sys

import click

from hardwon.core.errors import NeedsPassphrase
from hardwon.core.figures import counted
from hardwon.runtime.command import Run, command, piped_text
from hardwon.syncing import actions
from hardwon.syncing.records import Synced
from hardwon.text.plain import printable


@command()
@click.argument("folder", required=False)
@click.option("--encrypt", is_flag=True, help="Encrypt the folder, or open it. Asks for a passphrase, or reads stdin.")
@click.option("--stop", is_flag=True, help="Stop syncing on this machine. Its memory and the folder stay.")
def sync(run: Run, folder: str | None, encrypt: bool, stop: bool) -> None:
    """Keep your machines the same through a folder that they all see.

    Run it once on each, with a folder in Dropbox, iCloud Drive, Syncthing or the like, or on a network drive. From
    then on it syncs by itself. Without FOLDER, it syncs now.

    \b
    hardwon sync ~/Dropbox
    hardwon sync ~/Dropbox --encrypt
    hardwon sync --stop
    """
    if run.project or (stop and (folder or encrypt)):
        raise click.UsageError("--stop goes alone." if stop else "All projects sync, but those that you exclude.")
    if stop:
        stopped = actions.stop_sync(run.runtime, run.actor)
        run.emit(stopped, lambda: "This machine no longer syncs. Its memory and the folder are as they were.")
        return
    passphrase = _passphrase(twice=True) if encrypt else None
    if folder and not (encrypt or run.runtime.config.sync_folder) and sys.stdin.isatty():
        passphrase = _passphrase(twice=True, is_optional=True) or None
    try:
        done = actions.sync(run.runtime, run.actor, folder, passphrase=passphrase)
    except NeedsPassphrase:
        if passphrase is not None or not sys.stdin.isatty():
            raise
        done = actions.sync(run.runtime, run.actor, folder, passphrase=_passphrase(twice=False))
    run.emit(done, lambda: _as_text(done))


def _passphrase(*, twice: bool, is_optional: bool = False) -> str:
    if not sys.stdin.isatty():
        return piped_text()
    question = "Passphrase" + " (with none, whoever can read the folder reads your prompts)" * is_optional
    default = "" if is_optional else None
    return str(
        click.prompt(question, default, hide_input=True, confirmation_prompt=twice, show_default=False, err=True)
    )


def _as_text(done: Synced) -> str:
    lines = [f"Synced with {done.folder}: took in {counted(done.received, 'file')} and wrote {done.sent:,}."]
    lines += [f"Still arriving: {counted(done.arriving, 'file')}."] * bool(done.arriving)
    how = "It is encrypted" if done.encrypted else "It is not encrypted (--encrypt does that)"
    return printable("\n".join([*lines, f"{how}, and syncs by itself until `hardwon sync --stop`."]))
