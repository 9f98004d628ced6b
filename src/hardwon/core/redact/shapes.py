"""Secrets that are known by their own shape, whatever stands beside them."""

import binascii
import re
from collections.abc import Callable, Iterator

from hardwon.core.redact import looks
from hardwon.core.redact.looks import Span, compiled

# How keys begin, and what follows.
_PROVIDER_KEYS = {
    "sk-": r"(?:ant|proj|svcacct|admin|or|live|test)-[\w-]{12,}|(?=[a-z-]{0,40}[A-Z0-9])[\w-]{17,}",
    "sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_": r"\w{10,}",
    "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ whsec_": r"\w{16,}",
    "glpat- gldt- glrt- glptt- glcbt- glft- glffct- glimt- gloas- glsoat-"
    " glagent-": r"[\w-]{16,}+(?:\.[a-z0-9.]{9,12})?",
    "AKIA ASIA ABIA ACCA": r"[A-Z0-9]{16}(?![A-Za-z0-9])",
    "AIz": r"a[\w-]{30,}",
    "GOCSPX- dckr_pat_ dckr_oat_ pypi-A AGE-SECRET-KEY- sb_secret_ tskey- PMAK- NRAK- NRII- SWMTKN- sq0atp- sq0csp-"
    " figd_ nvapi- xkeysib- pscale_tkn_ pscale_pw_ pscale_oauth_ lsv2_pt_ lsv2_sk_ CFPAT- CCIPAT_ sha256~"
    " fo1_ HRKU- FLWSECK- FLWSECK_TEST- duffel_live_ duffel_test_ fio-u- p8e- s-s4t2ud- s-s4t2af-": r"[\w-]{20,}",
    "xoxa- xoxb- xoxc- xoxd- xoxe- xoxo- xoxp- xoxr- xoxs- xapp-": r"[\w%-]{10,}",
    "hf_ npm_ gsk_ r8_ shpat_ shpss_ shpca_ shppa_ dop_v1_ doo_v1_ dor_v1_ lin_api_ sbp_ ntn_ xai- pplx- tvly- sk_ csk-"
    " pul- rnd_ nfp_ napi_ sgp_ sntryu_ rubygems_ bkua_ pnu_ dp.pt. dp.sa. dp.ct."
    " secret_ key- fc- phx_ CLOJARS_ EZAK EZTK api_org_ rdme_ eyJrIjoi": r"[A-Za-z0-9]{28,}",
    "glsa_ pcsk_ re_": r"(?=[a-z_]{0,20}[A-Z])[A-Za-z0-9]{5,40}+_(?=\w{0,30}\d)[A-Za-z0-9]{8,}(?<=\w{32})",
    "glc_ sntrys_ ops_eyJ fm2_ fm1r_ fm1a_ ATATT ATCTT ABSK": r"[\w+/=-]{40,}",
    "sm_aat_ sm_pat_ sm_sat_": r"[A-Za-z0-9]{16,}",
    "SG.": r"[\w-]{16,100}+\.[\w-]{16,}",
    "ya29. hvs. hvb. hvr. dp.st. dt0c01. AQ.A": r"[\w.-]{20,}",
    "eyJ": r"[\w-]{8,2000}+\.[\w-]{8,}+(?:\.[\w-]*)*+",
}
_KEY_RESTS = {prefix: rest for prefixes, rest in _PROVIDER_KEYS.items() for prefix in prefixes.split()}
# A key starts a word, but in JSON, URLs and terminal output an escape can run into it: `\n`, `%20`, `ESC[1m`.
_WORD_START = r"(?:(?<![A-Za-z0-9]{0})|(?<=\\[a-z]{0})|(?<=%[0-9A-F]{{2}}{0})|(?<=[0-9\[]m{0}))"
_DEVICE_CODE = (
    r"(?i:(?:one-time|device|enter(?: the)?|user)[ _]code)(?: \([^()\n]{0,40}\))?[\s:=\"'`*]{1,20}+"
    r"([A-Z\d]{4,5}-[A-Z\d]{4,5}|(?=[A-Z]*\d)[A-Z\d]{6,9})(?![\w-])"
)
# Keys whose mark is not at their start.
_MARKED = {
    ":aa": r":(?<=\d{6}:)(AA[\w-]{30,})",  # Telegram
    "q~": r"Q~(?<=[\w~.-]{3}\dQ~)([\w~.-]{31,})",  # Azure
    ".atlasv1.": r"\.atlasv1\.([\w=-]{50,})",  # Terraform
    "a3-": r"A3-([A-Z0-9]{6}-[A-Z0-9-]{29,30})\b",  # 1Password
    "sig=": r"sig=(?<=[?&;]sig=)([\w%+/=-]{20,})",
    "signature=": r"ignature=(?<=[?&;-][Ss]ignature=)([\w%+/=~-]{20,})",
    "hooks.slack": r"://hooks\.slack\.com/(?:services|workflows|triggers)/([\w/-]{20,})",
    "webhooks/": r"://discord(?:app)?\.com/api/webhooks/([\w/-]{20,})",
    "webhookb2/": r"\.office\.com/webhookb2/([\w@/-]{20,})",
    **dict.fromkeys(["one-time code", "device code", "enter the code", "enter code", "user_code"], _DEVICE_CODE),
}
_PREFIXES = {prefix.lower(): prefix for prefix in _KEY_RESTS}

