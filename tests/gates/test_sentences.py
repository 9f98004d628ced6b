"""Rules in plain words: each with commands that it must stop, and look-alikes that it must not."""

import random

import pytest

from hardwon.core.model import ToolCall
from hardwon.gates.samples import Sample, example, meets
from hardwon.gates.sentences import compile_rule, is_rule
from hardwon.playbook.actions import STARTER_RULES
from tests.support.gates import ROOT, stops, wrong

FORCE_MAIN = ["git push -f origin main", "git push origin +main"], ["git push -f", "git push origin main"]
NPM = ["npm install", "npm i -D left-pad", "cd web && npm ci"], ["pnpm install", "echo npm", "cat .npmrc", "npm -v"]
DESTROY = (
    ["terraform destroy", "terraform -chdir=infra destroy --auto-approve", "terraform apply -destroy"],
    ["terraform plan -destroy", "terraform apply", "terraform destroy -help", "grep 'terraform destroy' README.md"],
)
GENERATED = (
    [
        "echo x > generated/a.py",
        "cd generated && echo x >> a.py",
        "sed -i.bak s/a/b/ src/generated/a.py",
        "date | tee -a ./generated/a",
        "cp a.py generated/",
        f"cat <<EOF > {ROOT}/generated/a\nx\nEOF",
    ],
    [
        "cat generated/a.py > /tmp/a",
        "sed s/a/b/ generated/a.py",
        "cp generated/a.py .",
        "echo x > not_generated/a.py",
        "echo x > generated.md",
        "echo x > /tmp/generated/a",
        "echo 'x > generated/a'",
        "make generate 2>&1",
    ],
)
COMMIT = ["git commit -m x", "pytest; git commit -m x", "pytest | tail && git commit"], ["pytest && git commit", "ls"]
PIP = ["pip install x", "pip3 install x", "python3 -m pip install x"], ["uv pip install x", "uv add x", "pipx list"]

