"""Gives a remote one name, `host/owner/name`, however it is spelled and on whichever machine."""

import os
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatch

from hardwon.capture import git_files
from hardwon.capture.git_files import Setting

_URL = re.compile(
    r"(?:([a-z+]+)://(?:[^/]*@)?+(\[[^\]/]*\]|[^/:]++)(?::\d*)?/|(?:[^@/]+@)?([^/:\\]{2,}):(?!//))(.+)", re.IGNORECASE
)
_FORGES = ("github.com", "gitlab.com", "bitbucket.org", "codeberg.org", "dev.azure.com")
# Tried in turn on `host/path/`. The start of a name is respelled too, for exclusions.
_SPELLINGS = (
    (r"^(?:www\.|ssh\.|altssh\.)?(github\.com|gitlab\.com|bitbucket\.org|codeberg\.org)(?:[-_][^/.]+)?/", r"\1/"),
    (r"^(?:ssh\.dev\.azure\.com|vs-ssh\.visualstudio\.com)/(?:v3/)?", "dev.azure.com/"),
    (r"^([^/.]+)\.visualstudio\.com/(?:defaultcollection/)?", r"dev.azure.com/\1/"),
    (r"^(dev\.azure\.com/[^/]+)/_git/([^/]+)/$", r"\1/\2/\2/"),  # a repository that is named as its project
    (r"/_(?:git|ssh)/", "/"),
    (r"^([^/]+)/scm/(?=[^/]+/[^/]+/$)", r"\1/"),  # Bitbucket's own servers, over HTTP
    (r"^([^/]+\.googlesource\.com)/a/", r"\1/"),
)
_SSH_LINE = r"(?im)^[ \t]*(host|match|hostname|include)[ \t=]+([^#\r\n]*)"


def remote_name(url: str, settings: Iterable[Setting] = ()) -> str:
    """Without credentials. '' for a path. `settings` are those of the repository that has this remote."""
    url = expanded(url.strip(), settings)
    if not (match := _URL.fullmatch(url)) or url.lower().startswith("file:"):
        return ""
    host, path = (match[2] or match[3]).lower(), match[4].partition("?")[0].strip("/").removesuffix(".git")
    if "ssh" in (match[1] or "ssh").lower() and host not in _FORGES:
        host = _behind_alias(host)
    return _respelled(f"{host}/{path}".lower().replace("%20", " "))


def respelled(name: str) -> str:
    """For a `host/owner/name`, or the start of one, whose host may be an alias."""
    host, slash, path = name.lower().partition("/")
    return remote_name(f"{host}:{path}") if path else _respelled(_behind_alias(host) + slash)


def expanded(url: str, settings: Iterable[Setting] = ()) -> str:
    """By git's `insteadOf`. A real host stays: one machine's mirror of it is not the repository's name."""
    if (match := _URL.fullmatch(url)) and "." in (match[2] or match[3]):
        return url
    every = (*(one for path in _git_settings() for one in git_files.settings(path)), *settings) if url else ()
    starts = {start: base for _, base, name, start in every if name == "insteadof" and url.startswith(start)}
    start = max(starts, key=len, default="")
    return starts.get(start, "") + url.removeprefix(start)


def different_repositories(remote: str, other: str) -> bool:
    """For two remotes seen in one folder. A change of owner or of punctuation is a move, not a new repository."""
    return bool(remote and other) and bare_name(remote) != bare_name(other)


def bare_name(path: str) -> str:
    return re.sub(r"[\W_]", "", path.rpartition("/")[2].lower())


def _respelled(name: str) -> str:
    name += "/"
    for pattern, spelling in _SPELLINGS:
        if name.partition("/")[0] in _FORGES[:-1]:  # these have one spelling of a path
            break
        name = re.sub(pattern, spelling, name)
    return name.rstrip("/")


def _git_settings() -> list[str]:
    folder = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    own = os.environ.get("GIT_CONFIG_GLOBAL") or os.path.expanduser("~/.gitconfig")
    return ["/etc/gitconfig", os.path.join(folder, "git", "config"), own]


def _behind_alias(host: str) -> str:
    """A real host's name stays where ssh is only told another way to it, such as an address or a gateway."""
    real = next(_host_names(os.path.expanduser("~/.ssh/config"), host), host).replace("%h", host).lower()
    is_alias = "." not in host or real in host or real.partition(".")[0] == host.partition(".")[0]
    return real if real != "localhost" and (is_alias or _respelled(real) in _FORGES) else host


def _host_names(path: str, host: str, hops: int = 3) -> Iterator[str]:
    applies = True
    for keyword, rest in re.findall(_SSH_LINE, git_files.read(path)):
        keyword, words = keyword.lower(), rest.replace('"', "").split()
        if keyword in ("host", "match"):
            is_by_host = keyword == "match" and len(words) == 2 and words[0].lower() in ("host", "originalhost")
            patterns = words if keyword == "host" else words[1].split(",") if is_by_host else []
            fitting = [one for one in patterns if fnmatch(host, one.lower().lstrip("!"))]
            applies = bool(fitting) and not any(one.startswith("!") for one in fitting)
        elif applies and keyword == "hostname":
            yield from words[:1]
        elif applies and hops:
            from glob import glob

            for pattern in words:
                for file in sorted(glob(os.path.join(os.path.expanduser("~/.ssh"), os.path.expanduser(pattern)))):
                    yield from _host_names(file, host, hops - 1)