_URL_LOGIN = r"""://(?:[^\s:/"'<>]{0,200}+:([^\s/"'<>]{1,3000})@|([\w-]{20,200}+)@)"""
_URL_LOGIN_AS_PASTED = r"""://[\w.@%+-]{0,100}+:(?!\d{1,5}[/"',])(\S{6,100})@(?=[\w-]{2,60}+[.:/\s]|\w{1,60}+$)"""

_RUN = b"a" * 22
_ALPHANUMERIC = bytes(ord("a") if chr(code).isalnum() else ord(" ") for code in range(128)) + b" " * 128
_UNMARKED_KEYS = (
    r"dapi[\da-f]{32}(?:-\d)?|pat[A-Za-z0-9]{14}\.[\da-f]{64}|SK[\da-f]{32}|[\da-f]{32}-us\d\d?|LTAI[A-Za-z0-9]{18,20}"
    r"|EAA[A-Za-z0-9]{90,}|[MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,}|AKCp[A-Za-z0-9]{69}|cmVmd[A-Za-z0-9]{59}"
    r"|1//0[\w-]{40,}|v1\.0-[\da-f]{24}-[\da-f]{146}|[ps]at\.[\w-]{22}\.\w{24}\.\w{20}|\w{6}_\w{29}_mmk|API-[A-Z0-9]{26,32}"
    r"|GR1348941[\w-]{20}|oy2[a-z0-9]{43}|[A-Za-z0-9]{52}JQQJ99[A-Za-z0-9]{20,}"
)
# Most new kinds of key are a short label and a long random part. These labels mark what is no secret.
_LABELLED = (
    r"(?!(?:sha\d+|md5|pk|cs|pi|msg|req|call|toolu|srvtoolu|resp|chatcmpl|dpl|file|id)[_-])"
    r"(?:[a-z][a-z0-9]{1,11}[_-]){1,3}"
)
# How PKCS #1, PKCS #8, SEC 1 and OpenSSH private keys begin.
_BINARY_KEY = rb"(?s)\x30(?:\x82..|\x81.|.)\x02\x01[\x00\x01][\x02\x04\x30]|openssh-key-v1"
_NEXT_LINES = r"(?:\r?\n[ \t]{0,40}+[A-Za-z0-9+/]{40,}+)*+(?:\r?\n[ \t]{0,40}+[A-Za-z0-9+/]{1,39}+(?=[=\r\n]|$))?=*"

_KEY_BLOCK_LINE = r"-----(?:(begin)|end) [a-z0-9 ]{0,30}private key(?: block)?-----"
_KEY_BLOCK_BODY = r"(?:(?:\s|\\[nr]|\d{1,6}[\t?]|[+>-])*+(?:[a-z0-9+/=]{16,}+|(?:proc-type|dek-info):.*))*+"
_KEY_BLOCK_BODY_BACKWARDS = (
    r"(?:(?:[\s\\+>?-]|[nr]\\|\d{1,6}(?= ))*+[a-z0-9+/=]{1,39}+)?"  # the last line is short
    r"(?:(?:[\s\\+>?-]|[nr]\\|\d{1,6}(?= ))*+[a-z0-9+/=]{40,}+)++"
)
CUES = ("private key", *_PREFIXES, *_MARKED)


def spans(text: str, lower: str, cues: set[str]) -> Iterator[Span]:
    for cue in cues:
        if cue in _MARKED:
            yield from (found.span(1) for found in compiled(_MARKED[cue]).finditer(text))
        elif cue not in _PREFIXES:
            yield from key_blocks(lower)
        elif (prefix := _PREFIXES[cue]) in text:
            yield from prefixed(prefix, _KEY_RESTS[prefix], text.encode("ascii", "replace"))


def long_words(text: str, holds_secret: Callable[[str], bool]) -> Iterator[Span]:
    data = text.encode("ascii", "replace")
    runs, done = data.translate(_ALPHANUMERIC), 0
    while (at := runs.find(_RUN, done)) >= 0:
        word = compiled(rb"[\w+/.-]*+")
        start = at - len((word.match(data[max(done, at - 100) : at][::-1]) or [b""])[0])
        done = at + len((word.match(data, at) or [b""])[0])
        for span in _long_word(text, start, done, holds_secret):
            done = max(done, span[1])
            yield from [span] if span[0] < span[1] else []