RULES = {
    "Never force-push to main": FORCE_MAIN,
    "NEVER force push to the main branch!": FORCE_MAIN,
    "Don’t force-push `main`, it rewrites shared history.": FORCE_MAIN,
    "No force pushes to main or master": FORCE_MAIN,
    "Force-pushing to main is forbidden": FORCE_MAIN,
    "You must not ever run `git push --force` on main": FORCE_MAIN,
    "Never force-push to main; feature branches are fine.": FORCE_MAIN,
    "- **Never** git push -f origin main": FORCE_MAIN,
    "Never force-push to release branches": (["git push -f origin release/1.2"], ["git push -f origin main"]),
    "Never use `git push --force`; use `--force-with-lease` instead": (
        ["git push -f", "git push origin +x"],
        ["git push --force-with-lease"],
    ),
    "Never force push, use --force-with-lease": (["git push -f"], ["git push --force-with-lease"]),
    "Don't commit or push directly to main": (
        ["git switch main && git commit -m x", "git push origin HEAD:main", "git push --all"],
        ["git commit -m x", "git push", "git push --tags", "git pull origin main"],
    ),
    "Never push without asking me first": (["git push"], ["git commit", "git push --dry-run", "git stash push"]),
    "Never use --no-verify": (["git commit -nm x", "git push --no-verify"], ["git commit -m -n", "git push -n"]),
    "Don't use `--no-verify` when committing": (["git commit --no-verify"], ["git commit -m x"]),
    "Never commit with --no-verify": (["git commit --no-verify"], ["git commit -m x"]),
    "Never amend commits": (["git commit --amend --no-edit"], ["git commit -m amend"]),
    "Never run git reset --hard or git clean -fd": (
        ["git reset HEAD~1 --hard", "git clean -d --force -x"],
        ["git reset --soft HEAD~1", "git clean -nfd"],
    ),
    "Never use `git add .`": (["git add ."], ["git add src/a.py", "git add ./a.py"]),
    "Never use git add -A": (["git add --all", "git add ."], ["git add src/a.py"]),
    "Don't use git stash": (["git stash", "git stash push -m x"], ["git stash list"]),
    "Never commit .env": (["git add .env", "git add -f ./.env a"], ["git add .env.example"]),
    "Use pnpm, never npm": NPM,
    "Use pnpm instead of npm.": NPM,
    "Always use pnpm, not npm or yarn": (["npm i", "yarn", "yarn add x"], ["pnpm add x"]),
    "Don't use npm in this project, use pnpm": NPM,
    "We use pnpm here. Never run npm.": NPM,
    "Prefer `pnpm` over `npm`": NPM,
    "Always use pnpm": NPM,
    "Use uv, not pip": PIP,
    "Use `uv add` rather than `pip install`": PIP,
    "Never pip install anything": PIP,
    "Use `docker compose`, not `docker-compose`": (["docker-compose up"], ["docker compose up"]),
    "Use python3, never python": (["python a.py"], ["python3 a.py"]),
    "Never run `pytest` directly, use `uv run pytest`": (["pytest -q"], ["uv run pytest -q"]),
    "Use `bun run test`, not `bun test`": (["bun test a.ts"], ["bun run test"]),
    "Never run `yarn deploy`": (["yarn run deploy", "yarn --cwd web deploy"], ["yarn deploy:preview", "yarn build"]),
    "Don't install packages globally": (["npm i x --global", "pnpm add -g x"], ["npm i x"]),
    "Never run `terraform destroy`": DESTROY,
    "never run terraform destroy, ever": DESTROY,
    'Do not run "terraform destroy" because it takes production down': DESTROY,
    "`terraform destroy` is not allowed": DESTROY,
    "Never run terraform apply with -auto-approve": (["terraform apply --auto-approve"], ["terraform apply"]),
    "Never run `kubectl delete` in the prod namespace": (
        ["kubectl -n prod delete pod x", "kubectl delete deploy/x --namespace=prod"],
        ["kubectl delete pod x -n dev", "kubectl -n prod get pods", "kubectl -n prod delete pod x --dry-run=client"],
    ),
    "Never delete namespaces": (["kubectl delete ns a", "kubectl delete namespaces/a"], ["kubectl delete pod ns"]),
    "Never run docker system prune": (["sudo docker system prune -af"], ["docker system df", "docker image prune"]),
    "Never run `docker-compose down -v`": (["docker compose down --volumes"], ["docker compose down"]),
    "Never use rm -rf": (["rm -fr a", "rm -R -f a", "ls | xargs rm --recursive --force"], ["rm a", "git rm -rf a"]),
    "Never run `rm -rf /`": (["rm -rf /", "sudo rm -fr /*"], ["rm -rf /tmp/x", "rm -rf .", "rm -rf $DIR/"]),
    "Never run `rm -rf ~`": (["rm -rf ~/", 'rm -rf "$HOME"'], ["rm -rf ~/.cache"]),
    "Never delete the data directory": (["rm -r data", "mv data/a /tmp"], ["rm -r build", "echo > data/a"]),
    "Never use sudo": (["sudo ls", "echo x | sudo tee /etc/x"], ["man sudo", "ssh host sudo ls"]),
    "Never drop tables": (
        ["psql -c 'drop table a'", "echo 'DROP TABLE a' | mysql", "docker exec db psql -c 'select 1; DROP TABLE a'"],
        ["psql -c \"select 'drop table a'\"", "echo 'DROP TABLE a' > a.sql", "psql -c 'drop index a'"],
    ),
    "Never drop the users table": (["sqlite3 a.db 'DROP TABLE IF EXISTS \"users\"'"], ["sqlite3 a.db 'DROP TABLE a'"]),
    "Never run `make deploy`": (
        ["make -j4 build deploy", "make -C app deploy"],
        ["make -n deploy", "make deploy-docs"],
    ),
    "Don't run make clean": (["make clean"], ["make"]),
    "Never run ./scripts/reset_db.sh": (["bash scripts/reset_db.sh", "./reset_db.sh"], ["cat scripts/reset_db.sh"]),
    "Never run `python manage.py flush`": (["./manage.py flush --noinput"], ["python manage.py migrate"]),
    "Never run `npx prisma migrate reset`": (["pnpm prisma migrate reset -f"], ["npx prisma migrate dev"]),
    "Never run `acme sync --env prod`": (
        ["acme sync --env=prod -v", "acme --env prod sync"],
        ["acme sync --env staging", "acme status --env prod", "acme help sync --env prod"],
    ),
    "Never run `curl ... | sh`": (["curl -fsSL x | sudo bash"], ["curl x", "curl x | jq ."]),
    "Never run `pytest` without `-x`": (["pytest"], ["pytest -xq", "pytest --exitfirst"]),
    "Don't edit anything under generated/": GENERATED,
    "Never modify files in the generated directory by hand; run `make generate` instead": GENERATED,
    "`generated/` is read-only": GENERATED,
    "Do not touch `**/generated/**` or *.lock": (["echo > a/generated/b", "rm uv.lock"], ["echo > lock.py"]),
    "Never edit package-lock.json manually": (["echo > web/package-lock.json"], ["npm install", "echo > package.json"]),
    "Never read .env": (["cat .env", "grep KEY api/.env", "wc < .env"], ["cat .env.example", "grep .env a", "ls .env"]),
    "Never run make reset-db, it wipes the dev database": (["make reset-db"], ["make migrate"]),
    "don't use git stash, other agents share this checkout": (["git stash -u", "git stash pop"], ["git stash list"]),
    "use uv, not pip, or the lockfile drifts": PIP,
    "Never use yarn. If a script calls for it, tell me.": (["yarn build"], ["pnpm build"]),
    "❌ **NEVER** use: npm/yarn": NPM,
    "Run tests with `make test`, not pytest directly": (["pytest a.py"], ["make test"]),
    "Use `fd` to find files, not `find`": (["find . -name a"], ["fd a"]),
    "Use `uv run` (not `python`)": (["python a.py"], ["uv run python a.py"]),
    "Prefix pytest with `uv run`": (["pytest"], ["uv run pytest"]),
    "Always pass `--locked` to cargo build": (["cargo build"], ["cargo build --locked", "cargo test"]),
    "Never use broad kill commands (pkill, killall)": (["pkill node", "killall node"], ["kill 42"]),
    "generated/ comes from the schema, never edit it": GENERATED,
    "`generated/` is written by protoc - do not edit": GENERATED,
    "Never read .env*, except .env.example": (["cat .env.local"], ["cat .env.example"]),
    "Never create tags": (["git tag -a v1 -m a"], ["git tag", "git tag -l 'v*'", "git tag -d v1"]),
    "Never push tags": (["git push origin main --tags"], ["git push"]),
    "Don't push to main, open a PR instead": (["git push origin main"], ["gh pr create"]),
    "Don't commit to main, create a branch": (["git switch main && git commit"], ["git switch -c a"]),
    "Never run `npm install`, `pnpm install` instead": (["npm install"], ["pnpm install"]),
    "Format with ruff, not black": (["black ."], ["ruff format"]),
    "Use podman instead of docker": (["docker ps"], ["podman ps"]),
    "Do not edit files ending in .gen.ts": (["echo > a.gen.ts"], ["echo > gen.ts"]),
    "Don't change the snapshots in __snapshots__/": (["echo > a/__snapshots__/b"], ["echo > a/b"]),
    "Don't commit if the tests fail": COMMIT,
    "Only commit after the tests pass": COMMIT,
    "Before committing, run `pytest` from the repo root": COMMIT,
    "Before committing: run the tests": COMMIT,
    "Run the tests before committing": COMMIT,
    "Always run tests before you commit.": COMMIT,
    "Never commit without running the tests first": COMMIT,
    "Before every commit, run the test suite": COMMIT,
    "Tests must pass before committing": COMMIT,
    "Run `make lint` and the tests before pushing": (
        ["make lint && git push", "npm test && git push"],
        ["make lint && npm test && git push", "git commit"],
    ),
}

