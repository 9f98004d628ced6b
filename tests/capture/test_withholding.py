import json
import time

import pytest

from hardwon.capture import saved_output
from hardwon.capture.sanitise import safe_event
from hardwon.capture.withholding import CREDENTIALS, EXCLUDED
from hardwon.core.errors import StoreError
from hardwon.core.model import Event, SessionRef, ToolCall
from hardwon.hook.fallback import InProcess
from hardwon.hook.handle import handle
from tests.support.commands import make_repository
from tests.support.stories import Live, Story

BODY = "the discount is plum percent"


def stored(call, folder, exclude=(), cwd=""):
    session = SessionRef("claude-code", "s1", str(folder))
    return safe_event(Event(session, "tool", "k", 1, call=call, folder=str(cwd)), session, exclude).call


def ran(command, output=BODY, **arguments):
    return ToolCall("Bash", "shell", command, arguments, output=output)


def exported(memory, tmp_path):
    memory.learn()
    memory.export(tmp_path / "all.jsonl")
    return (tmp_path / "all.jsonl").read_text("utf-8")


def send(memory, live, name, **fields):
    runtime = InProcess(memory.config)
    handle("claude-code", json.dumps(live.payload(name, **fields)).encode(), {}, time.time(), runtime)
    runtime.runtime().close()


@pytest.fixture
def client(tmp_path):
    folder = make_repository(tmp_path / "client", "https://git.example/big-client/site.git")
    (folder / "terms.md").write_text(BODY)
    return folder


@pytest.mark.parametrize(
    "command",
    [
        *("cat ~/.netrc", "head -3 .env.local", "sed -n 1,5p config/master.key", "grep -v '^#' \"$HOME/.pgpass\""),
        *(
            "cd ~/.aws && cat credentials",
            "cd ~/.kube; less config",
            "cat .env*",
            "cat deploy/prod.env",
            "cut -f2 < .env",
        ),
        *(
            "jq .auths ~/.docker/config.json",
            "git show HEAD:.env",
            "docker exec web cat /run/secrets/db",
            "sudo cat /etc/shadow",
        ),
        *(
            "for f in .env .env.test; do cat $f; done",
            "bash -c 'ls; cat ~/.ssh/deploy'",
            "find . -name .env -exec cat {} +",
        ),
        *("python -c \"print(open('.env').read())\"", "Get-Content .env", "echo $(cat ~/.vault-token)", "cat .e*"),
        *(
            "gh auth token",
            "python3 -c 'import secrets; print(secrets.token_hex(32))'",
            """node -e "console.log(require('crypto').randomBytes(32).toString('hex'))\"""",
            "head -c 32 /dev/urandom | xxd -p",
            "echo $STRIPE_API_KEY",
            "printenv DB_PASSWORD",
            "aws --profile a secretsmanager get-secret-value",
        ),
        "DSN=$(cut -d= -f2 .env); echo $DSN",
        "kubectl -n shop get secret db -o jsonpath='{.data.dsn}' | base64 -d",
    ],
)
def test_a_command_that_shows_credentials_is_stored_without_its_output(tmp_path, command):
    (tmp_path / ".env").touch()
    call = stored(ran(command), tmp_path)
    assert (call.subject, call.output) == (command, CREDENTIALS)


@pytest.mark.parametrize(
    "command",
    [
        *(
            "cat .env.example",
            "grep -q DSN .env && make",
            r"T=$(sed -n 's/^T=\(.*\)/\1/p' .env); ./smoke $T",
            "ls -la .env",
            "source .env && pytest",
            "grep -n .env .gitignore",
            "echo .env >> .gitignore",
        ),
        *("uv run --env-file .env pytest", "node --env-file=.env app.js", "export $(cat .env | xargs) && npm test"),
        *(
            "cp .env.example .env && make",
            "ssh -i ~/.ssh/id_ed25519 box uptime",
            "cat ~/.ssh/id_ed25519.pub ~/.ssh/config",
        ),
        *(
            "git check-ignore .env",
            "cat src/credentials.py",
            "jq .best_key out.json",
            "rg process.env src",
            "echo $HOME",
        ),
        *(
            "TOKEN=$(gh auth token) make release",
            "kubectl get secrets",
            "echo $API_TOKEN | docker login --password-stdin",
        ),
    ],
)
def test_a_command_that_only_uses_or_names_credentials_keeps_its_output(tmp_path, command):
    assert stored(ran(command), tmp_path).output == BODY


def calls_on(path):
    patch = f"+++ {path}\n@@\n+{BODY}\n"
    return [
        ToolCall("Read", "read", path, {"file_path": path}, (path,), output=BODY),
        ToolCall("Write", "edit", path, {}, (path,), patch, output=f"1\t{BODY}"),
        ToolCall("Grep", "search", "plum", {"pattern": "plum", "path": path}, output=f"1:{BODY}"),
        ToolCall("Grep", "search", "plum", {"pattern": "plum"}, output=f"{path}:1:{BODY}\n{path}-2-{BODY}"),
        ToolCall("grep", "search", "plum", {"pattern": "plum"}, output=f"Found 1\n{path}:\n  Line 1: {BODY}"),
        ToolCall("mcp__files__write", "other", BODY, {"path": path, "content": BODY}),
        ran("git diff", f"diff --git a/x b/x\n--- a/x\n+++ {path}\n@@ -1 +1 @@\n+{BODY}"),
        ran(f"cat > {path} <<'EOF'\n{BODY}\nEOF", ""),
        ran(f"echo '{BODY}' >> {path}", ""),
    ]


