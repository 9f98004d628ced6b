"""How a hook's command is spelled on Windows, where hosts hand it to Git Bash, PowerShell or cmd.

A bare path with forward slashes means the same in all three. One that needs quoting does not: PowerShell takes a quoted
word for a string, and prints it. Claude Code uses Git Bash, Kimi Code cmd, and the others PowerShell if they can.
"""

import re
import shlex

_BARE = r"[\w:/.~-]+"
_NEVER_FAIL = "; exit 0"  # Copilot CLI denies a call if the hook fails, as it would once the launcher is gone


def hook_command(launcher: str, agent: str) -> str:
    return _command(launcher, agent) + _NEVER_FAIL * (agent == "copilot")


def _command(launcher: str, agent: str) -> str:
    path = launcher.replace("\\", "/")
    if re.fullmatch(_BARE, path):
        return f"{path} {agent}"
    if agent == "claude-code":
        return f"{shlex.quote(path)} {agent}"
    if agent == "kimi":
        return f'"{path}" {agent}'
    escaped = re.sub("['‘’‚‛]", r"\g<0>\g<0>", path)  # PowerShell takes curly quotes for straight ones
    return f"& '{escaped}' {agent}"


def is_hook_command(command: str, agent: str) -> bool:
    quoted = r"""(?:& )?'(?:[^']|''|'"'"')*"""
    program = r"/bin/hardwon-hook\.exe"
    spellings = rf"""{_BARE}{program}|{quoted}{program}'|"[^"]*{program}\""""
    return bool(re.fullmatch(rf"(?:{spellings}) {re.escape(agent)}", command.removesuffix(_NEVER_FAIL)))
