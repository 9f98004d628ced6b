"""What is shortened though nobody asked, and what never is."""

import json
import re

import pytest

from hardwon.core.model import ToolCall
from hardwon.outputs import unasked
from tests.outputs.reports import REPORTS, failing_run, noise, report

ID = "e" + "1" * 15
PASSING = noise(400) + "412 passed in 3.2s\n"
PREFIXES = [
    "{}:test: ",
    "@shop/{}:ruff:fix: ",
    "packages/{} test: ",
    "{}: ",
    "{}-1  | ",
    "{}   | ",
    "[{}]: ",
    "2026-03-01T10:00:00.1234567Z {}:e2e: ",
    "[2026-03-01T10:00:00.123Z] [{}] ",
    "10:00:00 {}.1 | ",
]


def shortened(command, output, exit_code=0, shown=0, action="shell"):
    call = ToolCall("Bash", action, command, {}, (), "", output, "failed" if exit_code else "ok", exit_code)
    return unasked.shortened(ID, call, output, shown)


NOISY = """
pytest -v 2>&1 || true
cd web && CI=1 npm test
source .venv/bin/activate && python -m pytest tests/test_cart.py -x -q
uv run --with x pytest | tee run.log
pnpm --filter api test
pnpm -r lint
pnpm vitest run
npx turbo run build --filter=web
npx nx run-many -t test
yarn workspaces foreach -A run test
cargo fmt --all && cargo test -p shop --features a
go test -race ./...
make -k -j 8 clean all test
make
./gradlew :app:test
mvn -B clean verify
bash scripts/build.sh
docker compose run --rm web pytest
docker compose up --exit-code-from tests
docker build -t shop .
npm ci && npm run build
pip install -r requirements.txt
sudo apt-get install -y jq
bash -lc 'ruff check . && mypy src'
npm run test:unit
"""
ASKED_FOR = """
psql -c 'select * from plans'
git log --oneline
rg -n price
gh pr view 3 --comments
kubectl logs web
docker compose logs
python report.py
python test_scratch.py
./scripts/check-orders.sh
npm run check-migrations
npm run report
npm start
cargo run -- test
make test report
make -n
mvn dependency:tree test
pip install --dry-run flask
npm install --json
pytest; git diff --stat
npm run build && ls -R dist
npm run build && node dist/query.js
pytest > run.log; tail -200 run.log
pytest; echo "$REPORT"
pytest | tail -200
pytest 2>&1 | grep PASSED
pytest -k refund
pytest tests/test_cart.py::test_total
make test ARGS='-k refund'
go test -run Refund ./...
cargo test -p shop refund
npm test -- -t refund
pytest -sv
pytest --collect-only
pytest --cov=shop
pytest --durations=0
npm run test:coverage
cargo llvm-cov test
go test -bench=. ./...
go test -json ./...
eslint -f json .
ruff check --output-format=json
ruff rule --all
cargo fmt
cargo fmt --check && cargo test
prettier src/a.ts
gcc -E a.c
tsc --listFiles
hardwon run -- pytest
"""


@pytest.mark.parametrize("command", NOISY.strip().split("\n"))
def test_tests_builds_linters_and_installers_are_shortened(command):
    made = shortened(command, PASSING)
    assert "412 passed" in made.digest
    assert len(made.digest) < len(PASSING) / 5
    assert ID in made.reference


@pytest.mark.parametrize("command", ASKED_FOR.strip().split("\n"))
def test_all_else_is_never_replaced_aged_or_wrapped(command):
    assert shortened(command, PASSING) == (None, "")
    assert unasked.wrapped(command, "H") is None


@pytest.mark.parametrize("action", ["search", "read", "other"])
def test_other_tools_results_stay(action):
    assert shortened("pytest", PASSING, action=action) == (None, "")


def test_json_or_a_patch_stays_though_a_check_printed_it():
    rows = json.dumps([{"file": f"a{n}.js", "messages": []} for n in range(300)], indent=1)
    assert shortened("npm run lint", f"\n> shop@1 lint\n> eslint .\n\n{rows}") == (None, "")
    assert shortened("make lint", "--- a/x\n+++ b/x\n@@ -1,2 +1,2 @@\n" + "+word\n" * 900) == (None, "")


