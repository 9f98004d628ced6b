import pytest

from hardwon.text import failures

LOGGED = """12 | throw new Error("Card declined");
                ^
error: Card declined
      at <anonymous> (/shop/src/pay.test.ts:12:15)
"""
BIOME = """src/cart.ts format ━━━━━━━━━━━━━━━━

  × Formatter would have printed the following content:

Found 1 error.
error: script "lint" exited with code 1
"""
WARNING = """src/cart.tsx:10:5 lint/correctness/useExhaustiveDependencies ━━━━━━━━

  ! This hook misses a dependency.

  i React relies on hook dependencies.
    Failing to specify them can result in stale values.
error: script "lint" exited with code 1
"""


@pytest.mark.parametrize(
    ("output", "line"),
    [
        (LOGGED + "(fail) cart > adds tax [1.2ms]\n 3 pass\n 1 fail\n", "(fail) cart > adds tax [1.2ms]"),
        (LOGGED + " 3 pass\n 2 fail\n", "2 fail"),
        ("TypeError: logged\n 4 pass\n 0 fail\n" + BIOME, "src/cart.ts format: Formatter would have printed"),
        (LOGGED + " 0 fail\nsrc/a.ts(1,2): error TS2304: Cannot find name 'x'.", "src/a.ts(1,2): error TS2304"),
        (WARNING, "src/cart.tsx:10:5 lint/correctness/useExhaustiveDependencies: This hook misses"),
        ("--- FAIL: TestTax (0.01s)\nFAIL\nPASS\n", "--- FAIL: TestTax"),
        ("The following paths are ignored by git:\ndist\nhint: Use -f", "The following paths are ignored by git: dist"),
        ('> shop@1 x\nnpm error Missing script: "x"\nnpm error\n', 'npm error Missing script: "x"'),
        ("Traceback (most recent call last):\n  File \"a.py\"\nKeyError: 'URL'\n", "KeyError: 'URL'"),
        ("a:test: (pass) handles error 500\na:test: connect ECONNREFUSED ::1:5432", "connect ECONNREFUSED"),
        ("apps/web test: ✓ error page\napps/web test: TypeError: x is null\n ELIFECYCLE Test failed.", "TypeError: x"),
        ("api: starting\napi: loading\napi: KeyError: 'URL'\n", "KeyError: 'URL'"),
        ("db-1  | ready\napi-1  | panic: no config\n", "panic: no config"),
        ("stderr | a.test.ts > retries\nError: logged\n\n FAIL  b.test.ts > adds\nTypeError: real", "TypeError: real"),
        ("report.rb:14: KeyError: no ZONE\nmake: *** [report] Error 1", "report.rb:14: KeyError"),
        ("a.rb:3:in 'fetch': no ZONE (KeyError)\nrake aborted!", "a.rb:3:in 'fetch'"),
        ("./seed.sh\nStart the database first\nmake: *** [seed] Error 1", "Start the database first"),
        ("Makefile:3: *** ZONE is not set.  Stop.", "Makefile:3: *** ZONE"),
        ("thread 'a' (12) panicked at src/a.rs:1:2:\nboom\nerror: test failed, to rerun", "thread 'a' (12) panicked"),
        ("error: needless borrow\n --> src/a.rs:1:2\nerror: could not compile `a`", "src/a.rs:1:2: error: needless"),
        ('Traceback (most recent call last):\n  File "a.py"\napp.NoProfile: dev\nexit status 1', "app.NoProfile"),
        ("Error Coverage\tpass\t1s\nLint\tfail\t2s\n", "Lint fail"),
        ('import "errors"\nrg: README: No such file or directory', "rg: README"),
        ("<tool_use_error>String to replace is absent.\nString: x</tool_use_error>", "String to replace is absent."),
    ],
)
def test_the_error_is_the_line_that_made_the_command_fail(output, line):
    assert failures.error_line(output).startswith(line)


@pytest.mark.parametrize(
    ("command", "output", "hidden"),
    [
        ("pytest | tail", "=== 1 failed, 3 passed in 0.1s ===", True),
        ("bun run test | tail -5 && bun run lint | tail -1", ' 0 fail\nerror: script "lint" exited with code 1', True),
        ("uv run pytest | head", "error: Failed to spawn: `pytest`\nModuleNotFoundError: No module named 'x'", True),
        ("git push 2>&1 | tail", "fatal: The current branch a has no upstream branch.", True),
        ("wrap bun test 2>&1 | tail", "error: unrecognized subcommand 'bun'\n\nUsage: wrap", True),
        ("fd x | head", "zsh:1: command not found: fd", True),
        ("gh pr diff --stat | head", "unknown flag: --stat", True),
        ("pnpm test | tail", "api:test: (fail) cart > adds VAT", True),
        ("/bin/cat -A a | tail", "/bin/cat: illegal option -- A", True),
        ("cat old.log | head", "error: unrecognized subcommand 'bun'", False),
        ("bun run test | head -100", LOGGED, False),
        ("bun run test | grep error", "error: Card declined", False),
        ("pnpm test; echo", "ERROR: Failed parsing extensions\n", False),
        ("pytest | tail", "ValueError: logged\n=== 3 passed in 0.1s ===", False),
        ("cat build.log | tail", "error: old news", False),
    ],
)
def test_failures_behind_a_pipe(command, output, hidden):
    assert failures.hides_failure(command, output, exit_code_known=True) is hidden


SAME = [
    ["zsh:1: command not found: go", "bash: line 1: go: command not found", "/bin/sh: 1: go: not found"],
    ["zsh: command not found: rg"],
    ["zsh:1: no matches found: --include=*.go", "(eval):1: no matches found: --include=*.py"],
    ["zsh:1: no matches found: *.lock"],
    ["fatal: The current branch a/b has no upstream branch.", "fatal: The current branch c has no upstream branch."],
    ["src/a.ts format: Formatter would have printed", "lib/b.tsx format: Formatter would have printed"],
    ["a/x.go:3:1: undefined: fmt", "[lint] b/y.go:30:12: undefined: fmt"],
    ["E   ModuleNotFoundError: No module named 'yaml'", "ModuleNotFoundError: No module named 'yaml'"],
    ["ModuleNotFoundError: No module named 'toml'"],
    ["fatal: Unable to create '/a/b/.git/index.lock'", "fatal: Unable to create '/c/.git/index.lock'"],
    ["Error: connect ECONNREFUSED 127.0.0.1:5432", "Error: connect ECONNREFUSED ::1:5432"],
    ["Error: connect ECONNREFUSED 127.0.0.1:6379"],
    ["gh: HTTP 401"],
    ["gh: HTTP 404"],
    ["--- FAIL: TestTax (0.01s)", "--- FAIL: TestTax (12s)"],
    ["Error: listen EADDRINUSE 127.0.0.1:3000", "Error: listen EADDRINUSE 0.0.0.0:51234"],
]


def test_a_signature_is_shared_by_occurrences_of_one_error_and_by_no_other():
    signatures = [{failures.signature(line) for line in group} for group in SAME]
    assert [len(group) for group in signatures] == [1] * len(SAME)
    assert len(set().union(*signatures)) == len(SAME)


def test_an_exception_without_a_message_is_the_error():
    traceback = 'Traceback (most recent call last):\n  File "t.py", line 3\n    assert x\nAssertionError\n'
    assert failures.error_line(traceback).startswith("AssertionError")
