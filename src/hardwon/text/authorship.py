"""Tells what a person typed from what programs send in the user's role, whichever agent passed it on.

Apps, hooks and other agents drive every client, so these signs belong to none of them. Markup alone proves nothing:
a person pastes HTML, and lays a prompt out in tags of their own.
"""

import re

from hardwon.core.model import EventKind
from hardwon.text.plain import HANDOFF_NOTICE, SLASH_COMMAND

# What a program puts before or after a person's words.
_ATTACHMENT = re.compile(
    r"<(system[-_](?:instructions?|reminder|message|prompt|context|notification)|ide_[a-z_]+|INSTRUCTIONS"
    r"|(?:environment|session|hooks?)[-_]context|(?:user|developer|cloud|browser|aside)[-_]instructions?"
    r"|in-app-browser-context|preview-annotation-context|user-prompt-submit-hook|session-start-hook)(?:\s[^<>]*)?>"
)
# What holds a program's whole message. Words on the lines after it are usually the program's too.
_ENVELOPE = re.compile(
    r"<(local-command-[a-z]+|bash-(?:input|stdout|stderr)|user-memory-input|tick|heartbeat|fork-boilerplate"
    r"|(?:task|subagent|agent|bash|background-task)[-_]notification|coordinator-task|ci-monitor-event"
    r"|(?:teammate|agent|peer|cross-session|non-user|channel)[-_]message|channel(?=\s+source=)"
    r"|(?:[a-z]+[-_])?webhook(?:[-_][a-z]+)?|hook[-_](?:prompt|feedback))(?:\s[^<>]*)?>"
)
# One that we have not met counts only if it is all there is.
_LIKELY_ENVELOPE = re.compile(r"<((?:[a-z]+[-_]){1,4}(?:notification|hook|event|activity|wake|reminder))(?:\s[^<>]*)?>")
_NOTICE = re.compile(
    r"(?:Another \w+ session|A peer session|The coordinator|The \S+ plugin) sent a message(?: while you were working)?:"
    r"|Activity was observed in the bound conversation|\[(?:[A-Z]+ )+- NOT USER INPUT\]|\[SYSTEM DIRECTIVE: "
    r"|(?:Stop|[A-Z][a-z]+[A-Z]\S*) hook feedback:"
    r"|The beginning of the above subagent result is already visible to the user"
    r"|If the available MCP tools do not fully support what the user asked you to do"
)
RESUMED = "Carry on the work that Hardwon has handed over: "  # how a handoff starts
_GENERATED_TASK = re.compile(
    r"Implement the following plan:|PLEASE IMPLEMENT THIS PLAN:|A previous agent produced the plan below"
    rf"|{RESUMED}|Automation: .*\nAutomation ID: |<<autonomous-loop"
    r"|<scheduled-task[\s>]|\$[a-z][\w:-]+\Z"  # the last is how Codex calls a skill
)
_TYPED_ARGUMENT = 200  # characters. A longer task for `claude -p` comes from a file, a pipe or a program
_TAG_ON_ITS_LINE = re.compile(r"<([A-Za-z][\w:-]*)(?:\s[^<>]*)?>[ \t\r]*\n")
_LAST_TAG = re.compile(r"</([\w-]+)>\Z")


def judged(kind: EventKind, text: str, *, headless: bool = False) -> tuple[EventKind, str] | None:
    """A prompt or request without what programs added to it, or None if that is all. It never makes a prompt."""
    words = unwrapped(text)
    if not words or is_machine_text(words) or words.startswith(HANDOFF_NOTICE):  # the hook stores the handoff itself
        # A person may have pasted it, and asked about it below. Their words are then kept, though not as their word.
        tag = _ENVELOPE.match(words)
        return ("request", words) if tag and _end(words, tag) and not words.endswith(">") else None
    if words != text.strip() and (command := SLASH_COMMAND.match(words)):  # which the wrapper hid from the reader
        return ("request", words) if words[command.end() :] else None
    return "request" if _GENERATED_TASK.match(words) or (headless and len(words) > _TYPED_ARGUMENT) else kind, words


def unwrapped(text: str) -> str:
    """Only blocks at either end go, and only those that share no line with other words."""
    text = text.strip()
    start, stop = 0, len(text)
    while (tag := _ATTACHMENT.match(text, start)) and (end := _end(text, tag)) and not _is_talked_about(text, end):
        start = end
        while text[start : start + 1].isspace():
            start += 1
    while last := _LAST_TAG.search(text, max(start, stop - 60), stop):
        line = text.rfind(f"\n<{last[1]}", start, stop)
        if line < 0 or not _ATTACHMENT.match(text, line + 1):
            break
        stop = line
        while text[stop - 1].isspace():
            stop -= 1
    return text[start:stop]


def is_machine_text(text: str) -> bool:
    if tag := _ENVELOPE.match(text):
        return not _is_talked_about(text, _end(text, tag) or tag.end())
    if tag := _LIKELY_ENVELOPE.match(text):
        return text.endswith(f"</{tag[1]}>")
    return bool(_NOTICE.match(text))


def is_wrapper(title: str) -> bool:
    """Whether it starts as a program's text does. It may have been cut anywhere."""
    return bool(_ATTACHMENT.match(title) or _ENVELOPE.match(title) or _NOTICE.match(title))


def headline(text: str) -> str:
    """What to call a message by: its words after any blocks of markup, or else those inside the last block."""
    text = text.strip()
    for _ in range(20):
        if not (tag := _TAG_ON_ITS_LINE.match(text)) or not (end := _end(text, tag)):
            break
        text = text[end:].strip() or text[tag.end() : end].rpartition("</")[0].strip() or tag[1]
    return text


def _end(text: str, tag: re.Match[str]) -> int:
    """Where an opening tag's element ends, or 0."""
    found = text.find(f"</{tag[1]}>", tag.end())
    return found + len(tag[1]) + 3 if found >= 0 else 0


def _is_talked_about(text: str, end: int) -> bool:
    """Whether a sentence goes on after the markup that ends here."""
    rest = text[end : end + 80].partition("\n")[0]
    return rest[:1] in (" ", ",") and rest.strip()[:1] not in ("", "<")
