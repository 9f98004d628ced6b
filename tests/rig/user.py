"""Sits at a client's interface for apps as its user: `user.py CLIENT PROMPT ANSWERS COMMAND...`.

ANSWERS has a y or an n for each question that the client puts. The questions are printed.
"""

import json
import os
import subprocess
import sys

name, prompt, letters, *command = sys.argv[1:]
answers = (letter == "y" for letter in letters)
with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as client:

    def send(**message):
        print(json.dumps(message), file=client.stdin, flush=True)

    def request(method, **params):
        send(
            jsonrpc="2.0", factoryApiVersion="1.0.0", type="request", id=method, method=f"droid.{method}", params=params
        )

    if name == "droid":
        request("initialize_session", machineId="rig", cwd=os.getcwd(), modelId="custom:scripted", autonomyLevel="high")
    elif name == "pi":
        send(type="prompt", message=prompt)
    else:
        send(type="user", message={"role": "user", "content": prompt})
    for event in map(json.loads, client.stdout):
        if event.get("id") == "initialize_session":
            request("add_user_message", text=prompt)
        elif event.get("params", {}).get("notification", {}).get("type") == "agent_turn_completed":
            client.stdin.close()
        elif event.get("method") == "confirm":
            print(event["message"])
            send(type="extension_ui_response", id=event["id"], confirmed=next(answers))
        elif event["type"] == "control_request":
            print(event["request"].get("decision_reason"))
            allowed = {"behavior": "allow", "updatedInput": event["request"]["input"]}
            answer = allowed if next(answers) else {"behavior": "deny", "message": "The user said no."}
            response = {"subtype": "success", "request_id": event["request_id"], "response": answer}
            send(type="control_response", response=response)
        elif event["type"] in ("agent_settled", "result"):
            client.stdin.close()
