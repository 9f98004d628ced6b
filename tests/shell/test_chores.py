import pytest

from hardwon.shell.chores import chore
from hardwon.shell.steps import steps


def chores(command):
    return [(one.purpose, one.command, one.whole) for step in steps(command) if (one := chore(step))]


@pytest.mark.parametrize(
    ("command", "purpose", "clean", "whole"),
    [
        ("timeout 60 uv run pytest -x -q --tb short 2>&1 | tail -20", "test", "uv run pytest", True),
        ("python -m pytest tests/test_a.py -k 'tax and vat'", "test", "python -m pytest", False),
        ("env GOCACHE=/tmp/go go test -race ./... -count=1 -timeout 300s", "test", "go test -race ./...", True),
        ("cargo clippy --all-targets -- -Dwarnings", "lint", "cargo clippy --all-targets -- -Dwarnings", True),
        ("cargo clippy -- -D warnings", "lint", "cargo clippy -- -D warnings", True),
        ("DB=sqlite make test > /tmp/out", "test", "DB=sqlite make test", True),
        ("pnpm -s check-types", "typecheck", "pnpm check-types", True),
        ("npx tsc --noEmit", "typecheck", "npx tsc --noEmit", True),
        (".venv/bin/ruff check .", "lint", ".venv/bin/ruff check .", True),
        ("(./gradlew build)", "build", "./gradlew build", True),
        ("./scripts/test.sh", "test", "./scripts/test.sh", True),
        ("bash scripts/test.sh", "test", "bash scripts/test.sh", True),
        ("docker compose exec web pytest", "test", "docker compose exec web pytest", True),
    ],
)
def test_a_chore_is_known_and_cleaned(command, purpose, clean, whole):
    assert chores(command) == [(purpose, clean, whole)]


@pytest.mark.parametrize(
    "command",
    ["echo 'npm test'", "git commit -F - <<EOF\nmake test\nEOF", "npm ci", "pytest --version", "test -f a", "'", ""],
)
def test_a_mention_is_no_chore(command):
    assert chores(command) == []
