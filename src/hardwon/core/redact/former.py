"""Masking as store format 16 did it. Nothing is masked with this, and it must never change.

An event that only a hook saw, a title and a note are known by a hash of their masked text, and so are their tombstones.
To tell that a log or a file repeats one from an older store, its text is masked again as it was then.
"""

import re
from collections.abc import Iterator

from hardwon.core.redact import MASK, shapes, without_private
from hardwon.core.redact.looks import Span

# How keys begin, and what follows.
_PROVIDER_KEYS = {
    "sk-": r"(?:ant|proj|svcacct|admin|or|live|test)-[\w-]{12,}|(?=[a-z-]{0,40}[A-Z0-9])[\w-]{17,}",
    "sk_live_ sk_test_ rk_live_ rk_test_": r"\w{10,}",
    "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ whsec_": r"\w{16,}",
    "glpat- gldt- glrt- glptt-": r"[\w-]{16,}",
    "AKIA ASIA ABIA ACCA": r"[A-Z0-9]{16}(?![A-Za-z0-9])",
    "AIz": r"a[\w-]{30,}",
    "GOCSPX- dckr_pat_ pypi-A AGE-SECRET-KEY-": r"[\w-]{20,}",
    "xoxa- xoxb- xoxe- xoxo- xoxp- xoxr- xoxs- xapp-": r"[\w-]{10,}",
    "hf_ npm_ gsk_ r8_ shpat_ shpss_ dop_v1_ lin_api_ sbp_ ntn_ xai- pplx- tvly-": r"[A-Za-z0-9]{28,}",
    "SG.": r"[\w-]{16,100}+\.[\w-]{16,}",
    "ya29. hvs.": r"[\w.-]{20,}",
    "eyJ": r"[\w-]{8,2000}+\.[\w-]{8,}+(?:\.[\w-]*)*+",
}
_KEY_RESTS = {prefix: rest for prefixes, rest in _PROVIDER_KEYS.items() for prefix in prefixes.split()}
_URL_PASSWORD = rb"://[^\s:/@\"'<>]{0,200}+:([^\s/\"'<>]{1,3000})@"
_ALWAYS_SECRET = {
    "hooks.slack": rb"://hooks\.slack\.com/services/([\w/-]{20,})",
    "webhooks/": rb"://discord(?:app)?\.com/api/webhooks/([\w/-]{20,})",
    "authorization": rb"authorization\\?[\"']?\]?\s{0,4}[:=,]\s{0,4}\\?[\"']?"
    rb"(?:(?:bearer|basic|token|apikey|bot)\s{1,4}|(?=[a-z_-]{0,40}\d)(?=[\w+/=-]{20}))([\w.~+/=-]{8,})",
    "bearer": rb"bearer (?=[a-z._-]{0,60}\d)([\w.~+/=-]{16,})",
    "curl": rb"curl\s(?:[^\n|;]|(?<=\\)\n){0,300}?(?<=\s)(?:-u|--user)[ =]?[\"']?[^\s:]{1,100}+:([^\s\"']+)",
    "mysql": rb"mysql\w{0,8}\s[^\n|;]{0,200}?(?<=\s)-p[\"']?([^\s\"']{3,})",
    "sshpass": rb"sshpass\s{1,4}-p\s{0,4}[\"']?([^\s\"']{3,})",
    "cookie": rb"cookie(?:\\?[\"']?:[ ]{0,4}|(?<=--cookie)[ =])\\?[\"']?[\w.-]{1,100}+="
    rb"((?![$<{])[^\s\"'`;\\]++(?:;[ ]?[\w.-]{1,100}+=[^\s\"'`;\\]*+)*+)",
}
_NAME_ENDINGS = {
    "pass": rb"pass(?:word|wd|phrase)?",
    "pwd": rb"pwd",
    "secret": rb"secret",
    "token": rb"token",
    "key": rb"key(?:_base)?",
    "credential": rb"credentials?",
}
_ASSIGNMENT = rb"""(?x:(?:_?\d{1,2}|_prod|_dev|_live|_value)?
    (?P<sign> \\?["']?\]?[ \t]{0,40}(?::[ ]?(?:str|string)[ ]?=|:=|=>|[:=](?:[ ][|>]-?\r?\n)?)[ \t]{0,40}
            | ["']?,?\s{1,40}"?value"?:[ ] | >(?=[^<\s]{1,500}</) | [ ]is:?[ ] | [ ](?=\S) )
    (?: "(?P<double>(?:[^"\\\n]|\\.){1,500}+)" | \\"(?P<escaped>[^"\n]{1,500}?)\\"
      | '(?P<single>[^'\n]{1,500}+)' | `(?P<tick>[^`\n]{1,500}+)` | \\?["']?(?P<bare>[^\s"'`]{1,500}) ))"""
