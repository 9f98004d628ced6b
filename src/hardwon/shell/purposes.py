"""What a program is run for: tests, a build, a linter and the like. Nothing else in Hardwon decides that."""

import re
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from hardwon.shell import programs
from hardwon.shell.invocation import Invocation

# "check" is all of a project's checks. A "job" prints as a build does, but stands for no check: `gcc`, `docker build`.
Kind = Literal["test", "lint", "typecheck", "build", "check", "format", "install", "job"]
# "tool": a known program. The others go by a name: "task" for `lint`, "part" for `lint:css`, "hint" for `pre-lint.py`.
Basis = Literal["tool", "task", "part", "hint"]


class Purpose(NamedTuple):
    kind: Kind
    basis: Basis
    word: str = ""  # the subcommand or task that says so, where the program's own name does not


_TOOLS: dict[Kind, str] = {
    "test": """pytest, unittest, tox, tox run, nox, jest, vitest, vitest run, mocha, ava, rspec, phpunit, pest, ctest,
        bats, busted, prove, gotestsum, karma start, cypress run, cargo nextest, cargo insta test, bun test""",
    "lint": """ruff, ruff check, flake8, pylint, eslint, oxlint, biome check, biome lint, biome ci, rubocop,
        golangci-lint run, staticcheck, swiftlint, phpstan, phpstan analyse, shellcheck, pre-commit, pre-commit run,
        next lint, flutter analyze, dart analyze, clang-tidy, phpcs, ktlint""",
    "typecheck": "mypy, pyright, basedpyright, ty check, tsc, vue-tsc, svelte-check, cargo check, deno check",
    "build": "ninja, webpack, vite build, next build, astro build, nuxt build, xcodebuild, msbuild, bun build",
    "format": "ruff format, black, isort, prettier, gofmt, gofumpt, biome format, rustfmt, clang-format",
    "install": """npm install, npm ci, npm update, pnpm install, pnpm add, pnpm update, yarn install, yarn add,
        bun install, bun add, pip install, pipx install, uv sync, uv add, uv pip install, uv pip sync, uv tool install,
        poetry install, poetry add, poetry update, pipenv install, pdm install, conda install, conda create,
        mamba install, micromamba install, apt install, apt update, apt upgrade, apk add, dnf install, yum install,
        brew install, brew upgrade, gem install, bundle install, composer require, composer update, pod install,
        cargo fetch, go get, go mod download, go mod tidy, dotnet restore, mix deps.get, flutter pub get, docker pull,
        docker compose pull""",
    "job": """gcc, g++, cc, c++, clang, clang++, javac, rustc, cmake, configure, docker build, docker compose build,
        podman build, uv build, poetry build, sphinx-build, mkdocs build, stylelint, yamllint, markdownlint,
        hadolint""",
}
_KINDS = {tuple(tool.split()): kind for kind, tools in _TOOLS.items() for tool in tools.split(",")}
# These have other subcommands, which explain or configure.
_ALONE_OR_ON_PATHS = {"ruff", "pre-commit", "tox", "vitest", "phpstan", "swiftlint"}
_OTHER_WORK = re.compile(
    r"rules?|config|linter|analyze|clean|version|help|list|bench|init|(?:un)?install.*|autoupdate|devenv|depends"
)

_NAMES: dict[Kind, str] = {
    "typecheck": r"type-?check|check[-:_]?types|types|tsc|mypy",
    "format": r"(?:fmt|format)(?:[-:_](?:fix|write))?|(?:lint[-:_])?fix",
    "lint": r"lint|clippy|vet",
    "test": r"(?:run[-_])?tests?|specs?|verify",
    "build": r"build|compile|package|assemble",
    "check": r"check|ci",
    "install": r"install",
    "job": r"e2e",
}
_HINTS: dict[Kind, str] = {
    "test": "tests?|specs?|pytest|unittest|jest|vitest|mocha|ava|rspec|phpunit|pest|tox|nox|ctest|nextest|bats|verify",
    "lint": "lint|eslint|ruff|flake8|pylint|clippy|biome|rubocop|shellcheck|vet|pre-commit|oxlint",
    "typecheck": "typecheck|type-check|types|tsc|mypy|pyright",
    "build": "build|compile|tsc",
}
# A runner's later words may name more work. A manager's are the arguments of its first.
_RUNNERS = programs.TASK_RUNNERS | set(
    """task mise turbo nx lerna moon bazel mix playwright swift zig sbt rails artisan flutter dart hatch poe cabal stack
    lein ng dune meson rebar3 mill pants buck2""".split()  # noqa: SIM905
)
_MANAGERS = {"npm", "pnpm", "yarn", "bun", "cargo", "go", "dotnet", "deno", "composer", "manage.py"}
_BEFORE_THE_TASK = {"run", "task", "run-many", "affected", "workspaces", "foreach"}
_RUN_A_TASK = {"npm", "pnpm", "yarn", "bun", "composer", "mise", "turbo", "nx", "lerna", "moon", "hatch"}
_PROJECT_FIRST = {"gradle", "nx", "turbo", "moon"}
_INTERPRETERS = {"python", "node", "uv", "uvx", "npx", "bunx", "poetry", "pip", "bundle"}
_SCRIPTS = ("./", "script", "bin/", "tools/")
_GIT_WORK = {"push", "pull", "commit", "merge", "rebase", "fetch", "clone"}
_TOOLCHAINS = _RUNNERS | _MANAGERS | _INTERPRETERS
_ONLY_LISTS = {"--collect-only", "--co", "--listTests", "--no-run", "--list", "-list", "-showBuildSettings"}

