"""What set-up needs from an agent's `install` module.

An installer only reads: it plans changes, and `setup` shows them, keeps backups and writes them. Its plans are
empty when there is nothing to do, so twice is the same as once. A file that it cannot understand raises
`ConfigError`, which stops that agent alone.
"""

import shlex
import shutil
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol, cast

from hardwon.agents import AGENTS, part, windows
from hardwon.agents.fields import user_home
from hardwon.core.findings import Check
from hardwon.core.home import Home
from hardwon.core.model import Json

_NEVER_FAIL = " 2>/dev/null || true"  # hosts take exit code 2 for "block this call"
# What goes before the launcher and after the agent's name, for the hooks that Cursor runs. It appends the payload as a
# here-document, which without the braces would reach only the last command. Its own hooks must always print JSON.
_GROUPED = {"claude-code": ("{ ", _NEVER_FAIL + "; }"), "cursor": ("{ ", " 2>/dev/null | grep . || echo '{}'; }")}
BEFORE_READ = "--before-read"  # after the agent's name: the launcher starts Python only if something heeds reads
# Hardwon's home in the user's, on Linux and on macOS. One person's dotfiles often serve both.
USUAL_HOMES = (".local/share/hardwon", "Library/Application Support/hardwon")


@dataclass(frozen=True, slots=True)
class InstallTarget:
    """Where Hardwon is being set up."""

    environ: Mapping[str, str] = field(repr=False)
    home: Path  # Hardwon's, not the user's
    is_windows: bool = sys.platform == "win32"
    is_portable: bool = True  # False to spell paths in full, as works on this machine alone
    folder: Path | None = None  # where an agent would be started; by default, the current one
    system_root: Path = Path("/")  # above the administrator's settings

    @property
    def launcher(self) -> Path:
        return self.program("hardwon-hook")

    def program(self, name: str) -> Path:
        return Home(self.home).programs / (f"{name}.exe" if self.is_windows else name)

    @property
    def in_full(self) -> "InstallTarget":
        return replace(self, is_portable=False)

    def homes_from_user(self) -> tuple[str, ...]:
        """Where to look for Hardwon's home, from the user's, on any machine that shares these settings."""
        user = user_home(self.environ)
        if self.is_windows or not self.is_portable or user not in self.home.parents or user == user.parent:
            return ()
        own = self.home.relative_to(user).as_posix()
        others = [user / usual / "bin" for usual in USUAL_HOMES if usual != own]
        return USUAL_HOMES if own in USUAL_HOMES and not any(map(Path.exists, others)) else (own,)

    def with_tilde(self, path: Path) -> str:
        """A path in Hardwon's home, for a host that expands `~`."""
        return f"~/{path.relative_to(user_home(self.environ))}" if self.homes_from_user() else str(path)

    def hook_command(self, agent: str, *, before_read: bool = False) -> str:
        """For a shell. Changing this spelling makes every Codex user review our hooks again."""
        if self.is_windows:
            return windows.hook_command(str(self.launcher), agent)
        launchers = _from_home(self.homes_from_user()) or [shlex.quote(str(self.launcher))]
        return _shell_command(agent, launchers, f" {BEFORE_READ}" * before_read)

    def own_commands(self, agent: str) -> set[str]:
        """Each spelling that reaches this home."""
        return {self.hook_command(agent), self.in_full.hook_command(agent)}

    def has_program(self, name: str) -> bool:
        return shutil.which(name, path=self.environ.get("PATH", "")) is not None


def _from_home(homes: Sequence[str]) -> list[str]:
    return ['"$HOME"/' + shlex.quote(f"{home}/bin/hardwon-hook") for home in homes]


def _shell_command(agent: str, launchers: Sequence[str], option: str = "") -> str:
    """A launcher always succeeds, so the next is tried only where it is missing."""
    opening, closing = _GROUPED.get(agent, ("", _NEVER_FAIL))
    tries = " 2>/dev/null || ".join(f"{launcher} {agent}{option}" for launcher in launchers)
    return opening + (f"{{ {tries}; }}" if agent == "cursor" and len(launchers) > 1 else tries) + closing


def is_hook_command(command: object, agent: str) -> bool:
    """Whether set-up wrote this command, for any home. One that only mentions Hardwon is the user's."""
    if not isinstance(command, str):
        return False
    command = command.replace(f" {agent} {BEFORE_READ} ", f" {agent} ")
    if windows.is_hook_command(command, agent) or command == _shell_command(agent, _from_home(USUAL_HOMES)):
        return True
    opening, closing = _GROUPED.get(agent, ("", _NEVER_FAIL))
    if not command.endswith(ending := f" {agent}{closing}"):
        return False
    try:
        words = shlex.split(command.removeprefix(opening).removesuffix(ending))
    except ValueError:
        return False
    return len(words) == 1 and words[0].endswith("/bin/hardwon-hook")


@dataclass(frozen=True, slots=True)
class PlannedEdit:
    """One file, before and after. None is a file that does not exist."""

    path: Path
    before: bytes | None = field(repr=False)
    after: bytes | None = field(repr=False)
    description: str
    steps: tuple[str, ...] = ()  # what the user has to do because of this change
    folders: tuple[Path, ...] = ()  # ours by name, innermost first: uninstalling removes them once they are empty


@dataclass(frozen=True, slots=True)
class Probe:
    """A typed prompt, as the agent would report it to the hook that its settings name."""

    command: str  # for a shell
    payload: Json


class Installer(Protocol):
    def detected(self, site: InstallTarget) -> bool:
        """Whether the agent seems to be used on this machine."""

    def install(self, site: InstallTarget) -> list[PlannedEdit]:
        """At most one change for each file."""

    def uninstall(self, site: InstallTarget) -> list[PlannedEdit]:
        """Takes out what `install` put in, and nothing else. Empty means that the agent is not set up."""

    def checks(self, site: InstallTarget) -> list[Check]:
        """What would keep the installed agent from reaching us. Each mend is also a closing step of set-up."""

    def probe(self, site: InstallTarget, session: str, folder: Path, prompt: str) -> Probe | None:
        """None if the agent has no hook to run."""


def installers() -> dict[str, Installer]:
    """A module is one itself, or describes its agent in an `INSTALLER`."""
    modules = {agent: module for agent in AGENTS if (module := part(agent, "install"))}
    return {agent: cast(Installer, getattr(module, "INSTALLER", module)) for agent, module in modules.items()}
