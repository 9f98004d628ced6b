"""The files that code in a command line names, as in `python -c` or a here-document for `node`.

Only a path that the code spells out counts, directly or through a variable.
"""

import posixpath
import re
from collections.abc import Iterator
from itertools import pairwise

from hardwon.shell.invocation import Access, Invocation

INTERPRETERS = ("python", "node", "bun", "ruby")

_CODE_OPTION = r"-[A-Za-z]?[cep]|--eval|--print"
_STRING_OR_COMMENT = (
    r"""(?s)(?:\b[rbf]{1,2})?(\"{3}|'{3}|["'`])((?:\\.|(?!\1)[^\\])*+)(?:\1|\\?\Z)|(?:\#|(?<!\S)//)[^\n]*"""
)
# In what follows, each string of the code has given way to a name, such as `_0_`.
_PATH = r"\w++(?:\s*+/\s*+\w++){0,8}+"
_WRAPPED = rf"""(?x) \b(?:pathlib\.)?(?:Path|(?:os\.)?path\.join)\(\s*+({_PATH}(?:,\s*+{_PATH})*+)\s*+\)
    | (?<![\w)\]])\(({_PATH})\)(?=\.)"""
_STEP = rf"""(?x) \b(?P<variable>\w++)\ *+=(?!=)\ *+(?P<value>{_PATH}(?=\ *+(?:[;\n\r]|$)))?
    | \bfor\ (?P<item>\w++)\ in\ (?:[\[(](?P<items>[\w\s,/]++)[\])])?
    | (?<![\w.])(?P<owner>{_PATH})\.(?P<method>open|write_\w+|read_\w+|touch|unlink)\((?:mode=)?(?P<how>\w*+)
    | \b(?P<function>(?:File\.|Bun\.|os\.|shutil\.)?\w++)\(
      (?=\s*+(?P<first>{_PATH})\s*+(?:\)|,\s*+(?:mode=)?(?P<second>{_PATH})?))"""
_MODULES = ("io", "codecs", "File", "fs", "gzip")  # whose `open` takes the path first
# What each does to its first argument, and to its second.
_ACTS: dict[str, tuple[Access, ...]] = {
    r"write_(?:text|bytes)|touch|(?:write|append)File(?:Sync)?|createWriteStream|(?:File|Bun)\.write": ("edit",),
    r"read_(?:text|bytes)|readFile(?:Sync)?|createReadStream|File\.read(?:lines)?": ("read",),
    r"(?:os\.)?unlink(?:Sync)?|os\.remove|(?:shutil\.)?rmtree|rmSync|File\.delete": ("delete",),
    r"shutil\.copy\w*|(?:copyFile|cp)Sync": ("read", "edit"),
    r"shutil\.move|os\.re(?:name|place)|renameSync|File\.rename": ("delete", "edit"),
}


def files_of(call: Invocation, stdin: str) -> Iterator[tuple[Access, str]]:
    known: dict[str, list[str]] = {}

    def named(found: re.Match[str]) -> str:
        if not found[1]:
            return ""
        known[name := f"_{len(known)}_"] = [] if re.search(r"[{\n]", found[2]) else [found[2]]
        return name

    def values(path: str | None) -> list[str]:
        *folders, last = (known.get(name.strip(), []) for name in (path or "").split("/"))
        return [posixpath.join(*(one[0] for one in folders), name) for name in last] if all(folders) else []

    code = re.sub(_STRING_OR_COMMENT, named, _code(call, stdin))
    for _ in range(2):  # as in `(Path("a") / "b").touch()`
        code = re.sub(_WRAPPED, lambda found: (found[1] or found[2]).replace(",", "/"), code)
    code = re.sub(rf"\b(?:{'|'.join(_MODULES)})\.open\(", "open(", code)
    for step in re.finditer(_STEP, code):
        if name := step["variable"] or step["item"]:
            known[name] = [one for path in (step["value"] or step["items"] or "").split(",") for one in values(path)]
            continue
        paths = values(step["owner"] or step["first"]), values(step["how"] or step["second"])
        name = step["method"] or step["function"]
        acts = next((acts for names, acts in _ACTS.items() if re.fullmatch(names, name)), ())
        if name in ("open", "openSync"):
            acts = ("edit",) if re.search("[wax+]", "".join(paths[1])) else ("read",)
        yield from ((access, path) for access, some in zip(acts, paths, strict=False) for path in some if path)


def _code(call: Invocation, stdin: str) -> str:
    for word, following in pairwise([*call.arguments, ""]):
        if re.fullmatch(_CODE_OPTION, word):
            return following
        if word == "-" or not word.startswith("-"):  # what follows a script's name is that script's
            return stdin * (word == "-")
    return stdin
