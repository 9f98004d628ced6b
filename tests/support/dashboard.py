"""Reads the dashboard as a plain script would: over a real socket, with no cookies and no JavaScript."""

import contextlib
import re
from collections import Counter
from html.parser import HTMLParser
from urllib.parse import parse_qsl, urlsplit

import httpx2

from hardwon.dashboard.server import serving
from hardwon.wiring import PAGES


class Shown(HTMLParser):
    """An answer, taken apart."""

    def __init__(self, response):
        super().__init__()
        self.status, self.headers, self.html = response.status_code, response.headers, response.text
        self.address, self.elements, self._words = response.request.url.raw_path.decode(), [], []
        self.feed(self.html)
        self.text = "".join(self._words)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self._words.append(data)

    def having(self, attribute):
        return [attributes for _, attributes in self.elements if attribute in attributes]

    @property
    def links(self):
        found = (attributes["href"].partition("#")[0] for tag, attributes in self.elements if tag == "a")
        return list(dict.fromkeys(filter(None, found)))

    @property
    def total(self):
        """What its pager counts."""
        return sum(int(one["data-total"]) for one in self.having("data-total"))

    @property
    def next(self):
        return next((one["href"] for one in self.having("rel") if one["rel"] == "next"), None)


class Visitor:
    def __init__(self, access, client):
        self.access, self.client = access, client
        self.origin = access.url.partition("/?")[0]

    def ask(self, method, address, **options):
        return Shown(self.client.request(method, self.origin + address, **options))

    def get(self, path, /, **parameters):
        return self.ask("GET", path, params={**parameters, "token": self.access.token})

    def open(self, path, /, **parameters):
        shown = self.ask("GET", path) if "?" in path else self.get(path, **parameters)
        assert shown.status == 200, f"{shown.address}: {shown.text}"
        return shown

    def post(self, path, /, **form):
        return self.ask("POST", f"{path}?token={self.access.token}", data=form, headers={"Origin": self.origin})

    def press(self, path, /, **form):
        """Gives the page that the button leads to."""
        answer = self.post(path, **form)
        assert answer.status == 303, answer.text
        return self.open(answer.headers["location"].partition("#")[0])

    def crawl(self, *starts, each=1):
        """Follows `each` links of every shape, so that the time does not grow with the store."""
        pages, seen, shapes = [self.open(start) for start in ("/", *starts)], set(), Counter()
        for page in pages:
            for link in page.links:
                if link not in seen and shapes[shape := _shape(link)] < each:
                    seen.add(link)
                    shapes[shape] += 1
                    pages.append(self.open(link))
        return pages


@contextlib.contextmanager
def visiting(memory, **options):
    with serving(memory, **options) as access, httpx2.Client(trust_env=False, timeout=60) as client:
        yield Visitor(access, client)


def route(address):
    path = re.sub(r"^/(item|memory|gate)/.*", r"/\1/{id}", urlsplit(address).path)
    assert path in PAGES
    return path


def _shape(link):
    parts = urlsplit(link)
    kind = parts.path.rpartition("/")[2][:1]  # an id's first letter tells what it names
    return route(link), kind, tuple(sorted(dict(parse_qsl(parts.query))))
