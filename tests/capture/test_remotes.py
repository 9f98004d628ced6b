import pytest

from hardwon.capture import git_files, places
from hardwon.capture.remotes import remote_name
from tests.support.commands import git, make_repository


@pytest.fixture(autouse=True)
def short_names(home):
    (home / ".ssh/more").mkdir(parents=True)
    (home / ".ssh/config").write_bytes(
        b"Include more/*\r\n"
        b"Host work office !hobby  # the day job\r\n\tUser git\r\n\tHostName=git.example\r\n"
        b"Host git.example-me\r\n  hostname git.example\r\n"
        b"Host lab.example\r\n  HostName 192.0.2.7\r\n"
        b"Host me.github.com\r\n  HostName ssh.github.com\r\n"
        b"Host eu-*\r\n  HostName %h.example\r\n"
    )
    (home / ".ssh/more/hobby").write_text('Match host hobby\n  HostName "code.example"\n')
    (home / ".gitconfig").write_text(
        '[include]\npath = more.cfg\n[url "https://mirror.example/"]\ninsteadOf = https://github.com/\n'
    )
    (home / "more.cfg").write_text(
        '[url "work:"]\n insteadof = w:\n[url "https://git.example/acme/"] insteadOf = "w:a/" ; ours\n'
    )


@pytest.mark.parametrize(
    ("name", "urls"),
    {
        "git.example/acme/till": [
            "git@work:acme/till.git",
            "ssh://office:2222/acme/till",
            "git.example-me:acme/till",
            "w:acme/till",
            "w:a/till",
            "https://me:secret@git.example:8443/scm/Acme/till.git/",
        ],
        "code.example/acme/till": ["hobby:acme/till"],
        "lab.example/acme/till": ["git@lab.example:acme/till"],
        "eu-1.example/acme/till": ["eu-1:acme/till"],
        "work/acme/till": ["https://work/acme/till"],
        "github.com/acme/till": [
            "https://github.com/acme/till",
            "https://www.github.com/acme/till",
            "ssh://git@ssh.github.com:443/acme/till.git",
            "git@github.com-other-machine:acme/till",
            "git@me.github.com:acme/till",
        ],
        "gitlab.com/scm/acme/till": ["ssh://git@altssh.gitlab.com:443/scm/acme/till", "gitlab.com:scm/acme/till"],
        "dev.azure.com/acme/my shop/till": [
            "https://acme@dev.azure.com/acme/My%20Shop/_git/till",
            "git@ssh.dev.azure.com:v3/acme/My%20Shop/till",
            "https://acme.visualstudio.com/DefaultCollection/My%20Shop/_git/till",
            "acme@vs-ssh.visualstudio.com:v3/acme/My Shop/till",
        ],
        "dev.azure.com/acme/till/till": ["https://dev.azure.com/acme/_git/till", "ssh.dev.azure.com:v3/acme/till/till"],
        "": ["/srv/till.git", "../till", "file:///srv/till", "C:\\till", ""],
    }.items(),
)
def test_every_spelling_of_a_remote_has_one_name(name, urls):
    assert [remote_name(url) for url in urls] == [name] * len(urls)


@pytest.mark.parametrize(
    ("url", "pattern", "excluded"),
    [
        ("work:acme/till", "git.example/acme", True),
        ("https://git.example/acme/till", "work/acme", True),
        ("https://git.example/acme/till", "git@work:acme/till.git", True),
        ("https://git.example/acme/till", "w:acme", True),
        ("ssh.dev.azure.com:v3/acme/shop/till", "dev.azure.com/acme/shop/_git/till", True),
        ("https://dev.azure.com/acme/shop/_git/till", "ssh.dev.azure.com/v3/acme", True),
        ("hobby:acme/till", "git.example/acme", False),
        ("https://git.example/acme/till", "git.example/{acme,apex}", True),
        ("https://git.example/apple/till", "git.example/{acme,apex}", False),
    ],
)
def test_an_exclusion_covers_the_other_spellings(tmp_path, url, pattern, excluded):
    assert places.is_excluded(places.locate(make_repository(tmp_path / "till", url)), "", (pattern,)) == excluded


def test_a_repositorys_own_short_name_counts(project):
    git(project, "config", "url.https://git.example/acme/.insteadOf", "ours:")
    git(project, "remote", "add", "origin", "ours:till")
    assert places.locate(project).remote == "git.example/acme/till"


def table(*records):
    """A reftable of one block, from (name, kind, value) in order."""
    body = b""
    for name, kind, value in records:
        size = len(name) << 3 | kind
        body += bytes([0, *([0x80 | (size >> 7) - 1, size & 0x7F] if size > 127 else [size])]) + name + b"\0"
        body += bytes([len(value)] * (kind == 3)) + value
    body += (28).to_bytes(3) + (1).to_bytes(2)
    return b"REFT\1" + bytes(19) + b"r" + (28 + len(body)).to_bytes(3) + body


def test_the_branch_is_read_from_the_newest_reftable_that_has_it(tmp_path):
    (tmp_path / "reftable").mkdir()
    (tmp_path / "HEAD").write_text("ref: refs/heads/.invalid\n")

    def branch_after(data):
        name = f"{len(list((tmp_path / 'reftable').iterdir()))}.ref"
        (tmp_path / "reftable" / name).write_bytes(data)
        with (tmp_path / "reftable/tables.list").open("a") as listing:
            print(name, file=listing)
        return git_files.branch(str(tmp_path))

    assert branch_after(table((b"HEAD", 3, b"refs/heads/main"))) == "main"
    assert branch_after(table((b"AUTO_MERGE", 0, b""))) == "main"
    assert branch_after(b"REFT\1 cut short") == "main"
    assert branch_after(table((b"CHERRY_PICK_HEAD", 1, bytes(20)), (b"HEAD", 3, b"refs/heads/a/b"))) == "a/b"
    assert branch_after(table((b"HEAD", 1, bytes(20)))) == ""
