"""Runs inside the network namespace: serves the scripted model for as long as the client runs.

usage: python -m tests.rig.stage SCRIPT.json REQUESTS.jsonl
"""

import fcntl
import json
import os
import socket
import struct
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.rig import anthropic_api, chat_api, gemini_api, responses_api

PORT = 8399  # free, because the namespace is ours alone
URL = f"http://127.0.0.1:{PORT}"
APIS = {"/v1/messages": anthropic_api, "/v1/responses": responses_api, "/v1/chat/completions": chat_api}
# What the model says when the script has nothing for a request.
STOCK_ANSWERS = {"compact": "<summary>The work so far.</summary>", "side": "ok", "main": "Done.", "subagent": "Done."}


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        path, _, gemini_method = self.path.partition("?")[0].partition(":")  # before the colon is the model's name
        if not (api := gemini_api if gemini_method.endswith("Content") else APIS.get(path)):
            self.send_error(404)
            return
        purpose = api.purpose(body, self.headers)
        request = {"purpose": purpose, "body": body, "headers": dict(self.headers), "at": time.monotonic()}
        with self.server.lock:
            print(json.dumps(request), file=self.server.requests, flush=True)
            steps = self.server.steps.get(purpose) or self.server.steps.get("any")
            step = steps.pop(0) if steps else {"text": STOCK_ANSWERS[purpose]}
        time.sleep(step.get("pause", 0))
        if "status" in step:
            self.refuse(step)
            return
        self.send_response(200)
        if api is chat_api and not body.get("stream"):
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(api.whole(step, body)).encode())
            return
        if api is gemini_api:
            kind, answer = api.answer(step, streamed=gemini_method.startswith("stream"))
            self.send_header("content-type", kind)
            self.end_headers()
            self.wfile.write(answer.encode())
            return
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for event in api.events(step, body):
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

    def refuse(self, step):
        self.send_response(step["status"])
        for name, value in {"content-type": "application/json", **step.get("headers", {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps({"type": "error", "error": step["error"]}).encode())

    def log_message(self, *arguments):
        pass


def raise_loopback():
    set_interface_flags, up = 0x8914, 1
    with socket.socket() as handle:
        fcntl.ioctl(handle, set_interface_flags, struct.pack("16sH22x", b"lo", up))


def main(script_file, requests_file):
    script = json.loads(Path(script_file).read_text(encoding="utf-8"))
    os.chdir(script["folder"])
    raise_loopback()
    with open(requests_file, "w", encoding="utf-8") as requests:
        server = ThreadingHTTPServer(("127.0.0.1", PORT), Model)
        server.steps, server.requests, server.lock = script["steps"], requests, threading.Lock()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        return subprocess.call(script["command"], stdin=subprocess.DEVNULL, env=script["environment"])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
