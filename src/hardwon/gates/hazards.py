"""What is known to be dangerous, and which part of a command makes it so."""

import re
from functools import cache
from typing import NamedTuple

from hardwon.gates.location import CallLocation
from hardwon.gates.pattern import CallPattern
from hardwon.shell import arguments
from hardwon.shell.invocation import Invocation

# A closing `@` means that the danger lies in what it is aimed at, too.
_DESTRUCTIVE = """
    git push --force, git push --delete, git push --mirror, git reset --hard, git clean --force, git clean --force -x,
    git checkout -- @, git checkout --force, git switch --force, git restore --worktree @, git branch -D @,
    git stash drop, git stash clear, git filter-branch, git filter-repo, git reflog expire, git tag --delete @,
    git worktree remove --force, git rm @, git update-ref -d @,
    docker compose down --volumes, docker compose rm --volumes, docker volume rm @, docker volume prune,
    docker system prune, docker system prune --volumes, docker image prune --all, docker container prune,
    docker rm @, docker rmi @, docker push @, docker kill @,
    npm publish, npm unpublish @, pnpm publish, yarn publish, bun publish, cargo publish, uv publish, poetry publish,
    twine upload, gem push,
    kubectl delete @, kubectl drain @, kubectl replace --force, helm uninstall @, helm rollback @,
    terraform destroy, terraform apply, terraform apply -auto-approve, terraform state rm @, terraform force-unlock,
    terraform workspace delete @, pulumi destroy, pulumi up, cdk destroy, aws s3 rm @, aws s3 rb @,
    aws s3 sync --delete, gh repo delete, gh release delete, gh pr merge, gh pr merge --admin,
    rm @, rm --recursive @, rmdir @, shred @, dd @, truncate @, find -delete @, rsync --delete @, chmod -R @,
    chown -R @, kill @, pkill @, killall @, shutdown, reboot, crontab -r,
    sql drop @, sql truncate @, sql delete @, sql update @, sql flushall, sql flushdb,
    prisma migrate reset, prisma db push --force-reset, prisma db push --accept-data-loss, manage.py flush,
    alembic downgrade"""
_UNWISE = """
    git commit --no-verify, git push --no-verify, git commit --amend, git commit --all, git add --all, git add --force,
    git rebase, git rebase --interactive, git stash push, git config --global,
    npm install --global, npm install --force, npm install --legacy-peer-deps, npm audit fix --force, pnpm add --global,
    pip install --break-system-packages, pip install --user, uv pip install --system, docker run --privileged,
    curl --insecure"""
_ALARMING = re.compile(
    r"(?<![a-z])(?:destr[ou]y|delet|drop|wip(?:e|ing)|purg|prun|nuk|reset|eras|flush|truncat|teardown|overw|clobber"
    r"|lost\b|lose|deploy|publish|release|rollback|prod(?:uction)?\b|force|clean)"
)


class Hazard(NamedTuple):
    pattern: CallPattern
    destructive: bool
    aimed: bool


def of(call: Invocation, site: CallLocation) -> list[Hazard]:
    return [hazard for hazard in _for_program(call.program) if hazard.pattern.matches(call, site)]


def is_destructive(call: Invocation, site: CallLocation) -> bool:
    """Whether a warning that comes after the call would come too late."""
    if any(hazard.destructive for hazard in of(call, site)) or call.feeds == "sh":
        return True
    if call.program == "git":
        return call.words[:1] == ("push",)
    return sounds_destructive(" ".join([call.program, *call.arguments]))


def sounds_destructive(text: str) -> bool:
    return bool(_ALARMING.search(text.lower()))


@cache
def _for_program(program: str) -> list[Hazard]:
    return [
        Hazard(
            CallPattern.of(arguments.read([word for word in words if word != "@"])), table is _DESTRUCTIVE, "@" in words
        )
        for table in (_DESTRUCTIVE, _UNWISE)
        for words in map(str.split, table.split(","))
        if words[0] == program
    ]
