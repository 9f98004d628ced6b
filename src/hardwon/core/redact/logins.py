"""Passwords that only their position gives away: in a program's arguments, in SQL and in headers."""

from collections.abc import Iterator

from hardwon.core.redact import looks
from hardwon.core.redact.looks import Span, compiled
from hardwon.core.redact.values import value_at, whole

_USER = r"""[^\s:"']{0,100}+:"""
_WORD = r"[^\s-]\S{0,100}+ ++"
_SHORT = r"(?<=\s)-%s[ =]?+"

# By cue: the program's whole name, and what comes just before the password among its arguments.
_PROGRAMS = {
    "mysql": (r"mysql\w*", r"(?<=\s)-p(?!rint0?\b|rune\b|ath\b|erm\b)"),
    "mariad": (r"mariadb[\w-]*", r"(?<=\s)-p(?!rint0?\b|rune\b|ath\b|erm\b)"),
    "mongo": (r"mongo(?:sh|dump|restore|export|import|stat|top)?", _SHORT % "p"),
    "-cli": (r"(?:redis|valkey|keydb)-cli", rf"{_SHORT % 'a'}|(?<=\s)(?i:auth) (?:default )?"),
    "login": (r"login", rf"{_SHORT % 'p'}|(?<=vault login )(?!-)"),
    "sshpass": (r"sshpass", r"(?<=sshpass) {1,4}-p ?"),
    "sql": (r"sqlcmd|[oit]sql|sqlplus|snowsql", rf"{_SHORT % 'P'}|(?<=sqlplus) (?:-\w+ )*+\w{{1,60}}/"),
    "bcp": (r"bcp", _SHORT % "P"),
    "cqlsh": (r"cqlsh", _SHORT % "p"),
    "twine": (r"twine", _SHORT % "p"),
    "ldap": (r"ldap[a-z]+", _SHORT % "w"),
    "mosquitto_": (r"mosquitto_[ps]ub", _SHORT % "P"),
    "ipmitool": (r"ipmitool", _SHORT % "P"),
    "zip": (r"(?:un)?zip", _SHORT % "P"),
    "7z": (r"7z[az]?", r"(?<=\s)-p"),
    "keygen": (r"ssh-keygen", _SHORT % "[NP]"),
    "openssl": (r"openssl", r"(?<=[\s=])pass:|(?<=\s)-[kK] "),
    "curl": (r"curl", rf"""(?<=\s)(?:-[a-zA-Z]{{0,4}}[uU]|--(?:proxy-)?user)[ =]?+(["']?){_USER}"""),
    "lftp": (r"lftp", r"""(?<=\s)-u (["']?)[^\s,]{1,100}+,"""),
    "--auth": (r"--auth", rf"""(?<=--auth)[ =](["']?){_USER}"""),
    "client": (r"(?:smb|rpc)client", r"""(?<=\s)(?:-U|--user)[ =]?+(["']?)[^\s%]{1,100}+%"""),
    "htpasswd": (r"htpasswd", rf"(?<=htpasswd) (?=-\w{{0,4}}b)(?:-\w{{0,4}}n\w* {_WORD}|-\w+ (?:{_WORD}){{2}})"),
    "rabbitmqctl": (r"rabbitmqctl", rf"(?:add_user|change_password|authenticate_user) {_WORD}"),
    "-password": (r"add-(?:generic|internet)-password", _SHORT % "w"),
    "secret": (r"secret", r"(?<=\s)(?:--body[ =]|-b |--value[ =]|--from-literal[ =]([\"']?)[\w.-]{1,100}+=)"),
}
# By cue: what comes just before the password, in lower-cased text.
_FORMS = {
    "identified ": r"""identified (?:with \w{1,40} )?(?:by|(?<!identified )as) (?:password )?"""
    r"""(?=\\?["']|[^\s;]{0,60}\d)""",
    "password": r"""password(?:(?<=with password)|(?<=encrypted password)|(?<=login password)|(?<=set password)"""
    r"""|(?<=role password))(?: for \S{1,100} =)? (?=[en]?\\?["'])""",
    "securestring": r"""securestring(?<=convertto-securestring) (?:-string )?(?=["'])""",
    "auth(": r"""auth\((?<=basicauth\()["'][^\n"']{0,100}+["'], ?(?=["'])""",
    "auth=(": r"""auth=\(["'][^\n"']{0,100}+["'], ?(?=["'])""",
}
# By cue: the secret itself, in lower-cased text.
_CAPTURES = {
    "authorization": r"""authorization\\?["']?\]?\s{0,4}[:=,]\s{0,4}\\?["'`]?"""
    r"""(?:(?:bearer|basic|token|api-?key|key|bot"""
    r"""|ssws|splunk|negotiate|ntlm)\s{1,4}(?=[\w.~+/=:|-]{0,60}[\d=]|[a-z]{16})|(?=[a-z_-]{0,40}\d)(?=[\w+/=-]{20}))"""
    r"""([\w.~+/=:|-]{8,})""",
    "bearer": r"bearer (?=[a-z._-]{0,60}\d)([\w.~+/=|-]{16,})",
    "cookie": r"""cookie(?:\\?["']?:[ ]{0,4}|(?<=--cookie)[ =])\\?["']?[\w.-]{1,100}+="""
    r"""((?![$<{])[^\s"'`;\\]++(?:;[ ]?[\w.-]{1,100}+=[^\s"'`;\\]*+)*+)""",
}
_TAKES_STDIN = ("password-stdin", "chpasswd", "with-token", "sudo -s", "secret put", "secret set", "passwd --stdin")
_ARGUMENTS = r"(?:[^\n]|(?<=\\)\n){0,500}"
_STARTS_COMMAND = r"""(?:^|[\s;&|("'`=]|bin/|\\n|\./)\Z"""

