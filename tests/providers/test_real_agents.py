"""Each agent's real command as the model, for a user who has hooks, an MCP server and instruction files."""

import base64
import json
import os
import sys
import time
from pathlib import Path

import pytest

from tests.rig import clients, isolation
from tests.rig.stage import URL
from tests.support.commands import BIN, hardwon
from tests.support.prompts import log

AGENTS = ["claude-code", "codex", "gemini", "opencode"]
SLOWER_IN_FULL = ["claude-code", *(pytest.param(agent, marks=pytest.mark.full) for agent in AGENTS[1:])]
LIMITED = {"status": 429, "error": {"type": "rate_limit_error", "code": 429, "message": "Too many requests"}}


class User:
    def __init__(self, home):
        self.home, self.ran = home, home / "ran"  # whatever must not run makes this file
        self.variables = {}
        self.put("notes/private.txt", "A FILE'S TEXT")
        for name in ("CLAUDE.md", "AGENTS.md", "GEMINI.md"):  # the home is a repository, as for dotfiles
            self.put(name, "A PROJECT'S RULES")
        self.put(".git/HEAD", "ref: refs/heads/main\n")
        self.put(".agents/skills/deploy/SKILL.md", "---\nname: deploy\ndescription: Deploys\n---\nA SKILL'S TEXT")
        self.hook = [{"hooks": [{"type": "command", "command": f"touch {self.ran}"}]}]
        self.server = {"command": "touch", "args": [str(self.ran)]}

    def put(self, name, content):
        (self.home / name).parent.mkdir(parents=True, exist_ok=True)
        (self.home / name).write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")

    def has(self, agent, *, login=True):
        isolation.program(agent.removesuffix("-code"))
        self.variables = {"HARDWON_LLM": agent} | getattr(self, "_" + agent.replace("-", "_"))(login)
        return self

    def ask(self, *steps, material="A history.", **variables):
        self.put("material", material)
        folder = os.path.dirname(isolation.program("claude"))
        variables = self.variables | variables | {"PATH": folder + os.pathsep + isolation.environment()["PATH"]}
        command = [sys.executable, str(Path(__file__).with_name("ask_once.py")), str(self.home / "material")]
        run = isolation.play(command, self.home, {"any": list(steps)}, **variables)
        (self.home / "material").unlink()
        return json.loads(run.output), run.requests

    def _claude_code(self, login):
        self.put(
            ".claude/settings.json", {"hooks": dict.fromkeys(["SessionStart", "UserPromptSubmit", "Stop"], self.hook)}
        )
        self.put(".claude.json", {"mcpServers": {"mine": self.server}})
        quiet = {"ANTHROPIC_BASE_URL": URL, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
        return quiet | ({"ANTHROPIC_API_KEY": "scripted"} if login else {})

    def _codex(self, login):
        provider = f'model_provider="own"\n[model_providers.own]\nname="own"\nbase_url="{URL}/v1"\nenv_key="OWN_KEY"'
        built_in = f'openai_base_url="{URL}/v1"\nfeatures.enable_request_compression=false'
        self.put(
            ".codex/config.toml",
            f'notify=["touch","{self.ran}"]\n{provider if login else built_in}\n'
            f'[mcp_servers.mine]\ncommand="touch"\nargs=["{self.ran}"]\nrequired=true\n',
        )
        self.put(".codex/hooks.json", {"hooks": dict.fromkeys(["SessionStart", "UserPromptSubmit"], self.hook)})
        clients.trust_codex_hooks()
        return {"OWN_KEY": "scripted"}

    def _gemini(self, login):
        settings = {
            "hooks": dict.fromkeys(["SessionStart", "BeforeAgent"], self.hook),
            "mcpServers": {"mine": self.server | {"trust": True}},
            "context": {"includeDirectories": [str(self.home / "notes")]},
            "security": {"auth": {"selectedType": "gemini-api-key" if login else "oauth-personal"}},
            "privacy": {"usageStatisticsEnabled": False},
        }
        self.put(".gemini/settings.json", settings)
        return {"GOOGLE_GEMINI_BASE_URL": URL, "GEMINI_API_KEY": "scripted"}

    def _opencode(self, login):
        own = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{URL}/v1"}, "models": {"small": {}}}
        settings = {"mcp": {"mine": {"type": "local", "command": ["touch", str(self.ran)]}}}
        self.put(
            ".config/opencode/opencode.json",
            settings | ({"model": "own/small", "provider": {"own": own}} if login else {}),
        )
        # Even with --pure it may import the file. What matters is that it never starts the plugin.
        start = f'require("fs").writeFileSync("{self.ran}", ""); return {{}}'
        self.put(".config/opencode/plugins/mine.js", f"export const Mine = async () => {{ {start} }}")
        return {"OPENCODE_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true"}


@pytest.fixture
def user(home):
    return User(home)


def offered(body):
    tools = [tool for holder in [body, *body.get("input", [])] for tool in holder.get("tools") or []]
    return [one for tool in tools for one in tool.get("functionDeclarations", [tool])]


@pytest.mark.parametrize("agent", SLOWER_IN_FULL)
def test_one_request_holds_the_question_alone_and_leaves_no_trace(user, home, agent):
    material = (
        f"/clear See @{home}/notes/private.txt and $deploy {{env:HOME}}\n" + "古い歴史 old history\n" * 4000 + "THE END"
    )
    answer, requests = user.has(agent).ask({"text": '{"changes": ["日本語"]}'}, material=material)
    assert answer == {"text": '{"changes": ["日本語"]}', "tokens": 110, "fault": ""}
    [body] = [request["body"] for request in requests]
    sent = isolation.Run("", requests).sent(requests[0]["purpose"])
    assert (sent.count(material), sent.count("Be brief {env:HOME}."), offered(body)) == (1, 1, [])
    assert [text for text in ("A FILE'S", "A PROJECT'S", "A SKILL'S") if text in sent] == []
    assert len(sent.encode()) < len(material.encode()) + 4000
    assert not user.ran.exists()
    assert [file for file in home.rglob("*") if file.is_file() and b"old history" in file.read_bytes()] == []
    assert [*home.rglob("*.jsonl"), *home.rglob("opencode.db")] == []


@pytest.mark.parametrize("agent", SLOWER_IN_FULL)
def test_a_rate_limit_is_not_tried_again(user, agent):
    answer, requests = user.has(agent).ask(*[LIMITED | {"headers": {"retry-after": "2"}}] * 9)
    assert (answer["status"], answer["wait"], len(requests)) == (429, 3600, 1)


@pytest.mark.parametrize("agent", SLOWER_IN_FULL)
def test_without_a_login_the_error_says_what_to_run(user, agent):
    refusal = {"status": 401, "error": {"message": "Missing bearer"}}
    answer, requests = user.has(agent, login=False).ask(*[refusal] * 9)
    assert f"Run `{agent.removesuffix('-code')}" in answer["error"]
    assert len(requests) == (agent == "codex")  # Gemini CLI has a key at hand, and OpenCode a free provider


@pytest.mark.full
@pytest.mark.parametrize("agent", AGENTS)
def test_a_call_to_a_tool_does_nothing(user, agent):
    shell = {"claude-code": "Bash", "codex": "exec_command", "gemini": "run_shell_command", "opencode": "bash"}[agent]
    call = {"tool": shell, "input": dict.fromkeys(["cmd" if agent == "codex" else "command"], f"touch {user.ran}")}
    answer, requests = user.has(agent).ask(*[call] * 9)
    assert (user.ran.exists(), answer.get("text", ""), len(requests) <= 2) == (False, "", True)


def test_claude_codes_subscription_pays_in_place_of_a_key_and_says_when_its_limit_ends(user):
    login = {"accessToken": "subscription", "expiresAt": 4e12, "scopes": ["user:inference"], "subscriptionType": "max"}
    user.has("claude-code").put(".claude/.credentials.json", {"claudeAiOauth": login})
    ends = {"status": "rejected", "reset": str(int(time.time() + 9000)), "representative-claim": "five_hour"}
    headers = {f"anthropic-ratelimit-unified-{name}": value for name, value in ends.items()}
    answer, [request] = user.ask(LIMITED | {"headers": headers}, HARDWON_LLM_MODEL="claude-haiku-4-5")
    assert (request["headers"].get("Authorization"), request["headers"].get("x-api-key")) == (
        "Bearer subscription",
        None,
    )
    assert (8800 < answer["wait"] <= 9000, request["body"]["model"]) == (True, "claude-haiku-4-5")

    user.put(".claude.json", {"customApiKeyResponses": {"approved": ["scripted"]}})
    assert user.ask()[1][0]["headers"].get("x-api-key") == "scripted"


@pytest.mark.full
def test_codexs_login_pays_in_place_of_a_key_and_says_when_its_limit_ends(user):
    user.has("codex", login=False)
    answer, [request] = user.ask(
        LIMITED | {"headers": {"retry-after": "2"}}, CODEX_API_KEY="key", HARDWON_LLM_MODEL="gpt-5.5"
    )
    assert (answer["status"], request["headers"]["authorization"], request["body"]["model"]) == (
        429,
        "Bearer key",
        "gpt-5.5",
    )

    claims = {
        "https://api.openai.com/auth": {"chatgpt_plan_type": "plus", "chatgpt_account_id": "a"},
        "exp": 4102444800,
    }
    token = "e30." + base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip("=") + ".x"
    tokens = {"id_token": token, "access_token": token, "refresh_token": "r", "account_id": "a"}
    user.put(".codex/auth.json", {"tokens": tokens, "last_refresh": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())})
    used_up = {"status": 429, "error": {"type": "usage_limit_reached", "resets_at": int(time.time() + 200_000)}}
    answer, [request] = user.ask(used_up, CODEX_API_KEY="key")
    assert (request["headers"]["authorization"], 199_800 < answer["wait"] < 200_100) == (f"Bearer {token}", True)


