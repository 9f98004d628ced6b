"""What a command line is for: showing code, which stays exact, searching, looking around, or checking."""

import functools
import re

from hardwon.shell import purposes
from hardwon.shell.invocation import Invocation


def _named(words: str) -> frozenset[str]:
    return frozenset(words.split())


_FILTERS = _named("head tail sed awk perl cut jq yq")  # which show a file only when they are given one
_READERS = _FILTERS - {"perl"} | _named(
    "cat bat batcat zcat xzcat bzcat zstdcat tac nl less more pr fold xxd hexdump od pdftotext type gc get-content"
)
_SEARCHERS = _named("rg grep egrep fgrep ag ack")
_DIFFERS = _named("diff sdiff colordiff delta difft")
_GIT_DIFFS = _named("diff diff-tree diff-files diff-index show blame cat-file format-patch range-diff")
# An infrastructure plan is a diff too: a line left out of it may be the database that goes.
_DIFF_VERBS = {
    **dict.fromkeys(["gh", "glab", "kubectl", "helm", "cdk", "argocd"], ("diff",)),
    **dict.fromkeys(["hg", "svn", "jj"], ("diff", "cat", "show")),
    **dict.fromkeys(["terraform", "tofu", "terragrunt"], ("plan",)),
    "pulumi": ("preview",),
}
_CONTEXT = re.compile(r"-[a-zA-Z]*[ABC]\d*$|--(?:after-|before-)?context|--passthru")
_LOOKING = _named(
    "cd pwd ls tree find fd echo printf true wc sort uniq cut tr tee which stat file du test [ xargs jq >"
)
_GIT_LOOKING = _named("status log branch grep ls-files rev-parse remote")
_SOURCE_FILE = re.compile(
    r"\.(?:py|[cm]?[jt]sx?|go|rs|java|kt|rb|php|swift|c|h|cc|cpp|hpp|cs|scala|sql|vue|css|html|md|toml|ya?ml)$"
)


def shows_code(command: str, *, or_any_file: bool = False) -> bool:
    """Whether it prints a diff or a source file, of which a digest is of no use. `cat build.log` does not."""
    line = parts(command)
    sources = (_reads(one) and (or_any_file or any(map(_SOURCE_FILE.search, one.words))) for one in line)
    return (any(map(_diffs, line)) or any(sources)) and not checks(command)


def searches(command: str) -> bool:
    return any(map(_searches, parts(command))) and not checks(command)


def checks(command: str) -> bool:
    """Whether any part of it runs tests, a build or a linter."""
    found = (one for call in parts(command) for one in purposes.of(call))
    return any(one.basis != "hint" and one.kind not in ("install", "format") for one in found)


def essence(command: str) -> str:
    """The same for two runs of one command, however their output was filtered. Empty if it only looks around."""
    line = parts(command)
    filters = {one.feeds for one in line}
    doing = [one for one in line if not (_looks(one) or one.program in filters or one.program == "hardwon")]
    return "\n".join(one.text for one in doing)


@functools.lru_cache(16)
def parts(command: str) -> list[Invocation]:
    from hardwon.shell.script import invocations

    return invocations(command)


def _diffs(one: Invocation) -> bool:
    if one.program == "git":
        patches = {"-p", "-u", "--patch", "-L"} & one.options.keys() and one.words[:1] in (("log",), ("stash",))
        return bool(patches or _GIT_DIFFS.intersection(one.words[:1]))
    return one.program in _DIFFERS or any(verb in one.words[:2] for verb in _DIFF_VERBS.get(one.program, ()))


def _searches(one: Invocation) -> bool:
    return one.program in _SEARCHERS or (one.program == "git" and one.words[:1] == ("grep",))


def _reads(one: Invocation) -> bool:
    has_files = any(access == "read" for access, _ in one.files) or "xargs" in one.via
    if _searches(one):
        takes_all = (
            one.words[:1] in (("",), (".",), ("^",)) and len(one.words) == 2 and "--recursive" not in one.options
        )
        return (has_files or one.program != "grep") and (takes_all or any(map(_CONTEXT.match, one.arguments)))
    if (name := one.program.lower()) in _FILTERS:
        return has_files and (name != "perl" or bool(one.options.keys() & {"-n", "-p"}))
    return (name in _READERS and (has_files or bool(one.words))) or (name == "unzip" and "-p" in one.options)


def _looks(one: Invocation) -> bool:
    if one.program == "git" and _GIT_LOOKING.intersection(one.words[:1]):
        return True
    return one.program in _LOOKING or one.program in _READERS or _searches(one) or _diffs(one) or one.is_rehearsal
