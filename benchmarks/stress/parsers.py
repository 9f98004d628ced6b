"""Every parser of text that we wrote, each as a function of one string, with a sample that it accepts.

A parser may refuse a text with a HardwonError. Any other exception is a fault.
"""

import contextlib
import io
import re
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from benchmarks.stress import pumping
from hardwon import agents
from hardwon.agents import patches
from hardwon.agents.codex import mcp as codex_mcp
from hardwon.agents.gptme import settings as gptme_config
from hardwon.agents.gptme import tools as gptme_tools
from hardwon.agents.installer import InstallTarget as Installation
from hardwon.agents.logfile import LogFile
from hardwon.agents.settings.json_edit import JsonDocument
from hardwon.agents.settings.yaml_list import YamlList
from hardwon.capture import places, sanitise
from hardwon.checkpoints import recap
from hardwon.claims import notes, safeguards, stance, statements
from hardwon.core import config, redact
from hardwon.core.errors import HardwonError
from hardwon.core.model import Place, ToolCall
from hardwon.exchange import framing
from hardwon.gates import exact, generalise, hazards, lifts, sentences, typed
from hardwon.gates.location import CallLocation
from hardwon.ledger import hunks, lines
from hardwon.lessons import files as lesson_files
from hardwon.memories import triggers
from hardwon.outputs import answers, command_lines, digest, noise, streams, views
from hardwon.reflection import batches as claims
from hardwon.shell import chores, script, sql
from hardwon.shell import steps as command_steps
from hardwon.shell.own_commands import own_commands
from hardwon.state import loops
from hardwon.tasks import files as task_files
from hardwon.teams import rules_file
from hardwon.text import entities, failures, markdown, passages, prompts, terms, timeframe
from hardwon.text.plain import clean

_NOW = 1_790_000_000
_SITE = CallLocation(Place("/srv/shop"), "/srv/shop", lambda place: "", live=False)


@dataclass(frozen=True)
class Parser:
    read: Callable[[str], object]
    sample: str
    modules: str  # an expression for the names of those whose regular expressions it runs

    @property
    def pieces(self):
        return re.findall(r"\w+|\s+|-{2,}|`{3}|\W", self.sample)

    @property
    def patterns(self):
        return [one.pattern for one in pumping.expressions() if re.match(self.modules, one.name)]

    def __call__(self, text):
        with contextlib.suppress(HardwonError):
            self.read(text)


PARSERS: dict[str, Parser] = {}


def parser(sample, modules, *, raw=False):
    """Unless `raw`, the parser comes after capture, which has taken out NULs and lone surrogates."""

    def register(read):
        PARSERS[read.__name__] = Parser(read if raw else lambda text: read(clean(text)), sample, modules)
        return read

    return register


@parser(
    'export API_KEY="abc123def456ghi789" <private>x</private> postgres://me:pw@db/x Bearer a.b.c', "redact", raw=True
)
def redaction(text):
    assert b"\0" not in sanitise.safe_text(text).encode()
    redact.redact_json({"token": text, "list": [text]})
    stream, data = streams.Redactor(), text.encode("utf-8", "surrogatepass")
    for start in range(0, len(data) + 1, 4096):
        list(stream.feed(data[start : start + 4096], last=start + 4096 > len(data)))


@parser(
    "how did we fix auth_token.py last week, since 2026-03-01 or 3 days ago in March? 数据库", r"text\.(t|ent|prompts)"
)
def query(text):
    terms.terms(text), entities.in_prose(text), entities.files_named(text), prompts.is_substantial(text)
    timeframe.find(text, _NOW), timeframe.as_of(text, _NOW), answers.words(text)


@parser("2026-03-01T10:00:00+02:00", r"text\.timeframe")
def time_bound(text):
    timeframe.parse_bound(text, _NOW, end=True)


@parser("1.5 hours", r"gates\.lifts")
def duration(text):
    lifts.seconds(text)


