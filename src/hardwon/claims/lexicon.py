"""What has to be known about developers' words: which name things that replace one another."""

import re


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# A project settles on one of each line, so a statement for one is a statement against the others.
RIVALS = tuple(
    words(line)
    for line in """npm pnpm yarn bun
    pip uv poetry pipenv conda pdm
    pytest unittest nose
    jest vitest mocha ava jasmine
    cypress playwright selenium puppeteer
    tabs spaces
    black ruff yapf autopep8
    flake8 ruff pylint
    eslint biome oxlint
    prettier biome
    mypy pyright
    postgres postgresql mysql mariadb sqlite mongodb
    docker podman
    maven gradle
    webpack vite esbuild rollup parcel
    react vue svelte angular
    django flask fastapi
    axios ky
    moment dayjs date-fns luxon
    httpx aiohttp
    prisma drizzle typeorm sequelize
    camelcase snake_case kebab-case pascalcase
    typescript javascript
    terraform pulumi opentofu
    kafka rabbitmq sqs
    grpc graphql
    jira linear
    english german french spanish""".splitlines()
)
TOOLS = frozenset().union(*RIVALS) | words("git gh go cargo node python redis grep rg sed lodash java rust")

WORD = re.compile(r"(?<![@~./-])[\w@~./-]*\w/?(?:'\w+)?")
_CODE_LIKE = re.compile(r"[_/@]|\w\.\w|[a-z][A-Z]|^-|^\.\w")
_EVERYDAY_FILE = re.compile(r"(?<![\w/.-])@?(readme|changelog)(?:\.md)?(?![\w/-])", re.IGNORECASE)


def words_of(text: str) -> list[str]:
    """To a developer, "@CHANGELOG.md" and "changelog" are one word."""
    return WORD.findall(_EVERYDAY_FILE.sub(r"\1", text))


def is_code(word: str) -> bool:
    return bool(_CODE_LIKE.search(word))
