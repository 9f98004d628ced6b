"""Who gets in, and what a request may change."""

import hashlib
import os
import socket
import subprocess
import sys

import pytest

from hardwon.api import Hardwon
from hardwon.core.errors import StoreError
from hardwon.dashboard.buttons import BUTTONS
from hardwon.wiring import PAGES
from tests.support.dashboard import route, visiting
from tests.support.stories import everything_on_disk

SECRET = "The staging database is called heron"


def test_no_page_or_action_opens_without_the_token(memory, visitor):
    id, token = memory.remember(SECRET).id, visitor.access.token
    requests = [("GET", path.format(id=id)) for path in PAGES]
    requests += [("POST", "/" + name.replace("/", f"/{id}/")) for name in BUTTONS]
    for method, path in requests:
        for query in ("", "token=", f"token={token[:-1]}", "token=%C3%A9%00", "ticket=", f"ticket={token}"):
            answer = visitor.ask(method, f"{path}?q=heron&{query}", headers={"Origin": visitor.origin})
            assert answer.status == 403 and "hardwon dashboard" in answer.text
            assert "heron" not in answer.html and token not in answer.html
    assert SECRET in visitor.open(f"/memory/{id}").text
    assert memory.show(id).status == "active"


def test_only_this_machines_names_are_answered(visitor):
    address, port = f"/?token={visitor.access.token}", visitor.origin.rpartition(":")[2]
    refused = ("shop.example", f"shop.example:{port}", f"localhost.example:{port}", "127.0.0.1", "127.0.0.1:1")
    statuses = {host: visitor.ask("GET", address, headers={"Host": host}).status for host in refused}
    assert statuses == dict.fromkeys(refused, 403)
    assert visitor.ask("GET", address, headers={"Host": f"LocalHost:{port}"}).status == 200


def test_a_change_must_come_from_the_dashboards_own_pages(memory, visitor):
    id = memory.remember(SECRET).id
    address = f"/memory/{id}/archive?token={visitor.access.token}"
    for headers in (
        {},
        {"Origin": "http://shop.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": visitor.origin + ".example"},
        {"Origin": "null"},
        {"Origin": "null", "Sec-Fetch-Site": "same-site"},
    ):
        assert visitor.ask("POST", address, headers=headers).status == 403
    assert visitor.ask("GET", f"/?token={visitor.access.token}", headers={"Origin": "http://a.example"}).status == 403
    assert visitor.ask("GET", address).status == 405
    assert memory.show(id).status == "active"

    assert visitor.ask("POST", address, headers={"Origin": "null", "Sec-Fetch-Site": "same-origin"}).status == 303
    assert memory.show(id).status == "archived"


def test_the_address_for_the_browser_works_once(local):
    with visiting(local) as visitor:
        address = visitor.access.ticket_url.removeprefix(visitor.origin)
        first, second = visitor.ask("GET", address), visitor.ask("GET", address)
        assert (first.status, second.status) == (303, 403)
        assert "set-cookie" not in visitor.open(first.headers["location"]).headers


def test_a_token_lasts_but_is_not_kept_and_a_read_only_one_opens_no_more(local, home):
    with visiting(local) as first, visiting(local) as second, visiting(local, read_only=True) as reader:
        tokens = [one.access.token for one in (first, second, reader)]
    with visiting(local) as visitor:
        assert visitor.origin == first.origin != second.origin
        assert [visitor.ask("GET", f"/?token={token}").status for token in tokens] == [200, 403, 403]
    assert tokens[0].encode() not in everything_on_disk(home)


def test_no_token_outlasts_its_start_where_the_system_does_not_tell_who_connects(local, monkeypatch):
    monkeypatch.setattr("hardwon.dashboard.address._SOCKET_TABLES", ())
    with visiting(local) as first:
        pass
    with visiting(local) as visitor:
        assert [visitor.ask("GET", f"/?token={one.access.token}").status for one in (first, visitor)] == [403, 200]


