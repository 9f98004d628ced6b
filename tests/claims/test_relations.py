import pytest

from hardwon.claims.relations import Relation, relation
from hardwon.claims.stance import stance_of

CASES = {
    Relation.SAME: [
        ("Never force-push to main", "Don't ever force push to main"),
        ("Use pnpm, never npm", "Always use pnpm instead of npm in this project"),
        ("Use pnpm, never npm", "We use pnpm"),
        ("Update @CHANGELOG.md", "Update the changelog"),
        ("I prefer unittest over pytest", "Use unittest, not pytest"),
        ("Run the tests before committing", "Always run tests before you commit"),
        ("Don't edit the generated folder", "Never touch the generated directory"),
        ("The repo was renamed to ledger", "We renamed the repo from acme/books to acme/ledger"),
    ],
    Relation.CONTRARY: [
        ("Use pnpm, never npm", "Use npm from now on"),
        ("Always use pnpm", "We use yarn now"),
        ("Use npm for this project, not yarn", "Use yarn from now on"),
        ("We use pnpm in this repo, not npm", "Always use npm"),
        ("Always use requests for HTTP", "Always use httpx for HTTP"),
        ("I prefer single quotes", "I prefer double quotes"),
        ("Keep the line length at 80 characters", "Max line length is 120 characters, not 80"),
        ("Always squash commits before merging", "Stop squashing commits before merging, we want the history"),
        ("I prefer tabs over spaces", "I prefer spaces over tabs"),
        ("Always use tabs for indentation", "Switch to spaces for indentation from now on"),
        ("Always squash commits", "Never squash commits"),
        ("Never force-push to main", "You can force-push to main now"),
        ("The staging database is on port 5433", "The staging database is on port 5434 now"),
        ("We use MySQL", "We migrated from MySQL to PostgreSQL"),
        ("We decided to use Redis for the cache", "We decided to use Memcached for the cache instead of Redis"),
        ("We deploy to Heroku", "We deploy to Render now"),
        ("The repo has been renamed to books", "We renamed the repo to ledger"),
    ],
    Relation.UNCLEAR: [
        ("Always use pnpm", "Always use npm for the docs site"),
        ("Never force-push", "It's fine to force-push on feature branches"),
        ("Use loguru for logging", "Use structlog for logging"),
    ],
    Relation.NONE: [
        ("Never push to main", "Never push to staging"),
        ("Never edit files in vendor/", "Never edit files in dist/"),
        ("Always run the tests before committing", "Always run the linter before committing"),
        ("Always run the tests before merging", "Always run the tests after merging"),
        ("Use pnpm for the frontend", "Use npm for the lambda functions"),
        ("Never use npm", "Always use pnpm"),
        ("Never push to main", "Always push to a feature branch"),
        ("The staging database is on port 5433", "The production database is on port 5432"),
        ("Always use type hints", "Always use pnpm"),
        ("Never commit secrets", "Always commit the lockfile"),
        ("Never skip tests", "Always write tests"),
        ("Always write tests for new code", "Always write docstrings for new code"),
        ("Use ruff for linting", "Use mypy for type checking"),
        ("We have a repo with 50k refs", "We renamed the repo from acme/books to acme/ledger"),
    ],
}


@pytest.mark.parametrize(("expected", "one", "other"), [(key, *pair) for key, pairs in CASES.items() for pair in pairs])
def test_two_statements_relate_the_same_either_way_round(expected, one, other):
    facts = not one.startswith(("Always", "Never", "Use"))
    assert relation(stance_of(one), stance_of(other), facts=facts) is expected
    assert relation(stance_of(other), stance_of(one), facts=facts) is expected


@pytest.mark.parametrize(
    ("narrow", "sweeping"),
    [
        ("Always use npm for installing packages", "Use pnpm instead of npm from now on"),
        ("We use Celery for background jobs", "We no longer use Celery"),
    ],
)
def test_a_sweeping_change_ends_a_narrow_rule_but_an_exception_needs_review(narrow, sweeping):
    assert relation(stance_of(sweeping), stance_of(narrow)) is Relation.CONTRARY
    assert relation(stance_of(narrow), stance_of(sweeping)) is Relation.UNCLEAR


@pytest.mark.parametrize("tool", ["httpx", "aiohttp"])
def test_a_library_is_a_name_for_which_no_other_word_will_do(tool):
    assert stance_of(f"Always use {tool}").names
