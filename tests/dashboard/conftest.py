import re
import shutil
from contextlib import ExitStack
from functools import cache
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

import hardwon
from hardwon.core.config import find_home
from hardwon.dashboard.server import serving
from scripts import sample_store
from tests.support import outside, stores
from tests.support.dashboard import visiting

expect.set_options(timeout=30_000)


@pytest.fixture
def visitor(memory, project):
    with visiting(memory) as found:
        yield found


@pytest.fixture
def local(sqlite_template):
    """For what does not depend on the database."""
    stores.copy_sqlite(sqlite_template, find_home())
    with hardwon.open() as opened:
        yield opened


@pytest.fixture
def sample(memory, project):
    sample_store.fill(memory, project, days=4, live=2)
    return memory


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    path = outside.REAL_ENVIRONMENT.get("PATH")
    if not (program := shutil.which("chromium", path=path) or shutil.which("chromium-browser", path=path)):
        pytest.skip("needs a browser: install Chromium, as with `apt-get install chromium`")
    environment = {"HOME": str(tmp_path_factory.mktemp("browser")), "PATH": "/usr/bin:/bin"}
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, env=environment)


@pytest.fixture
def tab(browser):
    """An error in the console, or a request to another address, fails the test. A refusal that a page shows is none."""
    troubles = []

    def note(message):
        if message.type == "error" and not re.search(r"status of (400|409)", message.text):
            troubles.append(message.text)

    with browser.new_context() as context:
        page = context.new_page()
        page.on("pageerror", troubles.append)
        page.on("console", note)
        page.on("request", lambda request: request.url.startswith("http://127.0.0.1:") or troubles.append(request.url))
        yield page
    assert troubles == []


@pytest.fixture
def show(tab, local, project):
    """Opens a page in the tab. The first call starts the dashboard, in the project as it is by then."""
    with ExitStack() as stack:
        start = cache(lambda: stack.enter_context(serving(local)).url)

        def to(path, tab=tab, **parameters):
            tab.goto(start().replace("/?", f"{path}?{urlencode(parameters)}&"))
            return tab

        yield to
        tab.close()  # before the server goes
