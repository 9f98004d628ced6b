import base64
import json
import random
import subprocess
import sys

import pytest

from benchmarks.made_up_secrets import leaks, samples
from hardwon.core.redact import MASK, redact, redact_json

# Everything that looks like a secret is put together here, so that scanners do not flag the repository.
BODY = "aB3dE5gH7j" * 4
WORD = "hunter" + "2x9"
JWT = ".".join(["ey" + "JhbGciOiJIUzI1NiJ9", "ey" + "JzdWIiOiIxMjMifQ", BODY])
PREFIXES = """sk- sk-ant-api03- sk-proj- sk-or-v1- sk_live_ sk_test_ rk_live_ rk_test_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_
    github_pat_ glpat- gldt- glrt- glptt- AIza GOCSPX- dckr_pat_ pypi-AgE AGE-SECRET-KEY- xoxa- xoxb- xoxe- xoxo- xoxp-
    xoxr- xoxs- xapp-1- hf_ npm_ gsk_ r8_ shpat_ shpss_ dop_v1_ lin_api_ sbp_ ntn_ xai- pplx- tvly- ya29. hvs."""
KEYS = [
    *(prefix + BODY for prefix in PREFIXES.split()),
    *(prefix + "Q7" * 8 for prefix in ("AKIA", "ASIA", "ABIA", "ACCA")),
    f"SG.{BODY}.{BODY}",
    "ghp_" + "a" * 36,
    JWT,
    JWT.rpartition(".")[0],
]
BEGIN, END = (f"-----{edge} RSA PRIVATE " + "KEY-----" for edge in ("BEGIN", "END"))
LINES = ["MIIE" + "ow/B+AAK" * 7 + "Ab3d"] * 3


def b64(text):
    return base64.b64encode(text.encode()).decode()


