"""Whether all that a command line prints is known to be noise: tests, builds, linters and installers, and no more.

Only then may Hardwon shorten it unasked. What is in doubt is no noise.
"""

import re
from collections.abc import Iterator

from hardwon.outputs.command_lines import parts
from hardwon.shell import purposes
from hardwon.shell.invocation import UNKNOWN, Invocation
from hardwon.shell.purposes import Kind, Purpose

# These print nothing but their own errors.
_QUIET = {">", ":", "true", "false", "exit", "set", "unset", "cd", "pushd", "popd", "sleep", "wait", "ulimit", "yes"}
_QUIET |= {"mkdir", "rm", "cp", "mv", "ln", "touch", "chmod", "tee", "xcpretty", "xcbeautify"}
_SETS_UP = re.compile(r"(?:source|\.) \S*(?:activate|env|nvm\.sh)$|(?:nvm use|conda activate|git add|cargo clean)\b")
_OTHER_TASKS = {"clean", "all"}
_REPORT = r"cov(?:erage)?|bench\w*|list|report|analy[sz]e|stats|profile|debug|dry|diff|print|show|json|size|watch"
_REPORT_TASK = re.compile(rf"(?<![a-z])(?i:{_REPORT})(?![a-z])|(?:Coverage|Report|Bench)")
# Options with which a run lists, explains, measures or shows something.
_ASKS = re.compile(
    r"""-{1,2}(?:(?:code-?)?cover\w*|cov|bench\w*|list\w*|print\w*|show\w*|explain\w*|trace\w*|dump\w*|dry\w*|json
        |collect\w*|durations|profile(?=-)|stat(?:istic)?s|timings|diff|(?:extended)?diagnostics|fixtures|markers
        |setup-(?:plan|show|only)|no-?capture|capture|disable-?console-?intercept|log-cli-level|debug|pdb|simulate
        |analy[sz]e|graph|gcflags|report(?!er|-unused)|enableCodeCoverage)(?:-|$)""",
    re.VERBOSE | re.IGNORECASE,
)
_SHORT_ASKS = {
    "pytest": r"-[vqx]*s[vqx]*|-r\w*[APp]\w*",
    "tox": "-l|-a|-av",
    "nox": "-l",
    "ctest": "-N",
    "ninja": "-t|-n",
    "go": "-n|-x",
    "make": "-p|-d",
    "apt": "-s",
    "cmake": "-L.*|-E|-P",
    **dict.fromkeys(["gcc", "g++", "cc", "c++", "clang", "clang++"], r"-E|-S|-MM?|-H|-v|-###|-Xclang|-f\w+-report"),
}
_DATA_FORMAT = re.compile(r"(?i)\s-[\w-]*(?:format|reporter|output|f|o)[= ](?:json|xml|junit|sarif|csv|checkstyle)")
# Tests chosen by name: the agent is looking into those, and wants what they print.
_CHOOSES = re.compile(
    r"-(?:k|t|g|run|Dtest|only-testing:.*)|--(?:grep|fgrep|tests|filter|example|name|lf|last-failed)"
    r"|--test-?[Nn]ame-?[Pp]attern|--(?:gtest|test)_filter|[^-].*::.*|\S+\.(?:rb|exs):\d+"
)
_CHOOSES_NO_TESTS = {"pnpm": "--filter", "turbo": "--filter", "bun": "--filter", "nx": "-t", "make": "-k"}
_FORMATS_TO_STDOUT = {"prettier", "gofmt", "gofumpt", "clang-format"}


def kinds(command: str) -> set[Kind]:
    """What the line runs. Empty unless all that it prints is noise."""
    found: set[Kind] = set()
    for call in _working(parts(command)):
        if known := _noisy(call):
            found.update(one.kind for one in known)
        elif not _is_quiet(call):
            return set()
    return found - {"format"}  # a formatter may come along, but is no reason to shorten


