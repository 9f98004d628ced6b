import json
import subprocess

from tests.support.commands import BIN


def test_a_host_that_gave_up_on_its_first_probe_is_still_served():
    client = {"name": "copilot-cli", "version": "1"}
    modern = {"protocolVersion": "2026-07-28", "clientInfo": client, "clientCapabilities": {}}
    probe = {"_meta": {f"io.modelcontextprotocol/{name}": value for name, value in modern.items()}}
    greeting = {"protocolVersion": "2025-11-25", "clientInfo": client, "capabilities": {}}
    with subprocess.Popen([BIN / "hardwon", "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        for id, (method, params) in enumerate([("server/discover", probe), ("initialize", greeting)]):
            print(json.dumps({"jsonrpc": "2.0", "id": id, "method": method, "params": params}), file=server.stdin)
        server.stdin.flush()
        answer = next(one for one in map(json.loads, server.stdout) if one["id"] == 1)
    assert answer["result"]["serverInfo"]["name"] == "hardwon"
