"""Generated secrets in generated surroundings. In each layout, § stands for the secret and NAME for a telling name."""

import base64
import json
import random
import shlex
import string
from typing import NamedTuple
from urllib.parse import quote

PLAIN = string.ascii_letters + string.digits
URL_SAFE = PLAIN + "_-"
_WORDS = [
    "otter",
    "lantern",
    "quarry",
    "plum",
    "velvet",
    "harbour",
    "cactus",
    "meadow",
    "pencil",
    "thunder",
    "biscuit",
    "falcon",
    "garden",
    "marble",
]
_OWNERS = [
    "DB",
    "POSTGRES",
    "REDIS",
    "SMTP",
    "ADMIN",
    "STRIPE",
    "BILLING",
    "MAILER",
    "APP",
    "JWT",
    "GRAFANA",
    "UPSTREAM",
]
_PASSWORD_WORDS = ("PASSWORD", "PASSWD", "PASS", "PWD", "PASSPHRASE")
_KEY_WORDS = ("SECRET", "TOKEN", "API_KEY", "ACCESS_KEY", "SECRET_KEY", "CLIENT_SECRET", "AUTH_TOKEN", "CREDENTIALS")
_SUFFIXES = ("", "", "", "_STAGING", "_2", "_BACKUP", "_FOR_CI", "_PREVIOUS", "_EU_WEST", "_READONLY")
_NEIGHBOURS = (
    *("REGION=north-2", "port: 5432", "# written by the deploy script", "Done in 2.31s", "it's the same on main", ""),
    *('print("ready")', "src/cart.py:12:5: E501 line too long", "  timeout: 30", "WARN retrying (2/5)", "}"),
)

