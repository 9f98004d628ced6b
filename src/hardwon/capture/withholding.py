"""Keeps the bodies of credentials files, and of excluded projects' files, out of what is stored about a tool call.

Where a call opens such a file, all of its output goes, since nothing tells one file's lines from the rest. Where the
output names the file beside each line, as a search or a diff does, only those lines go.
"""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import islice, pairwise
from typing import TYPE_CHECKING, Any

from hardwon.capture import places
from hardwon.core.model import Place, ToolCall
from hardwon.core.redact import MASK, files, masked, names
from hardwon.core.redact.looks import compiled

if TYPE_CHECKING:
    from hardwon.shell.invocation import Invocation

CREDENTIALS = "[not stored: it may show credentials]"
EXCLUDED = "[not stored: it may show files of an excluded project]"
NOTES = (CREDENTIALS, EXCLUDED)

_FOLDER_FIELDS = ("workdir", "cwd", "working_directory", "directory", "dir_path")
_PATH_FIELD = r"(?i)(?:path|file|filename|uri)s?$|^(?:glob|include|source|destination)$"
_MOST_MATCHES = 200  # of one wildcard
_LONGEST_PARSED = 8000  # characters. The grammar can take quadratic time
_MOST_FOLDERS = 20  # that one command goes to

_WORD = r"""(?:\\ |[^\s"'`=;|&<>(),])++"""
_QUOTED = r"""["']([^"'\n]{1,500}+)["']"""
_GOES_TO = rf"""(?:\b(?:cd|pushd|Set-Location)|\s(?:-C|--cwd|--directory|--prefix))[ =]+(?:{_QUOTED}|({_WORD}))"""
_WRITES = r"<<|(?<![\d&])>(?! ?/dev/|&)|\b(?:tee|patch|commit)\b|\s-[a-z]?i\b|\s-[ce] "
_NAMELESS_SEARCH = (
    r"grep\s[^\n|]{0,200}?(?<=\s)-[a-zA-Z]{0,9}h|rg\s[^\n|]{0,200}?(?<=\s)-I|--no-filename|(?:xargs|-exec)\s"
)
_WILDCARD = r"(?<![\w.~$/*-])(?=[\w.~$/-]{0,300}+\*)[\w.~$/*-]++(?<!\.(?:go|py|ts|js|md|rs))(?<!\.tsx)"
_LOADS = r"""\b(?:(?:export|env|eval) |(\w{1,60}+)=)"?\$\((?:[^()]|\([^()]{0,200}+\)){0,400}+\)"?"""
_READS_INDIRECTLY = r"(?:xargs|-exec) (?:-\S{1,20}+ ){0,3}(?:cat|head|tail|grep)|\b(?:open|read\w{0,12}+)\("
_STARTS = r"(?:^|[;&|\n]|\b(?:echo|printf) [\"']?\$\(|\bsudo|\bthen|\bdo)[ \t]{0,20}+"
_FLAGS = r"(?: -\S{1,100}+(?: (?!get\b)[^\s-]\S{0,100}+)?){0,5}+"
# Commands whose whole purpose is to print a secret, by a word that each of them holds.
_PRINTS_SECRET = {
    "token": r"(?:gh|fly|flyctl) auth token|gcloud auth \S{0,30} ?print-\w+-token|az account get-access-token"
    r"|heroku auth:token|vault print token|kubectl create token",
    "secret": rf"aws{_FLAGS} secretsmanager (?:batch-)?get-secret-value|gcloud secrets versions access"
    r"|az keyvault secret show|secret-tool lookup|doppler secrets|infisical secrets",
    "aws ": rf"aws{_FLAGS} (?:ecr get-login|configure (?:get \S{{0,40}}(?:secret|token)|export-cred)"
    r"|ssm get-param[^\n|]{0,300}--with-decryption)",
    "vault": r"vault (?:kv get|read)|ansible-vault view",
    "credential": r"git credential(?:-\w+)? (?:fill|get)|docker-credential-\w+ get",
    "pass": r"(?:go)?pass show|security find-\w+-password[^\n|]{0,200} -[wg]\b|bw get password",
    "op ": r"op (?:read|item get)",
    "sops ": r"sops (?:-d|--decrypt|decrypt)",
    "openssl ": r"openssl rand",
    "pwgen": r"pwgen",
    # These make keys in hexadecimal, which then look like any hash.
    **dict.fromkeys(["token_hex", "randomBytes"], r"(?:python\S*|node) -[cep] [^\n]{0,100}(?:token_hex|randomBytes)"),
    "/dev/urandom": r"(?:head|xxd|od|hexdump) [^\n;&|>]{0,60}/dev/urandom",
    "rails secret": r"(?:bin/|bundle exec )?rails secret\b",
    "heroku ": r"heroku config(?::get)?(?!:)",
}
_PRINTS_VARIABLE = (
    r"""(?:printenv |(?:echo|printf) [^\n|;&>$]{0,100}+\$\{?)(\w++)(?!:?\+)"""
    r"""(?![^\n;&|>]{0,100}+(?:>|\| ?(?!head|cut|base64|tr)\w))"""
)
# These use a file, or tell of it, without showing what is in it.
_DISCREET = """: . source ls stat test [ [[ wc du file find touch chmod chown rm mkdir ln cp mv install rsync scp ssh
    ssh-add ssh-keygen echo printf cd basename dirname realpath readlink md5sum sha256sum shasum dotenv direnv docker
    kubectl helm terraform curl code open export env sudo bash sh zsh timeout uv npx npm pnpm yarn go cargo make
    pytest gh"""