# § stands where the secret is.
PLACES = [
    # URLs and connection strings
    "postgres://app:§@db:5432/shop",
    "redis://:§@cache",
    "https://example.com/?page=2&api_key=§&sort=up",
    "https://example.com/?key=a&access_token=§",
    "Server=db;User Id=sa;Password=§;Encrypt=true",
    "Driver=x;Uid=sa;Pwd=§;",
    "AccountName=shop;AccountKey=§;EndpointSuffix=example.com",
    "host=db password=§ dbname=shop",
    # Environment and settings
    "export DB_PASSWORD=§",
    "DB_PASS='§'",
    'STRIPE_KEY="§"',
    "SECRET_KEY_BASE=§\r\nPORT=80",
    "API_TOKEN_2=§ make deploy",
    "//registry.example.com/:_authToken=§",
    "db:\n  password: §\n  port: 5432",
    "password: |\n  §\nport: 1",
    "- name: DB_PASSWORD\n  value: §",
    '{"name": "API_TOKEN", "value": "§"}',
    '{"client_secret": "§", "id": 4}',
    '{"apiKey":"§"}',
    r'"{\"password\": \"§\"}"',
    r'"user=a\npassword=§\nhost=b"',
    '[db]\npassphrase = "§"',
    "<password>§</password>",
    # Code
    'password: str = "§"',
    'secret := "§"',
    "'password' => '§',",
    "const apiKey = `§`;",
    'os.environ["API_KEY"] = "§"',
    'connect(user="a", passwd="§")',
    'credentials = "§"',
    # Commands
    "deploy --token § --force",
    "deploy --api-key=§",
    'login --password "§"',
    "curl -s -u admin:§ https://example.com",
    "curl -s \\\n  --user admin:§ https://example.com",
    "mysql -u root -p§ shop",
    "sshpass -p § ssh box",
    # Headers
    "Authorization: Bearer §",
    'curl -H "authorization: basic §" example.com',
    '{"Authorization": "Token §"}',
    r'"{\"Authorization\": \"Bearer §\"}"',
    "X-Api-Key: §",
    "Cookie: session=§",
    "Set-Cookie: sid=§",
    "curl --cookie 'sid=§' example.com",
    "docker login -u ci -p § registry.example",
    "echo § | docker login -u ci --password-stdin",
    "redis-cli -h cache -a § ping",
    "/usr/bin/mariadb -u root -p§ shop",
    "sqlcmd -S db -U sa -P '§' -Q 'select 1'",
    "mongosh -u root -p § shop",
    "smbclient //files/share -U ana%§",
    "openssl pkcs12 -in a.p12 -passin pass:§",
    "kubectl create secret generic db --from-literal=dsn=§ -n shop",
    "${DB_PASSWORD:-§}",
    "app:§@tcp(db:3306)/shop",
    "db.example:5432:shop:deploy:§",
    "machine files.example login deploy password §",
    # SQL
    "CREATE ROLE reports WITH LOGIN PASSWORD '§';",
    "CREATE USER 'a'@'%' IDENTIFIED BY '§';",
    "ALTER USER scott IDENTIFIED BY §;",
    "SET PASSWORD FOR 'a'@'%' = '§';",
    # A telling word anywhere in the name, and values beside one
    "DB_PASSWORD_STAGING=§",
    "TOKEN_FOR_CI: §",
    'password = SecretStr("§")',
    'os.getenv("DB_PASSWORD", "§")',
    "const key = process.env.API_KEY || '§';",
    # Prose
    "The password for staging is §.",
    "Sign in as admin with password § first.",
    "Use § as the password.",
    "log in with admin / §",
    "**Password:** §",
    "パスワードは § です",
    "the password is §",
    "My API key is: §",
    "日本語 PassWord=§ é",
]
WHOLE_SECRETS = [
    ("password=§", "swordfish"),
    ("POSTGRES_PASSWORD: §", "secret"),
    ("DB_PASSWORD=§", "supersecret"),
    ("Uid=sa;Password=§;", "swordfish"),
    ("login --password §", "swordfish"),
    ("password=§", "123456"),
    *(("DB_PASSWORD=§", signs.join(["q7Rk", "Zp2w", "Xv9m"])) for signs in ("(", ".", "'", '"', "&x=", "\\n", "</")),
    *(("DB_PASSWORD=§", sign + BODY[:12]) for sign in "[{<$%=*"),
    ("The staging password is §", "otter-lantern-quarry-plum"),
    ("my wifi password is §.", "swordfish"),
    ("the API key for billing, §, has expired", BODY),
    ("MAILER=§", BODY),
    ("Created § today", "zq_live_" + BODY),
    ("Created:\n§\nKeep it safe.", BODY),
    ("bot 7301958264:§", "AA" + BODY),
    ("https://files.example/a?sp=r&sig=§&se=1", BODY + "%3D"),
    ("https://§@git.example/shop", BODY),
    ("postgres://app:§@db.example/shop", "q7/Rk#Zp2w?X"),
    ("blob: §", b64(f"{BEGIN}\n{LINES[0]}\n{END}")),
    ("blob: §", b64(f"postgres://shop:{WORD}@db.example/shop")),
    ("blob: §", base64.b64encode(b"\x30\x82\x04\xa4\x02\x01\x00\x02" + random.Random(1).randbytes(90)).decode()),
    ("mnemonic: §", "otter plum " * 5 + "quarry lantern"),
    ("password=§", "pä55;w&rd!"),
    ('password = "§"', "correct horse battery"),
    ('{"password": "§"}', r"ab\"cd"),
    ("mysql://app:§@db/shop", "p@ss:" + WORD),
    ("token=§ next", BODY * 100),
    ('{"token": "§"}', BODY * 100),
    ("Authorization: §", BODY),
    ("send bearer § along", BODY),
    ("Cookie: a=§", f"1; session={WORD}; theme=dark"),
    ("ENV API_KEY §", BODY),
    ("aws configure set aws_secret_access_key §", BODY),
    ("https://hooks.slack" + ".com/services/§", f"T0/B0/{BODY}"),
    ("https://discord" + ".com/api/webhooks/§", f"12/{BODY}"),
    ("! First copy your one-time code: §", "A1B2-C3D4"),
    ("2. Enter this one-time code (expires in 15 minutes)\n   §", "WXYZ-12ABC"),
    ("open the page and enter the code § to authenticate.", "F7QK2LMZP"),
    ('{"user_code": "§", "interval": 5}', "WDJB-MJHT"),
]
ORDINARY = [
    "The device code REQUIRED by the flow; enter the code below. user_code: string",
    "max_tokens=4096",
    "--pass: #6fbf73;",
    "postgres://app:${DB_PASSWORD:?}@db/shop",
    "error TS2322: not assignable to { secret: Uint8Array }",
    "undefined name in login(user=name, password=sha256_hash)",
    "SyntaxError: Unexpected token: 'export'",
    "SyntaxError: Unexpected token 'export'",
    "check SORT_KEY=created_at",
    "FAIL reset_password: expected 302, got 500",
    "find /var/lib/mysql -name '*.ibd' -print",
    "docker run --name mysql -p3306:3306 mysql:8",
    "docker login && mkdir -p build2",
    "PASSWORD_MIN_LENGTH=12",
    "API_KEY_HEADER=X-Shop-Key",
    "TOKEN_URL=https://auth.example/oauth2",
    "DB_PASSWORD=settings.database.password",
    "DB_PASSWORD_FILE=/run/secrets/db2",
    "TOKEN_EXPIRY=3600s",
    "password: SecretStr",
    "password: z.string().min(8),",
    "secret: Buffer | Uint8Array;",
    "secret: [u8; 32],",
    "token: Option<Arc<Token>>,",
    "apiKey: CryptoKey",
    "password = base64.b64decode(raw)",
    "token = tokens[i+1]",
    "secret = hmac.new(k1, m2).digest()",
    "let secret_key = Ed25519KeyPair::generate();",
    "password VARCHAR(255) NOT NULL,",
    "password: 'Password is required',",
    "tokenizer=gpt2-large",
    "token_type: access_token",
    "secretName: orders-db-7f8d9",
    "error: invalid token: unexpected EOF",
    "passwordHash: argon2id",
    "src/auth/token.go:12:func Parse2(raw string)",
    "tests/test_password.py::test_reset2 PASSED",
    "the password is incorrect",
    "The password for staging is in the team vault.",
    "The password is hashed with bcrypt, see auth2.py or PR #4812.",
    "The password field is read-only.",
    "Fix password reset for OAuth2 users in v2.3.1",
    "the key change is in commit 9fceb02",
    "All 547 tests pass, build is clean",
    "cat: .env: No such file or directory",
    "banner: " + b64("Welcome to the shop, where all prices are whole cents."),
    '"integrity": "sha512-' + BODY[::-1] * 2 + '=="',
    "example.com/shop v1.2.0 h1:" + BODY[::-1] + "abc=",
    "kind: ConfigMap\ndata:\n  colour: blue",
    "token: 123456",
    "password: string",
    "password: string;",
    "password?: string",
    "def login(password: str, token: Optional[str] = None):",
    '"password=" + password',
    '"password=" + password + "&user=" + user',
    "connect(password=password, token=token)",
    "password = db_password",
    "const token = accessToken;",
    "this.password = value;",
    "token = get_token()",
    'api_key = os.environ["API_KEY"]',
    "apiKey: process.env.API_KEY,",
    "secret = settings.secret",
    "if password == other:",
    "PASSWORD=$DB_PASSWORD",
    "token: ${{ secrets.GITHUB_TOKEN }}",
    "API_KEY=<your key here>",
    "password=********",
    r'printf("password=%s\n", password)',
    'f"Bearer {token}"',
    "Authorization: Bearer $TOKEN",
    "Cookie: session=${SESSION}",
    "postgres://app:${PASSWORD}@db/shop",
    "https://example.com:8080/a@b and git@example.com:shop/app.git",
    'credentials: "include"',
    'key: "customer_name", sort_key=created_at1',
    "PWD=/home/dev/app2",
    "--- PASS: TestLogin2 (0.01s)",
    "docker login --password-stdin",
    "The password is required, and the token is expired.",
    "Pass the --token flag to sign in.",
    "Use bearer authentication-with-refresh here.",
    "commit " + "9fceb02d0a" * 4,
    "sha256:" + "e3b0c442" * 8,
    "123e4567-e89b-12d3-a456-426614174000",
    "task-management-service-2024 and sk-learn-compatible-estimators",
    "npm_config_cache and hf_hub_download",
    "mkdir -p build && mysql -p",
    "private int count; <privateKey> List<PrivateThing> </private>",
    f"-----BEGIN PUBLIC KEY-----\n{LINES[0]}\n-----END PUBLIC KEY-----",
    "",
]


