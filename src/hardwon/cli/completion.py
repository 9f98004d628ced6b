"""The command that prints a shell's completion script."""

import click

from hardwon.runtime.command import Run, command


@command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"], case_sensitive=False))
def completion(run: Run, shell: str) -> None:
    """Print the script that completes commands and options.

    Load it from your shell's profile: `eval "$(hardwon completion zsh)"`, or `hardwon completion fish | source`.

    \b
    hardwon completion bash
    """
    from click.shell_completion import get_completion_class

    root, kind = click.get_current_context().find_root(), get_completion_class(shell)
    assert kind
    script = kind(root.command, {}, "hardwon", "_HARDWON_COMPLETE").source()
    run.emit({"script": script}, lambda: script)
