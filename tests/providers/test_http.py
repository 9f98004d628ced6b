import socket
import ssl
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import pytest

from hardwon.core.errors import ProviderError
from hardwon.providers.http import RetryPolicy, Service, parse_url
from tests.support.embeddings import openai_error
from tests.support.loopback import DROP, HANG, Reply, Server

KEY = "opensesame"
FINE = Reply(200, {"fine": True})


@pytest.fixture
def server():
    with Server() as running:
        yield running


@pytest.fixture
def waits():
    return []


@pytest.fixture
def service(server, waits):
    opened = Service(parse_url(server.url, "url"), KEY, {0: "Start it."}, sleep=waits.append)
    yield opened
    opened.close()


@pytest.mark.parametrize("trouble", [*map(Reply, (408, 409, 429, 500, 502, 503, 529)), DROP])
def test_passing_trouble_is_retried(server, service, trouble):
    server.script = [trouble, FINE]
    assert service.post({}) == {"fine": True}


def test_silence_is_retried_and_then_named(server, service):
    server.script = [HANG, HANG]
    with pytest.raises(ProviderError, match=r"did not answer within 0\.3 seconds"):
        service.post({}, RetryPolicy(tries=2, timeout=0.3))
    assert len(server.requests) == 2


def test_waits_grow_and_tries_end(server, service, waits):
    server.script = [Reply(503, {"error": "server busy"})] * 9
    with pytest.raises(ProviderError, match="503: server busy"):
        service.post({})
    assert len(server.requests) == 5
    assert len(waits) == 4 and waits == sorted(set(waits))


@pytest.mark.parametrize(
    ("headers", "least", "most"),
    [
        ({"Retry-After": "7"}, 7, 7),
        ({"Retry-After": "1", "retry-after-ms": "250"}, 0.25, 0.25),
        *(({"Retry-After": nonsense}, 0.3, 0.5) for nonsense in ("soon", "-1", "nan", "1e999", "")),
    ],
)
def test_the_service_chooses_the_wait(server, service, waits, headers, least, most):
    server.script = [Reply(429, headers=headers), FINE]
    service.post({})
    assert least <= waits[0] <= most


def test_the_wait_can_be_a_date(server, service, waits):
    server.script = [Reply(429, headers={"Retry-After": formatdate(time.time() + 25, usegmt=True)}), FINE]
    service.post({})
    assert 10 < waits[0] <= 25


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (openai_error(429, "No quota", "insufficient_quota", "credit_balance_exhausted"), "out of credit"),
        (openai_error(429, "No quota", code="insufficient_quota"), "out of credit"),
        (Reply(429, headers={"Retry-After": "3600"}), "wait of 3600 seconds"),
        (openai_error(400, "Bad model"), "400: Bad model"),
        (Reply(501), "501: Not Implemented"),
        (Reply(307, headers={"Location": "/elsewhere"}), "Redirects are not followed"),
        (Reply(200, b"<html>Sign in</html>"), "did not answer in JSON"),
        (Reply(200, b"\xff\xfe\xfd"), "did not answer in JSON"),
        (Reply(200, {"error": {"message": "upstream down"}}), "upstream down"),
        (Reply(400, ["odd"]), "odd"),
    ],
)
def test_lasting_trouble_is_named_at_once(server, service, reply, message):
    server.script = [reply, FINE]
    with pytest.raises(ProviderError, match=message):
        service.post({})
    assert len(server.requests) == 1


def test_a_stopped_service_fails_at_once_with_the_mend(server, service, waits):
    server.stop()
    with pytest.raises(ProviderError, match=r"Cannot reach .* Start it\."):
        service.post({})
    assert waits == []


@pytest.mark.parametrize("reply", [openai_error(401, f"Wrong key: {KEY}"), Reply(200, KEY.encode())])
def test_a_quoted_key_is_masked(server, service, reply):
    server.script = [reply]
    with pytest.raises(ProviderError, match="redacted") as failure:
        service.post({})
    assert server.requests[0].headers["Authorization"] == f"Bearer {KEY}"
    assert KEY not in str(failure.value)


def test_secrets_in_the_url_stay_out_of_messages(server):
    url = parse_url(server.url.replace("//", f"//me:{KEY}@") + f"/x?code={KEY}", "url")
    with pytest.raises(ProviderError, match="/x answered 404") as failure:
        Service(url).post({})
    assert KEY not in str(failure.value)


@pytest.mark.parametrize("stray", ["\n", "…"])
def test_a_mangled_key_is_refused_unquoted(server, stray):
    with pytest.raises(ProviderError, match="Copy it again") as failure:
        Service(parse_url(server.url, "url"), KEY + stray + "x")
    assert KEY not in str(failure.value)


def test_text_for_this_machine_skips_the_proxy(server, monkeypatch):
    with Server() as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        server.script = [FINE]
        assert Service(parse_url(server.url, "url")).post({}) == {"fine": True}
        assert proxy.requests == []


@pytest.mark.parametrize("scheme", ["socks5", "socks5h", "socks"])
def test_a_socks_proxy_is_used(monkeypatch, scheme):
    def proxy():
        with listener.accept()[0] as caller:
            caller.settimeout(30)
            caller.recv(3)
            caller.sendall(b"\5\0")
            asked_for = caller.recv(100)
            caller.sendall(b"\5\0\0\1" + bytes(6))
            heard = b""
            while not heard.endswith(b"{}"):
                heard += caller.recv(1000)
            caller.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n[]")
            return asked_for

    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor(1) as pool:
        listener.settimeout(30)
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://127.0.0.1:{listener.getsockname()[1]}")
        service = Service(parse_url("http://models.invalid", "url"))
        asked_for = pool.submit(proxy)
        assert service.post({}) == []
        assert b"models.invalid" in asked_for.result()


def test_a_certificate_in_the_systems_store_is_trusted(server, home, monkeypatch):
    """That is where a company installs its own."""
    pem, key = str(home / "company.pem"), str(home / "key")
    request = ["openssl", "req", "-x509", "-nodes", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
    request += ["-subj", "/CN=company", "-addext", "subjectAltName=IP:127.0.0.1", "-out", pem, "-keyout", key]
    subprocess.run(request, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem, key)
    server._server.socket = context.wrap_socket(server._server.socket, server_side=True)
    server.script, url = [FINE], parse_url(server.url.replace("http:", "https:"), "url")
    with pytest.raises(ProviderError, match="CERTIFICATE_VERIFY_FAILED"):
        Service(url).post({})
    system = ssl.get_default_verify_paths()._replace(openssl_cafile=pem)
    monkeypatch.setattr(ssl, "get_default_verify_paths", lambda: system)
    assert Service(url).post({}) == {"fine": True}
