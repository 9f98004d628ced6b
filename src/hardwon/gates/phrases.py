"""What the words for an action mean: "force-push to main", "edit anything under generated/", "run `make deploy`".

A phrase is understood whole or not at all. A condition that was dropped would make a gate wider than its rule.
"""

import re
from collections.abc import Callable
from dataclasses import replace

from hardwon.gates import examples
from hardwon.gates.clauses import match, split
from hardwon.gates.pattern import ANY_FILE, CallPattern
from hardwon.shell import programs

_COMMON = """sudo npx wget ssh scp sed awk cat tail head python node ruby black isort flake8 prettier eslint jest vitest
    mocha tsc pipenv virtualenv podman vim nano killall chmod dd gradle mvn rails rake tox mypy ruff dropdb systemctl
    reboot shutdown ansible-playbook serverless wrangler firebase supabase az helm lerna webpack sleep mix flutter dart
    php artisan tofu terragrunt sbt bazel ng expo eas netlify kustomize argocd flyway liquibase knex sequelize
    drizzle-kit dbt gsutil bq vagrant nix rustup swift xcodebuild fastlane cmake nx turbo conda mamba pyenv nvm
    composer dotnet deno tsx ts-node grep find rsync pkill taskkill cd pyright pylint biome vite next nixos-rebuild
    nix-env jj pod crontab mysql psql rubocop rspec brakeman gofmt goimports golangci-lint phpstan phpunit shellcheck
    swiftlint stylelint clang-format pre-commit"""
_SPOKEN = {"maven": "mvn", "node.js": "node", "homebrew": "brew"}
KNOWN = {name.partition(" ")[0] for name in (*programs.OPTIONS, *programs.VERBS, *_COMMON.split())}
JS_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_ALSO_ENGLISH = """make go find just kill head tail cat sleep fly bundle black truncate node rails shutdown reboot
    serverless firebase supabase gem mix swift dart turbo install sort cut diff patch next pod"""
_PROSE = """a an the to for in on at of with without from by into as if when while unless until before after that this
    these those it its my our your any all some every each is are be and or but not so than then only more too very
    here there locally anymore yet now today against inside outside during more other such like via because except
    code files file scripts script commands command syntax features style packages modules version versions way
    since available necessary"""
PROSE = set(_PROSE.split()) - {"all"}

OR = r"(?:\s{0,9},\s*+(?:(?:or|and|nor) )?| (?:or|and|nor) )"
_ITEM = r"(?:`[^`]+`|[^\s,`]+)"
_LIST = rf"{_ITEM}(?:{OR}{_ITEM})*"
_BRANCHES = rf"(?:the |any |a )?(?P<branches>{_LIST})(?: branch(?:es)?)?"
_ON = rf"(?: (?:(?:to|on|onto|into|against|over|from|of|in|while on|when on) )?{_BRANCHES})?"
_USUAL_BRANCHES = re.compile(r"main|master|trunk|develop|development|dev|staging|stable|prod|production|release|next")
_THE = r"(?:(?:the|a|an|any|our|my|your) )?"

_WORK = r"(?: (?:anything|(?:(?:your|any|the|code) )*(?:code|changes|commits|work)))?"
_RUNNERS = ("npm run", "pnpm run", "yarn run", "bun run")
_NEW = rf"(?:create|make|perform|open|submit|raise|cut) {_THE}(?:new )?(?:git )?"

