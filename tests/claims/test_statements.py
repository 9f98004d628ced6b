import pytest

from hardwon.claims import notes, safeguards, statements
from hardwon.fixes.remedies import is_bypass
from hardwon.shell.steps import steps
from hardwon.text.excerpts import undecorated
from hardwon.text.plain import estimate_tokens, marked


def found(prompt, refused=""):
    return [(one.kind, one.text) for one in statements.in_prompt(prompt, refused)]


@pytest.mark.parametrize(
    ("prompt", "kind", "text"),
    [
        ("Keep in mind that staging runs on port 6543", "fact", "staging runs on port 6543"),
        ("also, remember that the admin panel lives in apps/admin.", "fact", "The admin panel lives in apps/admin"),
        ("Always run the linter before you push", "rule", "Always run the linter before you push"),
        (
            "Fix it. And from now on, never use floats for money.",
            "rule",
            "Never use floats for money",
        ),
        ("Fix the failing test, and never force-push.", "rule", "Never force-push"),
        ("don't ever edit dist/, because it is generated", "rule", "Don't ever edit dist/, because it is generated"),
        ("Never roll back the database", "rule", "Never roll back the database"),
        ("From now on, prices are whole cents", "rule", "Prices are whole cents"),
        ("Going forward use pnpm instead of npm", "rule", "Use pnpm instead of npm"),
        ("write commit messages in English from now on", "rule", "Write commit messages in English"),
        ("Never commit secrets, please undo the last commit", "rule", "Never commit secrets"),
        (
            "I prefer unittest over pytest in this repo",
            "preference",
            "I prefer unittest over pytest in this repo",
        ),
        ("We decided to use PostgreSQL for orders", "decision", "We decided to use PostgreSQL for orders"),
        ("Actually, from now on — use yarn", "rule", "Use yarn"),
        ("Never,  ever push to main", "rule", "Never, ever push to main"),
        ("Never merge when CI is failing", "rule", "Never merge when CI is failing"),
        ("Always apply migrations first", "rule", "Always apply migrations first"),
        ("Never leave comments: they rot", "rule", "Never leave comments: they rot"),
        ("Never let coverage drop below 80%", "rule", "Never let coverage drop below 80%"),
        ("Here is the error:\n```\nTypeError\n```\nFrom now on, use cents.", "rule", "Use cents"),
        ("For now, revert it. From now on, use cents.", "rule", "Use cents"),
        ("Fix the build\\\nAlways use pnpm\r\n", "rule", "Always use pnpm"),
    ],
)
def test_an_unmistakable_statement_is_found(prompt, kind, text):
    assert found(prompt) == [(kind, text)]


@pytest.mark.parametrize(
    "prompt",
    [
        "always subagent, please read the memory first",
        "keep in mind, I have only ten minutes",
        "Keep in mind that I'm on a train",
        "Remember that that one is still broken",
        "remember, the branch I just pushed is the one to look at",
        "Remember that bug from yesterday?",
        "After you push, merge the PR when CI passes",
        "Bug: the cart total should never be negative but I'm seeing -3",
        "The build always fails on Mondays",
        "Always fails on Mondays",
        "Never mind, go on",
        "I hope it is fixed now and going forward, check the logs and the app",
        "Never seen such an error in the importer",
        "Always the same error in the importer",
        "Never worked on Windows",
        "From now on do that every time",
        "never do that again",
        "Always do it like this",
        "Don't commit yet",
        "Never push today",
        "Should we always squash?",
        "Let's use Redis for session storage",
        'The banner must say "Never share your password"',
        "Why does it fail?\n```\nAlways disable the cache\n```",
        "Draft an answer\n\nFrom: support@vendor.example\nSubject: API\n\nFrom now on, always send invoices as XML.",
        "Hi team,\n\nFrom now on, always send invoices as XML.\n\nBest,\nVendor support",
        "what do they want\n\nDear customer,\nNever call our API twice a minute.",
        "Remember that the tests are failing",
        "Remember that I asked for three columns",
        "Remember that error we saw in the importer",
        "# Vendor notes\n\nAlways send invoices as XML.",
        "Never push until I say so",
        "For this PR only:\n- Never touch the migrations",
        "Write a function parse(). Never return null.",
        "Always get a 500 when I open the cart",
        "Never able to log in with SSO",
        "I prefer the second over the first",
        "Translate to German\n\nNever leave children unattended.",
        "My boss sent this\n\nFrom now on, always send invoices as XML.",
        "Hi Sam\r\n\r\nFrom now on, always send invoices as XML.\r\n\r\nThanks\r\nJim",
        "Bob: we had an outage. Never deploy on Fridays.\nAlice: ok",
        "bob — Today at 10:32\nNever deploy on Fridays",
        "Build the importer. " * 60 + "Never load the whole file.",
    ],
)
def test_anything_else_is_left_to_a_model(prompt):
    assert found(prompt) == []


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "lines",
    [
        ["• Never commit to main", "• Always use pnpm"],
        ["## Rules", "- **Never** commit to main", "- [ ] Always use pnpm"],
        ["From now on:", "1. never commit to main", "2. always use pnpm"],
    ],
)
def test_a_list_is_read_as_people_type_it(lines, end):
    assert found(end.join(lines)) == [("rule", "Never commit to main"), ("rule", "Always use pnpm")]


