"""Keeps the sentences that a person typed, and drops what they pasted: logs, code, reviews and quotations."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from hardwon.text.plain import without_marked

_MAX_PROMPT = 20_000
_MAX_TYPED = 2_000  # characters of prose; more than this is a document, whoever wrote it
_MAX_OPENING = 500
_FEW_LINES = 200  # characters

_FENCED = re.compile(r"(```|~~~|\"\"\").*?(?:\1|\Z)|<([a-zA-Z][\w-]*)(?: [^<>\n]*)?>.*?(?:</\2>|(?=<\2>))", re.DOTALL)
_LINE_BREAK = re.compile(r"(?<! )\\\r?\n|\r\n?")  # in some terminals, a backslash is how one types a new line
_LINK = re.compile(r"\[([^\[\]\n]{1,200})\]\([^()\s]{1,500}\)")
_ATTACHMENT = re.compile(r"\[(?:Image|Pasted text)[^\]\n]{0,40}\]")
_BULLET = re.compile(r"\s*(?:[-–*•]|\d{1,2}[.):])\s+(?:\[[ x]\] )?")
_BOLD = re.compile(r"(?<![\w/])\*\*(\w[^*\n]*)\*\*")
_MACHINE_LINE = re.compile(
    r"""^\s*(?:[>$❯➜%⏺⎿│|+@{}\[<]\s|[>{}\[│⏺⎿]|//|/\*|\*/|--\s|\#|\d{4}[-/]\d\d|\d\d:\d\d|at\ \S+\ ?\(|File\ "|E\ {2,})
      | ^\s*(?:npm\ )?(?i:error|err!|warn|warning|fatal|panic|hint|info|debug|remote|traceback|usage|help)\b\s*[:\[(!]
      | ^\s*(?:ERROR|WARN|WARNING|INFO|DEBUG|FAIL|FAILED|PASS)\b | \w(?:Error|Exception|Warning):
      | ^\S+\ +[$%❯]\ | ^\s*[✓✗✔✘❌] | \ via\ \S+\ +v\d | <<-?'?[A-Z]{3} | ^\s*\[[\w:.-]+\]\s
      | ^(?:env\ |[A-Z_]+=\S+\ ) | --help\W+for\b
      | [{};]\s*$ | \ \\$ | \w=\S{1,80}\s+\w+=\S | \S\ {4,}\S | \w\.\w+:\d+:""",
    re.VERBOSE,
)
# What agents and review tools write, and people at a prompt rarely do.
_DOCUMENT = re.compile(
    r"""^[ \t]*\#{1,4}\ (?!Rules$)\w | ^[ \t]*\|.*\| | \w\.\w{1,4}:\d+ | ^[ \t]*[⏺⎿]
      | (?i:\b(?:high|medium|low|critical)\ severity\b)
      | (?i:^\W{0,8}(?:\d\.\ )?(?:high|medium|low|nit|minor|major|p[0-3])\s*[:\]])
      | ^You\ are\ (?:an?|the)\ """,
    re.VERBOSE | re.MULTILINE,
)
_MARKUP = re.compile(r"^[ \t]*(?:#{1,4} \w|•)|\*\*[^*\n]+\*\*", re.MULTILINE)  # people use it too, in a few lines
_TITLE = re.compile(r"[A-Z][a-z]+(?:,? (?:&|and|[A-Z][a-z]+)){1,5}")
_HANDOVER = re.compile(
    r"""\b(?:reviews?|reviewer|feedback|comments?|findings?|errors?|logs?|output|message|issue|ticket|email|reply|
        response|answer|said|says?|wrote|writes|got|following|below|text|prompt|snippet|readme|docs?|translate|
        summari[sz]e|proofread|rewrite|from\ \w+|(?:at|about|on|check|fix|read|address|of|is)\ (?:this|these))\b
        [^:\n.]{0,40}:(?=\s)(?!\s*>\n)  # a fence says where the pasted part ends
      | ^(?:translate|summari[sz]e|proofread)\b.{0,40}(?=\n) | \b(?:(?:sent|wrote)\ (?:me\ )?this|text\ to)(?=\n)
      | \b(?:said|wrote)\ (?="[^"\n]*\n)""",
    re.VERBOSE | re.IGNORECASE,
)
# From here on it is a letter or a chat, whether or not anything introduces it.
_MAIL = re.compile(
    r"""^[ \t]*(?:(?:From|FROM|To|Cc|Subject|SUBJECT|Sent|Von|Betreff|De|Objet|差出人|件名|发件人|主题)[ ]?[:：].+
          | -{2,}[ ]*(?:Forwarded|Original)[ ]message.* | On[ ].{8,120}[ ]wrote:
          | (?<=\n)(?:Hi|Hello|Hey|Dear|Good[ ](?:morning|afternoon))\b[\w .'-]{0,30}[,:]
          | .{1,40}[ ]\[?\d{1,2}:\d\d[ ]?[AP]M\]? | .{1,40}(?:[ ][ ]|(?:Today|Yesterday)[ ]at[ ])\[?\d{1,2}:\d\d\]?
          | <\w+>[ ].+ | (?!(?:Note|Rule|Also|Remember|Important)\b)[A-Z][a-z]+:[ ].+\n[A-Z][a-z]+:[ ].+)[ \t]*$""",
    re.VERBOSE | re.MULTILINE,
)
_SIGNED = re.compile(
    r"^(?:Best|Cheers|Thanks|Thank you|(?:\w+ )?(?:[Rr]egards|[Ss]incerely))[,!]?\n+"
    r"[A-Z][\w.]*(?: [\w.]+){0,2}$(?<!\.)",
    re.MULTILINE,
)
_ORDER = re.compile(r"(?:^|[.!] )\W*(?:always|never|don't|do not)\b[^.!]*$", re.IGNORECASE)
_OWN_LIST = re.compile(r"\b(?:rules?|conventions?|preferences?|guidelines?|remember|from now on|going forward)\b", re.I)
_QUOTED = re.compile(r"`[^`\n]+`|\"[^\"\n]+\"|“[^“”\n]+”|(?<!\w)'[^'\n]+'(?!\w)")
_SENTENCE_END = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\betc)(?<!\bvs)(?<! )([.!?]{1,20})\s+|\.{3}(?=[a-z ])|( [.!?])\s+"
)


def sentences(prompt: str) -> list[str]:
    text = without_marked(prompt[:_MAX_PROMPT]).replace("’", "'").replace("\xa0", " ").lstrip("\ufeff")
    text = _LINE_BREAK.sub("\n", text)
    text = _ATTACHMENT.sub("", _LINK.sub(r"\1", _FENCED.sub("\n\n>\n\n", text))).strip()
    return [sentence for line in _prose(_BOLD.sub(r"\1", _own_part(text))) for sentence in _split(line)]


@lru_cache(maxsize=256)
def own_words(prompt: str) -> str:
    return "\n".join(sentences(prompt))


def has_typed(prompt: str, words: str) -> bool:
    """By their letters, since bullets and links are gone from the person's own words."""
    said, own = (
        re.sub(r"\W", "", unicodedata.normalize("NFC", text)).casefold()
        for text in (_LINK.sub(r"\1", words), own_words(prompt))
    )
    return bool(said) and said in own


def masked(text: str) -> str:
    """The same length, with quoted words blanked, so that nothing is read into them or cut inside them."""
    return _QUOTED.sub(lambda quote: "_" * len(quote[0]), text)


def _own_part(text: str) -> str:
    if _SIGNED.search(text):
        text = text.partition("\n")[0]
    if mail := _MAIL.search(text):
        text = text[: mail.start()]
    for handover in _HANDOVER.finditer(text):
        line = text[text.rfind("\n", 0, handover.start()) + 1 : handover.end()]
        gives_reason = _ORDER.search(line) and re.match(" [a-z]", text[handover.end() :])  # "no comments: they rot"
        if not (gives_reason or _OWN_LIST.search(line) or _MACHINE_LINE.search(line)):
            text = text[: handover.end()]
            break
    is_long = len(text) > _FEW_LINES
    document = ((is_long or "\n" in text) and _DOCUMENT.search(text)) or (is_long and _MARKUP.search(text))
    prose = list(_prose(text))
    headings = sum(bool(_TITLE.fullmatch(line)) for line in prose)
    if not document and headings < 2 and sum(map(len, prose)) <= _MAX_TYPED:
        return text
    opening = text.partition("\n")[0]
    is_pasted = len(opening) > _MAX_OPENING or _DOCUMENT.search(opening) or _MARKUP.search(opening)
    return "" if is_pasted or not opening[:1].isalpha() else opening


def _prose(text: str) -> Iterator[str]:
    for paragraph in re.split(r"\n\s*\n", text):
        lines: list[str] = []
        for line in paragraph.split("\n"):
            if re.fullmatch("#{1,4} Rules", line):
                continue
            if _MACHINE_LINE.search(line) or (line.startswith(("    ", "\t")) and not _BULLET.match(line)):
                break  # output goes on to the next blank line, and some of it reads like prose
            bullet = _BULLET.match(line)
            wrapped = lines and len(lines[-1]) > 60 and re.search(r"[\w,]$", lines[-1]) and line.startswith(" ")
            if wrapped and not bullet:
                lines[-1] += " " + line.strip()
            else:
                lines.append(line[bullet.end() if bullet else 0 :].strip())
        yield from filter(None, lines)


def _split(line: str) -> Iterator[str]:
    start = 0
    for end in _SENTENCE_END.finditer(masked(line)):
        yield line[start : end.end()].strip()
        start = end.end()
    if line[start:].strip():
        yield line[start:].strip()