@pytest.mark.parametrize("key", KEYS, ids=lambda key: key[:12])
def test_provider_keys_are_masked_wherever_they_stand(key):
    for place in ("§", "use § now", "é§é", '["§"]', r'"line\n§\n"', "q=a%20§", "\x1b[1m§\x1b[0m", "§ §"):
        assert redact(place.replace("§", key)) == place.replace("§", MASK)


@pytest.mark.parametrize(
    ("place", "secret"), [*((place, WORD) for place in PLACES), *WHOLE_SECRETS], ids=lambda text: text[:40]
)
def test_the_secret_is_masked_and_the_rest_is_kept(place, secret):
    masked = place.replace("§", MASK)
    assert redact(place.replace("§", secret)) == masked
    assert redact(masked) == masked


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_is_untouched(text):
    assert redact(text) == text


@pytest.mark.parametrize("newline", ["\n", "\r\n", r"\n", r"\r\n", "\n    ", "\n+", "\n    12\t", "\n    12→"])
@pytest.mark.parametrize(
    "lines", [[BEGIN, *LINES, "Ab==", END], [BEGIN, *LINES], [*LINES, "Ab==", END]], ids=["whole", "head", "tail"]
)
def test_private_keys_are_masked_whole_or_cut(lines, newline):
    assert redact(f'before "{newline.join(lines)}" after') == f'before "{MASK}" after'


