"""What is known about common programs: their subcommands, and the other names of their options.

In `OPTIONS`, `-f|--force` are names of one option, the last being the main one. A closing `=` means that it takes a
value, and `-D>--delete,--force` that it stands for others. A program that is not here is read by common convention.
"""

import re
from functools import cache
from typing import NamedTuple

_PIP_INSTALL = """-r|--requirement= -e|--editable= -U|--upgrade -i|--index-url= -c|--constraint= -t|--target= --user
    --break-system-packages --force-reinstall --system"""
_PACKAGES = "-g|--global -D|--dev|--save-dev -E|--exact|--save-exact -f|--force -h|--help -v|--version"
_RUN = "-e|--env= -u|--user= -w|--workdir= --env-file= -i|--interactive -t|--tty -d|--detach --privileged"
_START = f"{_RUN} -v|--volume= -p|--publish= --name= --net|--network= --entrypoint= --platform= --mount= --rm"
_PRUNE = "-a|--all -f|--force --volumes --filter="
_SEARCH = "-e|--regexp= -f|--file= -A= -B= -C= -m|--max-count= -i|--ignore-case"

OPTIONS = {
    "git": "-C= -c= --git-dir= --work-tree= --namespace= --config-env= -P|--no-pager -h|--help",
    "git add": "-A|--all -f|--force -u|--update -p|--patch -n|--dry-run",
    "git branch": """-d|--delete -f|--force -D>--delete,--force -m|--move -M>--move,--force -r|--remotes -a|--all
        -c|-C|--copy -l|--list -u|--set-upstream-to= --format= --sort=""",
    "git checkout": "-b|-B|--orphan|--create= -f|--force -t|--track -p|--patch --detach --ours --theirs",
    "git clean": "-f|--force -d -x -X -n|--dry-run -e|--exclude=",
    "git commit": """-m|--message= -F|--file= -C|--reuse-message= -c|--reedit-message= -a|--all -n|--no-verify --amend
        --author= --date= --trailer= --fixup= --no-edit -s|--signoff --allow-empty --no-gpg-sign""",
    "git config": "--global --system --local",
    "git merge": """-m|--message= -F|--file= -s|--strategy= -X|--strategy-option= --no-verify --no-ff --ff-only --squash
        --abort""",
    "git pull": "-r|--rebase -f|--force --ff-only",
    "git push": """-f|--force --force-with-lease>--force-with-lease,--force --force-if-includes -n|--dry-run -d|--delete
        -u|--set-upstream -o|--push-option= --repo= --receive-pack= --branches|--all --mirror>--mirror,--all,--force
        --tags --follow-tags --no-verify --atomic --prune --progress --porcelain -v|--verbose""",
    "git rebase": "-i|--interactive --onto= -x|--exec= --abort --continue",
    "git reset": "--hard --soft --mixed",
    "git restore": "-S|--staged -W|--worktree -s|--source=",
    "git rm": "-r -f|--force --cached -n|--dry-run",
    **dict.fromkeys(["git stash", "git stash push"], "-m|--message= -u|--include-untracked"),
    "git switch": "-c|-C|--force-create|--orphan|--create= --discard-changes|-f|--force -t|--track -d|--detach",
    "git tag": "-d|--delete -f|--force -a|--annotate -m|--message= -F|--file= -l|--list",
    "git worktree add": "-b|-B|--create= -f|--force -d|--detach",
    "git worktree remove": "-f|--force",
    "docker": "-H|--host= -c|--context= --config= -l|--log-level= -D|--debug",
    "docker build": "-t|--tag= -f|--file= --build-arg= --no-cache",
    "docker compose": "-f|--file= -p|--project-name= --profile= --env-file= --project-directory= --ansi= --progress=",
    "docker compose down": "-v|--volumes --rmi= -t|--timeout= --remove-orphans",
    "docker compose exec": f"{_RUN} -T",
    "docker compose rm": "-v|--volumes -f|--force -s|--stop",
    "docker compose run": f"{_START} -T",
    "docker compose up": "-d|--detach --build --force-recreate -V|--renew-anon-volumes",
    "docker exec": _RUN,
    "docker image prune": _PRUNE,
    "docker rm": "-f|--force -v|--volumes",
    "docker rmi": "-f|--force",
    "docker run": _START,
    "docker system prune": _PRUNE,
    "docker volume prune": _PRUNE,
    "docker volume rm": "-f|--force",
    "npm": f"""{_PACKAGES} -C|--prefix= -w|--workspace= --registry= --tag= -y|--yes --legacy-peer-deps --loglevel=
        --access= --otp= --userconfig= --cache=""",
    "pnpm": f"{_PACKAGES} -C|--dir= -F|--filter= -r|--recursive -w|--workspace-root --tag= --no-git-checks",
    "yarn": f"{_PACKAGES} --cwd= --tag=",
    "bun": f"{_PACKAGES} -d|--dev|--save-dev --cwd= -F|--filter= --bun",
    "pip": "--python= --proxy= --cache-dir= -h|--help -V|--version",
    "pip install": _PIP_INSTALL,
    "pip uninstall": "-y|--yes -r|--requirement=",
    "uv": "--directory= --project= -p|--python= --cache-dir= -h|--help",
    "uv pip install": _PIP_INSTALL,
    "poetry": "-C|--directory=",
    "cargo": """-p|--package= --manifest-path= -F|--features= -r|--release --allow-dirty --color= --config= -Z=
        -h|--help""",
    "cargo publish": "-n|--dry-run",
    "kubectl": """-n|--namespace= --context= --kubeconfig= --cluster= --user= -s|--server= -f|--filename= -o|--output=
        -l|--selector= -k|--kustomize= -c|--container= -A|--all-namespaces --all --force --grace-period= --replicas=
        --timeout= -i|--stdin -t|--tty -h|--help --as= --as-group= --token= --cache-dir=""",
    "kubectl logs": "-f|--follow",
    "helm": "-n|--namespace= --kube-context= --kubeconfig= -f|--values= --set= --version= --force -h|--help",
    "terraform": "-chdir= -var= -var-file= -target= -out= -auto-approve -destroy -force -h|-help|--help",
    "pulumi": "-s|--stack= -C|--cwd= -y|--yes -f|--force",
    "aws": """--profile= --region= --output= --endpoint-url= --query= --color= --ca-bundle= --recursive --force --delete
        --dryrun|--dry-run""",
    "az": "-n|--name= -g|--resource-group= --subscription= -o|--output= -y|--yes -h|--help",
    "heroku": "-a|--app= -r|--remote= -h|--help",
    "fly": "-a|--app= -c|--config= -h|--help",
    "ansible-playbook": """-i|--inventory= -l|--limit= -e|--extra-vars= -t|--tags= -h|--help
        -C|--check|--syntax-check|--list-tasks|--list-hosts|--list-tags|--dry-run""",
    "gcloud": "--project= --region= --zone= --account= --format=",
    "gh": "-R|--repo= -t|--title= -b|--body= -y|--yes --admin -h|--help",
    "gh pr": "-F|--body-file= -B|--base= -d|--draft",
    "gh api": "-X|--method= -H|--header= -f|--raw-field= -F|--field= -q|--jq=",
    "gh issue": "-F|--body-file=",
    "gh release": "-n|--notes= -F|--notes-file=",
    "make": """-C|--directory= -f|--makefile|--file= -n|--just-print|--recon|--dry-run -B|--always-make -j|--jobs
        -k|--keep-going -s|--silent -h|--help""",
    "just": "-f|--justfile= -d|--working-directory= -n|--dry-run",
    "mvn": """-D|--define= -P|--activate-profiles= -pl|--projects= -f|--file= -s|--settings= -T|--threads=
        -rf|--resume-from= -am|--also-make -B|--batch-mode -h|--help""",
    "gradle": """-x|--exclude-task= -p|--project-dir= -P|--project-prop= -D|--system-prop= --tests= --task= -m|--dry-run
        -h|--help""",
    "rake": "-f|--rakefile= -C|--directory= -n|--dry-run -T|--tasks|-D|--describe|-h|--help",
    "rm": "-r|-R|--recursive -f|--force -d|--dir -v|--verbose -i -I --no-preserve-root",
    "cp": "-r|-R|--recursive -f|--force -a|--archive -t|--target-directory=",
    "mv": "-f|--force -t|--target-directory=",
    "install": "-m|--mode= -o|--owner= -g|--group= -t|--target-directory=",
    "ln": "-s|--symbolic -f|--force -t|--target-directory=",
    "chmod": "-R|--recursive",
    "chown": "-R|--recursive",
    "tee": "-a|--append",
    "sed": "-i|--in-place -e|--expression= -f|--file= -n -E -r",
    "perl": "-i|--in-place -e|-E|--expression= -p -n",
    "awk": "-F= -v= -f|--file= -i|--include=",
    "yq": "-i|--inplace|--in-place",
    "sort": "-o|--output= -k|--key= -t|--field-separator=",
    "cut": "-d|--delimiter= -f|--fields= -c|--characters=",
    "diff": "-x|--exclude= -I|--ignore-matching-lines=",
    "patch": "-p|--strip= -i|--input= -d|--directory= --check|--dry-run",
    "wget": "-O|--output-document|--output=",
    "truncate": "-s|--size=",
    "head": "-n|--lines= -c|--bytes=",
    "tail": "-n|--lines= -c|--bytes= -f|--follow",
    "grep": f"{_SEARCH} -r|-R|--recursive --include= --exclude= --exclude-dir=",
    "rg": f"{_SEARCH} -g|--glob= --iglob= -t|--type= -T|--type-not= -r|--replace=",
    "find": "-name= -iname= -path= -type= -maxdepth= -mindepth= -mtime= -newer= -delete",
    "rsync": "-n|--dry-run --del|--delete -a|--archive -e|--rsh= --exclude=",
    "curl": """-X|--request= -H|--header= -d|--data= -o|--output= -u|--user= -k|--insecure -s|--silent -L|--location
        --data-binary|--data-raw|--json|--data= -F|--form= -T|--upload-file=""",
    "kill": "-9|-KILL|-SIGKILL -s|--signal=",
    "pkill": "-9|-KILL|-SIGKILL -f|--full",
    "psql": "-c|--command= -d|--dbname= -h|--host= -p|--port= -U|--username= -f|--file= -v|--set=",
    "mysql": "-e|--execute|--command= -D|--database= -h|--host= -P|--port= -u|--user=",
    "sqlite3": "-cmd|--command= -separator= -init=",
    "duckdb": "-c|-s|--command=",
    "clickhouse-client": "-q|--query|--command= -h|--host=",
    "sqlcmd": "-Q|-q|--query|--command= -S|--server= -d= -U= -P=",
    "snowsql": "-q|--query|--command=",
    "cockroach": "-e|--execute|--command= --url= --host=",
    "wrangler": "--command= -e|--env= -c|--config= -h|--help",
    "mongosh": "--eval|--command= --host= -u|--username=",
    "redis-cli": "-h|--host= -p|--port= -n|--db= -a|--pass= -u|--uri=",
    "pytest": "-k= -m= -n|--numprocesses= -x|--exitfirst -p= -c= -s -v|--verbose -h|--help",
    "go": "-C= -run= -tags= -o= -count= -race",
    "hardwon": """--project= --kind= --note= --tag= --file= --for= --author= --ask= --session= --pattern=
        --json --global -h|--help""",
}
ONE_DASH = {"terraform", "find", "go", "sqlite3", "duckdb", "kill", "pkill"}  # `-name` is one option, not four
TASK_RUNNERS = {"make", "just", "mvn", "gradle", "rake"}  # each operand is a task of its own
OWN_OPTIONS = {"git", "docker"}  # what comes before a subcommand means nothing after it

