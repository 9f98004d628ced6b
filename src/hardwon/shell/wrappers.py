"""Programs that run other programs: what it is that they run."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from hardwon.shell import programs, touches
from hardwon.shell.arguments import read
from hardwon.shell.invocation import UNKNOWN, Invocation

SHELLS = {"sh", "bash", "zsh", "dash", "ksh", "ash", "fish"}

_UV = "--with --python -p --project --directory --extra --group --env-file --package --from"
_CONTAINER = "-e --env -u --user -w --workdir --env-file -v --volume -p --publish --name --network --entrypoint"
# The options that take a value. A number says how many operands come before the command.
_WRAPPERS = {
    "sudo": "-u -g -h -p -C -D -R -T -U --user --group --chdir",
    "doas": "-u -C",
    "env": "-u -C --unset --chdir",
    "time": "-f -o --format --output",
    "timeout": "1 -s -k --signal --kill-after",
    "nice": "-n --adjustment",
    "ionice": "-c -n",
    "stdbuf": "-i -o -e",
    "flock": "1 -w -E",
    "watch": "-n --interval",
    "xargs": "-I -n -P -L -d -a -E -s --max-args --max-procs --delimiter --arg-file",
    "exec": "-a",
    "npx": "-p --package",
    "dotenv": "-e -f",
    "uvx": _UV,
    "uv run": _UV,
    "uv tool run": _UV,
    "conda run": "-n --name -p --prefix",
    "direnv exec": "1",
    "rustup run": "1",
    "pixi run": "-e --environment --manifest-path",
    **dict.fromkeys(["mamba run", "micromamba run"], "-n --name -p --prefix"),
    **dict.fromkeys(["asdf exec", "rbenv exec", "pyenv exec", "devbox run", "corepack", "microk8s", "coproc"], ""),
    "xvfb-run": "-n -s -e -f --server-num --server-args",
    **dict.fromkeys(["rtk", "rtk test", "rtk lint", "rtk proxy", "rtk err", "mise exec", "mise x"], ""),
    **dict.fromkeys(["gosu", "su-exec", "taskset", "chrt", "faketime", "envchain"], "1"),
    **dict.fromkeys(["proxychains", "proxychains4", "sshpass"], "-f -p"),
    **dict.fromkeys(["torsocks", "chronic", "unbuffer", "noglob", "nocorrect", "winpty", "pkexec", "firejail"], ""),
    "hardwon run": "--ask --project",
    "ssh": "1 -p -i -o -l -J -F -L -R",
    "kubectl exec": "1 -n --namespace -c --container --context",
    **dict.fromkeys(["docker exec", "docker run", "docker compose exec", "docker compose run"], "1 " + _CONTAINER),
    **dict.fromkeys(["command", "builtin", "nohup", "setsid", "caffeinate", "cross-env", "bunx", "busybox"], ""),
    **dict.fromkeys(["poetry run", "pipenv run", "pdm run", "hatch run", "pipx run", "bundle exec", "bun x"], ""),
    **dict.fromkeys(["npm exec", "pnpm exec", "pnpm dlx", "yarn exec", "yarn dlx", "coverage run"], ""),
}
# These are told by a word of their own where the command begins.
_MARKED = {
    **dict.fromkeys(["aws-vault", "op", "doppler", "infisical", "chamber", "dotenvx", "mise"], ("--",)),
    "nix": ("-c", "--command"),
    "fd": ("-x", "--exec", "-X", "--exec-batch"),
}
_GIVEN_A_SCRIPT = {
    **dict.fromkeys(["su", "flock", "script"], ("-c", "--command")),
    **dict.fromkeys(["powershell", "pwsh"], ("-c", "-command")),
    "nix-shell": ("--run", "--command"),
    "cmd": ("/c",),
}
# These talk about the command that follows them.
_MENTIONS = """echo printf man info help tldr cheat which type whereis whatis apropos alias hash history say logger
    complete compgen pgrep killall asdf mise sdk scoop choco winget port apk dnf yum pacman snap service cd ls : true
    claude codex gemini opencode llm aider"""
_ELSEWHERE = ("ssh", "docker", "kubectl")
# These do more than start the command: they repeat it, or take it to another machine.
_NO_LAUNCHERS = {"xargs", "watch", "fd", "ssh", "kubectl", "docker"}
_LAUNCHERS = {name.split()[0] for name in [*_WRAPPERS, *_MARKED]} - _NO_LAUNCHERS | {"docker compose", "python"}
_INTERPRETERS = {"python": "-W -X", "node": "-r --require --import", "ruby": "-I -r", "php": "-d", "tsx": ""}
ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")


class Inner(NamedTuple):
    argv: Sequence[str] = ()
    script: str = ""
    folder: str = "."
    elsewhere: bool = False


def inner(outer: Invocation, stdin: str) -> Inner | None:
    program, arguments = outer.program, outer.arguments
    if program in SHELLS or program in ("source", "."):
        return _of_shell(arguments, stdin)
    if program == "eval":
        return Inner(script=" ".join(arguments))
    if program == "trap" and len(arguments) > 1:
        return Inner(script=arguments[0])
    if given := _after([word.lower() for word in arguments], _GIVEN_A_SCRIPT.get(program, ())):
        takes_all = program in ("cmd", "powershell", "pwsh")
        return Inner(script=" ".join(arguments[given : None if takes_all else given + 1]))
    if given := _after(arguments, _MARKED.get(program, ())):
        return Inner(arguments[given:])
    if (program, outer.words[:1]) == ("rtk", ("read",)):
        return Inner(["cat", *outer.words[1:]])
    if program == "git" and outer.words[:2] in (("submodule", "foreach"), ("bisect", "run")):
        each = _split(arguments[_after(arguments, outer.words[1:2]) :], ())[1]
        return Inner(script=each[0]) if len(each) == 1 else Inner(each)
    if program == "git" and outer.words[:1] == ("rebase",):
        return Inner(script="\n".join(outer.options.get("--exec", ())))
    if program == "tmux" and outer.words[:1] in (
        ("send-keys",),
        ("send",),
        ("new-session",),
        ("new",),
        ("new-window",),
    ):
        return Inner(script="\n".join(word for word in outer.words[1:] if " " in word))
    if (program, outer.words[:1]) == ("yarn", ("workspace",)):
        return Inner(["yarn", *arguments[_after(arguments, ["workspace"]) + 1 :]])
    if program == "find":
        start = next((index for index, word in enumerate(arguments) if word in ("-exec", "-execdir")), len(arguments))
        end = next((index for index in range(start, len(arguments)) if arguments[index] in (";", "+")), None)
        return Inner([word.replace("{}", found_by(arguments)) for word in arguments[start + 1 : end]])
    if program in _INTERPRETERS:
        return _of_interpreter(arguments, _INTERPRETERS[program].split())
    if program in programs.BUILT_IN and outer.words[:1] == ("run",) and outer.verbs == 2:
        name = outer.words[1]  # a script, or else a program that the project has installed
        return Inner(arguments[arguments.index(name) :]) if name in arguments else None
    for length in (2, 1, 0):
        if len(outer.words) >= length and (name := " ".join([program, *outer.words[:length]])) in _WRAPPERS:
            verb = outer.words[length - 1] if length else None
            rest = arguments[arguments.index(verb) + 1 :] if verb and verb in arguments else arguments
            return _of_wrapper(program, rest, _WRAPPERS[name].split(), stdin)
    return _of_proxy(outer)


def _of_proxy(outer: Invocation) -> Inner | None:
    """New prefixes keep appearing. An unknown program that is followed by `git push` is taken for one."""
    program, arguments = outer.program, outer.arguments
    if (
        program in programs.OPTIONS
        or program in programs.VERBS
        or program in (*touches.ANY_PROGRAM, *_MENTIONS.split())
    ):
        return None
    rest = arguments[_after(arguments, ["--"]) :] if "--" in arguments else _split(arguments, ())[1]
    rest = rest[1:] if rest[:1] and rest[0] in ("run", "exec", "proxy", "wrap") else rest
    is_command = len(rest) > 1 and "/" not in rest[0] and programs.name_of(rest[0]) in (*programs.VERBS, "rm", "tofu")
    return Inner(rest) if is_command and not outer.is_rehearsal else None


def launched(argv: Sequence[str]) -> Sequence[str]:
    """The end of a command, from the program that does the work: `pytest -x` of `CI=1 nice uv run pytest -x`."""
    while len(argv) > 1:
        if ASSIGNMENT.match(argv[0]):
            argv = argv[1:]
            continue
        if (name := programs.name_of(argv[0])) not in _LAUNCHERS and f"{name} {argv[1]}" not in _LAUNCHERS:
            break
        call = read(argv)
        found = None if name in programs.BUILT_IN and call.verbs == 2 else inner(call, "")  # not `pnpm run test`
        if found and name == "python" and argv[-len(found.argv) - 1] != "-m":
            break  # a script is no program of its own
        if not found or not found.argv or tuple(found.argv) != tuple(argv[-len(found.argv) :]):
            break
        argv = found.argv
    return argv


def found_by(arguments: Sequence[str]) -> str:
    """A path that `find` gives: all that is known of it is the folder."""
    return f"{arguments[0]}/{UNKNOWN}_" if arguments and arguments[0][:1] not in "-(!" else f"{UNKNOWN}_"


def _after(arguments: Sequence[str], marks: Sequence[str]) -> int:
    """The place that follows the first of the marks, or 0."""
    return next((index + 1 for index, word in enumerate(arguments) if word in marks), 0)


def _of_wrapper(program: str, arguments: Sequence[str], valued: list[str], stdin: str) -> Inner | None:
    own, argv = _split(arguments, valued, operands=int(valued[:1] == ["1"]))
    while len(argv) > 1 and ASSIGNMENT.match(argv[0]):
        argv = argv[1:]
    if (program == "command" and {"-v", "-V"} & own.keys()) or (program == "sudo" and "-l" in own):
        return None  # these only look the command up
    if program == "env" and "-S" in own:
        return Inner(script=" ".join(argv))
    if program == "ssh":
        return Inner(script=" ".join(argv) or stdin, elsewhere=True)
    if program in ("watch", "hardwon") and len(argv) == 1:
        return Inner(script=argv[0])
    if program == "xargs" and argv and stdin:
        mark = own.get("-I")
        argv = [word.replace(mark, stdin.strip()) for word in argv] if mark else [*argv, *stdin.split()]
    if program == "coverage" and "-m" not in own:
        return None
    folder = own.get("--chdir") or own.get("--directory") or (own.get("-C") if program == "env" else "")
    return Inner(argv, folder=folder or ".", elsewhere=program in _ELSEWHERE)


def _split(arguments: Sequence[str], valued: Sequence[str], operands: int = 0) -> tuple[dict[str, str], Sequence[str]]:
    """The wrapper's own options, and the command that follows them."""
    own, index = {}, 0
    while index < len(arguments):
        word = arguments[index]
        if re.fullmatch(r"-[A-Za-z]{2,}", word) and [f"-{one}" in valued for one in word[1:]].count(True) == 1:
            word = f"-{word[-1]}" if f"-{word[-1]}" in valued else word  # a bundle's last letter takes the value
        if word in valued and word.startswith("-"):
            index += 1
            own[word] = "".join(arguments[index : index + 1])
        elif word.startswith("--"):
            own[word.partition("=")[0]] = word.partition("=")[2]
        elif word.startswith("-"):
            own[word[:2]] = word[2:]
        elif operands:
            operands -= 1
        else:
            break
        index += 1
    return own, arguments[index:]


def _of_shell(arguments: Sequence[str], stdin: str) -> Inner | None:
    own, rest = _split(arguments, ("-o", "-O", "--rcfile"))
    letters = "".join(word[1:] for word in arguments[: len(arguments) - len(rest)] if word[:1] == "-" != word[1:2])
    if "n" in letters or "--version" in own:  # -n only checks the syntax
        return None
    if "c" in letters:
        return Inner(script=rest[0]) if rest else None
    return Inner(rest) if rest and "s" not in letters and rest[0] != "/dev/stdin" else Inner(script=stdin)


def _of_interpreter(arguments: Sequence[str], valued: Sequence[str]) -> Inner | None:
    own, rest = _split(arguments, valued)
    if own.keys() & {"-c", "-e", "-p", "-", "--eval", "--check"}:
        return None
    return Inner([own["-m"], *rest] if own.get("-m") else rest)
