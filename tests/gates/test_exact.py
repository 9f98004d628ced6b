"""The exact form: each kind of rule, with the calls that break it and their look-alikes."""

import pytest

from hardwon.agents.claude_code.tools import tool_call
from hardwon.agents.codex.tools import requested
from hardwon.core.errors import InvalidInput
from hardwon.core.model import ToolCall
from hardwon.gates.exact import form
from hardwon.gates.gate import Form
from tests.support.commands import git, hardwon_json
from tests.support.gates import ROOT, Agent, wrong

LOG = r"console\.log\("


def edit(path, old, new):
    return tool_call("Edit", {"file_path": f"{ROOT}/{path}", "old_string": old, "new_string": new})


def patch(path, *lines):
    return "\n".join(["*** Begin Patch", f"*** Update File: {path}", "@@", *lines, "*** End Patch"])


def diff(path, *lines):
    return "\n".join(["git apply <<'EOF'", f"--- a/{path}", f"+++ b/{path}", "@@ -1 +1 @@", *lines, "EOF"])


CASES = {
    "added lines": (
        form(adds=LOG, paths="src/", except_paths="*.test.ts", except_text="keep-log"),
        [
            edit("src/a.ts", "return 1", "console.log(1)\nreturn 1"),
            edit("src/a.ts", "console.log(1)", "console.log(1)\nconsole.log(2)"),
            requested("apply_patch", patch("src/a.ts", " a", "+console.log(1)")),
            f"apply_patch <<'EOF'\n{patch('src/a.ts', '+console.log(1)')}\nEOF",
            diff("src/a.ts", "-a", "+console.log(1)"),
            "echo 'console.log(1)' >> src/a.ts",
            "cd src && printf '%s\\n' a 'console.log(1)' > a.ts",
            "printf 'a\\n%s(%d)\\n' console.log 1 > src/a.ts",
            "cat > src/a.ts <<'EOF'\nconsole.log(1)\nEOF",
            "cat <<EOF | sudo tee -a src/a.ts >/dev/null\nconsole.log($n)\nEOF",
            "{ echo 'console.log(1)'; echo b; } > src/a.ts",
            "(echo 'console.log(1)') >> src/a.ts",
            "sed -i '' '1s/^/console.log(1)/' src/a.ts",
            "echo 'console.log(1)' > /tmp/new && mv /tmp/new src/a.ts",
            "echo 'console.log(1)' | cat - src/b.ts > src/a.ts",
            diff("src/a.ts", "+console.log(1)").replace("git apply", "cat > /tmp/p") + "\npatch -p1 < /tmp/p",
            edit("src/a.ts", "a", "++ b\nconsole.log(1)"),
            "sed -i 's/debug(/console.log(/g' src/a.ts",
            "sed -i '/return/i\\  console.log(1)' src/a.ts",
            "perl -pi -e 's|debug\\(|console.log(|' src/a.ts",
        ],
        [
            edit("src/a.ts", "console.log(1)\nreturn 1", "return 1"),
            edit("src/a.ts", "console.log(1)", "  console.log(2)"),
            edit("src/a.ts", "a", "console.log(1) // keep-log"),
            edit("src/a.test.ts", "a", "console.log(1)"),
            edit("scripts/a.ts", "a", "console.log(1)"),
            requested("apply_patch", patch("src/a.ts", " console.log(1)", "+b")),
            diff("src/a.ts", "-console.log(1)", "+a"),
            "grep -rn 'console.log(' src/ > src/found.txt",
            "echo 'console.log(1)'; echo b > src/a.ts",
            "sed -i '/console.log(/d' src/a.ts",
            "sed -i 's/console\\.log(/debug(/' src/a.ts",
            "sed -i 's/console\\.log(a/console.log(b/' src/a.ts",
            "cat src/a.ts",
            "echo 'console.log(1)' 2> src/errors.txt",
        ],
    ),
    "forbidden in a message": (
        form(message="(?i)^co-authored-by"),
        [
            "git commit -m \"$(cat <<'EOF'\nAdd VAT\n\nCo-Authored-By: Bot\nEOF\n)\"",
            "git commit -am 'Add VAT' -m 'co-authored-by: Bot'",
            "git commit -m 'Add VAT' --trailer 'Co-authored-by: Bot'",
            "git commit -F - <<EOF\nAdd VAT\n\nCo-Authored-By: Bot\nEOF",
            "printf 'Add\\n\\nCo-Authored-By: Bot' > /tmp/m && git commit -F /tmp/m",
        ],
        ["git commit -m 'Ban Co-Authored-By lines'", "git log --grep Co-Authored-By", "git commit --amend --no-edit"],
    ),
    "demanded of a message": (
        form(message_must="^(feat|fix): ", except_text="^Revert "),
        ["git commit -m 'Add VAT'", "git commit -m 'Costs $5' -m 'fix: x'"],
        [
            "git commit -m 'feat: VAT' -m Body",
            'git commit -m "$MSG"',
            "git commit",
            "git commit -m 'Revert x'",
            "git commit --amend --no-edit --trailer 'A: b'",
            "git commit --fixup HEAD -m more",
        ],
    ),
    "another command's message": (
        form("gh pr create", message="Generated with"),
        ["gh pr create -t VAT -b 'Generated with a bot'", "echo Generated with | gh pr create -F -"],
        ["gh pr create -t VAT -b Adds", "git commit -m 'Generated with'"],
    ),
    "branch names": (
        form(branch_name_must="^(feat|fix)/"),
        [
            "git checkout -b vat",
            "git switch -c vat",
            "git branch vat main",
            "git branch -m fix/a b",
            "git worktree add -b b ..",
        ],
        [
            "git checkout -b feat/vat main",
            "git checkout main",
            "git branch -D vat",
            "git branch --list 'v*'",
            "git branch --contains abc",
            "git branch -m vat fix/vat",
            "git switch -c $NAME",
            "git branch -u origin/a a",
        ],
    ),
    "an excepted command": (
        form("git stash", except_commands="git stash -m keep*"),
        ["git stash -m a"],
        ["git stash push -m keep-1"],
    ),
    "an excepted branch": (
        form("git push", except_branches="feature/*"),
        ["git push origin main", "git push --all", "git push origin feature/x main"],
        ["git push", "git push origin feature/y"],
    ),
    "a command's excepted paths": (
        form("rm -r", except_paths=["build/", "/tmp/"]),
        ["rm -rf src", "rm -rf build src", "rm -rf build/../src"],
        ["rm -rf build", "rm -rf build/a /tmp/b"],
    ),
    "an excepted path": (
        form(paths=".env*", access="read", except_paths=".env.example"),
        ["cat .env.example .env"],
        ["cat .env.example"],
    ),
    "an excepted tool": (
        form(tools="mcp__db__*", except_tools="mcp__db__read*"),
        [ToolCall("mcp__db__drop")],
        [ToolCall("mcp__db__read_rows")],
    ),
    "all stash but": (form("git stash", except_commands="git stash list"), ["git stash pop"], ["git stash list"]),
    "any operand": (form("npm install *", ask=True), ["npm i -D dayjs"], ["npm install", "npm i --silent"]),
}