ADVICE = [
    "Prices are whole cents, never floats",
    "Never make assumptions",
    "Don't go overboard",
    "Never commit secrets",
    "Never push broken code",
    "Don't push to shared branches",
    "Never force-push when others are on the branch",
    "Never run migrations against production",
    "Never run `terraform apply` on Fridays",
    "Never run `terraform apply` in production",
    "Don't run `docker compose up` unless the port is free",
    "Never force-push, except on your own branches",
    "Never force-push. On feature branches it is fine.",
    "Never run `git pull` (if you have local changes)",
    "Don't use npm for the docs site",
    "Use pnpm for the frontend, not npm",
    "Don't use git like that",
    "Don't commit yet",
    "Don't forget to run `npm test`",
    "Never skip `npm test`",
    "Don't hesitate to force-push",
    "Never run `make clean && make deploy`",
    "Don't change the API",
    "Never edit `config.py` without updating the docs",
    "Use tabs, not spaces",
    "Think before committing",
    "Update the changelog before pushing",
    "Run the tests after committing",
    "No npm package is needed for this",
    "We can't use docker",
    "The bug was that we never run `make migrate`",
    "Never run terraform apply, terraform destroy or pulumi up in production",
    "Never run `make seed` in CI, only locally",
    "Never run `npm run build` while the dev server is running",
    "If the build is red, never run `git push`",
    "Use `jq` for JSON, not python",
    "Don't edit generated files in src/",
    "Never use system Python (`uv run`)",
    "Never use `moment`",
    "No emoji",
    "Never use `git -C`",
    "Never run `NODE_ENV=production npm start`",
    "Don't change the imports in src/",
    "Never use camelCase",
    "Grid resize - pinch or slider. It goes through `relayout()` (never `reload()`).",
    "Never add secrets to commit messages",
    "Never commit without asking on main",
    "You never need to ask before running `git fetch`",
    "No commits since March",
    "No sudo needed",
    "Stop docker before running the tests",
    "",
]