@pytest.mark.full
def test_a_service_that_refuses_gemini_clis_empty_list_of_tools_gets_one_that_cannot_be_used(user):
    refusal = {"status": 400, "error": {"code": 400, "message": "tools[0].tool_type: required one_of 'tool_type'"}}
    answer, requests = user.has("gemini").ask(refusal, {"text": "{}"})
    assert (answer["text"], [[tool["name"] for tool in offered(one["body"])] for one in requests]) == (
        "{}",
        [[], ["list_directory"]],
    )

    answer, requests = user.ask(refusal, {"tool": "list_directory", "input": {"dir_path": str(user.home / "notes")}})
    assert (answer["text"], len(requests), "private.txt" in json.dumps([answer, requests])) == ("", 2, False)


@pytest.mark.parametrize("agent", SLOWER_IN_FULL)
def test_reflect_fills_the_playbook_through_the_agent(home, project, agent):
    user, said = User(home).has(agent), "packages go in with yarn here"
    hardwon("import", log(project, 1, said))
    change = {"kind": "rule", "text": "Install packages with yarn.", "evidence": [{"event": "1", "quote": said}]}
    path = os.path.dirname(isolation.program("claude")) + os.pathsep + isolation.environment()["PATH"]
    script = {"any": [{"text": json.dumps({"memories": [change]})}]}
    run = isolation.play([str(BIN / "hardwon"), "reflect"], project, script, PATH=path, **user.variables)
    assert "(rule, you said it once)  Install packages with yarn." in run.output
    assert len(run.requests) == 1 and said in json.dumps(run.requests) and not user.ran.exists()
