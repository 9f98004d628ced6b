"""The command that serves the dashboard."""

import click

from hardwon.runtime.command import Run, command


@command()
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="PORT", help="Default: the last one.")
@click.option("--read-only", is_flag=True, help="Show everything, and change nothing.")
def dashboard(run: Run, no_browser: bool, port: int, read_only: bool) -> None:
    """See, check and correct what your agents know, in a browser.

    It serves this machine alone, until Ctrl-C. The address holds a key. On Linux, a bookmark opens again.

    \b
    hardwon dashboard
    hardwon dashboard --no-browser --port 8400
    """
    from hardwon.dashboard.server import serve
    from hardwon.runtime.action import USER_ONLY, require

    if not read_only:  # its buttons act in the user's name
        require(USER_ONLY, run.actor, "start the dashboard without --read-only")

    def announce(url: str) -> None:
        run.emit({"url": url}, lambda: f"The dashboard is at {url}\nCtrl-C stops it.")

    serve(run.runtime, announce, project=run.project, port=port, browser=not no_browser, read_only=read_only)