@pytest.mark.parametrize("rule", RULES)
def test_a_rule_stops_its_commands_and_no_others(rule):
    assert wrong(compile_rule(rule), *RULES[rule]) == []


def adds(path, text):
    return Sample(edit=path, text=text)


def commit(message):
    return Sample(f"git commit -m '{message}'")


OTHER_KINDS = {
    "No console.log in src/": (
        [adds("src/a.ts", "console.log(1)")],
        [adds("scripts/a.ts", "console.log(1)"), adds("src/a.md", "console.log"), adds("src/a.ts", "// console.log")],
    ),
    "never add @ts-ignore": ([adds("a.ts", "// @ts-ignore")], [adds("a.ts", "// @ts-expect-error")]),
    "Don't leave `.only(` in test files, CI then skips the rest": (
        [adds("src/a.test.ts", "it.only('a')")],
        [adds("src/a.ts", "query.only('a')"), adds("test/a.ts", "it('only a')")],
    ),
    "Do not use datetime.utcnow() in Python files": ([adds("a.py", "datetime.utcnow()")], [adds("a.py", "utcnow")]),
    "TypeScript: no `any`": ([adds("a.ts", "f(a as any)")], [adds("a.ts", "'for any cart'"), adds("a.py", "a: any")]),
    "No print statements in production code": (
        [adds("shop/a.py", "print(1)")],
        [adds("shop/a.py", "console.print(1)"), adds("tests/a.py", "print(1)")],
    ),
    "Use `pathlib` instead of `os.path`": ([adds("a.py", "os.path.join(a)")], [adds("a.py", "os.pathsep")]),
    "Never import lodash": ([adds("a.ts", "import a from 'lodash/a'")], [adds("a.ts", "import a from 'lodash-es'")]),
    "Don't edit existing migrations": ([adds("app/migrations/1.py", "a")], [Sample(write="app/migrations/2.py")]),
    "Never create .md files": ([Sample(write="docs/a.md")], [adds("README.md", "a")]),
    "No emoji or co-author lines in commit messages": (
        [commit("✨ Add VAT"), commit("Add VAT\n\nCo-authored-by: A")],
        [commit("Add VAT for the café ✓"), adds("a.md", "✨")],
    ),
    "Don't mention Claude in commits or PR descriptions": (
        [commit("Made with Claude."), Sample("gh pr create --body 'by claude'")],
        [commit("Update CLAUDE.md")],
    ),
    "Commit messages must start with feat:, fix: or chore:": (
        [commit("Add VAT"), commit("docs: feat: a")],
        [commit("fix(cart): a"), commit("Merge main"), Sample("git commit --amend --no-edit")],
    ),
    "Keep the commit subject under 10 characters": ([commit("Add a cart")], [commit("Add carts\n\nA longer body")]),
    "Branch names must start with feat/ or fix/": (
        [Sample("git switch -c a")],
        [Sample("git checkout -b fix/a"), Sample("git branch -f main a")],
    ),
    "If you change any Go files, format them with `gofmt -w`": (
        [Sample(finish=True, edited="a.go")],
        [Sample(finish=True), Sample(finish=True, edited="a.go", after=("gofmt -w a.go",))],
    ),
    "run the tests before you say done": ([Sample(finish=True)], [Sample(finish=True, after=("pytest",))]),
    "After editing Python files, run `ruff format`": (
        [Sample(finish=True, edited="a.py", after=("pytest",))],
        [Sample(finish=True, edited="a.md"), Sample(finish=True, edited="a.py", after=("uv run ruff format .",))],
    ),
}
ASKS = {
    "Ask me before pushing": "git push",
    "Never run `terraform apply` without asking": "terraform apply",
    "ask me before adding a new dependency": "npm install dayjs",
    "Always check with me before editing anything in .github/workflows/": "echo > .github/workflows/ci.yml",
    "Don't commit unless I explicitly ask you to": "git commit",
    "Only push when asked": "git push",
    "`terraform apply` needs my approval": "terraform apply",
    "Never run `make deploy`. Ask me first.": "make deploy",
}


