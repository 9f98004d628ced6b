"""How a hook's command is spelled on Windows, where hosts hand it to Git Bash, PowerShell or cmd.

PowerShell takes a word that starts with a quote for a string, and prints it. But all three read a path with forward
slashes in which only folders' names are quoted. For the few names that cannot be, the host's shell matters: Claude Code
uses Git Bash, Kimi Code cmd, and the others PowerShell if they can.
"""

import re
import shlex

_PLAIN = r"[\w:.~-]*"
_BARE = r'(?:[\w:/.~-]|(?<=/)"[^"$`%!“”„]+")+'  # between double quotes, only those mean something to one of the shells
_NEVER_FAIL = "; exit 0"  # Copilot CLI denies a call if the hook fails, as it would once the launcher is gone


def hook_command(launcher: str, agent: str) -> str:
    return _command(launcher, agent) + _NEVER_FAIL * (agent == "copilot")


def _command(launcher: str, agent: str) -> str:
    path = launcher.replace("\\", "/")
    bare = "/".join(part if re.fullmatch(_PLAIN, part) else f'"{part}"' for part in path.split("/"))
    if re.fullmatch(_BARE, bare):
        return f"{bare} {agent}"
    if agent == "claude-code":
        return f"{shlex.quote(path)} {agent}"
    if agent == "kimi":
        return f'"{path}" {agent}'
    escaped = re.sub("['‘’‚‛]", r"\g<0>\g<0>", path)  # PowerShell takes curly quotes for straight ones
    return f"& '{escaped}' {agent}"


def for_cmd(command: str, launcher: str, agent: str) -> str:
    """The command as it is installed, unless it is spelled for another shell alone."""
    return f'"{launcher}" {agent}' if command.startswith(("'", "&")) else command.removesuffix(_NEVER_FAIL)


def is_hook_command(command: str, agent: str) -> bool:
    quoted = r"""(?:& )?'(?:[^']|''|'"'"')*"""
    program = r"/bin/hardwon-hook\.exe"
    spellings = rf"""{_BARE}{program}|{quoted}{program}'|"[^"]*{program}\""""
    return bool(re.fullmatch(rf"(?:{spellings}) {re.escape(agent)}", command.removesuffix(_NEVER_FAIL)))