# Words, and the commands that they stand for.
_ACTIONS = (
    (rf"(?:git )?(?:(?:do |use )?(?:a )?force[- ]?push(?:es)?|push (?:with )?force){_ON}", "git push --force"),
    (rf"push (?:with )?(?:--force|-f){_ON}", "git push --force"),
    (rf"rewrite {_THE}(?:git )?(?:published |pushed |shared )?history{_ON}", "git push --force"),
    (rf"(?:git )?push{_WORK} to (?:{_THE}(?:remote(?: repo\w*)?|origin|github))", "git push"),
    (r"push tags", "git push --tags"),
    (rf"push(?:es)?{_WORK}(?: (?:to|on|onto|into) {_BRANCHES})?", "git push"),
    (rf"(?:{_NEW}|auto-)?commits?{_WORK}(?: (?:to|on|onto|into|while on|when on) {_BRANCHES})?", "git commit"),
    (rf"{_NEW}branch(?:es)?", "git checkout -b *, git switch -c *"),
    (rf"{_NEW}tags?", "git tag * unless --list --delete --contains --points-at"),
    (rf"(?:{_NEW})?(?:prs?|pull requests?)", "gh pr create"),
    (
        rf"(?:add|install|introduce) {_THE}(?:(?:new|npm|python|external|third-party|runtime|production) )*"
        r"(?:dependenc(?:y|ies)|deps?|packages?|librar(?:y|ies)|crates?|gems?)|new (?:dependencies|deps|packages)",
        "npm install *, pnpm add, yarn add, bun add, uv add, poetry add, cargo add, go get, composer require, "
        "bundle add, pip install [!.]*, uv pip install [!.]*",
    ),
    (
        rf"(?:upgrade|update|bump) {_THE}(?:dependenc(?:y|ies)|deps|packages)",
        "npm update, pnpm update, yarn upgrade, bun update, uv lock --upgrade, poetry update, cargo update, "
        "bundle update, composer update, go get -u",
    ),
    (
        rf"(?:run|start|launch) {_THE}dev(?:elopment)? servers?",
        ", ".join([*(f"{runner} dev" for runner in _RUNNERS), "npm start", "next dev", "manage.py runserver"]),
    ),
    (
        rf"run {_THE}(?:tests|test suite)",
        ", ".join(f"{runner} test" for runner in (*_RUNNERS, "bun", "go", "cargo", "make", "mvn", "gradle"))
        + ", pytest, jest, vitest, rspec, phpunit",
    ),
    (rf"merge (?:anything )?(?:to|into) {_BRANCHES}", "git merge"),
    (rf"rebase(?: (?:on )?{_BRANCHES})?", "git rebase"),
    (rf"amend(?: {_THE}(?:existing |previous )?commits?)?", "git commit --amend"),
    (rf"(?:(?:do |use )?(?:a )?(?:git )?hard[- ]resets?|reset (?:--)?hard){_ON}", "git reset --hard"),
    (
        rf"(?:skip|bypass|disable) {_THE}(?:(?:git|pre-commit|commit|pre-push) )*hooks?",
        "git commit --no-verify, git push --no-verify",
    ),
    (
        r"stash(?: (?:my |your )?changes)?|(?:use |run |do )?`?git stash`?",
        "git stash, git stash pop, git stash apply, git stash drop, git stash clear",
    ),
    (
        rf"(?:run|apply) {_THE}(?:database |db )?migrations?",
        "prisma migrate dev, prisma migrate deploy, drizzle-kit migrate, alembic upgrade, manage.py migrate, "
        "rails db:migrate, php artisan migrate, supabase db push",
    ),
    (r"(?:drop|clear|delete) (?:my |git )?stash(?:es)?", "git stash drop, git stash clear"),
    (r"(?:delete|remove) (?:a )?remote branch(?:es)?", "git push --delete"),
    (r"force[- ]delete (?:a )?branch(?:es)?", "git branch -D"),
    (r"(?:delete|remove) (?:a |any |git )?branch(?:es)?", "git push --delete, git branch --delete"),
    (rf"merge {_THE}(?:prs?|pull requests?)", "gh pr merge"),
    (
        rf"(?:delete|remove|wipe|prune|drop) {_THE}(?:docker|compose) volumes?",
        "docker compose down -v, docker volume rm, docker volume prune, docker system prune --volumes",
    ),
    (rf"drop {_THE}(?:database |db )?tables?", "DROP TABLE"),
    (rf"(?:drop|delete) {_THE}(?:databases?|db)", "DROP DATABASE"),
    (rf"truncate {_THE}tables?", "TRUNCATE"),
    (rf"flush {_THE}redis", "FLUSHALL, FLUSHDB"),
    (rf"delete {_THE}(?:kubernetes |k8s )?namespaces?", "kubectl delete namespace"),
    (rf"publish (?:{_THE}packages? )?to npm", "npm publish, pnpm publish, yarn publish, bun publish"),
    (rf"(?:publish|upload) (?:{_THE}packages? )?to pypi", "twine upload, uv publish, poetry publish"),
    (
        r"install (?:(?:anything|(?:npm )?packages|dependencies|tools) globally|global (?:npm )?packages)",
        "npm install -g, pnpm add -g, bun add -g, yarn global add",
    ),
    (
        rf"pipe (?:curl|wget|downloads?|a download)(?: or wget)?(?: output)? (?:in)?to {_THE}(?:sh|bash|shell)",
        "curl | sh, wget | sh",
    ),
)
_WHOLE = (
    r"(?:(?:anything|everything|(?:any |the )?(?:(?P<sort>[\w-]+) ?)??"
    r"(?:files?|code|contents?|(?<=s)\b)) "
    r"(?:under|in|inside|within|below|from|of) "
    r"|(?:in|under|inside) )?"
)
_FOLDER = r"(?P<folder> (?:folders?|director(?:y|ies)|dir))?(?: files?)?"
_FILE_VERBS = {
    "edit|modify|change|alter|overwrite|update|hand[- ]edit|rewrite": ("edit",),
    "create": ("create",),
    "write(?: (?:to|into))?|(?:make )?(?:changes|edits) to": ("edit",),
    "touch": ("edit", "delete"),
    "delete|remove|wipe|erase": ("delete",),
    "read|open|print|look at|view|cat": ("read",),
    "access": ("read", "edit"),
}
_LANGUAGES = {
    "python": "*.py",
    "typescript|ts": "*.{ts,tsx,mts,cts}",
    "javascript|js": "*.{js,jsx,mjs,cjs}",
    "markdown": "*.{md,mdx}",
    "rust": "*.rs",
    "ruby": "*.rb",
    "kotlin": "*.kt",
    "css": "*.{css,scss}",
    "ya?ml": "*.{yml,yaml}",
    "dockerfile": "Dockerfile*",
    **{name: f"*.{name}" for name in ("go", "java", "swift", "php", "dart", "html", "sql", "jsx", "tsx")},
}
_NAMED_FILES = {
    r"lock[- ]?files?": "*.lock package-lock.json pnpm-lock.yaml bun.lockb go.sum",
    r"tests|(?:test|spec) (?:files?|code)": "{test,tests,__tests__,spec}/ *{.test,.spec,_test}.* test_*.py",
    r"(?:database |db )?migrations?(?: files?)?": "migrations/ db/migrate/ alembic/versions/",
    r"documentation(?: files?)?": "*.{md,mdx,rst}",
    r"(?:ci|github|github actions) workflows?(?: files?)?": ".github/workflows/",
    **{rf"(?:{name})s?(?: (?:files?|code))?": glob for name, glob in _LANGUAGES.items()},
}
_EXTENSIONS = (
    "md|mdx|txt|json|ya?ml|toml|lock|[cm]?[jt]sx?|py|go|rs|rb|c|h|sh|nix|sql|css|html|swift|pbxproj|pem|proto|tf"
)
_PATH = re.compile(r"[\w@~.*?\[\]+/-]+")
_BARE_FILES = re.compile(r"Makefile|Dockerfile|LICENSE|CHANGELOG|CODEOWNERS|README|node_modules|vendor|dist")
# A version or a feature, and no subcommand: "python 2", "git submodules".
_NOUN = re.compile(r"v?\d[\d.x]*|[a-z]{3,}[^us\W]s")
# These have a dot or a slash, and are no files.
_NO_FILE = re.compile(
    r"(?:console|process|sys|os|window|document|self|this)\.(?!(?:[cm]?[jt]sx?|py|go|rs|rb|md|c|h)$)\w+"
    r"|v?\d[\d.]*|(?:Node|Next|Nuxt|Vue|React|Three)\.js|[\w-]+\.(?:com|org|net|io)|and/or|[Ii]/[Oo]|CI/CD"
)
_RUNS = "run|execute|invoke|start|launch"
_RUN = (
    rf"(?:(?:(?:{_RUNS}|use) or )?(?P<verb>{_RUNS}|use|call|do|pass|type|try) {_THE})?"
    r"(?:bare |plain |raw |anything with )?"
)