CUES = (*_PROGRAMS, *_FORMS, *_CAPTURES, *_TAKES_STDIN)


def spans(text: str, lower: str, cues: set[str]) -> Iterator[Span]:
    for cue in cues:
        if cue in _PROGRAMS:
            yield from _arguments(text, lower, cue)
        if cue in _FORMS:
            for found in compiled(_FORMS[cue]).finditer(lower):
                yield from _password(text, found.end())
        if cue in _CAPTURES:
            for found in compiled(_CAPTURES[cue]).finditer(lower):
                if not looks.is_stand_in(text[found.start(1) : found.end(1)][:500]):
                    yield found.span(1)
        if cue in _TAKES_STDIN:
            yield from _piped(text, lower, cue)


def _arguments(text: str, lower: str, cue: str) -> Iterator[Span]:
    program, marker = _PROGRAMS[cue]
    for at in looks.places_of(cue, lower):
        if not (end := compiled(r"[\w-]{0,20}+(?=(?:\.exe)?[ =][^\n]{0,500}?[-/_A])").match(text, at)):
            continue
        start = at - len(compiled(r"[\w-]*\Z").findall(text[max(0, at - 25) : at])[0])
        before = text[max(0, start - 4) : start]
        if not compiled(program).fullmatch(text, start, end.end()) or not compiled(_STARTS_COMMAND).search(before):
            continue
        position, line = end.end(), compiled(_ARGUMENTS).match(text, end.end())
        while line and (found := compiled(marker).search(text, position, line.end())):
            if compiled(r" (?:\|\|?|&&) |; ").search(text, position, found.start() + 1):
                break
            position = found.end()
            if quote := found.lastindex and found[1]:  # it opened before the user's name
                close = text.find(quote, position, position + 500)
                yield from (
                    [(position, close)] if close > position and not looks.is_stand_in(text[position:close]) else []
                )
            else:
                yield from _password(text, position)
            if cue != "secret" and cue != "keygen" and cue != "openssl":
                break


def _password(text: str, at: int) -> Iterator[Span]:
    value = value_at(text, at)
    given = text[value.start : value.end]
    # A flag, ports, or a blank to fill in.
    is_other = compiled(r"-[a-z-]*$|[\d.]+:\d+|[A-Z_]{3,}$|(?i:password|pass|pwd)\W*$").match(given)
    if len(given) >= 3 and not is_other and not looks.is_stand_in(given):
        yield whole(text, value)


def _piped(text: str, lower: str, cue: str) -> Iterator[Span]:
    for at in looks.places_of(cue, lower):
        before = looks.line_before(text, at)
        piped = before[: before.rfind(" | ") + 1] or before[: before.rfind("|") + 1]
        if not compiled(r"\|? ?(?:[\w./=$:@\"-]++ ){0,12}+-*+").fullmatch(before, len(piped)):  # another command's pipe
            piped = ""
        for printed in list(compiled(r"""(?:echo|printf) (?:-n |['"]?%s(?:\\n)?['"]? )?""").finditer(piped))[-1:]:
            yield from _password(text, at - len(before) + printed.end())
        if given := compiled(r"[^\n<]{0,100}+<<< ?").match(text, at):
            yield from _password(text, given.end())