_DISCREET_GIT = "add rm mv status ls-files check-ignore commit restore checkout update-index stash"


class Viewpoint:
    """Judges paths as they are written in one folder."""

    def __init__(self, folder: str, exclude: tuple[str, ...]) -> None:
        self.folder, self.exclude = places.normal(folder), exclude
        self._places: dict[str, Place] = {}

    def is_excluded(self, name: str) -> bool:
        if not self.exclude or not (path := _resolved(name, self.folder)) or "\0" in path:
            return False
        for spelling in {path, os.path.realpath(path)} if os.path.isabs(path) else {path}:
            folder = spelling if os.path.isdir(spelling) else posixpath.dirname(spelling)
            if folder not in self._places:
                self._places[folder] = places.locate(folder) if os.path.isabs(folder) else Place(folder)
            if places.is_excluded(self._places[folder], spelling, self.exclude):
                return True
        return False

    def is_credentials(self, name: str) -> bool:
        path = _resolved(name, self.folder)
        is_link = "\0" not in path and os.path.islink(path)
        return files.is_credentials(path) or (is_link and files.is_credentials(os.path.realpath(path)))

    def objection(self, paths: Iterable[str]) -> str:
        """The note to store in place of these files' text, if any."""
        paths = set(paths)
        if any(map(self.is_excluded, paths)):
            return EXCLUDED
        return CREDENTIALS if any(map(self.is_credentials, paths)) else ""

    def objection_to_command(self, command: str, output: str | None = None) -> str:
        """Likewise for what a command prints. The `output` is None while it is still to come."""
        folders = self._folders(command)
        if self.exclude and (any(map(self.is_excluded, folders)) or self._names_excluded(command, folders)):
            return EXCLUDED
        return CREDENTIALS if _prints_secret(command, output) or self._shows_credentials(command, folders) else ""

    def without_bodies(self, text: str, roots: Iterable[str] = ()) -> str:
        """A search names its hits from the folder, or else from one of the `roots` that it was given."""
        # `redact` knows the other credentials files by name.
        if not text or not (self.exclude or _may_hold_credentials(self.folder)):
            return text
        starts, verdicts = [self.folder, *(_resolved(root, self.folder) for root in roots)], dict[str, bool]()

        def is_hidden(name: str) -> bool:
            if name not in verdicts:
                verdicts[name] = bool(self.objection({_resolved(name, start) for start in starts}))
            return verdicts[name]

        return masked(text, files.bodies(text, is_hidden))

    def _folders(self, command: str) -> list[str]:
        """Each that the command may be in at some point."""
        folders = [self.folder]
        if any(sign in command for sign in ("cd ", "pushd ", "-C", "--cwd", "--dir", "--prefix", "Set-L")):
            for quoted, bare in compiled(_GOES_TO).findall(command)[:_MOST_FOLDERS]:
                folders += [_resolved(quoted or bare, start) for start in dict.fromkeys([self.folder, folders[-1]])]
        return list(dict.fromkeys(folders))

    def _names_excluded(self, command: str, folders: list[str]) -> bool:
        words = _words(command)
        paths = {path for folder in folders for word in words for path in _spelled_out(word, folder)}
        if any(self.is_excluded(path) for path in paths):
            return True
        if not compiled(_NAMELESS_SEARCH).search(command):
            return False
        inside = [places.normal(os.path.expanduser(pattern)) for pattern in self.exclude]
        return any(one.startswith(path.rstrip("/") + "/") for one in inside for path in (*paths, *folders))

    def _shows_credentials(self, command: str, folders: list[str]) -> bool:
        is_near = any(map(_may_hold_credentials, folders))
        words = set(compiled(_WILDCARD).findall(command)) if "*" in command else set()
        if is_near or files.may_name_credentials(command):
            words |= {word for word in _words(command) if is_near or files.is_credentials(word)}
        if not (words := {word for word in words if self._names_credentials([word], folders)}):
            return False
        if len(command) > _LONGEST_PARSED:
            return any(_is_surely_file(word, folder) for word in words for folder in folders)
        from hardwon.shell import (
            script,
            touches,  # the grammar is slow to load, and is seldom needed
        )

        for call in script.invocations(_without_loading(command)):
            if _is_discreet(call):
                continue
            folder = _resolved(call.folder, self.folder)
            if call.program == ">" or (call.program in touches.PROGRAMS and call.program not in ("git", "jq", "perl")):
                named = [path for access, path in call.files if access == "read"]
            else:
                given = set(call.words) - _option_values(call.arguments)
                named = [part for word in given for part in _words(word) if _is_surely_file(part, folder)]
            if self._names_credentials(named, [folder]):
                return True
        return bool(compiled(_READS_INDIRECTLY).search(command)) and any(
            _is_surely_file(word, folder) for word in words for folder in folders
        )

    def _names_credentials(self, words: Iterable[str], folders: list[str]) -> bool:
        return any(
            files.is_credentials(_resolved(word.rstrip("*"), folder))
            or any(map(self.is_credentials, _spelled_out(word, folder)))
            for word in words
            for folder in folders
        )