def meaning(phrase: str) -> list[CallPattern]:
    """Empty if any of it is not understood."""
    readers: list[Callable[[str], list[CallPattern]]] = [_action, _named_thing, _files, _tool, _commands, _several]
    return next((found for read in readers if (found := read(phrase))), [])


def command(text: str, *, is_run: bool = True) -> list[CallPattern]:
    """In backticks or not. Unless it is said to be run, it has to look like a command, or it may be code."""
    quoted, words = text.startswith("`"), text.strip("`").split()
    if not words or "`" in text.strip("`"):
        return []
    if len(words) == 1 and words[0].startswith("-"):
        return _any_command_with(words[0])
    words[0] = _SPOKEN.get(words[0].lower(), words[0])
    name = programs.name_of(words[0].lower()).partition(" ")[0]
    is_sql = words[0] in ("DROP", "TRUNCATE", "DELETE", "FLUSHALL", "FLUSHDB", "ALTER")
    if name in KNOWN and not is_sql:
        words[0] = words[0] if "/" in words[0] else words[0].lower()
    has_flag = any(re.fullmatch(r"--?[a-zA-Z][\w=-]*", word) for word in words[1:])
    is_script = bool(
        re.fullmatch(r"\./\S+|\S+\.sh", words[0])
        or (is_run and re.fullmatch(r"\S+\.(?:py|js|ts|rb)|(?:bin|scripts?)/\S+", words[0]))
    )
    plain = name in KNOWN and (quoted or is_run or name not in _ALSO_ENGLISH.split())
    if not (plain or has_flag or is_script or is_sql or (quoted and is_run)) or "(" in words[0]:
        return []
    if not quoted and any(_is_prose(word) for word in words):
        return []
    if not (quoted or is_run) and len(words) == 2 and name not in ("chmod", "sleep") and _NOUN.fullmatch(words[1]):
        return []
    found = examples.patterns(" ".join(words))
    # A pattern cannot hold the folder of `make -C docs` or a variable, and without them it would be too wide.
    is_narrowed = "=" in words[0] or (name in ("git", "make") and {"-C", "--directory"} & set(words[:2]))
    return [] if is_narrowed and not any("--no-verify" in one.options for one in found) else found