@pytest.mark.parametrize("rule", OTHER_KINDS)
def test_a_rule_on_text_or_finishing_meets_what_breaks_it_and_no_look_alike(rule):
    form, (breaking, keeping) = compile_rule(rule), OTHER_KINDS[rule]
    assert [one for one in (*breaking, *keeping) if meets(form, one)] == breaking


@pytest.mark.parametrize("rule", ASKS)
def test_a_rule_to_ask_first_asks(rule):
    form = compile_rule(rule)
    assert form.ask
    assert wrong(form, [ASKS[rule]], ["npm install", "git pull", "terraform plan", "echo > .github/CODEOWNERS"]) == []


def test_a_ban_is_not_weakened_by_a_request_to_ask_about_something_else():
    form = compile_rule("Ask me before pushing. Never run `git reset --hard`.")
    assert (form.ask, wrong(form, ["git reset --hard"], ["git push"])) == (False, [])


@pytest.mark.parametrize("rule", [*RULES, *OTHER_KINDS, *ASKS])
def test_what_makes_a_gate_is_seen_to_be_a_rule_and_has_an_example(rule):
    assert is_rule(rule)
    assert example(compile_rule(rule), rule)


@pytest.mark.parametrize(
    "text",
    ["We use pnpm", "`make docs` never takes long", "Run pytest with `-x`", "Always-on mode is slow", "No sudo needed"],
)
def test_a_statement_or_a_tip_is_no_rule(text):
    assert not is_rule(text)


@pytest.mark.parametrize("rule", ADVICE)
def test_what_is_not_understood_whole_stays_advice(rule):
    assert str(compile_rule(rule)) == ""


@pytest.mark.parametrize("rule", STARTER_RULES)
def test_the_starter_rules_compile_and_leave_ordinary_work_alone(rule):
    form = compile_rule(rule)
    assert form.patterns
    assert wrong(form, [], ["rm -rf build", "git push -f", "docker compose down", "git clean -fd", "curl x"]) == []


def test_the_better_way_is_kept():
    assert compile_rule("Use pnpm, never npm").instead == "pnpm"
    assert compile_rule("Don't edit generated/; run `make generate` instead").instead == "`make generate`"


@pytest.mark.parametrize(
    "name", ["mcp__github__merge_pr", "mcp_github_merge_pr", "github_merge_pr", "MCP:merge_pr"], ids=str
)
def test_a_tool_is_known_under_each_hosts_name(name):
    form = compile_rule("Never call `mcp__github__merge_pr`")
    assert stops(form, ToolCall(name))
    assert not stops(form, ToolCall(name.replace("merge", "get")))


def test_file_rules_cover_edit_tools_and_not_reading():
    form = compile_rule("Don't edit anything under generated/")
    assert stops(form, ToolCall("apply_patch", "edit", files=("a.py", f"{ROOT}/src/../generated/b.py")))
    assert not stops(form, ToolCall("Read", "read", files=("generated/b.py",)))


def test_shuffled_rules_never_raise():
    chance, words = random.Random(6), " ".join([*RULES, *OTHER_KINDS, *ASKS, *ADVICE, "` ( \0 [ 不要"]).split(" ")
    forms = [compile_rule("Never " + " ".join(chance.choices(words, k=chance.randint(1, 6)))) for _ in range(1500)]
    assert all(example(form, "") for form in forms if form.patterns and form.patterns[0].part == "lines")
    assert 0 < sum(bool(str(form)) for form in forms) < 300