def test_what_the_line_echoes_is_kept():
    output = f"{noise(400)}status 7\n{noise(400)}"
    assert "\nstatus 7\n" in shortened('make build; echo "status $?"; make test', output).digest


@pytest.mark.parametrize("prefix", PREFIXES)
@pytest.mark.parametrize("name", REPORTS)
def test_a_failure_is_kept_behind_a_prefix_among_another_tasks_lines(name, prefix):
    text, needed = report(name)
    other = iter(noise(2000).splitlines())
    rows = []
    for line in (noise(30) + text + noise(30)).splitlines():
        rows += [prefix.format("api") + line, *(prefix.format("web") + next(other) for _ in range(5))]
    short = shortened("pnpm test", "\n".join(rows), 1).digest
    assert [line for line in needed if line not in short] == []


def test_one_message_from_two_packages_is_two_failures():
    rows = [f"{name}:lint: src/index.ts(1,1): error TS2304: Cannot find name 'x'.\n" for name in ("api", "web")]
    short = shortened("pnpm lint", noise(300) + noise(300).join(rows) + noise(300)).digest
    assert all(row in short for row in rows)


@pytest.mark.parametrize(
    "form",
    [
        "FAILED tests/test_cart.py::test_{0} - assert {0} == 0",
        "AssertionError: the booking ends on 2{0:03}-01-01",
        "Error: no answer after {0}ms",
        "shard {0} could not be opened",
        "src/a.js:{0}:1: warning: unused variable",
    ],
)
def test_hundreds_of_failures_are_all_kept_in_a_run_of_many_thousand_lines(form):
    failures = [form.format(n) for n in range(300)]
    short = shortened("make check", "".join(f"{noise(30)}{line}\n" for line in failures)).digest
    assert [line for line in failures if line + "\n" not in short] == []


def test_a_linters_findings_keep_the_name_of_their_file():
    findings = "".join(f"  {n}:1  error  'v{n}' is not defined  no-undef\n" for n in range(1, 90))
    short = shortened("eslint .", f"{noise(900)}/shop/a.js\n{findings}\n/shop/b.js\n{findings}{noise(900)}", 1).digest
    assert len(re.findall("no-undef", short)) == 2 * 89
    assert "/shop/a.js" in short and "/shop/b.js" in short


def test_failures_that_the_host_could_not_show_leave_its_result_alone():
    output = "".join(f"{noise(9)}src/a.ts({n},1): error TS2339: No property 'p{n}'.\n" for n in range(650))
    assert shortened("tsc", output, shown=2300).digest is None
    assert shortened("tsc", output, shown=51_200).digest.count("error TS") == 650


def test_a_run_that_failed_for_no_reason_that_we_can_see_stays():
    assert shortened("make", noise(400), 2) == (None, "")


def test_findings_in_an_unknown_form_stay():
    findings = "".join(f"  {n}   Method Cart::step{n}() has no return type\n" for n in range(200))
    assert shortened("make lint || true", findings) == (None, "")
    assert shortened("make test || true", f"{findings}error: one that we know\nFound 201 errors\n") == (None, "")


def test_shellchecks_findings_keep_their_places():
    findings = [f"In bin/a.sh line {n}:\nrm $v{n}\n   ^-- SC2086 (info): Quote v{n}.\n" for n in range(40)]
    short = shortened("make lint", noise(900) + "\n".join(findings), 2).digest
    assert [finding for finding in findings if finding not in short] == []


def test_a_failure_never_ages_even_behind_exit_code_0():
    made = shortened("pytest || true", failing_run())
    assert made.digest and not made.reference


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("pytest -m 'a or b' tests/*.py 2>&1", "H run -- pytest -m 'a or b' tests/*.py 2>&1"),
        ("cd web && CI=1 npm test", "cd web && CI=1 H run -- npm test"),
        ("uv run pytest", "H run -- uv run pytest"),
        *((other, None) for other in ("pytest > out", "pytest; rm x", "pytest $(ls)", "pytest &", "npm ci")),
        *((other, None) for other in ("tsc --watch", "time pytest", "pytest\nls")),
    ],
)
def test_only_a_lone_check_is_wrapped(command, expected):
    assert unasked.wrapped(command, "H") == expected
