import pytest

from hardwon.gates import checks
from hardwon.shell import purposes, wrappers
from hardwon.shell.chores import chore
from hardwon.shell.script import invocations
from hardwon.shell.steps import steps
from hardwon.text import failures

NEEDS = {"test": checks.TESTS, "lint": checks.LINT, "typecheck": checks.TYPES, "build": checks.BUILD}


def gates_met_by(command):
    calls = invocations(command)
    return {kind for kind, need in NEEDS.items() if any(checks.is_run(need, call, None) for call in calls)}


@pytest.mark.parametrize(
    ("command", "kind"),
    [
        ("bats test/", "test"),
        ("conda run -n lab python -m pytest", "test"),
        ("rtk bun run test", "test"),
        ("xvfb-run -a npx vitest run", "test"),
        ("./gradlew :app:testDebugUnitTest", "test"),
        ("nx run api:lint", "lint"),
        ("scripts/run-tests", "test"),
        ("node --test", "test"),
        ("mise exec -- shellcheck a.sh", "lint"),
        ("cargo check", "typecheck"),
        ("cmake --build out", "build"),
    ],
)
def test_gates_learning_and_hidden_failures_agree(command, kind):
    assert gates_met_by(command) == {kind}
    assert chore(steps(command)[0]).purpose == kind
    assert failures.hides_failure(f"{command} | tail", "not ok 1 adds tax", exit_code_known=True)


@pytest.mark.parametrize(
    "command",
    [
        "gcc a.c",
        "docker build .",
        "ruff format .",
        "ruff rule E501",
        "pre-commit install",
        "make run",
        "make deploy ENV=test",
        "make check-env",
        "cargo run -- test",
        "go run build",
        "npm ci",
        "npm install jest",
        "npm run analyze",
        "python manage.py check",
        "xcodebuild -showBuildSettings",
        "yamllint .",
        "test -f a",
        "/usr/bin/test -f a",
    ],
)
def test_these_pass_no_gate(command):
    assert gates_met_by(command) == set()


def test_a_runner_can_have_several_purposes():
    [call] = invocations("make lint test")
    assert [one.kind for one in purposes.of(call) if one.basis == "task"] == ["lint", "test"]


@pytest.mark.parametrize(
    ("command", "work"),
    [
        ("sudo -u ci env A=1 timeout 9 uv run --with x python3 -m pytest -x", "pytest -x"),
        ("docker compose exec -T web rspec", "rspec"),
        *((same, same) for same in ("pnpm run test", "python a.py -m x", "xargs kill", "ssh box ls", "uv sync")),
    ],
)
def test_launchers_are_skipped_and_nothing_else(command, work):
    assert " ".join(wrappers.launched(command.split())) == work
