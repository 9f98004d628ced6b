"""Parses with tree-sitter-bash, mends what that grammar misreads, and lays a tree out as commands in a row."""

import re
import shlex
import threading
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

_LANGUAGE = Language(tree_sitter_bash.language())
_MAX_MENDS = 20
_HEREDOC = re.compile(
    rb"""(?<!<)<<-?[ \t]*(['"\\]?)(\w+)['"]?
         ((?:'[^']*'|"[^"]*"|\\.|[^\n])*+)(?:\n|\Z)  # the rest of its line
         (.*?)(?:^\t*\2$|\Z)""",
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_LEADING_ESCAPE = re.compile(rb"(?<!\\)\n(?=\\)")  # the grammar takes such a line for a word of the line before
_ONE_LINE = ("command", "file_redirect", "declaration_command", "unset_command")
_SEQUENCES = {"program", "list", "pipeline", "redirected_statement", "negated_command", "ERROR", "do_group"}
_SEQUENCES |= {"compound_statement", "if_statement", "elif_clause", "else_clause", "while_statement"}
_JOINTS = {"&&": "&&", "||": "||", "|": "|", "|&": "|", "!": "!", "&": "&"}

_thread = threading.local()  # a parser serves one thread


@dataclass(slots=True)
class ParsedCommand:
    """A simple command, or else the one `node` that needs handling of its own."""

    joint: str  # what joins it to the step before: `&&`, `||`, `|`, `&` or `;`
    words: list[Node] = field(default_factory=list)
    redirects: list[Node] = field(default_factory=list)
    node: Node | None = None
    negated: bool = False
    in_background: bool = False


def parse(script: str) -> Node:
    if not hasattr(_thread, "parser"):
        _thread.parser = Parser(_LANGUAGE)
    source = script.lstrip("\ufeff").replace("\r\n", "\n").replace("\0", "").encode("utf-8", "replace")
    source = _LEADING_ESCAPE.sub(b"\n ", source).replace(b" - <<", b" '-' <<")  # the grammar drops that dash
    root: Node = _thread.parser.parse(source).root_node
    for _ in range(_MAX_MENDS if b"\n" in source else 0):
        mended = _with_line_ends(source, root)
        if mended == source and root.has_error:  # or the text of a heredoc could be taken for commands
            mended = _HEREDOC.sub(_as_herestring, source)
        if mended == source:
            break
        root = _thread.parser.parse(source := mended).root_node
    return root


def _as_herestring(heredoc: re.Match[bytes]) -> bytes:
    return b"<<< " + shlex.quote(heredoc[4].decode()).encode() + b" " + heredoc[3]


def _with_line_ends(source: bytes, root: Node) -> bytes:
    """The grammar runs on past the end of a line after a long pipeline, and ends a word at a continuation."""
    edits, waiting = [], [root]
    while waiting:
        node = waiting.pop()
        parts = [child for child in node.children if child.type != "comment"]
        waiting += (part for part in parts if source.find(b"\n", part.start_byte, part.end_byte) >= 0)
        for left, right in pairwise(parts) if node.type in _ONE_LINE else ():
            gap = source[left.end_byte : right.start_byte]
            if b"\n" in gap.replace(b"\\\n", b""):
                edits.append((left.end_byte, left.end_byte, b" ;"))
            elif gap and not gap.replace(b"\\\n", b""):
                edits.append((left.end_byte, right.start_byte, b""))
    for start, end, text in sorted(edits, reverse=True):
        source = source[:start] + text + source[end:]
    return source


def steps(nodes: list[Node]) -> list[ParsedCommand]:
    """The grammar hangs a redirection on a whole chain, and a chain on a heredoc. In a row, each is in its place."""
    found: list[ParsedCommand] = []
    joint, negated, waiting = ";", False, nodes[::-1]
    while waiting:
        node = waiting.pop()
        kind = node.type
        if kind in _SEQUENCES:
            waiting += node.children[::-1]
        elif kind == "!":
            negated = True
        elif not node.is_named:
            joint = _JOINTS.get(kind, joint)
            if kind == "&" and (job := node.prev_sibling):
                for step in _within(job, found):
                    step.in_background = True
        elif kind.endswith("_redirect"):
            if not found or joint != ";":
                found.append(ParsedCommand(joint))
            group = node.parent and node.parent.child_by_field_name("body")
            if group and group.type == "compound_statement" and kind == "file_redirect":  # `{ a; b; } > file`
                for step, following in pairwise(_within(group, found)):
                    if following.joint != "|":
                        step.redirects.append(node)
            waiting += _attach(found[-1], node)[::-1]
        elif kind != "comment":
            found.append(step := ParsedCommand(joint, node=None if kind == "command" else node, negated=negated))
            joint, negated = ";", False
            for child in node.children if kind == "command" else ():
                if child.type.endswith("_redirect"):
                    _attach(step, child)
                elif child.type not in ("comment", "ERROR"):
                    step.words.append(child)
    return found


def _within(node: Node, found: list[ParsedCommand]) -> list[ParsedCommand]:
    """The last steps, back to the start of a node that has just ended."""

    def is_inside(step: ParsedCommand) -> bool:
        return (step.node or next(iter(step.words), node)).start_byte >= node.start_byte

    return list(takewhile(is_inside, reversed(found)))[::-1]


def _attach(step: ParsedCommand, redirect: Node) -> list[Node]:
    """Returns the rest of the line, which the grammar puts inside a heredoc."""
    step.redirects.append(redirect)
    if redirect.type == "file_redirect":
        step.words += redirect.children_by_field_name("destination")[1:]
    if redirect.type != "heredoc_redirect":
        return []
    step.words += (arguments := redirect.children_by_field_name("argument"))
    return [child for child in redirect.children if not child.type.startswith("heredoc_") and child not in arguments]


def text_of(node: Node) -> str:
    return (node.text or b"").decode("utf-8", "replace")