def test_text_between_a_cut_key_and_a_whole_one_is_kept():
    assert redact(f"{BEGIN}\n{LINES[0]}\n(cut) {BEGIN}\n{LINES[0]}\n{END}") == f"{MASK}\n(cut) {MASK}"


@pytest.mark.parametrize(
    ("text", "public"),
    [
        ("a <private>b</private> c", "a [private] c"),
        ("a <PRIVATE>b\nb</Private> c", "a [private] c"),
        ('a <private why="x">b</private > c', "a [private] c"),
        ("a <private>b<private>c</private>d</private> e", "a [private] e"),
        ("a <private>b</private> c <private>d</private>", "a [private] c [private]"),
        ("a <private>b\nc", "a [private]"),
        ("a <private>b<private>c</private>d", "a [private]"),
        (f"<private>b</private> token={WORD}", f"[private] token={MASK}"),
    ],
)
def test_private_spans_are_removed(text, public):
    assert redact(text) == public


def test_in_any_mixture_no_secret_survives_and_twice_is_once():
    pieces = [*KEYS, *(place.replace("§", WORD) for place in PLACES), *ORDINARY]
    chance = random.Random(1)
    for _ in range(500):
        once = redact(chance.choice(["\n", "\r\n", "\n\n"]).join(chance.sample(pieces, 6)))
        assert WORD not in once and BODY not in once
        assert redact(once) == once


@pytest.mark.parametrize(
    "document",
    [
        "apiVersion: v1\ndata:\n  dsn: §\nkind: Secret\nmetadata:\n  name: orders",
        "kind: Secret\nstringData:\n  file: |\n    §\n---\nkind: ConfigMap\ndata:\n  colour: blue",
        "items:\n- data:\n    colour: blue\n  kind: ConfigMap\n- data:\n    dsn: '§'\n  kind: Secret",
        "     1→kind: Secret\n     2→data:\n     3→  dsn: §\n     4→type: Opaque",
        "+kind: Secret\n+data:\n+  dsn: §\n+type: Opaque",
        '{\n  "data": {\n    "dsn": "§"\n  },\n  "kind": "Secret",\n  "type": "Opaque"\n}',
        '{"data":{"dsn":"§"},"kind":"Secret","metadata":{"name":"orders"}}',
        r'"applied": "{\"data\":{\"dsn\":\"§\"},\"kind\":\"Secret\"}"',
        "cat > ~/.pgpass <<'EOF'\n§\nEOF\nls",
        "cat <<EOF | sudo tee /srv/app/.env\n§\nEOF",
        "echo § >> .env.local && make",
        "sed -i '§' ~/.aws/credentials",
        "+++ b/app.py\n+import os\n+++ b/.env\n§\ndiff --git a/x b/x\n+++ b/x\n+kept",
        "==> a.txt <==\nkept\n==> .netrc <==\n§\n\n==> b.txt <==\nkept",
        "app.py:3:kept\napi/.env:2:§\napi/.env-3-§\n.env.example:2:kept",
    ],
)
def test_a_value_is_masked_for_where_it_stands_whatever_it_looks_like(document):
    assert redact(document.replace("§", "plain words")) == document.replace("§", MASK)


def test_generated_secrets_do_not_leak_even_in_part():
    bare = [sample for sample in samples(1500, seed=1) if sample.kind != "credentials files"]
    assert [sample.text for sample in bare if leaks(sample.secret, redact(sample.text))] == []


def test_a_secret_that_an_earlier_release_masked_in_part_is_masked_whole():
    assert redact(f"DB_PASSWORD={MASK}'{BODY[:12]}") == f"DB_PASSWORD={MASK}"


def test_json_is_redacted_by_name_and_by_content():
    kept = {"max_tokens": 5, "token": "$TOKEN", "secret": None, "path": "a.py"}
    value = {
        "env": {"DB_PASSWORD": "plain"},
        "args": [[KEYS[0]]],
        KEYS[1]: 1,
        "Cookie": "a=b",
        "password": 1234,
        **kept,
    }
    before = json.dumps(value)
    masked = {"env": {"DB_PASSWORD": MASK}, "args": [[MASK]], MASK: 1, "Cookie": MASK, "password": MASK}
    assert redact_json(value) == {**masked, **kept}
    assert json.dumps(value) == before


def test_the_import_stays_light_for_hooks():
    code = "import sys, re, typing; old = set(sys.modules); import hardwon.core.redact; print(*set(sys.modules) - old)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {name for name in loaded if not name.startswith("hardwon.core.redact")} <= {
        "collections.abc",
        "binascii",
        "hardwon",
        "hardwon.core",
    }
    assert "hardwon.core.redact.former" not in loaded