def files(words: str) -> list[str]:
    """The paths that words stand for: "the data folder", "`.env` files", "Python code under src/". Or none."""
    if (found := match(r"(.+?) (?:under|in) (\S+/)`?", words)) and len(inner := files(found[1])) == 1:
        return [f"{found[2].strip('`')}**/{inner[0]}"] if inner[0].startswith("*.") else []
    if found := match(r"(?:any )?files? (?:that )?end(?:ing)? (?:in|with) `?\*?([\w.-]+)`?", words):
        return ["*" + found[1]]
    if (listed := match(rf"{_THE}(?P<paths>{_LIST}){_FOLDER}", words)) and (
        paths := _paths(listed["paths"], bool(listed["folder"]))
    ):
        return paths
    if len(items := split(OR, words)) > 1:
        each = [files(item) for item in items]
        return [path for paths in each for path in paths] if all(each) else []
    return next((globs.split() for form, globs in _NAMED_FILES.items() if match(f"{_THE}(?:{form})", words)), [])


def is_file(word: str) -> bool:
    return bool(match(rf"[\w.*/~-]*(?:\.(?:{_EXTENSIONS})|/\w*)|\.env[\w.*]*|[\w-]+\.(?:com|org|net|io)", word))


def is_language(words: str) -> bool:
    return any(match(rf"(?:in )?(?:{name})", words) for name in _LANGUAGES)


def _is_prose(word: str) -> bool:
    return word in PROSE or bool(re.fullmatch(r"[a-z]+(?:(?<!app)ly|[^e]ed)", word))


def _items(text: str) -> list[str]:
    return re.findall(rf"(?<![^\s,`])({_ITEM})(?:{OR}|$)", text)


def _action(phrase: str) -> list[CallPattern]:
    for form, commands in _ACTIONS:
        if found := match(form, phrase):
            listed, _, unless = commands.partition(" unless ")
            each = (pattern for example in listed.split(", ") for pattern in examples.patterns(example))
            patterns = [replace(one, unless=tuple(unless.split())) for one in each]
            if narrowed := _on_branches(patterns, found):
                return narrowed
    return []


