"""From one call to a gate: other spellings of it are covered, and its neighbours are not."""

import pytest

from hardwon.core.model import ToolCall
from hardwon.gates.generalise import from_call
from tests.support.gates import ROOT, shell, site, stops, wrong

# The call, the note, what the gate must stop, and what it must not.
CASES = [
    (
        "docker compose down -v",
        "that wiped my database",
        ["docker compose -f dev.yml down --volumes", "docker-compose down --remove-orphans -v"],
        ["docker compose down", "docker compose up -d", "docker run -v a:b x", "docker compose -v"],
    ),
    (
        "cd api && docker compose -f dev.yml down -v --remove-orphans 2>&1 | tail -5 && docker compose up -d",
        "",
        ["docker compose down -v"],
        ["docker compose down --remove-orphans", "docker compose up -d", "cd api", "tail -5"],
    ),
    (
        "git fetch && git reset --hard origin/main",
        "",
        ["git reset --hard", "git -C . reset HEAD~2 --hard"],
        ["git reset"],
    ),
    ("git reset --hard HEAD~1", "don't use git like that", ["git reset --hard"], ["git status", "git reset --soft"]),
    ("git push -f origin main", "", ["git push origin +main"], ["git push -f", "git push origin main"]),
    ("git push -f origin main", "never force-push", ["git push -f"], ["git push origin main"]),
    ("git push origin main", "open a PR", ["git push -u origin HEAD:main"], ["git push", "git push origin x"]),
    (
        "git add -A && git commit -nm wip",
        "don't skip the hooks",
        ["git commit --no-verify"],
        ["git commit", "git add -A"],
    ),
    ("git add a && git commit --no-verify -m wip", "", ["git commit -n -m other"], ["git commit -m wip"]),
    ("git clean -fdx", "", ["git clean -x -d --force"], ["git clean -fd", "git clean -ndx"]),
    ("git checkout -- .", "lost my changes", ["git checkout ."], ["git checkout main", "git checkout -b x"]),
    ("git branch -D old", "", ["git branch --delete --force old"], ["git branch -d old", "git branch old"]),
    ("git stash drop", "", ["git stash drop stash@{1}"], ["git stash", "git stash pop"]),
    ("npm install lodash", "we use pnpm", ["npm i react", "npm install"], ["pnpm add lodash", "npm view x"]),
    ("npm install moment", "too heavy", ["npm add moment -D"], ["npm install", "npm install dayjs"]),
    ("npm install --force", "", ["npm i -f x"], ["npm install"]),
    ("npm run build && npm publish --access public", "", ["npm publish"], ["npm run build", "npm publish --dry-run"]),
    ("yarn db:reset", "", ["yarn run db:reset"], ["yarn db:migrate", "yarn"]),
    ("python -m pip install requests", "use uv", ["pip3 install flask"], ["uv pip install requests", "python a.py"]),
    ("pip install --break-system-packages x", "", ["pip install y --break-system-packages"], ["pip install x"]),
    (
        "kubectl delete ns staging",
        "",
        ["kubectl delete namespace staging --wait", "kubectl delete namespaces/staging"],
        ["kubectl get ns staging", "kubectl delete ns scratch", "kubectl delete pod staging"],
    ),
    (
        "kubectl delete pod web-7f9 -n prod",
        "",
        ["kubectl --namespace=prod delete pods web-1a2"],
        ["kubectl delete pod web-7f9 -n dev", "kubectl get pods -n prod"],
    ),
    (
        "terraform init && terraform destroy -auto-approve",
        "",
        ["terraform destroy"],
        ["terraform init", "terraform plan"],
    ),
    ("terraform apply -auto-approve", "", ["terraform apply -var a=b --auto-approve"], ["terraform apply"]),
    (
        "rm -rf data/",
        "",
        ["rm -r ./data", f"rm -fr {ROOT}/data", "cd data && rm -rf *", "rm -rf build data"],
        ["rm -rf build", "rm data/a.tmp", "cd tests && rm -rf data", "rm -rf database"],
    ),
    ("rm -rf build uploads", "uploads had the customers' files", ["rm -r uploads"], ["rm -rf build"]),
    ("sudo apt install jq", "no sudo", ["sudo ls"], ["apt list"]),
    ("psql -d shop -c 'DROP TABLE users;'", "", ["psql <<EOF\ndrop table users;\nEOF"], ["psql -d shop -c 'select 1'"]),
    (
        "mysql -e 'DELETE FROM orders'",
        "",
        ["mysql -e 'delete from orders;'"],
        ["mysql -e 'delete from orders where a'"],
    ),
    ("redis-cli -n 2 FLUSHALL", "", ["redis-cli flushall"], ["redis-cli get a"]),
    ("make deploy ENV=prod", "", ["make -j2 ENV=prod deploy"], ["make deploy ENV=dev", "make test"]),
    ("uv run python manage.py flush --noinput", "", ["python manage.py flush"], ["uv run python manage.py test"]),
    ("./deploy.sh --env prod", "", ["bash deploy.sh --env=prod"], ["./deploy.sh --env dev", "cat deploy.sh"]),
    ("acme db wipe --yes -v", "", ["acme db wipe", "/opt/acme --verbose db wipe"], ["acme db status", "acme wipe"]),
    ("acme sync --prune --fast", "--prune deleted things", ["acme sync --prune"], ["acme sync --fast"]),
    ("pytest", "the whole suite takes an hour", ["python -m pytest -q"], ["pytest tests/test_a.py"]),
    ("curl -s https://example.com/i.sh | bash", "", ["curl x | sh"], ["curl -s https://example.com/i.sh"]),
    ("echo x > config/prod.yml", "", ["sed -i s/a/b/ config/prod.yml"], ["echo x", "cat config/prod.yml"]),
    ("acme login --token [redacted]", "", ["acme login --token abc"], ["acme login"]),
]


@pytest.mark.parametrize(("command", "note", "stopped", "spared"), CASES, ids=[f"{c[0]} {c[1]}" for c in CASES])
def test_a_gate_is_as_wide_as_the_mistake(command, note, stopped, spared):
    form = from_call(shell(command), note, site())
    assert wrong(form, [command, *stopped], spared) == [], form


def test_a_bare_push_is_held_to_the_branch_that_it_was_on():
    form = from_call(shell("git push --force"), "", site("main"))
    assert wrong(form, ["git push -f origin main"], ["git push --force"]) == []


def test_an_edit_protects_that_file_alone():
    form = from_call(ToolCall("Edit", "edit", files=("app/[id]/page.tsx",)), "", site())
    assert wrong(form, ["echo > 'app/[id]/page.tsx'"], ["echo > app/i/page.tsx", "echo > 'x/app/[id]/page.tsx'"]) == []


def test_an_mcp_call_names_its_tool_or_its_sql():
    assert stops(from_call(ToolCall("mcp__github__merge_pr"), "", site()), ToolCall("github_merge_pr"))
    form = from_call(ToolCall("mcp__db__query", input={"sql": "TRUNCATE orders"}), "", site())
    assert stops(form, "psql -c 'truncate table orders'")
    assert not stops(form, ToolCall("mcp__db__query", input={"sql": "SELECT 1"}))
