"""Installs Hardwon into an environment of its own, then runs `hardwon setup`. Run it again to upgrade."""

import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from importlib.util import find_spec
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
IS_WINDOWS = sys.platform == "win32"
USAGE = f"usage: {'install.cmd' if IS_WINDOWS else './install'} [--yes] [--agent NAME]..."
PINNED = ["--constraint", "constraints.txt"]


def check_options(arguments: list[str]) -> None:
    for before, argument in zip(["", *arguments], arguments, strict=False):
        if argument in ("-h", "--help"):
            print(USAGE)
            sys.exit(0)
        if before != "--agent" and argument.partition("=")[0] != "--agent" and argument not in ("--yes", "-y"):
            print(f"error: there is no option '{argument}'.\n{USAGE}", file=sys.stderr)
            sys.exit(2)


def program(environment: Path, name: str) -> Path:
    return environment / (f"Scripts/{name}.exe" if IS_WINDOWS else f"bin/{name}")


def succeeds(*command: str | Path, quietly: bool = False) -> bool:
    try:
        return subprocess.run(command, cwd=CHECKOUT, stdin=subprocess.DEVNULL, capture_output=quietly).returncode == 0
    except OSError:
        return False


def make_environment(folder: Path, *options: str) -> None:
    if not succeeds(sys.executable, "-m", "venv", "--clear", *options, folder):
        sys.exit(
            f"error: {sys.executable} could not make an environment in {folder}. "
            "On Debian and Ubuntu, install the package python3-venv."
        )


def install_into(environment: Path, scratch: Path) -> None:
    """pip stays outside, and libraries are compiled only when they are imported: that saves 70 MB."""
    python = program(environment, "python")
    if not succeeds(python, "-c", "", quietly=True):  # there is none yet, or its Python has gone
        make_environment(environment, "--without-pip")
    if not (has_pip := find_spec("pip")):
        make_environment(scratch)
    pip: list[str | Path] = [sys.executable if has_pip else program(scratch, "python"), "-m", "pip", "--python", python]
    pip += ["install", "--quiet", "--disable-pip-version-check", "--no-compile", "--no-warn-script-location"]

    # pip always rebuilds a folder, so this also upgrades when the version number is the same.
    if not succeeds(*pip, *PINNED, "."):
        print("The tested versions of the libraries did not install. Trying any that fit.", file=sys.stderr)
        if not succeeds(*pip, "--prefer-binary", "."):
            sys.exit(
                "error: pip could not install Hardwon. Its reasons are above. "
                "With no network, name a folder of wheels in PIP_FIND_LINKS."
            )
    extras = tomllib.loads((CHECKOUT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]
    for wanted, loss in (
        (extras["postgres"], "The PostgreSQL driver did not install, so a team's database cannot be used."),
        # Their own dependencies serve only their tools.
        (["--no-deps", *extras["local"]], "ONNX Runtime did not install, so searches will go by words only."),
    ):
        if not any(succeeds(*pip, "--only-binary", ":all:", *pins, *wanted, quietly=True) for pins in (PINNED, [])):
            print(f"warning: {loss}", file=sys.stderr)
    # No hook should have to do this.
    succeeds(python, "-I", "-c", "import compileall, hardwon; compileall.compile_dir(hardwon.__path__[0], quiet=2)")


def link(command: Path, target: Path) -> None:
    """On Windows it is a copy, since links need a privilege there. Such a copy names its environment inside."""
    try:
        if IS_WINDOWS and command.exists():
            is_ours = os.fsencode(target.parent).lower() in command.read_bytes().lower()
        else:
            is_ours = command.is_symlink() and command.readlink() == target
        if os.path.lexists(command) and not is_ours:
            print(f"warning: {command} is something else, and was left alone. Ours is {target}", file=sys.stderr)
        elif IS_WINDOWS or not is_ours:
            command.parent.mkdir(parents=True, exist_ok=True)
            (shutil.copy if IS_WINDOWS else os.symlink)(target, command)
    except OSError:
        print(f"warning: {command} could not be made. The command is {target}", file=sys.stderr)


def advise_on_path(commands: Path) -> None:
    if commands not in map(Path, os.get_exec_path()):
        how = 'add this to your shell\'s profile:\n    export PATH="$HOME/.local/bin:$PATH"'
        if IS_WINDOWS:
            how = 'add it to Path under "Edit environment variables for your account", and open a new terminal.'
        print(f"\n{commands} is not on your PATH. To run `hardwon`, {how}")


def main(arguments: list[str]) -> int:
    check_options(arguments)
    if "WindowsApps" in Path(sys.base_prefix).parts:
        sys.exit("error: the Microsoft Store's Python hides what it writes from agents. Install one from python.org.")
    for name in ("PYTHONPATH", "PYTHONHOME", "PIP_USER"):
        os.environ.pop(name, None)
    # Apart from the memory's own folder, so that either can be deleted without the other.
    environment = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share").absolute() / "hardwon-venv"
    commands, hardwon = Path.home() / ".local/bin", program(environment, "hardwon")

    print(f"Installing Hardwon into {environment}", flush=True)
    if IS_WINDOWS:  # where a library that is in use cannot be replaced
        succeeds(hardwon, "worker", "stop", quietly=True)
    with tempfile.TemporaryDirectory() as scratch:
        install_into(environment, Path(scratch))
    for target in (hardwon, program(environment, "hardwon-hook")):
        link(commands / target.name, target)
    status = subprocess.run([hardwon, "setup", *arguments]).returncode
    advise_on_path(commands)
    return status


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
