"""Values that are given to a telling name, in settings, code, headers and flags.

The more surely a name speaks of a secret, the less its value needs to look like one.
"""

from collections.abc import Iterator
from functools import lru_cache

from hardwon.core.redact import looks
from hardwon.core.redact.looks import Span, compiled
from hardwon.core.redact.values import Value, value_at, whole

CUES = (
    *("pass", "pw", "secret", "token", "key", "cred", "auth", "bearer", "jwt", "_pat"),
    *("psk", "hmac", "_salt", "pepper", "cookie", "_seed", "_pin"),
)
ALWAYS = "\0"  # stands for a name under which everything is secret

# What it takes for a value to be masked: nothing will do, a long random one, one with digits, any literal, any word.
_NOTHING, _RANDOM, _CHOSEN, _LITERAL, _WORD = range(5)

# These read a name as its words in lower case, each with `_` before and after it.
_PASSWORD = r"(?:pass(?:word|wd|phrase|code|wort)|pwd|_pw|(?:root|bind)pw|(?:ssh|db|key|store|require|admin)pass)_"
_SECRET = (
    r"(?:secret|token|credential|_psk|(?:api|access|secret|private|priv|auth|signing|encryption|master|licen[cs]e|account"
    r"|client|service|app|admin|subscription|shared|session|hmac|jwt|deploy|unseal|recovery)_?key(?:_base)?)_"
)
_HINT = r"(?:_(?:pass|creds?|pepper|bearer|jwt)|credentials|(?:password|secret|api_?key)s|[a-z]_pat)_"
_FAINT = r"(?:_(?:keys?|auth|hmac|salt|seed|cookie|tokens)|[a-z]auth)_"
_VARIANT = r"(?:(?:\d+|v|prod|production|dev|live|stag|staging|test|value|old|new|raw|plain|text|b|base|hex)_)*+$"
_NAMES_A_THING = (
    r"_(?:(?<!_secret_)ids?|names?|arn|ref|paths?|files?|dir|urls?|uri|endpoint|address|sha|hash|digest|fingerprint"
    r"|prefix|suffix|version|type|at|count|len|length|size|ttl|limit|usage|index|etag|field|label|re|regex|pattern)_$"
    r"|_(?:pub|public|publishable|site|host|idempotency|cache|sort|primary|foreign|partition|row|dedupe?|object|ssh)_key_$"
)

_SIGN = r"""(?x)[\w.-]{0,60}+ (?:
      (?P<assigned> \\?["'`]?\]?(?:\*\*)?[ \t]{0,40}+
        (?: :[ ]?[\w&'<>\[\] ]{2,20}?[ ]=(?!=) | :=|\?=|=>|=(?![= ]=?[ ]?=|=[ ]) | :(?!:[a-z_{<*]{3})(?:\*\*(?=[ ]))? )
        (?:[ ][|>]-?\r?\n)?[ \t]{0,40}+ )
    | (?P<listed> \\?["']?,?\s{1,40}+[+\d\t ]{0,40}+"?(?:parameter)?value"?[ ]?[:=][ ]? | ",[ ]?"value":[ ]?
        | "[ ]value= | >(?=[^<\s]{1,500}+</) )
    | (?P<beside> \\?["'],[ ]?(?=\\?["']) | ["']?[)\]]?[ ](?:\|\||\?\?|or|[=!]==?)[ ](?=["']) | \((?=["'])
        | [ \t]{1,40}+(?:[|│][ ]{1,40}+)? ) ) (?=\S)"""
_WRAPPER = r"""(?:new )?[A-Za-z_][\w.:]{2,30}+\((?=b?["'])|\[(?=["'])|-(?=[^\s}]{1,200}+\})"""
_CODE_WORDS = """true false null nil none undefined str string bytes bool boolean int number any unknown required
    optional include omit same-origin read write await new if not yes no on off text varchar object self this value
    input empty function async lambda typeof enabled disabled hidden missing set unset ok data config args body form
    env"""
_SAMPLE = (
    r"(?i)(?<![a-z])(?:test|fake|dummy|mock|example|sample|your|placeholder|invalid|valid|wrong|bad|some|foo|here)"
)
_LABEL = r"[\w./-]+\.[a-z]{2,4}(?:$|[:#?])|\d+:[a-z]*\(|(?:\w+:)?[\da-f]{8}-[\da-f]{4}-|\w+:[\da-f]{16}"
_TELLING = r"(?i:pass|pwd|secret|token|key|cred)"
_TYPE = r"(?:[A-Z][a-z]+)*(?:Str|String|Type|Field|Input|Array|Buffer|Bytes|Text|Value|Schema|Error|Data|Config|Hash)$"