# By how the secret is written there: as it is, quoted for a shell, as a JSON string, and so on.
_NAMED = {
    "raw": (
        *("NAME=§", "export NAME=§", "NAME: §", "NAME = §", "  - NAME=§", "+NAME=§", "    12\tNAME=§", "ENV NAME=§"),
        *("deploy/app.conf:7:NAME=§", "- name: NAME\n  value: §", "2031-01-04 12:00:01 DEBUG loaded NAME=§ from disk"),
    ),
    "shell": (
        "export NAME=§",
        "NAME=§ make deploy",
        "docker run -e NAME=§ shop-web",
        "heroku config:set NAME=§ -a shop",
    ),
    "json": (
        *('{"NAME": §, "port": 80}', '{"id":4,"NAME":§}', "const NAME = §;", "connect(host=host, NAME=§)", "NAME: §"),
        *('os.environ["NAME"] = §', '{"name": "NAME", "value": §}', "NAME := §", "'NAME' => §,", 't.Setenv("NAME", §)'),
        *('os.getenv("NAME", §)', "private static final String NAME = §;", "let NAME: &str = §;", "$env:NAME = §"),
    ),
    "url": ("https://api.example/v1/items?page=2&NAME=§&sort=up", "<NAME>§</NAME>"),
}
_PASSWORDS = {
    "shell": (
        *("docker login -u ci -p § registry.example", "helm registry login registry.example -u ci -p §"),
        *("redis-cli -h cache -a § ping", "mysql -h db -u root -p§ shop", "mariadb-dump -u root -p§ shop"),
        *(
            "mongosh -u root -p § shop",
            "sqlcmd -S db -U sa -P §",
            "sshpass -p § ssh box",
            "deploy --password § --force",
        ),
        *("az login --service-principal -u app -p § --tenant t", "ldapsearch -D cn=admin -w § -b dc=example"),
        *("echo § | docker login -u ci --password-stdin", "htpasswd -b users.db ana §", "unzip -P § dump.zip"),
        *("keytool -list -storepass § -keystore app.store", "kubectl create secret generic db --from-literal=dsn=§"),
        *("rabbitmqctl add_user shop §", "gh secret set DEPLOY --body §", "ssh-keygen -t ed25519 -N § -f deploy"),
    ),
    "sql": (
        *("CREATE ROLE reports WITH LOGIN PASSWORD §;", "ALTER USER 'app'@'%' IDENTIFIED BY §;"),
        *("alter user app with encrypted password §;", "CREATE LOGIN app WITH PASSWORD = §;"),
        *("SET PASSWORD FOR 'app'@'%' = §;", "CREATE USER app IDENTIFIED WITH caching_sha2_password BY §;"),
    ),
    "url": ("postgres://app:§@db.example:5432/shop", "redis://:§@cache:6379/0", "curl -u ci:§ https://ci.example"),
    "raw": (
        *("The password for staging is §", "Sign in as admin with password § first.", "use § as the password"),
        *("I changed the root password to § yesterday", "pw: §", "Das Passwort ist §", "密码是 §", "requirepass §"),
        *("machine files.example login deploy password §", "db.example:5432:shop:deploy:§"),
    ),
}
_KEYS = (
    *("Authorization: Bearer §", "curl -H 'X-Api-Key: §' https://api.example", "here is the API key: §"),
    *("the token for the bot is §, keep it safe", "deploy --token § --force", "Cookie: session=§; theme=dark"),
)
_ANYWHERE = ("§", "Created § for the night shift", '{"result": ["§"]}', "try it with `§` please", "x=§")
_SECRET_DOCUMENTS = (
    "apiVersion: v1\ndata:\n  mode: YQ==\n  dsn: §\nkind: Secret\nmetadata:\n  name: orders",
    "kind: Secret\napiVersion: v1\nmetadata:\n  name: orders\nstringData:\n  config: |\n    §\ntype: Opaque",
    "apiVersion: v1\nitems:\n- apiVersion: v1\n  data:\n    dsn: §\n  kind: Secret\nkind: List",
    '{\n    "apiVersion": "v1",\n    "data": {\n        "dsn": "§"\n    },\n    "kind": "Secret"\n}',
    '{"apiVersion":"v1","data":{"dsn":"§"},"kind":"Secret"}',
)
_SHAPES = (
    *(
        ("ghp_", PLAIN, 36),
        ("github_pat_", PLAIN + "_", 82),
        ("sk-ant-api03-", URL_SAFE, 95),
        ("sk-proj-", URL_SAFE, 80),
    ),
    *(("glpat-", URL_SAFE, 20), ("AIza", URL_SAFE, 35), ("xoxb-2048-", PLAIN, 24), ("sk_live_", PLAIN, 24)),
    *(("sb_secret_", URL_SAFE, 31), ("7301958264:AA", URL_SAFE, 33), ("hf_", string.ascii_letters, 34)),
    *(("dapi", "0123456789abcdef", 32), ("tskey-auth-", PLAIN, 40), ("dp.st.prd.", PLAIN, 42), ("npm_", PLAIN, 36)),
    *(("ATATT3", URL_SAFE, 180), ("pul-", "0123456789abcdef", 40), ("nvapi-", URL_SAFE, 64), ("hvs.", URL_SAFE, 90)),
    *(("zq_live_", PLAIN, 40), ("acme_", PLAIN, 32)),  # of no provider: a shape that no list has yet
    ("https://files.example/a.bak?sv=2024-11-04&sp=r&sig=", PLAIN, 43),
)
_FILES = ("~/.netrc", ".env", "api/.env.local", "~/.aws/credentials", "~/.pgpass", "config/master.key", "secrets.yaml")
_READERS = ("cat §", "head -5 §", "sed -n 1,9p §", "grep -v '^#' §", "ls && tail § | sort", "awk '{print $2}' < §")


class Sample(NamedTuple):
    kind: str
    secret: str  # as it is written in the text
    text: str
    command: str = "./provision.sh"


def samples(count, seed):
    chance = random.Random(seed)
    makers = [_named] * 8 + [_password] * 5 + [_key, _shaped, _shaped, _wrapped, _document, _file, _passphrase]
    for _ in range(count):
        sample = chance.choice(makers)(chance)
        lines = [*chance.sample(_NEIGHBOURS, 2), sample.text, *chance.sample(_NEIGHBOURS, 2)]
        yield sample._replace(text=chance.choice(["\n", "\n", "\r\n"]).join(lines))


