import re
from pathlib import Path

import pytest

from miner.config import upgrade
from miner.config.recall import Settings
from miner.config.settings import Config, load_config
from miner.system import locations
from miner.system.errors import MinerError

DEFAULT = Path(locations.packaged("config/default.toml")).read_text()


def test_the_default_file_gives_the_defaults_and_names_every_setting(cli, configure):
    defaults, text = cli.json("config"), cli("config", "--default").stdout
    assert all(line.startswith(("#", "[")) for line in text.splitlines() if line)
    configure(re.sub(r"(?m)^# (?=\w+ = )(?!model = .sonnet|base_url|api_key_env)", "", text))
    assert cli.json("config") == defaults
    assert [key for section in defaults.values() for key in section if f"{key} = " not in text] == []


@pytest.mark.parametrize(
    ("text", "seconds"), [("5s", 5), ("15m", 900), ("1h30m", 5400), ("250ms", 0.25), ("1.5d", 129600)]
)
def test_a_duration_is_read_in_seconds(configure, text, seconds):
    configure(f'[schedule]\ninterval = "{text}"')
    assert load_config().schedule.interval == seconds


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[schedule]\nintervall = "5s"', 'unknown key "schedule.intervall". Did you mean "interval"?'),
        ("[shedule]", 'Did you mean "schedule"?'),
        ('interval = "5s"', "It belongs under [schedule]."),
        ('[schedule]\ninterval = "soon"', "\"schedule.interval\" is 'soon', but must be a duration"),
        ('[schedule]\ninterval = "0s"', "above zero"),
        ("[schedule]\ninterval = 15", 'such as "15m"'),
        ('[scribe]\nbackend = "gpt"', 'one of "anthropic", "claude"'),
        ('[scribe]\nbackend = "command"', '"scribe.command" is empty'),
        ("[retention]\ndays = -1", "whole number from 0 up"),
        ("[retention]\ndays = true", "whole number"),
        ("[recall]\nminimum_confidence = 30", "from 0 to 1"),
        ('[sources]\npaths = "/tmp"', "a list of strings"),
        ('[sources]\npaths = ["/tmp", 5]', "a list of strings"),
        ("[scribe]\ninput_price = nan", "a number from 0 up"),
        ("schedule = 5", "a table, written [schedule]"),
        ("[schedule]\ninterval = 5s", "line 2"),
    ],
)
def test_a_wrong_key_or_value_is_named_with_the_fix(configure, text, message):
    configure(text)
    with pytest.raises(MinerError) as error:
        load_config()
    assert message in str(error.value)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("padding", ["", "\r\n\r\n", "\0\0\0"])
def test_the_file_reads_the_same_however_it_was_saved(configure, encoding, padding):
    configure("")
    Path(locations.config()).write_bytes(f'[sources]\r\npaths = ["/café"]{padding}'.encode(encoding))
    assert load_config().sources.paths == ("/café",)


def test_what_miner_config_prints_is_a_config_that_means_the_same(cli, configure):
    configure('[schedule]\ninterval = "90s"\n[sources]\npaths = ["/a b"]')
    before = load_config()
    configure(cli("config").stdout)
    assert load_config() == before


def test_init_writes_the_default_file_but_never_over_the_users(cli):
    cli("config", "--init")
    assert Path(locations.config()).read_text() == DEFAULT
    assert "exists already" in cli("config", "--init", status=1).stderr


def test_the_hook_reads_the_same_settings_and_keeps_the_last_valid_ones(configure):
    configure('recall = { "notice" = false, minimum_confidence = 1 }')
    assert (Settings().notice, Settings().minimum_confidence) == (False, 1)
    configure("[recall]\nminimum_confidence = 30")
    assert Settings().minimum_confidence == 1
    configure("[recall]\nminimum_confidence = 0.5")
    assert (Settings().notice, Settings().minimum_confidence) == (True, load_config().recall.minimum_confidence)


def test_a_file_that_an_earlier_init_wrote_loses_its_defaults_once_and_keeps_the_users_choices(configure):
    old = f"""{upgrade.OLD_HEADING}
[schedule]
interval = "5m"  # mine
[scribe]
backend = "claude"
model = "claude-haiku-5-5"
batches = true
[recall]
session_start_characters = 2500
"""
    configure(old)
    config, path = load_config(), Path(locations.config())
    assert (config.schedule.interval, config.scribe.model, config.recall) == (300, "sonnet", Config().recall)
    assert path.with_name("config.before-0.3.toml").read_text() == old and '"5m"  # mine' in path.read_text()
    configure(f"{path.read_text()}session_start_characters = 2500\n")
    assert load_config().recall.session_start_characters == 2500