def prefixed(prefix: str, rest: str, data: bytes) -> Iterator[Span]:
    start = re.escape(prefix)
    return (key.span() for key in compiled(f"{start}{_WORD_START.format(start)}(?:{rest})".encode()).finditer(data))


def key_blocks(lower: str) -> Iterator[Span]:
    """Output is often cut, so either the BEGIN line or the END line may be missing."""
    lines = list(compiled(_KEY_BLOCK_LINE).finditer(lower))
    for before, line, after in zip([None, *lines], lines, [*lines[1:], None], strict=False):
        if line[1] and after and not after[1]:
            yield line.start(), after.end()
        elif line[1]:
            body = compiled(_KEY_BLOCK_BODY).match(lower, line.end(), after.start() if after else len(lower))
            yield line.start(), (body or line).end()
        elif body := compiled(_KEY_BLOCK_BODY_BACKWARDS).match(
            lower[before.end() if before else 0 : line.start()][::-1]
        ):
            yield line.start() - body.end(), line.end()


def addresses(text: str) -> Iterator[Span]:
    for found in compiled(_URL_LOGIN).finditer(text) if "://" in text else ():
        if not looks.is_stand_in(found[1][:500]) if found[1] else looks.is_random(found[2]):
            yield found.span(found.lastindex or 0)
    for found in compiled(_URL_LOGIN_AS_PASTED).finditer(text) if "://" in text else ():
        if "://" not in found[1] and looks.is_random(found[1]) and not looks.is_stand_in(found[1]):
            yield found.span(1)
    for at in looks.places_of("@tcp(", text):
        login = compiled(r"\w:(\S{3,})$").search(looks.line_before(text, at, 150).rpartition(" ")[2])
        if login and not looks.is_stand_in(login[1]):
            yield at - len(login[1]), at


def _long_word(text: str, start: int, end: int, holds_secret: Callable[[str], bool]) -> Iterator[Span]:
    start += text[start - 1 : start + 1] == "\\n"
    word = text[start:end].rstrip(".")
    if len(word) in (40, 64) and word.isalnum() and word.islower():  # a hash, which is most of what gets here
        return
    end, is_mixed = start + len(word), looks.is_mixed(word)
    if compiled(_UNMARKED_KEYS).fullmatch(word):
        yield start, end
    elif is_mixed and "." not in word and (looks.is_random(word) or looks.is_random(word[-40:])):
        if (label := compiled(_LABELLED).match(word)) and _is_key(word[label.end() :]) and "/" not in word:
            yield start, end
        elif wrapped := _wrapped(text, start, end, holds_secret):
            yield wrapped
        elif _is_key(word) and (rest := _alone_on_its_line(text, start, end)):  # as a program prints a new key
            yield start, rest.end()


def _alone_on_its_line(text: str, start: int, end: int) -> re.Match[str] | None:
    """With no more of the kind above or below it, as there is in a certificate."""
    is_first = compiled(r"\A\Z|(?<![\w+/]{16})(?<!-----)(?<!\r)\r?\n\Z").search(text[max(0, start - 20) : start])
    return is_first and compiled(r"=*+(?=\s*+\Z|\r?\n(?![\w+/=]{16}))").match(text, end, end + 200)


def _is_key(word: str) -> bool:
    is_unbroken = len(word) - len(compiled(r"[_+/-]").sub("", word)) <= len(word) // 8
    return (
        32 <= len(word) <= 200 and is_unbroken and looks.is_mixed(word) and looks.is_random(word) and not _text_in(word)
    )


def _wrapped(text: str, start: int, end: int, holds_secret: Callable[[str], bool]) -> Span | None:
    """Base64, on one line or on many, of a private key or of a text that holds a secret.

    For any other text the span is empty, and marks how far it has been read.
    """
    is_key = compiled(_BINARY_KEY).match(_unwrapped(text[start : start + 20])) and end - start >= 60
    if not (is_key or _text_in(text[start:end][:80])):
        return None
    rest = compiled(_NEXT_LINES if end - start >= 60 else "=*").match(text, end, end + 2**14)
    end = rest.end() if rest else end
    is_secret = is_key or holds_secret(_unwrapped(text[start:end]).decode("ascii", "replace"))
    return start if is_secret else end, end


def _text_in(word: str) -> bool:
    return bool(compiled(rb"[\t\n\r -~]+").fullmatch(_unwrapped(word)))


def _unwrapped(word: str) -> bytes:
    letters = compiled(r"[^A-Za-z0-9+/]").sub("", word.replace("-", "+").replace("_", "/"))
    return binascii.a2b_base64(letters[: len(letters) - (len(letters) % 4 == 1)] + "==")
