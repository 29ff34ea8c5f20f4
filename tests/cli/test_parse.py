import json

import pytest
from click.testing import CliRunner

from ticketknn import config
from ticketknn.cli import cli

LOG = "2027-01-02T03:04:04Z INFO up\n2027-01-02T03:04:05Z ERROR [cart] status 503 after 870ms\n"


@pytest.fixture(autouse=True)
def config_file(tmp_path, monkeypatch):
    monkeypatch.setattr(config, "config_path", lambda: tmp_path / "settings" / "config.toml")
    return config.config_path()


def parse(*args, log=LOG):
    return CliRunner().invoke(cli, ["parse", *args], input=log)


def test_json_has_the_fields_of_the_contract(tmp_path):
    (tmp_path / "a.log").write_text(LOG)
    event = json.loads(parse(str(tmp_path / "a.log"), "--json", "--db", "unused.db").stdout)
    assert len(event.pop("group")) == 12
    assert event == {
        "line": 2,
        "time": "2027-01-02T03:04:05+00:00",
        "level": "error",
        "service": "cart",
        "status": 503,
        "text": "status 503 after 870ms",
        "pattern": "status 503 after <duration>",
    }


def test_the_table_is_followed_by_an_account_of_every_line():
    result = parse("--level", "WARNING")
    assert result.stdout.split()[:6] == ["2", "2027-01-02", "03:04:05", "ERROR", "cart", "503"]
    assert result.stderr == "2 lines: 1 kept, 1 below the level (--level all shows them)\n"


def test_a_saved_format_is_used_until_it_is_replaced():
    log = '{"level": "error", "who": "tax", "msg": "gone"}\nE~"cart"~gone\n'

    def services(*args):
        return [
            json.loads(x)["service"] for x in parse("--json", *args, log=log).stdout.splitlines()
        ]

    pattern = r'^(?P<level>\w)~"(?P<service>\w+)"~'
    assert services("--field", "service=who", "--pattern", pattern, "--save-format") == [
        "tax",
        "cart",
    ]
    assert services() == ["tax", "cart"]
    assert services("--save-format") == services() == [None]


@pytest.mark.parametrize(
    ("args", "complaint"),
    [
        (["absent.log"], "Cannot read absent.log"),
        (["--level", "loud"], "'loud' is not a level"),
        (["--field", "service"], "PART=KEY"),
        (["--pattern", "(", "--save-format"], "not a regular expression"),
    ],
)
def test_mistakes_are_named(args, complaint, config_file):
    result = parse(*args)
    assert (result.exit_code, config_file.exists()) == (2, False)
    assert complaint in result.stderr


@pytest.mark.parametrize(
    "text", ["[logs", "logs = 1", "[logs]\npattern = 7", "[logs]\npatern = 'a'"]
)
def test_a_damaged_config_file_is_named(text, config_file):
    config_file.parent.mkdir()
    config_file.write_text(text)
    result = parse()
    assert result.exit_code == 2
    assert str(config_file) in result.stderr
