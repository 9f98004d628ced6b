"""Runs the real agent clients against a scripted model, in a network namespace that has only loopback.

    run = clients.claude_code(project, "Fix the test", [{"shell": "pytest"}, {"text": "Fixed."}])
    assert "a remembered decision" in run.sent()

Each step answers one request of the model's. When the steps run out, the model says "Done."

    {"text": "..."}                                    end the turn
    {"shell": "COMMAND"}, {"read": "PATH"}             run a command, read a file
    {"write": "PATH", "content": "..."}                create a file
    {"edit": "PATH", "old": "...", "new": "..."}       replace whole lines
    {"mcp": "SERVER/TOOL", "input": {}}                call an MCP tool
    {"tool": "NAME", "input": {}, "namespace": "..."}  call one of the host's own tools
    {"poll": MILLISECONDS}                             in Codex, wait for the command that is still running
    {"status": 429, "error": {}, "headers": {}}        refuse the request

`"tokens": N` on a step is the context size that the model reports; a large one makes the host compact.
`"pause": SECONDS` delays the answer.
"""