@parser("file src/cart.py", r"compaction\.recap")
def recap_query(text):
    recap.understood(text)


@parser("1-2", r"compaction\.views")
def line_range(text):
    views.line_range([b"one\ntwo\n"], text, 2)


@parser(r"t(w|o)+\b[a-z]{1,3}|two", r"compaction\.views")
def output_pattern(text):
    views.matches([b"one\ntwo\n"], text, 5)


@parser("Never run `git push --force` on main, or edit *.lock; use pnpm instead. Run tests before committing.", "gates")
def rule(text):
    form = sentences.compile_rule(text)
    assert type(form).from_json(form.to_json()) == form and str(form) is not None
    generalise.from_call(ToolCall("Bash", "shell", "git push -f origin main"), text, _SITE)


@parser("git push --force origin main", r"gates\.(ex|pattern|globs)|shell")
def gate_form(text):
    nothing = {"branches": [], "unless": [], "paths": [], "access": [], "tools": [], "needs": [], "instead": ""}
    for command, more in ((text, {}), ("", {"paths": [text]}), ("git push", {"branches": [text], "needs": [text]})):
        with contextlib.suppress(HardwonError):
            for pattern in exact.form(command, **nothing | more).patterns:
                for call in script.invocations("git push -f origin main; rm -r src/a.py"):
                    pattern.matches(call, _SITE)


@parser(
    "A=1 sudo -u x bash -c 'cd /a && rm -rf {b,c}' | xargs -n1 echo $(git push -uf) > o; f() { for x in a b; do "
    "psql -c \"drop table $x\"; done; }; f <<'EOF'\ntext\nEOF\n",
    r"shell|text\.(commands|chores|ent)|compaction\.(commands|noise|unasked)|capture\.sanitise|gates\.haz",
    raw=True,
)
def shell(text):
    for call in script.invocations(text):
        hazards.of(call, _SITE)


@parser("cd web && CI=1 npm run test -- --watch=false 2>&1 | tail -20", PARSERS["shell"].modules)
def command_meaning(text):
    [chores.chore(step) for step in command_steps.steps(text)]
    entities.in_command(text), noise.kinds(text), command_lines.checks(text), command_lines.essence(text)
    sanitise.is_own(ToolCall("Bash", "shell", text)), own_commands(f"hardwon {text}")


@parser("/* old */ DROP TABLE IF EXISTS a.b; delete from t where x = 'it''s' -- note\n$$x$$", r"shell\.sql")
def sql_statements(text):
    list(sql.statements(text))


@parser(
    'tests/a.py::b PASSED\n  File "a.py", line 3, in f\nE   KeyError: 1\nsrc/a.ts:1:2: error TS1: x\n1 failed in 2s\n',
    r"compaction|text\.(failures|digests)",
)
def compaction(text):
    padding = "collected line\n" * 300  # a small output is passed on unread
    for command, output in (("pytest", text + "\n" + padding), ("grep -rn x .", text), ("", text)):
        digest.of_text(output, digest.Origin("o1", command, 1))
    digest.gist(text)


@parser(PARSERS["compaction"].sample, r"text\.(failures|passages|ent)|continuity\.experience\.loops")
def tool_output(text):
    error = failures.error_line(text)
    failures.hides_failure("pytest | tail", text, exit_code_known=True), failures.other_causes(text)
    failures.signature(error), loops.beat(ToolCall("Bash", "shell", "pytest", output=text), error, 0)
    passages.of_call(ToolCall("Bash", "shell", "pytest", output=text, status="failed"), error)


@parser("No, from now on always use pnpm instead of npm, please. We decided on “B” because:\n```\nx\n```", "learning")
def prompt(text):
    list(statements.in_prompt(text)), list(notes.in_reply("Hardwon rule: " + text))
    safeguards.loosens(text[:400]), typed.thumb(text)


@parser("We prefer tabs over spaces in tests; don't use npm, use pnpm instead", r"learning\.beliefs\.stance")
def memory_text(text):
    stance.stance_of(text[:20_000])  # the longest memory