_compiled = cache(re.compile)  # every tool hook imports this module, and few need a pattern


def of(call: Invocation) -> list[Purpose]:
    """The surest first. A wrapper has none: `script.invocations` lists what it runs."""
    if call.is_rehearsal or call.options.keys() & _ONLY_LISTS:
        return []
    if call.program in _tool_names() and (known := _of_tool(call)) is not None:
        return known
    if call.program in _RUNNERS or call.program in _MANAGERS:
        return _of_tasks(call)
    return list(_of_script(call.program, "/" in call.path and not call.path.startswith(("/usr/", "/bin/"))))


def tasks(call: Invocation) -> list[str]:
    """The tasks, scripts or subcommands that a runner is asked for."""
    if call.program not in _RUNNERS and call.program not in _MANAGERS:
        return []
    words = [word for word in call.words if "=" not in word and not word.isdigit()]
    words += [value for name in ("--target", "--targets") for value in call.options.get(name, ())]
    if call.program in programs.TASK_RUNNERS:
        return words
    if call.program in _RUN_A_TASK or (call.program == "deno" and words[:1] == ["task"]):
        words = [word for word in words if word not in _BEFORE_THE_TASK]
    return words[0].split(",") if words else []


def reports_its_own_failures(call: Invocation) -> bool:
    """Whether an error in its output is about this run, where `cat` or `gh` may only be showing one."""
    if call.program == "git":
        return bool(_GIT_WORK.intersection(call.words[:1]))
    works = call.program in _TOOLCHAINS or call.program.endswith(".sh")
    return works or any(one.basis != "hint" for one in of(call))


def may_report_failures(command: str) -> bool:
    """Whether a command line names any program that `reports_its_own_failures`. It spares a hook the parser."""
    words = set(_compiled(r"[\s;&|()'\"`]+").split(command))
    names = set(map(programs.name_of, words))
    if not (names.isdisjoint(_TOOLCHAINS) and names.isdisjoint(_tool_names()) and names.isdisjoint(_GIT_WORK)):
        return True
    return any(word.endswith(".sh") or (word.startswith(_SCRIPTS) and "." not in word[2:]) for word in words)


@cache
def _tool_names() -> frozenset[str]:
    return frozenset(tool[0] for tool in _KINDS) | {"node", "make"}


def _of_tool(call: Invocation) -> list[Purpose] | None:
    """None for a program, or a subcommand, that is not in the table."""
    program, options = call.program, call.options
    if program == "node" and "--test" in options:
        return [Purpose("test", "tool", "--test")]
    if program == "cmake" and "--build" in options:
        return [Purpose("build", "tool", "--build")]
    if program == "make" and tasks(call) in ([], ["all"]):
        return [Purpose("build", "tool")]
    if program == "xcodebuild" and "test" in call.words:
        return [
            Purpose("test", "tool", "test" * (call.arguments[0] == "test")),
            *[Purpose("build", "tool")] * ("build" in call.words),
        ]
    if program in ("tsc", "vue-tsc") and "--noEmit" not in options:
        return [Purpose("build", "tool"), Purpose("typecheck", "tool")]
    if program == "docker" and options.keys() & {"--exit-code-from", "--abort-on-container-exit"}:
        return [Purpose("job", "tool", "up")]
    if program in _ALONE_OR_ON_PATHS and call.words and _OTHER_WORK.fullmatch(call.words[0]):
        return []
    for length in (2, 1, 0):
        if kind := _KINDS.get(tool := (program, *call.words[:length])):
            return [Purpose(kind, "tool", tool[-1] if tool[1:] else "")]
    return None


@lru_cache(maxsize=256)
def _of_script(program: str, by_path: bool) -> tuple[Purpose, ...]:
    name, dot, ending = program.partition(".")
    if ending in ("sh", "bash", "ps1", "bat", "cmd") or (by_path and not dot):
        return (*_named(name, ""), *_hinted(program, ""))
    if program in ("test", "sql"):  # the shell's own, and our name for a statement
        return ()
    # `test.py` is as often a scratch file as a suite.
    return (*[Purpose("check", "hint")] * (name in ("check", "ci")), *_hinted(program, ""))


def _of_tasks(call: Invocation) -> list[Purpose]:
    program, asked = call.program, tasks(call)
    if call.words[:1] in (("generate",), ("g",), ("new",)) or (program, *asked) == ("manage.py", "check"):
        return []
    # Gradle's `:app:test`, Nx's `api:test` and Turborepo's `api#test` name a project first.
    names = [_compiled(".*[:#]").sub("", word) if program in _PROJECT_FIRST else word for word in asked]
    mentioned = [word for word in call.words if "=" not in word] if program in _RUNNERS else asked
    return [
        *(one for name, word in zip(names, asked, strict=True) for one in _named(name, word)),
        *(one for word in mentioned for one in _hinted(word, word)),
    ]


@lru_cache(maxsize=256)
def _named(name: str, word: str) -> tuple[Purpose, ...]:
    for kind, names in _NAMES.items():
        if match := _compiled(rf"(?i:{names})(?:$|([:_-]|(?=[A-Z])))").match(name):
            return (Purpose(kind, "task" if match[1] is None else "part", word),)
    return ()


@lru_cache(maxsize=256)
def _hinted(name: str, word: str) -> tuple[Purpose, ...]:
    fits = (kind for kind, names in _HINTS.items() if _compiled(f"(?<![a-z])(?:{names})(?![a-z])").search(name.lower()))
    return tuple(Purpose(kind, "hint", word) for kind in fits)
