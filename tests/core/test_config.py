import pytest

from hardwon.core import config
from hardwon.core.errors import ConfigError

CLEAN = '# mine\nworker = "off"\nbrief_tokens = 500\nexclude = ["~/secret"]\n'


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode(),
        CLEAN.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.encode("utf-16"),
        CLEAN.replace("mine", "Zoë’s").encode("cp1252"),
        b'Worker = false\nBRIEF_TOKENS = "500"\nexclude = "~/secret"',
    ],
)
def test_an_ordinary_file_reads_like_a_clean_one(tmp_path, data):
    (tmp_path / "config.toml").write_bytes(data)
    assert config.load(tmp_path, {}) == config.Config(tmp_path, worker="off", brief_tokens=500, exclude=("~/secret",))


def test_the_environment_wins_and_saving_keeps_comments(tmp_path):
    (tmp_path / "config.toml").write_text(CLEAN)
    settings = config.load(tmp_path, {"HARDWON_WORKER": "ON"})
    config.save(settings, "brief_tokens", 700)
    assert (settings.worker, settings.file.read_text()) == ("on", CLEAN.replace("500", "700"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("exclud = []", "no setting 'exclud'"),
        ("\nworker = ", "line 2|end of document"),
        ('\nworker =\xa0"off"', "line 2.*no-break space"),
        ('embeddings = "magic"', "one of local"),
        pytest.param("exclude = " + "[" * 2000, "not valid TOML", id="deep"),
        pytest.param("brief_tokens = " + "9" * 5000, "not valid TOML", id="huge"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, cause):
    (tmp_path / "config.toml").write_text(text)
    with pytest.raises(ConfigError, match=cause):
        config.load(tmp_path, {})
