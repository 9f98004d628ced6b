"""Which files hold credentials, and where a text shows a file's body: in a diff, a search's hits or a here-document."""

from collections.abc import Callable, Iterator
from functools import lru_cache

from hardwon.core.redact.looks import MASK, Span, compiled

IsHidden = Callable[[str], bool]

# The name of every credentials file holds one of these.
CUES = (
    *(".env", ".dev.vars", "netrc", "pgpass", "pg_service", "npmrc", "yarnrc", "pypirc", "credential", "creds"),
    *(
        "secret.",
        "secrets",
        "_secret",
        "-secret",
        ".secret",
        "password.",
        "passwords.",
        "passwd",
        "_password",
        "-password",
    ),
    *(
        ".password",
        "token.",
        ".token",
        "/token",
        "_token",
        "-token",
        ".key",
        "key.",
        "keys.csv",
        "_key",
        "-key",
        ".pem",
        ".p8",
    ),
    *(".p12", ".pfx", ".ppk", ".jks", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", ".ssh/", "kube", ".docker", ".cnf"),
    *("auth.json", ".s3cfg", ".boto", "rclone.conf", "/hosts.yml", ".tfvars", ".tfstate", "terraformrc", "account"),
    *("adminsdk", "/shadow", "databrickscfg", ".m2/", ".gradle/", "/environ", ".authinfo", "/sso/cache", "wireguard/"),
)
_DATA = r"(?:\.(?:json|ya?ml|toml|txt|ini|cfg|conf|csv|xml|properties|env))"
_NAMES = rf"""(?x)(?:^|/)(?:
    # Environments
      \.env(?:rc)?(?:[._-][\w.-]*)? | [\w.-]+(?<!process)(?<!meta)(?<!deno)(?<!bun)\.env | \.dev\.vars(?:\.\w+)?
    | proc/\w+/environ | run/secrets/.+ | terraform\.tfvars | [\w.-]*secret[\w.-]*\.tfvars
    # Logins
    | [._]netrc | \.?pgpass(?:\.conf)? | \.pg_service\.conf | \.my(?:login)?\.cnf | \.npmrc | \.yarnrc\.yml | \.pypirc
    | \.git-credentials | \.?htpasswd | \.s3cfg | \.boto | rclone\.conf | \.authinfo | \.databrickscfg | auth\.json
    | \.terraformrc | credentials\.tfrc\.json | \.dockercfg | \.dockerconfigjson | \.docker/config\.json | \.kube/config
    | kubeconfig(?:\.ya?ml)? | gh/hosts\.yml | \.m2/settings\.xml | \.gradle/gradle\.properties | \.aws/sso/cache/[^/]+
    | etc/g?shadow | etc/wireguard/.+ | \.[\w.-]+/(?:[\w.-]+/)?(?:credentials|token)
    # Names that say so
    | (?:[\w.-]*[._-])?(?:credentials?|creds|secrets?|passwords?)(?:\.(?:local|dev|prod|production|staging))?{_DATA}
    | \.(?:credentials|secrets?|password|passwd|token) | \.[\w-]+[_-](?:token|key|password|secret)
    | secrets/[\w-]+\.txt | \.secrets/.+ | (?:[\w.-]*[._-])?(?:token|api[_-]?key)\.(?:txt|json)
    | client_secret[\w.-]*\.json | [\w.-]*(?:service[_-]?account|adminsdk)[\w.-]*\.json | [\w.-]*accesskeys\.csv
    # Keys
    | id_(?:rsa|dsa|ecdsa|ed25519)[\w-]* | \.ssh/(?!config|known_hosts|authorized_keys|allowed_signers)[\w-]+
    | [\w.*-]+\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|keytab|tfstate|kubeconfig)
    )(?:\.(?:bak|old|orig|backup|save)|~)?$"""
# A template, a program, or the public half.
_HARMLESS = (
    r"[._-](?:example|sample|template|tmpl|dist|schema|defaults)\b[^/]*$|\.(?:[cm]?[jt]s|py|md)$"
    r"|/(?:locales?|i18n|lang|translations)/|(?:cert|chain|pub|public|\bca)\.(?:pem|key)$"
)

_HEADING = (
    r"(?m)^(?:\+\+\+ (?P<patched>[^\t\n]{1,500}+)|diff --git \S+ (?P<compared>\S+)|==> (?P<shown>.{1,500}) <==$"
    r"|\*\*\* (?:(?:Add|Update|Delete) File: (?P<enveloped>.{1,500}+)|End Patch)|(?P<commit>commit [\da-f]{40})"
    r"|--- (?P<joined>\S{1,500}) ---$"
    r"|(?:File: )?(?P<listed>[^\s:]{1,500}+):?(?=\n(?:\d+[:-]|L\d+[:-] |  Line \d+: )))"
)
_LISTED_HITS = r"(?:\n(?:\d+[:-]|L\d+[:-] |  Line \d+: |--(?=\n)).*)+"
_HIT = (
    r"(?m)^(?:[\da-f]{7,40}:|HEAD:)?(?P<file>(?:[A-Z]:)?[^\s:]{1,300}+(?: [^\s:]{1,100}+){0,3}?)"
    r":(?P<number>\d+:)?(?P<text>.+)"
)
_CONTEXT = r"(?m)^(?P<file>[^\s:]{1,300}?)-\d+-(?P<text>.+)"
_TARGET = r"""(?:>>?|\btee (?:-a )?|(?:Set|Add)-Content |Out-File ) ?["']?([^\s"'<>|;&()]{1,300}+)"""
_PRINTED = (
    r"""\b(?:echo|printf) ((?:"(?:[^"\\]|\\.){0,4000}+"|'[^']{0,4000}+'|[^\n"'|>;&]){1,500}+)(?:\| ?(?:sudo )?)?"""
)


@lru_cache(maxsize=16384)
def is_credentials(path: str) -> bool:
    path = path[-300:].lower().replace("\\", "/")
    return may_name_credentials(path) and bool(compiled(_NAMES).search(path)) and not compiled(_HARMLESS).search(path)


def may_name_credentials(text: str) -> bool:
    return any(map(text.lower().replace("\\", "/").__contains__, CUES))


def spans(text: str, lower: str, cues: set[str]) -> Iterator[Span]:
    return bodies(text, _names_credentials)


def bodies(text: str, is_hidden: IsHidden) -> Iterator[Span]:
    """The parts of a text that are in a hidden file, or are being written to one."""
    found = (*_sections(text, is_hidden), *_hits(text, is_hidden), *_written(text, is_hidden))
    return ((start, end) for start, end in found if text[start:end].strip() not in ("", MASK))


def _names_credentials(name: str) -> bool:
    """In running text, `item.key:` is more often code than a file."""
    return is_credentials(name) and ("/" in name or not name.endswith(".key"))


def _sections(text: str, is_hidden: IsHidden) -> Iterator[Span]:
    if "\n" not in text:
        return
    headings = list(compiled(_HEADING).finditer(text))
    for heading, after in zip(headings, [*headings[1:], None], strict=False):
        kind = heading.lastgroup
        if kind in (None, "commit", "compared"):
            continue
        names = {heading[kind].strip()}
        if names == {"/dev/null"}:  # a deleted file is named on the line before
            names = {text[max(0, heading.start() - 500) : heading.start()].rstrip("\n").rpartition("--- ")[2]}
        if not any(map(is_hidden, names | {name[2:] for name in names if name[:2] in ("a/", "b/")})):
            continue
        start, end = text.find("\n", heading.end()) + 1 or len(text), after.start() if after else len(text)
        if kind == "listed" and (hits := compiled(_LISTED_HITS).match(text, start - 1)):
            end = hits.end()
        yield start, start + len(text[start:end].rstrip("\n"))


def _hits(text: str, is_hidden: IsHidden) -> Iterator[Span]:
    """Lines as grep prints them. `.env: No such file` is a message about the file, and no line of it."""
    shown = set()
    for hit in compiled(_HIT).finditer(text) if ":" in text else ():
        name = hit["file"]
        is_message = not hit["number"] and hit["text"].startswith(" ") and "/" not in name
        is_file = "/" in name.partition(" ")[0] or ("." in name and " " not in name)
        if is_file and not is_message and is_hidden(name):
            shown.add(name)
            yield hit.span("text")
    if shown:
        yield from (line.span("text") for line in compiled(_CONTEXT).finditer(text) if line["file"] in shown)
    for name in list(shown)[:20]:
        yield from _unnumbered_context(text, name)


def _unnumbered_context(text: str, name: str) -> Iterator[Span]:
    at, padded = 0, f"\n{text}\n"
    while (at := padded.find(f"\n{name}-", at)) >= 0:
        start, at = at + len(name) + 1, padded.index("\n", at + 1)
        if not compiled(r"\d+-").match(text, start):
            yield start, at - 1


def _written(text: str, is_hidden: IsHidden) -> Iterator[Span]:
    if "<<" in text:
        done = 0
        for opening in compiled(r"""<<-? ?\\?["']?([A-Za-z_]\w{0,40}+)["']?([^\n]{0,300}+)\n""").finditer(text):
            line = text[max(0, opening.start() - 300) : opening.end()].rstrip("\n").rpartition("\n")[2]
            if opening.start() >= done and any(map(is_hidden, compiled(_TARGET).findall(line))):
                closing = compiled(r"\n[ \t]*+(\w++)(?=[\n\"')]|$)").finditer(text, opening.end() - 1)
                done = next((one.start() for one in closing if one[1] == opening[1]), len(text))
                yield opening.end(), max(done, opening.end())
    if ("echo " in text or "printf " in text) and (">" in text or "tee " in text):
        for printed in compiled(_PRINTED).finditer(text):
            if (target := compiled(_TARGET).match(text, printed.end())) and is_hidden(target[1]):
                yield printed.start(1), printed.start(1) + len(printed[1].rstrip())
    if "sed -i" in text:
        for edit in compiled(
            r"""sed -i\S{0,9} (?:'' )?(?:-[eE] )?('[^'\n]{1,999}+'|"[^"\n]{1,999}+") ["']?([^\s"';]{1,300})"""
        ).finditer(text):
            if is_hidden(edit[2]):
                yield edit.start(1) + 1, edit.end(1) - 1
