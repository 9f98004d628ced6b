"""A command line as its author would retell it: the steps, in their own words, without the plumbing between them.

This is for describing what happened. `script.py` works out what a line would really run.
"""

import posixpath
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from hardwon.shell import wrappers

_MAX_COMMAND = 20_000
_SCRATCH = re.compile(r"""["']?(?:/dev/|/tmp/|\$|\d$|-$)|.*\.(?:log|out)$""")
_LOOKS = re.compile(
    r"""(?x)(?:ls|cat|head|tail|less|wc|nl|od|xxd|file|stat|tree|du|df|pwd|echo|printf|which|type|command|whoami|date
    |printenv|env|ps|lsof|e?grep|rg|ag|fd|find|sed|awk|cut|sort|uniq|tr|jq|yq|diff|cmp|test|\[\[?|true|false|set|exit
    |sleep|wait|pgrep|ss|netstat|cd|pushd|popd|xargs|tee|column|basename|dirname|realpath|readlink|mktemp|hardwon
    |git(?:\ -C\ \S+|\ --no-pager)*\ (?:status|diff|log|show|branch|blame|grep|remote|describe|reflog|ls-\w+|rev-\w+
        |cat-file|check-ignore|merge-base|for-each-ref|shortlog|stash\ list)
    |gh\ (?:\w+\ (?:view|list|status|diff|checks)|api|search)|go\ (?:env|list|doc)|docker(?:\ compose)?\ (?:ps|logs)
    |\S+\ (?:ls|list|show|info|why|version|help|tasks)|.*\ --(?:version|help))(?:\ |$)"""
)
_MERE_WRAPPER = re.compile(
    r"""(?x)(?:(?:\S*/)?hardwon\ run(?:\ --(?:ask|project)[\ =](?:"[^"]*"|'[^']*'|\S+)|\ --[\w-]*)*
    |(?:/\S*/)?(?:ba|z)?sh\ -l?c)\ (?=\S)"""
)
_REWRITES = re.compile(
    r"(?:sed|perl)(?: \S+)*? -[a-zA-Z]*i|(?:python[\d.]*|node|ruby|perl)(?: -[ce] | -$|$)"
    r"|apply_patch|patch |tee (?!/tmp/)|(?:cp|mv) (?!.*\.env\S*$|.* /tmp/\S*$)"
    r"|git (?:apply|checkout|restore|switch|stash(?! list)|reset|revert|cherry-pick|mv|rm)\b"
)


class CommandStep(NamedTuple):
    words: tuple[str, ...]  # with their quotes
    folder: str = ""  # where the line's own `cd` has led
    piped: bool = False  # it reads the output of the step before it
    writes: bool = False  # its output goes to a lasting file

    @property
    def text(self) -> str:
        return " ".join(self.words)

    @property
    def short(self) -> str:
        """For showing: without long texts, such as a commit's message."""
        return " ".join("…" if "\n" in word or (len(word) > 50 and " " in word) else word for word in self.words)

    @property
    def core(self) -> str:
        """From the program that does the work, without what launches it, and without its folder."""
        program, *rest = self.work or ("",)
        return " ".join([program.rpartition("/")[2], *rest])

    @property
    def work(self) -> tuple[str, ...]:
        """The words of `core`, as they were written."""
        return _launched(self.words[len(self.launch) :])

    @property
    def launch(self) -> tuple[str, ...]:
        """The variables that are set in front of the command."""
        count = next(
            (n for n, word in enumerate(self.words) if word != "env" and not wrappers.ASSIGNMENT.match(word)), None
        )
        return self.words[:count]

    @property
    def rewrites(self) -> bool:
        """Whether it edits the project's files as an editor would."""
        return self.writes or bool(_REWRITES.match(self.core))

    @property
    def only_looks(self) -> bool:
        return self.launch == self.words or (bool(_LOOKS.match(self.core)) and not self.rewrites)


@lru_cache(maxsize=4096)
def _launched(words: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(wrappers.launched(words))


@lru_cache(maxsize=4096)
def steps(command: str) -> tuple[CommandStep, ...]:
    from hardwon.shell import grammar  # the brief, which imports this module, seldom needs the parser

    found: list[CommandStep] = []
    # A text stands for the folder that the shell is back in when a subshell ends.
    waiting: list[grammar.ParsedCommand | str] = [*grammar.steps([grammar.parse(command[:_MAX_COMMAND])])[::-1]]
    folder, pushed = "", []
    while waiting:
        if isinstance(step := waiting.pop(), str):
            folder = step
        elif step.node and step.node.type in ("subshell", "for_statement"):
            inside = step.node.children_by_field_name("body") or step.node.children
            waiting += [*[folder] * (step.node.type == "subshell"), *grammar.steps(inside)[::-1]]
        elif step.node and step.node.type == "declaration_command":  # `export NAME=value`
            found.append(CommandStep(tuple(map(grammar.text_of, step.node.children)), folder))
        elif len(words := tuple(map(grammar.text_of, step.words))) == 2 and words[0] in ("cd", "pushd"):
            pushed.append(folder)
            target = words[1].strip("'\"")
            folder = f"{folder}/{target}" if folder and target[:1] not in "/~$" else target
            folder = pushed[-2] if target == "-" and len(pushed) > 1 else folder
        elif words == ("popd",) and pushed:
            folder = pushed.pop()
        elif words:
            targets = [node.child_by_field_name("destination") for node in step.redirects if b">" in (node.text or b"")]
            writes = any(target and not _SCRATCH.match(grammar.text_of(target)) for target in targets)
            found += _unwrapped(CommandStep(words, folder, step.joint == "|", writes))
    return tuple(found)


def _unwrapped(step: CommandStep) -> Sequence[CommandStep]:
    """What `hardwon run` or `bash -c` was given. They change nothing about the command."""
    if not (wrapper := _MERE_WRAPPER.match(" ".join(step.words[len(step.launch) :]))):
        return [step]
    rest = wrapper.string[wrapper.end() :]
    script = rest[1:-1] if rest == step.words[-1] and rest[0] == rest[-1] in "'\"" else rest
    return [
        one._replace(
            words=(*step.launch, *one.words),
            folder=posixpath.join(step.folder, one.folder).rstrip("/"),
            piped=one.piped or step.piped,
        )
        for one in steps(script)
    ]