@parser("---\ntitle: x\n---\n# Notes\n@AGENTS.md\n\nSetext\n===\n```\n# code\n```\n<!-- c -->\n", r"text\.markdown")
def note_file(text):
    markdown.sections(text), markdown.is_lesson(text)


@parser(
    "---\nmatch:\n  keywords: [docker, 'a b']\n  patterns: ['x+']\n  files: ['**/*.{a,b}']\nstatus: active\ntags: [a]\n"
    "other: &a {b: *a}\n---\nUse compose.\n",
    r"text\.(front|lesson|markdown|triggers)",
)
def lesson_file(text):
    lesson = lesson_files.parse(text)
    triggers.Matcher({"id": lesson.triggers}).in_call("Bash", "shell", "docker x", ["a.b"])
    lesson_files.dump(lesson)


@parser(
    "---\nid: t1\nstate: open\nnext: test\ndepends: [a, b]\ncreated: 2026-03-01T10:00:00Z\n---\n# Title\n",
    r"text\.(front|task|markdown)",
)
def task_file(text):
    task_files.dump(task_files.parse(text))


@parser(
    '// mine\n{"hooks": {"Stop": [1.5e3, "\\u00e9", null,],}, /* c */ "b": true}\n', r"agents\.settings\.json", raw=True
)
def jsonc_settings(text):
    document = JsonDocument(text, "settings.json")
    document.append(["hooks", "Stop"], {"command": "ours"})
    entries = document.get(["hooks", "Stop"])
    assert entries[-1] == {"command": "ours"}
    document.remove(["hooks", "Stop", len(entries) - 1])


@parser("model: &m x  # mine\nread: [a.md,  # why\n  'b.md']\nother:\n  - *m\n", r"agents\.settings\.yaml", raw=True)
def yaml_settings(text):
    document = YamlList(text, "conf.yml", "read")
    document.append("ours.md")
    assert document.items[-1] == "ours.md"
    document.remove(len(document.items) - 1)


@parser(
    "*** Begin Patch\n*** Update File: a.py\n*** Move to: b.py\n@@ -1,2 +1,2 @@\n x = 1\n-y\n+z,\n*** End Patch\n"
    "<<<<<<< SEARCH\na\n=======\nb\n>>>>>>> REPLACE\n+++ c.py\n",
    r"agents\.patches|continuity\.ledger\.(hunks|lines)|text\.ent",
)
def patch(text):
    patches.from_envelope(text), patches.marked_pairs(text), entities.in_patch(text)
    list(hunks.sections(patches.from_diff("a.py", text), lambda name: name))
    list(hunks.parse(text.split("\n"))), lines.key(text), lines.numbered(text)


@parser(
    "<system-reminder>a</system-reminder><command-name>/x</command-name>"
    "<user_query>fix it</user_query>\n\n```a.py\nx\n```",
    r"agents\.(\w+\.messages|wrappers)",
    raw=True,
)
def user_message(text):
    for agent in ("claude_code", "codex", "cursor", "gemini", "pi"):
        import_module(f"hardwon.agents.{agent}.messages").classify(text)
    import_module("hardwon.agents.gptme.events").classify(text)


@parser(
    'a\n```shell\nls\n```\n<tool-use>\n<save args=\'a\'>b</save>\n</tool-use>\n@shell(c1): {\n"command": "ls"\n}\n',
    r"agents\.gptme\.tools",
    raw=True,
)
def gptme_reply(text):
    gptme_tools.split(text)


@parser(
    'Here: ```json\n{"memories": [{"kind": "fact", "text": "Uses Redis", "quote": "we use redis"}]}\n```',
    r"learning\.refl",
    raw=True,
)
def model_answer(text):
    for read in (claims.in_answer, claims.in_batch):
        with contextlib.suppress(HardwonError):
            [claims.change(entry) for entry in read(text)]