def spans(text: str, lower: str, cues: set[str]) -> Iterator[Span]:
    done, sign = 0, compiled(_SIGN)
    for at in sorted(at for cue in cues for at in looks.places_of(cue, lower)):
        if at < done or not (found := sign.match(lower, at)) or not (kind := found.lastgroup):
            continue
        done = found.start(kind)
        is_flag = "-" in text[max(0, at - 20) : at + 1]
        if found[kind] == " " and not is_flag and compiled(r"[a-z]{1,12}[,.]?\s").match(text, found.end()):
            continue  # prose, which is most of what gets here
        name = _name_before(text, done)
        if (need := _need(name, kind, found[kind])) and (span := _secret(text, found.end(), name, found[kind], need)):
            done = span[1]
            yield span


def variables(text: str) -> Iterator[Span]:
    """An environment variable that holds pure chance is a secret, whatever its name."""
    for found in compiled(r"""=(?<=[A-Z0-9]{3}=)(?=["']?[^\s"']{16})""").finditer(text) if "=" in text else ():
        name = _name_before(text, found.start())
        if name.isupper() and len(name) < 50 and not compiled(_NAMES_A_THING).search(_words(name)):
            value = value_at(text, found.end())
            given = text[value.start : value.end]
            is_one_word = len(given) >= 16 and not compiled(r"[ ,:]|^[/~$<]|\.[a-z]{2,4}\b").search(given)
            if is_one_word and looks.is_mixed(given) and looks.is_random(given) and not looks.is_stand_in(given):
                yield whole(text, value)


def holds_secret(name: str, value: str) -> bool:
    """For a name and a value that are known to be no more than that."""
    if name == ALWAYS or name.lower() in ("authorization", "proxy-authorization", "cookie", "set-cookie"):
        return bool(value) and not looks.is_stand_in(value)
    has_cue = any(map(name.lower().__contains__, CUES))
    return has_cue and _is_secret(value[:500], name, _level(name[-60:]), quoted=True, alone=True, sign="=")


def is_telling(name: str) -> bool:
    return _level(name[-60:]) >= _CHOSEN


def is_password(name: str) -> bool:
    return "p" in name.lower() and _level(name[-60:]) == _WORD


def _name_before(text: str, end: int) -> str:
    found = compiled(r"[\w.-]*").match(text[max(0, end - 80) : end][::-1])
    return found[0][::-1] if found else ""


def _words(name: str) -> str:
    return "_" + "".join(piece.lower() + "_" for piece in looks.pieces_of(name)).replace("pass_word", "password")


@lru_cache(maxsize=4096)
def _level(name: str) -> int:
    words = _words(name)
    if compiled(_NAMES_A_THING).search(words):
        return _NOTHING
    shouted = name.isupper() and "_" in name
    if compiled(_PASSWORD + _VARIANT).search(words) or (
        shouted and compiled(f"_(?:pass|pin)_{_VARIANT}").search(words)
    ):
        return _WORD
    if compiled(_SECRET + _VARIANT).search(words):
        return _LITERAL
    if name == "PASS":  # a test's verdict
        return _RANDOM
    if compiled(_HINT + _VARIANT).search(words) or (shouted and words.endswith(("_key_", "_auth_"))):
        return _CHOSEN
    if compiled(f"{_PASSWORD}|{_SECRET}").search(words):
        return _CHOSEN if "." not in name or shouted else _RANDOM
    return _RANDOM if compiled(f"{_HINT}|{_FAINT}").search(words) else _NOTHING


def _need(name: str, kind: str, sign: str) -> int:
    level = _level(name)
    if kind != "beside" or (name.startswith("-") and sign.isspace()):
        return level if sign != ":" else min(level, _CHOSEN)
    if not sign.isspace():
        return min(level, _CHOSEN)
    # `ENV API_KEY abc`, `requirepass abc` or a table's row. A plain word before a space is left to `sentences`.
    is_setting = name.isupper() or "_" in name or (name.endswith(("pass", "pw", "auth")) and len(name) > 5)
    return (
        min(level, _CHOSEN if level == _WORD else _RANDOM) if is_setting or name[1:] != name[1:].lower() else _NOTHING
    )