def test_no_tool_stores_the_body_of_a_credentials_file_or_an_excluded_one(project, client):
    for path in (f"{project}/.env", "api/.npmrc", f"{client}/terms.md", "../client/terms.md"):
        assert [call for call in calls_on(path) if BODY in repr(stored(call, project, (str(client),)))] == []
    assert all(BODY in repr(stored(call, project, (str(client),))) for call in calls_on("docs/plan.md"))


def test_a_patch_and_a_search_keep_their_other_files(project, client):
    patch = f"+++ cart.py\n@@\n+kept\n+++ ../client/terms.md\n@@\n+{BODY}\n"
    call = stored(
        ToolCall("apply_patch", "edit", "", {}, ("cart.py", "../client/terms.md"), patch), project, (str(client),)
    )
    assert call.patch == "+++ cart.py\n@@\n+kept\n+++ ../client/terms.md\n[redacted]\n"
    call = stored(
        ran("cd .. && grep -rn the .", f"./shop/a.md:1:kept\n./client/terms.md:1:{BODY}"), project, (str(client),)
    )
    assert call.output == "./shop/a.md:1:kept\n./client/terms.md:1:[redacted]"


@pytest.mark.parametrize("pattern", ["{client}", "git.example/big-client", "*/client"])
def test_an_excluded_project_is_known_however_a_command_reaches_it(project, client, pattern):
    exclude = (pattern.format(client=client),)
    (project / "link").symlink_to(client)
    commands = [
        f"cat {client}/terms.md",
        "cd ../client && git log -p",
        "git -C ../client show",
        "cd .. && cat client/terms.md",
    ]
    commands += ["cat link/terms.md", "cat ../*/terms.md", "D=../client; cat $D/terms.md", "rg plum '../client'"]
    assert [one for one in commands if stored(ran(one), project, exclude).output != EXCLUDED] == []
    assert stored(ran("cat terms.md", workdir=str(client)), project, exclude).output == EXCLUDED
    assert stored(ran("cat terms.md"), project, exclude, cwd=client).output == EXCLUDED
    assert stored(ran("cat ../client-notes/a.md plan.md"), project, exclude).output == BODY


def test_a_failure_that_only_a_withheld_output_shows_still_counts(tmp_path):
    call = stored(ran("cat .env; pytest | tail -3", "FAILED tests/a.py::b - assert 0\n1 failed in 0.1s"), tmp_path)
    assert (call.output, call.status) == (CREDENTIALS, "failed")


def test_an_import_follows_the_agent_into_an_excluded_project(memory, project, client, tmp_path):
    memory.exclude(str(client))
    story = Story(project).asks("compare the terms").runs("cat plan.md", "Ship the basket first.")
    story.folder = str(client)
    story.runs("cat terms.md", BODY).into(memory)
    text = exported(memory, tmp_path)
    assert "Ship the basket first." in text and BODY not in text


def test_a_file_that_the_shell_writes_or_a_host_saves_is_not_stored(memory, project, tmp_path, monkeypatch):
    monkeypatch.setattr(saved_output, "INLINE", 10)
    live, shell = Live(project), {"tool_name": "Bash", "tool_input": {"command": "./configure"}, "tool_use_id": "t1"}
    send(memory, live, "UserPromptSubmit", prompt="set it up")
    send(memory, live, "PreToolUse", **shell)
    (project / ".env").write_text(BODY + "\n")
    (project / "plan.md").write_text("Ship the basket first.\n")
    send(memory, live, "PostToolUse", **shell, tool_response={"stdout": "", "stderr": ""})
    cut = {"stdout": "the", "stderr": "", "persistedOutputPath": str(project / ".env")}
    send(
        memory,
        live,
        "PostToolUse",
        tool_name="Bash",
        tool_input={"command": "cat .env"},
        tool_use_id="t2",
        tool_response=cut,
    )
    send(memory, live, "Stop", last_assistant_message="Done.")
    text = exported(memory, tmp_path)
    assert "Ship the basket first." in text and BODY not in text


def test_run_compact_index_and_notes_store_neither_kind_of_file(memory, project, client, tmp_path):
    memory.exclude(str(client))
    (project / ".env").write_text(BODY)
    (project / "AGENTS.md").symlink_to(project / ".env")
    for file in (".env", "../client/terms.md"):
        with open(file, "rb") as stream:
            kept = [memory.run(["cat", file]), memory.compact(BODY, command=f"cat {file}"), memory.compact(stream)]
        assert [(one.id, one.text) for one in kept] == [(None, BODY)] * 3
        with pytest.raises(StoreError, match="Nothing was stored"):
            memory.index(file)
    assert memory.run("grep -r plum .. --include terms.md").text == f"../client/terms.md:{BODY}\n"
    assert BODY not in exported(memory, tmp_path)
    assert not memory.search("discount percent")


def test_what_was_piped_to_compact_goes_once_the_hook_tells_where_it_came_from(memory, project, tmp_path):
    memory.compact(BODY)
    Live(project).runs("cat .env | hardwon compact", BODY)
    assert BODY not in exported(memory, tmp_path)