# How many words name the operation, where that is more than none.
_ONE = """git docker npm pnpm yarn bun pip uv poetry cargo go kubectl helm terraform pulumi brew apt systemctl hardwon
    conda gem bundle composer dotnet deno alembic manage.py prisma vercel fly heroku cdk twine wrangler cockroach"""
_GROUPS = {
    "git": "stash worktree remote submodule reflog",
    "docker": "compose container image volume system network builder buildx",
    "uv": "pip tool cache",
    "npm": "run cache audit",
    "pnpm": "run",
    "yarn": "run npm",
    "bun": "run",
    "kubectl": "delete get describe create edit rollout config",
    "terraform": "state workspace",
    "prisma": "migrate db",
    "hardwon": "gate team worker",
}
VERBS = (
    dict.fromkeys(_ONE.split(), 1)
    | {"gh": 2, "aws": 2, "az": 2}
    | {f"{program} {group}": 2 for program, groups in _GROUPS.items() for group in groups.split()}
)

_RESOURCES = {
    "namespace": "ns",
    "pod": "po",
    "deployment": "deploy",
    "service": "svc",
    "persistentvolumeclaim": "pvc",
    "persistentvolume": "pv",
    "statefulset": "sts",
    "configmap": "cm",
    "node": "no",
    "secret": "secret",
    "job": "job",
}
_OTHER_NAMES = {
    "git add": "git stage",
    "git stash push": "git stash save",
    "docker compose": "docker-compose, podman-compose",
    "docker rm": "docker container rm, docker container remove, docker remove",
    "docker rmi": "docker image rm, docker image remove",
    "docker volume rm": "docker volume remove",
    "docker push": "docker image push",
    "docker build": "docker image build, docker buildx build",
    **{f"docker {verb}": f"docker container {verb}" for verb in ("run", "exec", "kill", "stop")},
    "npm install": "npm i, npm add, npm in",
    "npm uninstall": "npm rm, npm remove, npm un, npm r",
    "npm update": "npm up, npm upgrade",
    "npm run": "npm run-script",
    "npm run test": "npm test, npm t",
    "npm run start": "npm start",
    "npm exec": "npm x",
    "pnpm install": "pnpm i",
    "pnpm remove": "pnpm rm, pnpm uninstall",
    "pnpm update": "pnpm up, pnpm upgrade",
    "pnpm run test": "pnpm t",
    "yarn publish": "yarn npm publish",
    "bun install": "bun i",
    "bun add": "bun a",
    "bun remove": "bun rm",
    "cargo test": "cargo t",
    "helm uninstall": "helm delete, helm del, helm un",
    "pulumi destroy": "pulumi down, pulumi dn",
    "pulumi up": "pulumi update",
    "apt": "apt-get",
    "make": "gmake",
    "sed": "gsed",
    "awk": "gawk",
    "grep": "egrep, fgrep, ggrep",
    "timeout": "gtimeout",
    "python": "py",
    "mysql": "mariadb",
    "mongosh": "mongo",
    "pytest": "py.test",
    "fly": "flyctl",
    "manage.py": "django-admin",
    "gradle": "gradlew",
    "mvn": "mvnw",
    **{
        f"kubectl {verb} {name}": f"kubectl {verb} {name}s, kubectl {verb} {short}"
        for name, short in _RESOURCES.items()
        for verb in ("delete", "get", "describe", "create", "edit")
    },
}
MAIN_NAMES = {other: main for main, others in _OTHER_NAMES.items() for other in others.split(", ")}