def withheld(call: ToolCall, folder: str, exclude: tuple[str, ...]) -> ToolCall:
    """`folder` is where the call was made. The call is still raw."""
    stated = next((value for name in _FOLDER_FIELDS if isinstance(value := call.input.get(name), str)), "")
    view = Viewpoint(_resolved(stated, places.normal(folder)) if stated else folder, exclude)
    if call.action == "shell":
        return _of_command(call, view)
    paths = [*call.files, *_paths_among(call.input)]
    note = view.objection(path for word in set(paths) for path in (word.rstrip("*"), *_spelled_out(word, view.folder)))
    if not note and call.action == "search" and (stated or not paths) and view.is_excluded("."):
        note = EXCLUDED
    if not note:
        roots = paths if call.action == "search" else ()
        output = call.output if call.action in ("read", "edit") else view.without_bodies(call.output, roots)
        return call if output == call.output else replace(call, output=output)
    kept = {name: value for name, value in call.input.items() if compiled(_PATH_FIELD).search(name) or value is True}
    return replace(
        call,
        subject=" ".join(paths) if call.action == "other" else call.subject,
        input=call.input if call.action in ("read", "search") else kept,
        patch=masked(call.patch, files.bodies(call.patch, lambda name: bool(view.objection([name])))),
        output=call.output and note,
    )


def _of_command(call: ToolCall, view: Viewpoint) -> ToolCall:
    if not (note := view.objection_to_command(call.subject, call.output)):
        output = view.without_bodies(call.output, view._folders(call.subject)[1:])
        return call if output == call.output else replace(call, output=output)
    from hardwon.text.failures import hides_failure

    # Only the output can show this, and a gate that waits for a passing run must still see it.
    failed = call.status in ("ok", "unknown") and hides_failure(
        call.subject, call.output, exit_code_known=call.status == "ok"
    )
    spells_out_text = note == EXCLUDED and compiled(_WRITES).search(call.subject)
    return replace(
        call,
        subject=MASK if spells_out_text else call.subject,
        output=note if call.output or call.subject == MASK else "",
        status="failed" if failed else call.status,
    )