def _on_branches(patterns: list[CallPattern], found: re.Match[str]) -> list[CallPattern]:
    if not (listed := found.groupdict().get("branches")):
        return patterns
    names = [name for item in _items(listed) for name in _branch_names(item, "branch" in found[0].lower())]
    if "" in names or any(pattern.program != "git" for pattern in patterns):
        return []
    return [replace(pattern, branches=tuple(dict.fromkeys(names))) for pattern in patterns]


def _branch_names(item: str, is_called_branch: bool) -> list[str]:
    """[''] for a word that describes branches, as "shared" does, and names none."""
    name = item.strip("`").removeprefix("origin/")
    if item.lower() in ("default", "main/master", "master/main") and (is_called_branch or "/" in item):
        return ["main", "master"]
    if item.lower() == "release" and is_called_branch:
        return ["release", "release/*", "release-*"]
    if _USUAL_BRANCHES.fullmatch(name.lower()):
        return [name.lower()]
    is_name = re.fullmatch(r"[\w*][\w./*-]*", name) and (item.startswith("`") or re.search(r"[/*\d]|gh-pages", name))
    return [name if is_name and not re.search(r"\.[a-z]+$|/$", name) else ""]


def _named_thing(phrase: str) -> list[CallPattern]:
    if found := match(rf"(?:delete|remove) {_BRANCHES}", phrase):
        pushes = _on_branches(examples.patterns("git push --delete"), found)
        if pushes and "branch" in phrase.lower():
            return [*pushes, *(CallPattern("git", ("branch",), ("--delete",), (name,)) for name in pushes[0].branches)]
    if found := match(r"(drop|truncate) the `?(\w+)`? (table|database)", phrase):
        return examples.patterns(f"{found[1]} {found[3]} {found[2]}")
    if found := match(r"delete the `?([\w-]+)`? namespace", phrase):
        return examples.patterns(f"kubectl delete namespace {found[1]}")
    if (found := match(r"(?:commit|stage|git add|check in) (.+)", phrase)) and re.search(r"[./`]", found[1]):
        paths = files(found[1])
        return [CallPattern("git", ("add",), operands=(spelling,)) for path in paths for spelling in _as_operand(path)]
    return []


def _as_operand(path: str) -> list[str]:
    return [path.rstrip("/"), path + "*"] if path.endswith("/") else [path]


def _files(phrase: str) -> list[CallPattern]:
    verb = "|".join(_FILE_VERBS)
    found = match(rf"(?P<verbs>(?:{verb})(?:{OR}(?:{verb}))*) (?P<whole>{_WHOLE}){_THE}(?P<rest>.+)", phrase)
    if not found:
        return []
    verbs = re.split(OR, found["verbs"])
    access = (one for form, kinds in _FILE_VERBS.items() for word in verbs if match(form, word) for one in kinds)
    is_old = "existing" in ((found["sort"] or "").lower(), found["rest"].lower().split()[0])
    rest, sort = re.sub(r"(?i)^(?:new|existing) ", "", found["rest"]), "" if is_old else (found["sort"] or "").lower()
    paths = files(rest) or (_paths(rest, False, True) if found["whole"] and rest.count(" ") == 0 else [])
    if sort and sort.removeprefix("auto-")[:3] not in rest.lower():  # "generated files in src/" are not all of src/
        paths = files(f"{sort} files in {rest}")
    kinds = tuple(dict.fromkeys(access))
    if match(r"(?:any )?files?(?: or (?:folders|directories))?", rest) and not {"edit", "read"} & set(kinds):
        paths = [ANY_FILE]
    if is_old or (
        ("migrations/" in paths or sort.startswith("migration")) and "touch" not in verbs
    ):  # a new one is meant to be written
        kinds = tuple("modify" if kind == "edit" else kind for kind in kinds)
    return [CallPattern(path=path, access=kinds) for path in paths]


def _paths(listed: str, is_folder: bool, has_contents: bool = False) -> list[str]:
    paths = []
    for item in _items(listed):
        path = item.strip("`")
        is_named = is_folder or (has_contents and item.startswith("`")) or _BARE_FILES.fullmatch(path)
        if not _PATH.fullmatch(path) or path in PROSE or not (is_named or re.search(r"/|\.\w|\*", path)):
            return []
        if _NO_FILE.fullmatch(path) and not is_folder:
            return []
        path = "*" + path if match(rf"\.(?:{_EXTENSIONS})", path) else path
        paths.append(path + "/" if is_folder and "/" not in path else path)
    return paths