def test_old_tokens_end_once_something_else_has_had_their_port(local):
    with visiting(local) as first:
        port = int(first.origin.rpartition(":")[2])
    with socket.create_server(("127.0.0.1", port)), visiting(local) as visitor:
        assert visitor.ask("GET", f"/?token={first.access.token}").status == 403


@pytest.mark.skipif(sys.platform != "linux" or os.geteuid(), reason="needs root on Linux, to be another user")
def test_another_user_is_refused_even_with_the_token(local):
    with visiting(local) as visitor:
        host, port = visitor.origin.removeprefix("http://").split(":")
        request = f"GET /?token={visitor.access.token} HTTP/1.0\r\nHost: {host}:{port}\r\n\r\n"
        command = ["bash", "-c", f'exec 3<>/dev/tcp/{host}/{port}; printf %s "$0" >&3; cat <&3', request]
        answers = [subprocess.run(command, user=user, cwd="/", capture_output=True).stdout for user in (0, 65534)]
    assert [answer.split()[1] for answer in answers] == [b"200", b"403"]


def test_files_that_need_no_token_give_none_away(local):
    with visiting(local) as visitor:
        assert visitor.ask("GET", "/static/base.css").status == 200
        for path in ("/static/none.css", "/static/%2e%2e/access.py", "/static/%2e%2e/search", "/static/x/archive"):
            for method in ("GET", "POST"):
                answer = visitor.ask(method, path, headers={"Origin": visitor.origin})
                assert answer.status in (403, 404) and visitor.access.token not in answer.html + str(answer.headers)


def test_a_read_only_dashboard_has_no_buttons_and_refuses_changes(local, project):
    id = local.remember("Never force-push to main", kind="rule").id
    with visiting(local, read_only=True) as visitor:
        for path in ("/playbook", "/playbook/new", "/projects", f"/memory/{id}", f"/gate/{id}"):
            assert "post" not in [form["method"] for form in visitor.open(path).having("method")]
        answer = visitor.post(f"/gate/{id}/off")
    assert answer.status == 403 and "--read-only" in answer.text
    assert local.check("git push -f origin main").decision == "block"


def _everything(memory, *folders):
    db = memory.store
    listing = {
        "sqlite": "SELECT name FROM sqlite_master WHERE type = 'table'",
        "postgres": "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()",
    }["postgres" if memory.config.database_url else "sqlite"]
    found = {name: sorted(map(repr, db.tuples(f"SELECT * FROM {name}"))) for name in db.column(listing)}
    assert found["events"] and found["recalls"]
    for file in (file for folder in folders for file in folder.rglob("*") if file.is_file()):
        if "cache" not in file.parts and not file.name.startswith("hardwon.db"):
            found[str(file)] = hashlib.sha256(file.read_bytes()).hexdigest()
    return found


def test_every_link_opens_and_no_get_changes_anything(sample, project, home):
    with visiting(sample) as visitor:
        before = _everything(sample, home, project)
        pages = visitor.crawl()
        pages += [visitor.open(path, q="refund", task="refunds") for path in ("/search", "/search/hits", "/work/brief")]
        pages += [visitor.open("/gates/verdict", command="git push --force")]
        pages += [visitor.open("/playbook/preview", text="Never run `pytest`", kind="rule")]
        pages += [visitor.open(link) for link in visitor.open("/savings").links if link.startswith("/item")]
        assert _everything(sample, home, project) == before
    assert {route(page.address) for page in pages} == set(PAGES)
    for page in pages:
        assert "default-src 'none'" in page.headers["content-security-policy"]
        assert page.headers["cache-control"] == "no-store"
        addresses = [one[name] for name in ("href", "src", "action") for one in page.having(name)]
        assert [one for one in addresses if not one.startswith(("/", "#")) or one.startswith("//")] == []


def test_a_memory_opened_read_only_refuses_to_write(memory, project):
    id = memory.remember(SECRET).id
    with Hardwon(memory.config, read_only=True) as reader:
        assert reader.show(id).text == SECRET
        with pytest.raises(StoreError, match="read-only"):
            reader.archive(id)