def _prints_secret(command: str, output: str | None) -> bool:
    if any(cue in command and compiled(f"{_STARTS}(?:{form})").search(command) for cue, form in _PRINTS_SECRET.items()):
        return True
    if "secret" in command and compiled(
        rf"\b(?:kubectl|oc|k){_FLAGS} get{_FLAGS} secrets?\b[^\n|]{{0,300}} (?:-o|--out|--templ)"
    ).search(command):
        # `redact` knows the data of a Secret that is printed whole.
        is_whole = output is not None and compiled(r"""kind"?: ?"?Secret""").search(output)
        return not is_whole and not compiled(r"-o[ =]?(?:name|wide)").search(command)
    is_printing = "printenv " in command or ("$" in command and ("echo " in command or "printf " in command))
    return is_printing and any(map(names.is_telling, compiled(_STARTS + _PRINTS_VARIABLE).findall(command)))


def _words(command: str) -> set[str]:
    words = {word.replace("\\ ", " ") for word in compiled(_WORD).findall(command)}
    words |= {word.rpartition(":")[2] for word in words if ":" in word and "://" not in word}  # as in `HEAD:.env`
    return {word for word in (*words, *compiled(_QUOTED).findall(command)) if 0 < len(word) < 1000}


def _resolved(name: str, folder: str) -> str:
    name = re.sub(r"^(?:\$HOME\b|\$\{HOME\})", "~", name) if name.startswith("$") else name.removeprefix("file://")
    path = places.as_seen_from(
        folder, os.path.expanduser(name) if name.startswith(("~/", "~\\")) or name == "~" else name
    )
    return (
        path
        if path.startswith("/") or places.is_windows(path) or not folder
        else posixpath.normpath(f"{folder}/{path}")
    )


def _spelled_out(word: str, folder: str) -> Iterator[str]:
    """The paths that a word may stand for. Most words are none."""
    path = _resolved(word, folder)
    if "\0" in path:
        return
    if "/" in word or "\\" in word or os.path.lexists(path):
        yield path
    if 0 < sum("*" in part for part in path.split("/")) <= 2 and os.path.isabs(path):
        import glob

        yield from islice(glob.iglob(path), _MOST_MATCHES)


def _paths_among(arguments: Mapping[str, Any]) -> Iterator[str]:
    for name, value in arguments.items():
        if compiled(_PATH_FIELD).search(str(name)):
            yield from (one for one in (value if isinstance(value, list) else [value]) if isinstance(one, str) and one)


def _option_values(arguments: tuple[str, ...]) -> set[str]:
    """As in `--env-file .env`, which a program loads."""
    pairs = pairwise(arguments)
    return {value for name, value in pairs if name.startswith("--") and name.endswith(("file", "config", "key", "env"))}


def _without_loading(command: str) -> str:
    """What is read into the environment is not shown, nor what is read into a variable that is never printed."""
    printed = {
        name for line in compiled(r"(?:echo|printf|<<<) [^\n;|]*+").findall(command) for name in _variables(line)
    }
    return str(compiled(_LOADS).sub(lambda load: load[0] if load[1] in printed else "env", command))


def _variables(text: str) -> list[str]:
    return compiled(r"\$\{?(\w+)").findall(text)


def _is_discreet(call: "Invocation") -> bool:
    if call.program == "git":
        return "".join(call.words[:1]) in _DISCREET_GIT.split()
    if call.program in ("grep", "rg"):  # which may only count, or name the files
        return any(
            compiled(r"-[EFirsvwx]{0,4}[qcl][EFinrsvwx]{0,4}|--quiet|--count").fullmatch(one) for one in call.arguments
        )
    return call.program in _DISCREET.split()


def _may_hold_credentials(folder: str) -> bool:
    """As after `cd ~/.aws`, where a file's own name does not tell."""
    name = folder.rpartition("/")[2]
    return name.startswith(".") or name in ("secrets", "gh", "gcloud")


def _is_surely_file(word: str, folder: str) -> bool:
    """In a script, `item.key` and `.token` are more often code."""
    is_doubtful = "/" not in word and compiled(r"(?:key|token|secrets?|password|credentials|\w\.env)$").search(word)
    return not is_doubtful or os.path.lexists(_resolved(word, folder))