def leaks(secret, text):
    """Eight characters in a row are a leak."""
    return any(secret[at : at + 8] in text for at in range(len(secret) - 7))


def _random(chance, alphabet, length):
    return "".join(chance.choices(alphabet, k=length))


def _new_password(chance):
    """As a password manager makes them: with every kind of character that it was asked for."""
    signs = chance.choice(["", "!@#$%^&*", "!#%&()*+,-.:;?@[]^_{|}~", string.punctuation])
    while True:
        value = _random(chance, PLAIN + signs, chance.randint(12, 32))
        if all(any(map(kind, value)) for kind in (str.isupper, str.islower, str.isdigit)):
            return value


def _new_key(chance):
    alphabet = chance.choice(
        [PLAIN, URL_SAFE, PLAIN + "+/", "0123456789abcdef", string.ascii_lowercase + string.digits]
    )
    return _random(chance, alphabet, chance.choice([24, 32, 48, 64]))


def _placed(chance, kind, layouts, secret, name=""):
    way = chance.choice(list(layouts))
    written = {
        "raw": secret,
        "shell": shlex.quote(secret),
        "json": json.dumps(secret),
        "url": quote(secret, safe=""),
        "sql": "'" + secret.replace("'", "''") + "'",
    }[way]
    return Sample(kind, written, chance.choice(layouts[way]).replace("NAME", name).replace("§", written))


def _named(chance):
    is_password = chance.random() < 0.6
    name = f"{chance.choice(_OWNERS)}_{chance.choice(_PASSWORD_WORDS if is_password else _KEY_WORDS)}"
    first, *rest = (name := name + chance.choice(_SUFFIXES)).lower().split("_")
    name = chance.choice([name, name, name.lower(), first + "".join(map(str.title, rest))])
    secret = _new_password(chance) if is_password else _new_key(chance)
    return _placed(chance, "values of telling names", _NAMED, secret, name)


def _password(chance):
    return _placed(chance, "logins, SQL, URLs and sentences", _PASSWORDS, _new_password(chance))


def _passphrase(chance):
    secret = chance.choice("-._").join(chance.sample(_WORDS, 4))
    secret = chance.choice([secret, chance.choice(_WORDS).title() + str(chance.randint(100, 2040)) + "!"])
    layouts = (
        "The staging password is §",
        "DB_PASSWORD=§",
        '{"password": "§"}',
        "mysql -u root -p§ shop",
        "password: §",
    )
    return _placed(chance, "passwords that people choose", {"raw": layouts}, secret)


def _key(chance):
    return _placed(chance, "keys in headers and sentences", {"raw": _KEYS}, _new_key(chance))


def _shaped(chance):
    prefix, alphabet, length = chance.choice(_SHAPES)
    secret = _random(chance, alphabet, length)
    return Sample("tokens by their shape", secret, chance.choice(_ANYWHERE).replace("§", prefix + secret))


def _wrapped(chance):
    label = chance.choice(["RSA ", "EC ", "OPENSSH ", ""]) + "PRIVATE KEY" + "-" * 5
    body = base64.encodebytes(chance.randbytes(chance.choice([120, 600]))).decode()
    key = f"-----BEGIN {label}\n{body}-----END {label}\n"
    if chance.random() < 0.3:
        return Sample("private keys, bare or in base64", body, key)
    wrapped = chance.choice([base64.b64encode, base64.encodebytes])(key.encode()).decode().strip()
    layout = chance.choice(["client-key-data: §", "BLOB=§", "§", '{"pem": "§"}'])
    return Sample("private keys, bare or in base64", wrapped[48:-48], layout.replace("§", wrapped))


def _document(chance):
    secret = base64.b64encode(_new_password(chance).encode()).decode()
    return _placed(chance, "Kubernetes Secrets", {"raw": [f"---\n{one}\n---" for one in _SECRET_DOCUMENTS]}, secret)


def _file(chance):
    secret = chance.choice([_new_password(chance), " ".join(chance.sample(_WORDS, 3))])
    return Sample("credentials files", secret, secret, chance.choice(_READERS).replace("§", chance.choice(_FILES)))
