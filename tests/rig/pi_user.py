"""Sits at Pi's RPC interface as its user: `pi_user.py PROMPT ANSWERS PI...`, with a y or an n for each question."""

import json
import subprocess
import sys

prompt, answers, *command = sys.argv[1:]
with subprocess.Popen([*command, "--mode", "rpc"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as pi:
    print(json.dumps({"type": "prompt", "message": prompt}), file=pi.stdin, flush=True)
    for event in map(json.loads, pi.stdout):
        if event.get("method") == "confirm":
            print(event["message"])
            answer = {"type": "extension_ui_response", "id": event["id"], "confirmed": answers[0] == "y"}
            answers = answers[1:]
            print(json.dumps(answer), file=pi.stdin, flush=True)
        elif event["type"] == "agent_settled":
            pi.stdin.close()