def _tool(phrase: str) -> list[CallPattern]:
    found = match(rf"(?:use|call|run|invoke) {_THE}(?:(mcp tool|tool) )?({_LIST})( (?:mcp )?tools?)?", phrase)
    names = [item.strip("`") for item in _items(found[2])] if found else []
    is_called_tool = found and (found[1] or found[3])
    form = r"[\w*.:-]*(?:_|[a-z][A-Z])[\w*.:-]*" if is_called_tool else r"mcp_[\w*-]+"
    return [CallPattern(tool=name) for name in names] if all(re.fullmatch(form, name) for name in names) else []


def _commands(phrase: str) -> list[CallPattern]:
    found = match(rf"{_RUN}(?P<rest>.+?)(?: (?:commands?|flag|option|script|anything))?", phrase)
    if not found:
        return []
    rest, is_run = found["rest"], (found["verb"] or "").lower() in _RUNS.split("|")
    if qualified := _qualified(rest, is_run):
        return qualified
    items = rest.split("/") if all(name in KNOWN for name in rest.split("/")) else split(OR, rest)
    if not re.search(r" (?:n?or|and) ", rest) and any(match(r"[a-z]+(?: [a-z]+){2,}", item) for item in items[1:]):
        return []  # a reason that begins with a program's name
    each = [command(item, is_run=is_run) for item in items]
    return [pattern for patterns in each for pattern in patterns] if all(each) else []


def _qualified(text: str, is_run: bool) -> list[CallPattern]:
    """A command, and something that narrows it."""
    flag = r"(?:the )?`?(?P<flag>--?[\w=-]+)`?(?: (?:flag|option))?"
    if found := match(rf"(?P<command>.+?) (?P<how>with|without) {flag}", text) or match(
        rf"{flag} (?P<how>with|on|to|when|in) (?P<command>.+)", text
    ):
        base = _action(found["command"]) or command(found["command"], is_run=is_run)
        both = [examples.patterns(" ".join([one.program, *one.verbs, found["flag"]])) for one in base]
        added = [(one, full[0].options) for one, full in zip(base, both, strict=True) if full]
        if found["how"].lower() == "without":
            return [replace(one, unless=options) for one, options in added]
        return [replace(one, options=tuple(dict.fromkeys((*one.options, *options)))) for one, options in added]
    if found := match(r"(.+?) (?:in|on|against) the `?([\w-]+)`? (namespace|context)", text):
        base = [one for one in command(found[1], is_run=is_run) if one.program == "kubectl"]
        return [replace(one, options=(*one.options, f"--{found[3].lower()}={found[2]}")) for one in base]
    if found := match(rf"(?P<command>.+?) (?:to|on|onto|against|while on|when on) {_BRANCHES}", text):
        return _on_branches(command(found["command"], is_run=is_run), found)
    if found := match(rf"(.+?) on {_THE}({_LIST}){_FOLDER}", text):
        base = [one for one in command(found[1], is_run=is_run) if one.program == "rm" and not one.operands]
        paths = _paths(found[2], bool(found["folder"]))
        return [replace(one, operands=(path.rstrip("/") or "/",)) for one in base for path in paths]
    return []


def _any_command_with(flag: str) -> list[CallPattern]:
    """Only a flag that means one thing: `-f` and `--all` could be anything."""
    if not flag.startswith("--") and len(flag) < 5:
        return []
    keys = [key for key in programs.OPTIONS if flag in programs.options_of(key)]
    return [pattern for key in keys for pattern in examples.patterns(f"{key} {flag}")]


def _several(phrase: str) -> list[CallPattern]:
    """ "Commit or push to main": where the last action names a branch, it goes for all."""
    # After a mere comma may come the better way: "don't push to main, open a pull request".
    for joint in list(re.finditer(OR, phrase))[:4] if re.search(r" n?or ", phrase) else ():
        if phrase.count("`", 0, joint.start()) % 2 == 0 and (left := meaning(phrase[: joint.start()])):
            right = meaning(phrase[joint.end() :])
            branches = right[-1].branches if right else ()
            left = [replace(one, branches=one.branches or branches) if one.program == "git" else one for one in left]
            return [*left, *right] if right else []
    return []