def echoed(command: str) -> re.Pattern[str] | None:
    """Matches the lines that the command itself prints between its runs, as `echo "exit: $?"` does."""
    said = (" ".join(call.words).strip() for call in parts(command) if call.program == "echo" and not call.feeds)
    forms = [r"\d+".join(map(re.escape, words.split("$?"))) for words in said if words]
    return re.compile("|".join(forms)) if forms else None


def _working(line: list[Invocation]) -> Iterator[Invocation]:
    """Without the wrappers, and without what a known program goes on to run."""
    within: tuple[str, ...] = ()
    for call, following in zip(line, [*line[1:], None], strict=False):
        if within and call.via[: len(within)] == within and call.via != within:
            continue
        runs_more = following is not None and following.via[:-1] == call.via != ()
        is_known = bool(_sure(call)) or _is_quiet(call) or call.program in ("hardwon", "watch")
        within = call.via if is_known else ()
        if is_known or not runs_more:
            yield call


def _sure(call: Invocation) -> list[Purpose]:
    """A task's name is taken at its word. A script's must be exact: `check-orders.sh` may well be a query."""
    return [
        one
        for one in purposes.of(call)
        if one.basis in ("tool", "task") or (one.basis == "part" and one.word and _is_plain_part(one))
    ]


def _is_plain_part(one: Purpose) -> bool:
    if one.kind == "check" or one.word.startswith("verify"):  # `check:lint`, but not `check-migrations`
        return bool(re.search(r"[:_-](?:all|ci|tests?|lint|types?|format|fmt|style|build)$", one.word))
    return not _REPORT_TASK.search(one.word)


def _noisy(call: Invocation) -> list[Purpose]:
    known = _sure(call)
    named = {one.word for one in known} | _OTHER_TASKS
    if not known or (known[0].basis != "tool" and not named.issuperset(purposes.tasks(call))):
        return []
    # A task is handed its options in one word: `make test ARGS="-k tax"`.
    words = [piece for word in call.arguments for piece in re.split(r"\s+|=", word)]
    short = _SHORT_ASKS.get(call.program, "(?!)")
    if any(_ASKS.match(word) or re.fullmatch(short, word) for word in words) or _DATA_FORMAT.search(call.text):
        return []
    if known[0].kind == "format" and not _rewrites(call):
        return []
    return [] if any(one.kind == "test" for one in known) and _chooses_tests(call, words) else known


def _rewrites(formatter: Invocation) -> bool:
    """Or else it prints a diff, or the formatted file."""
    if formatter.program in _FORMATS_TO_STDOUT:
        return bool(formatter.options.keys() & {"-w", "--write", "-i"}) and "-d" not in formatter.options
    return "--check" not in formatter.arguments and "check" not in " ".join(formatter.words[:2])


def _chooses_tests(call: Invocation, words: list[str]) -> bool:
    if call.program == "cargo":  # any operand is part of a test's name
        subcommands = ("test", "nextest", "insta", "run")
        operands = [word for at, word in enumerate(call.words) if at not in call.loose or call.loose[at] == "--lib"]
        return any(word not in subcommands and not word.startswith("-") for word in operands)
    if (own := _CHOOSES_NO_TESTS.get(call.program)) and own in {word.partition("=")[0] for word in call.arguments}:
        words = [word for word in words if word != own]
    return any(map(_CHOOSES.fullmatch, words))


def _is_quiet(call: Invocation) -> bool:
    if call.program == "echo":
        words = " ".join(call.words)
        return bool(call.feeds) or not re.search(rf"[{UNKNOWN}*\\\n]", words.replace("$?", ""))
    if call.program == "cat":  # at the end of a pipe, to turn a pager or colours off
        return not call.arguments and not call.files
    if call.program in _QUIET:
        reads = call.program == ">" and any(access == "read" for access, _ in call.files)
        return not reads and not call.options.keys() & {"-v", "--verbose"}
    return bool(_SETS_UP.match(call.text))