_BARE_END = re.compile(r"""[\s"'`]|&\w{1,40}=|;[A-Za-z][\w ]{0,40}=|\\[nr"]|</|\Z""")
_SECRET_NAME = re.compile(
    r"(?:(?P<password>pass(?:word|wd|phrase)|[_.-]pass|(?<![a-z])pwd|(?-i:[a-z]P(?:ass|wd)))|secret|token|credentials?"
    r"|(?:api|access|secret|private|auth|signing|encryption|master|license|account|client|service|app)[_. -]?key"
    r"(?:_base)?|(?-i:[A-Z]_KEY))(?:_?\d{1,2}|_prod|_dev|_live|_value)?$",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    r"\$[{(A-Za-z_][\w{}():. -]*$|\$\{|\{\{|\{\w*\}$|<[^>]*>?$|%\w$|\[(?:redacted|private)\]|redacted$|[*x.]+$|[=>]"
    r"| ?[+,.%] [\w(]|\+[\w.]+\+$"  # what lies between two string literals: `"password=" + password + "&"`
    r"|(?:true|false|null|nil|none|undefined|str|string|bytes|bool|boolean|int|number|any|required|optional"
    r"|include|omit|same-origin|read|write|await|new|if|not)\W*$",
    re.IGNORECASE,
)
_CODE = re.compile(r"[&*!]?[A-Za-z_][\w.?]*(?:[(\[{<]|\.[A-Za-z_]+\W*$)|[(\[{]|\W+$")
_PATH = re.compile(r"[/~]|[A-Za-z]:[\\/]")
_VARIABLE = re.compile(
    r"[A-Za-z_]+(?:[,)}]+;?)$"
    r"|(?:[A-Za-z_]*(?:_|[a-z](?=[A-Z][a-z]))(?i:pass(?:word)?|secret|token|key)|(?i:password|token))\W*$"
)


def redact(text: str) -> str:
    if len(text) < 7:
        return text
    text = without_private(text)
    data = text.encode("ascii", "replace")
    lower = data.lower()
    spans = [*shapes.key_blocks(lower.decode()), *_captured(_URL_PASSWORD, lower)]
    spans += [
        span for prefix, rest in _KEY_RESTS.items() if prefix in text for span in shapes.prefixed(prefix, rest, data)
    ]
    spans += [span for cue, form in _ALWAYS_SECRET.items() if cue.encode() in lower for span in _captured(form, lower)]
    spans += [
        span for cue, end in _NAME_ENDINGS.items() if cue.encode() in lower for span in _assigned(end, text, lower)
    ]
    pieces, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            pieces += [text[done:start], MASK]
        done = max(done, end)
    return "".join([*pieces, text[done:]]) if pieces else text


def _captured(pattern: bytes, lower: bytes) -> Iterator[Span]:
    return (match.span(1) for match in re.finditer(pattern, lower) if not _PLACEHOLDER.match(match[1][:500].decode()))


def _assigned(name_ending: bytes, text: str, lower: bytes) -> Iterator[Span]:
    pattern, position = re.compile(name_ending + _ASSIGNMENT), 0
    while match := pattern.search(lower, position):
        position = match.start() + 3  # a harmless value can hold the next name: `key=a&api_key=b`
        name_end = match.start("sign")
        before = text[max(0, name_end - 40) : name_end]
        start, end = match.span(match.lastgroup or 0)
        sign, bare = match["sign"].decode(), match.lastgroup == "bare"
        if sign == " " and not _takes_argument(before.rpartition(" ")[2], text[start:end]):
            continue
        if not (name := _secret_name(before, text[start:end])):
            continue
        value = text[start : _bare_end(text, start, end) if bare else end]
        if _is_secret(value, sign, bare=bare, password=bool(name["password"])):
            if bare:  # The pattern saw only the start of a long value.
                end = start + len(text[start : _bare_end(text, start, len(text))].rstrip(",;"))
            position = max(end, position)
            yield start, end


def _secret_name(name: str, value: str) -> re.Match[str] | None:
    found = _SECRET_NAME.search(name[-60:])
    is_working_folder = found and found[0].lower() == "pwd" and _PATH.match(value)
    return None if is_working_folder else found


def _bare_end(text: str, start: int, limit: int) -> int:
    stop = _BARE_END.search(text, start, limit)
    return stop.start() if stop else limit


def _takes_argument(name: str, value: str) -> bool:
    """`--token abc`, or `ENV API_KEY 3f9a…`, where only the look of the value tells it from prose."""
    return "--" in name or ("_" in name and bool(re.fullmatch(r"(?=.*\d)(?=.*[A-Za-z])[A-Za-z0-9+/=]{16,}", value)))


def _is_secret(value: str, sign: str, *, bare: bool, password: bool) -> bool:
    """Tell a literal secret from code or prose that only names one."""
    if len(value) < (3 if password else 6) or _PLACEHOLDER.match(value):
        return False
    if not bare:
        return password or " " not in value
    if _CODE.match(value) or value.startswith("--") or (not password and value.rstrip(",;.").isdigit()):
        return False
    word = value.rstrip(".,;:!?)}")
    if any(character.isdigit() for character in word) or (password and re.search(r"[!@#$%^&*+]", word)):
        return True
    if " is" in sign or _VARIABLE.match(value):
        return False
    return (
        sign in ("=", ">")
        or (len(word) >= 20 and value[-1] != ";")
        or (password and sign.strip() in (":", "=", "") and value == word)
    )