@pytest.mark.parametrize(("gate", "stopped", "spared"), CASES.values(), ids=CASES)
def test_a_form_meets_what_breaks_it_and_no_look_alike(gate, stopped, spared):
    assert not wrong(Form.from_json(gate.to_json()), stopped, spared)


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"adds": ".only("}, "backslash"),
        ({"adds": "a(?!b)"}, "look-around"),
        ({"adds": "a|"}, "matches any text"),
        ({"finish": True}, "takes `needs`"),
        ({"paths": "a", "except_text": "b"}, "excepted text"),
        ({"paths": [1]}, "must be text"),
        ({"path": "a"}, "no part `path`"),
        ({"ask": True}, "needs a command"),
        ({"command": "git -C *"}, "every use of git"),
    ],
)
def test_a_part_that_could_not_work_is_refused(parts, cause):
    with pytest.raises(InvalidInput, match=cause):
        form(**parts)


def test_writing_a_whole_file_adds_only_what_it_did_not_hold(project):
    hardwon_json("gate", "add", "--adds", LOG)
    (file := project / "a.ts").write_text("console.log(1)\r\n")
    agent = Agent(project)
    assert agent.decision(tool="Write", file_path=str(file), content="b\nconsole.log(1)\n") == ""
    assert agent.decision("echo 'console.log(1)' > a.ts") == ""
    assert agent.decision("echo 'console.log(1)' >> a.ts") == "deny"
    assert agent.decision("sed -i 's/b/console.log(2)/' *.ts") == "deny"
    (project / "p.diff").write_text("--- a/a.ts\n+++ b/a.ts\n@@\n+console.log(2)\n")
    assert [agent.decision(line) for line in ("git apply p.diff", "mv a.ts b.ts")] == ["deny", ""]
    decision, reason = agent.before(tool="Write", file_path=str(file), content="console.log(1)\nconsole.log(2)\n")
    assert (decision, "Found: `console.log(2)`" in reason) == ("deny", True)


def test_new_files_and_edits_on_a_branch(project):
    hardwon_json("gate", "add", "--path", "*.md", "--access", "create")
    hardwon_json("gate", "add", "--path", "src/", "--branch", "main")
    (project / "old.md").touch()
    agent, lines = Agent(project), ["echo a > new.md", "echo a > old.md", "echo a > src/a.py"]
    assert list(map(agent.decision, lines)) == ["deny", "", "deny"]
    git(project, "switch", "-c", "fix")
    assert list(map(agent.decision, lines)) == ["deny", "", ""]


def test_a_gate_that_asks_says_so_and_yields_to_one_that_blocks(memory, project):
    gate = memory.add_gate("git push", ask=True)
    memory.add_gate("git push --force")
    assert (gate.state, gate.rule) == ("ask", "Ask before `git push`.")
    assert [memory.check(line).decision for line in ("git push", "git push -f")] == ["ask", "block"]
    assert [Agent(project).decision(line) for line in ("git push", "git push -f")] == ["ask", "deny"]
