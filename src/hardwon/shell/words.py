"""What a word comes to once the shell has taken its quotes off. What only running could tell keeps its `$`."""

import re
from collections.abc import Callable, Mapping

from tree_sitter import Node

from hardwon.shell.grammar import text_of
from hardwon.shell.invocation import OUTPUT, UNKNOWN

_ESCAPE = re.compile(r"\\\n|\\(.)", re.DOTALL)
_QUOTED_ESCAPE = re.compile(r'\\\n|\\([$`"\\])')
_BRACES = re.compile(r"([^{}'\"$]*)\{([^{}'\"$,]*+,[^{}'\"$]*+)\}([^{}'\"$]*)")
_CURRENT_BRANCH = re.compile(r"git (?:branch --show-current|(?:rev-parse --abbrev-ref|symbolic-ref --short) HEAD)")
_SUBSTITUTIONS = ("command_substitution", "process_substitution")
_VARIABLES = ("simple_expansion", "expansion")
_MAX_VALUE = 10_000  # `A=$A$A`, again and again, must not fill the memory


class Expander:
    def __init__(self, variables: Mapping[str, str], run: Callable[[Node], str]) -> None:
        """`run` is told of each substitution, and returns what it prints, where that is plain."""
        self._variables, self._run = variables, run

    def fields(self, node: Node) -> list[str]:
        """A word outside quotes can come to several."""
        if node.type == "command_name" and node.children:
            node = node.children[0]
        value = self.value(node)
        if node.type in (*_VARIABLES, "command_substitution") and UNKNOWN not in value:
            return value.split()
        if node.type == "concatenation" and "," in value and (braces := _BRACES.fullmatch(text_of(node))):
            return [braces[1] + middle + braces[3] for middle in braces[2].split(",")]
        return [value]

    def value(self, node: Node) -> str:
        kind, text = node.type, text_of(node)
        if kind == "word":
            return _ESCAPE.sub(r"\1", text) if "\\" in text else text
        if kind == "raw_string":
            return text[1:-1]
        if kind == "ansi_c_string":
            return _unescaped(text[2:-1])
        if kind in ("string", "heredoc_body"):
            return self._quoted(node)
        if kind == "concatenation":
            return "".join(map(self.value, node.children))
        if kind in _SUBSTITUTIONS:
            printed, inside = self._run(node).rstrip("\n"), text.strip("$()` ")
            if printed and kind == "command_substitution":
                return printed
            return "HEAD" if _CURRENT_BRANCH.fullmatch(inside) else "." if inside == "pwd" else OUTPUT
        if kind in _VARIABLES:
            before, sign, name = text.partition("$")  # in a string, the grammar counts the space before it
            if (known := self._variables.get(name.strip("{}"))) is not None and len(known) < _MAX_VALUE:
                return before + known
            text = before + sign + name
        for child in node.named_children:
            self.value(child)  # for the substitutions in it
        return text

    def _quoted(self, node: Node) -> str:
        source, edge = node.text or b"", int(node.type == "string")
        pieces, done = [], edge
        for child in node.named_children:
            if not child.type.endswith("_content"):
                pieces += [_plain(source[done : child.start_byte - node.start_byte]), self.value(child)]
                done = child.end_byte - node.start_byte
        return "".join([*pieces, _plain(source[done : len(source) - edge])])


def _plain(source: bytes) -> str:
    return _QUOTED_ESCAPE.sub(r"\1", source.decode("utf-8", "replace"))


def _unescaped(text: str) -> str:
    def character(escape: re.Match[str]) -> str:
        code = escape[1]
        return chr(int(code[1:], 16)) if len(code) > 1 else {"n": "\n", "t": "\t"}.get(code, code)

    return re.sub(r"\\(x[0-9a-fA-F]{2}|.)", character, text)