def _secret(text: str, at: int, name: str, sign: str, need: int) -> Span | None:
    if (wrapper := compiled(_WRAPPER).match(text, at)) and (wrapper[0] != "-" or sign == ":"):
        inner = value_at(text, wrapper.end())
        if span := _judged(text, inner, name, sign, min(need, _CHOSEN)):
            # What only begins like a call may be one password.
            return span if inner.quoted or wrapper[0] == "-" else (at, span[1])
    return _judged(text, value_at(text, at), name, sign, need)


def _judged(text: str, value: Value, name: str, sign: str, need: int) -> Span | None:
    after = text[value.end : value.end + 3]
    alone = not after.strip(" \r") or after[0] in "\r\n" or after.startswith((" #", "\\n"))
    if sign in ("=", ">") or name.startswith("-"):
        alone = not after.startswith((",", ")"))
    secret = _is_secret(text[value.start : value.end], name, need, quoted=value.quoted, alone=alone, sign=sign)
    return whole(text, value) if secret else None


def _is_secret(value: str, name: str, need: int, *, quoted: bool, alone: bool, sign: str) -> bool:
    """`alone` says that nothing follows it as it would in code or prose."""
    if len(value) < (3 if need == _WORD else 16 if need == _RANDOM and "pass" not in name.lower() else 6) or not need:
        return False
    if looks.is_stand_in(value) or (looks.is_place(value) and not (need == _WORD and looks.is_chosen(value))):
        return False
    if "pwd" in name.lower() and compiled(r"[/~]|[A-Za-z]:[\\/]").match(value) and name.lower() in ("pwd", "oldpwd"):
        return False
    if need == _WORD and alone and looks.is_passphrase(value) and len(looks.pieces_of(value)) > 3:
        return True
    if not quoted and (looks.is_code(value) or compiled(r"\d+[:-](?:\d+:|$|[a-z]+$)").match(value)):
        return False
    if " " in value:
        return need == _WORD and not compiled(rf"{_TELLING}|^[A-Z][a-z]+ [a-z]|^ | $|[{{%]\w").search(value)
    if need == _RANDOM and "pass" not in name.lower() and not compiled(r"[\w+/=.~%-]+").fullmatch(value):
        return False
    if (looks.is_random(value) or looks.is_jumbled(value)) and not compiled(r"\\[nt].*\\[nt].*\\[nt]").search(value):
        return need > _RANDOM or not compiled(_LABEL).match(value)
    if need == _RANDOM:
        return False
    if value.isdigit():
        return need == _WORD or (need == _LITERAL and len(value) >= 12)
    if looks.is_chosen(value):
        is_variable = not quoted and not alone and compiled(rf"{_TELLING}|_").search(value)
        is_label = need == _CHOSEN and compiled(r"^\w.*[_./:, -].*[_./:, -]|^\d[\d._]*[a-z]{1,7}$|^Test[A-Z]").search(
            value
        )
        return not (is_variable or is_label or (need < _WORD and compiled(_SAMPLE).search(value)))
    if need == _CHOSEN:
        return name.isupper() and sign == "=" and bool(compiled(r"[a-z]+(?:-[a-z]+){3,}$|[a-z]{14,}$").match(value))
    return _is_secret_word(value, name, need, quoted=quoted, alone=alone, sign=sign)


def _is_secret_word(value: str, name: str, need: int, *, quoted: bool, alone: bool, sign: str) -> bool:
    """Words alone are as likely to be a variable, a type or a message."""
    word = value.rstrip(".:!?")
    if word.lower() in _CODE_WORDS.split() or not compiled(r"[^\W\d][\w.-]*$").match(word):
        return quoted and need == _WORD and not word.isalpha() and word[:1].isalpha()
    if _words(word) == _words(name) or compiled(_SAMPLE).search(word) or (word.isupper() and "_" in word):
        return False
    is_setting = name.isupper() or name.startswith("-")
    if quoted:
        is_label = compiled(_TELLING).search(word) and len(looks.pieces_of(word)) > 1 and not is_setting
        return not is_label and (need == _WORD or name.lower() != "token" or len(word) >= 20)
    if not alone or value != word or compiled(_TYPE).match(word):
        return False
    if is_setting and sign.strip(" ") in ("=", ":", "") and sign != " = ":
        return need == _WORD or not sign.isspace()
    is_variable = (
        "_" in word or (compiled(_TELLING).search(word) and word != "secret") or compiled(r"[a-z]+[A-Z]").match(word)
    )
    return not is_variable and (need == _WORD or (sign == "=" and name.lower() != "token") or len(word) >= 20)