# To these, any other word is a script or a program of the project's.
_MANAGING = "run add install remove update upgrade publish exec dlx x init create link unlink outdated audit why info"
BUILT_IN = {
    "pnpm": {*_MANAGING.split(), "list", "ls", "store", "prune", "dedupe", "config", "pack", "view", "version"},
    "yarn": {*_MANAGING.split(), "list", "global", "cache", "config", "pack", "workspace", "workspaces", "npm"},
    "bun": {*_MANAGING.split(), "test", "build", "pm", "repl"},
}

# What an operand's short name leaves out.
_SHORT_NAMES = {"gradle": r".*:", "systemctl": r"\.service$", "chmod": r"^0(?=\d{3}$)", "git": r".*/(?=\.\w)"}
_VERSIONED = re.compile(r"(python|pip)[\d.]+")


class Option(NamedTuple):
    names: tuple[str, ...]  # what it is recorded as
    takes_value: bool


def name_of(word: str) -> str:
    """A program's main name. A subcommand may come with it, as for `docker-compose`."""
    name = word.rpartition("/")[2].removesuffix(".exe")
    if "@" in name[1:]:  # npx prisma@latest
        name = name[: name.rindex("@")]
    if versioned := _VERSIONED.fullmatch(name):
        return versioned[1]
    return MAIN_NAMES.get(name, name)


def operand_names(program: str, word: str) -> tuple[str, ...]:
    """What a rule may call an operand: as it is written, and by its short name if it has one."""
    word = word.removeprefix("./")
    short = _SHORT_NAMES.get(program)
    return (word, re.sub(short, "", word)) if short else (word,)


@cache
def options_of(command: str) -> dict[str, Option]:
    """`command` is a key of `OPTIONS`."""
    found: dict[str, Option] = {}
    for entry in OPTIONS[command].split():
        spellings, _, meanings = entry.removesuffix("=").partition(">")
        names = spellings.split("|")
        found |= dict.fromkeys(names, Option(tuple(meanings.split(",") if meanings else names[-1:]), entry[-1] == "="))
    return found