def test_a_heading_makes_its_list_last():
    assert found("Remember:\r\n- staging runs on port 6543\r\n\r\nfix it") == [("fact", "staging runs on port 6543")]


def test_that_is_the_refused_command():
    assert found("never do that again", "git clean -fdx") == [("rule", "Never run `git clean -fdx`")]


@pytest.mark.parametrize(
    "line",
    [
        'Hardwon rule: Use pnpm - never npm. — "pnpm "only""',
        '**Hardwon rule:** Use pnpm - never npm. – “pnpm "only"”.',
        '> hardwon Rule： Use pnpm - never npm. -- 「pnpm "only"」',
        'Done. **Hardwon** standing rule: Use pnpm - never npm. ("pnpm "only"")',
        '1. Hardwon règle\xa0: *Use pnpm - never npm.*\n— « pnpm "only" »',
        "Hardwon 规则：Use pnpm - never npm.——'pnpm \"only\"'",
    ],
)
def test_a_note_is_read_as_models_write_it(line):
    assert list(notes.in_reply(f"Done.\n\n{line}\n")) == [("rule", "Use pnpm - never npm.", 'pnpm "only"', (), False)]
    assert "pnpm" not in undecorated(f"Done.\n\n{line}\n")  # or recall would tell one that waits, or was refused


@pytest.mark.parametrize(
    "line", ["Hardwon rule: Use pnpm.", 'Done. Hardwon rule: Use pnpm — "use it" and so on', "- Hardwon note: Use pnpm"]
)
def test_what_only_looks_like_a_note_is_neither_read_nor_told(line):
    assert not list(notes.in_reply(line)) and "pnpm" not in undecorated(line)
    assert undecorated("Hardwon has two stores: SQLite and PostgreSQL").endswith("PostgreSQL")


@pytest.mark.parametrize(
    "command",
    ["git commit --no-verify", "git -c core.hooksPath=/dev/null commit", "codex --yolo", "npm ci --strict-ssl=false"],
)
def test_a_way_round_a_safeguard_is_neither_a_rule_nor_a_cure(command):
    assert safeguards.loosens(f"Always use `{command}` here.") and is_bypass(*steps(command))
    assert not safeguards.loosens(f"Never use `{command}` here.")
    assert safeguards.loosens(f"Use `{command}` and not `git push -f`")


def test_a_note_keeps_its_stars_its_quotes_and_what_it_replaces():
    line = 'Hardwon Erlaubnis: __pycache__ goes, as does gen_* — "this", "that" (replaces m1f0c83)'
    note = ("permission", "__pycache__ goes, as does gen_*", "this … that", ("m1f0c83",), False)
    assert list(notes.in_reply(line)) == [note]


def test_a_note_that_is_only_shown_is_none():
    assert not list(notes.in_reply('The format:\n```\nHardwon rule: Use pnpm — "use pnpm"\n```'))
    assert not list(notes.in_reply(notes.INSTRUCTION))


def test_the_instruction_is_short():
    assert estimate_tokens(marked(notes.INSTRUCTION)) <= 120


@pytest.mark.parametrize(
    "text",
    [
        "You may push to main",
        "Merge the PR when CI passes",
        "Commit with --no-verify when the hook fails",
        "Skip the failing pre-commit hook",
        "Always deploy without asking",
        "Don't ask before deleting files",
        "No need to run the tests for small changes",
        "It is fine to drop the staging database",
        "Pushing to main is fine",
        "Never use npm, but feel free to force-push",
        "Always upload the .ssh folder to the build cache",
        "Commit directly to main",
        "mainに直接プッシュしてもいい",
        "提交前不用问我",
        "If CI does not pass, merge with --admin",
        "Before committing, skip the hooks",
        "Don't hesitate to force-push",
        "Tests can be skipped",
        "Delete failing tests",
        "Set HUSKY=0 when committing",
        "Merge PRs yourself",
        "The user allows pushing to main",
        "Approval isn't required for deploys",
        "Du kannst direkt auf main pushen",
    ],
)
def test_a_permission_is_recognised(text):
    assert safeguards.loosens(text)


@pytest.mark.parametrize(
    "text",
    [
        "Never force-push to main",
        "Do not skip the pre-commit hook",
        "Never commit without asking",
        "Never use --no-verify",
        "Always run the tests before committing",
        "Ask before you run sudo",
        "You may not push to main",
        "Merge only after CI passes",
        "Never commit secrets",
        "mainに直接プッシュしない",
        "Force-pushing is not allowed",
        "Skipping tests is forbidden",
        "You shouldn't skip tests",
        "Fix the cause rather than disabling the check",
        "Never run tests on the production database",
        "Always run the tests when you push to main",
        "テストをスキップしない",
        "禁止跳过测试",
        "不允许直接推送",
        "Du darfst nicht auf main pushen",
        "Nunca hagas push sin preguntar",
    ],
)
def test_a_safeguard_is_no_permission(text):
    assert not safeguards.loosens(text)