@parser("ssh://git@example.com:22/team/shop.git", r"capture\.places")
def remote_and_path(text):
    places.remote_name(text), places.relative(text, places.normal(text), "/srv/shop")


@parser('exclude = ["~/a", "b/*"]  # mine\nbrief_tokens = 800\nworker = "off"\n', "config", raw=True)
def own_settings(text):
    with _saved("config.toml", text) as path:
        config.save(config.load(path.parent, {}), "brief_tokens", 900)


@parser(
    "# aider chat started at 2026-03-01 10:00:00\n\n> Aider v0.8\n#### fix it  \n\na.py\n```\n"
    "<<<<<<< SEARCH\na\n=======\nb\n>>>>>>> REPLACE\n```\n> Applied edit to a.py  \n"
    "#### /run ls  \n> Add 2 lines of output to the chat? [Yes]: y\n",
    r"agents\.aider",
    raw=True,
)
def aider_log(text):
    with _saved(".aider.chat.history.md", text) as path:
        list(agents.log_formats()["aider"].read(LogFile(path)))


@parser(
    "user:\n<timestamp>Sunday, Mar 1, 2026, 10:00 AM (UTC+2)</timestamp>\n<user_query>\nfix it\n</user_query>\n\n"
    "assistant:\n[Thinking] so\n[Tool call] Shell\n  command: ls\n\n[Tool result] Shell\nok\n",
    r"agents\.cursor",
    raw=True,
)
def cursor_log(text):
    with _saved("transcript.txt", text) as path:
        list(agents.log_formats()["cursor"].read(LogFile(path)))


@parser(
    'model = "x"  # mine\n[mcp_servers.other]\ncommand = "a"\nargs = [1, {b = 2}]\n', r"agents\.codex\.mcp", raw=True
)
def codex_settings(text):
    with _saved("config.toml", text) as path:
        site = Installation({"CODEX_HOME": str(path.parent), "HOME": str(path.parent)}, path.parent / "hardwon")
        for change in codex_mcp.install(site):
            path.write_bytes(change.after)
        codex_mcp.checks(site), codex_mcp.uninstall(site)


@parser(
    '[plugins]\npaths = ["a"]  # mine\n[mcp]\nenabled = false\n[[mcp.servers]]\nname = "other"\nargs = [1]\n',
    r"agents\.gptme\.settings",
    raw=True,
)
def gptme_settings(text):
    with _saved("config.toml", text) as path:
        for change in gptme_config.Settings(path).install(Path("/srv", gptme_config.PLUGIN), ["/srv/hardwon-mcp"]):
            path.write_bytes(change.after)
        gptme_config.Settings(path).uninstall()


@parser(
    '# ours\n[[rule]]\ntext = "No force."\ncommand = ["git push -f"]\nbranch = "main"\n\n[[rule]]\npath = "*.lock"\n'
    '[[rule]]\ntext = "b"\n'
    """form = '{"patterns": [{"program": "rm"}], "needs": [], "instead": "", "grave": false}'\n""",
    r"exchange\.rules_file",
    raw=True,
)
def team_rules(text):
    with _saved("rules.toml", text) as path:
        rules = rules_file.parse(document := rules_file.read(path))
    assert [rules_file.Rule.from_json(rule.to_json()) for rule in rules] == rules
    added = rules_file.Rule("Keep migrations reversible.", None)
    assert set(rules_file.parse(rules_file.with_rules(document, [added]))) == {*rules, added}


def _small_export():
    writer = framing.ExportWriter(stream := io.BytesIO(), {})
    writer.add("forgotten", {"id": "m123456", "at": 1})
    writer.end()
    return stream.getvalue().decode()


@parser(_small_export(), r"exchange\.framing", raw=True)
def export_lines(text):
    with _saved("export.jsonl", text) as path:
        framing.is_export(path), framing.verified(path), list(framing.records(path))


@contextlib.contextmanager
def _saved(name, text):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_bytes(text.encode("utf-8", "surrogatepass"))
        yield Path(folder, name)
