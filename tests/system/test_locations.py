import os
import sys

from miner.system import locations


def test_a_tilde_that_no_shell_expanded_means_the_home_folder(home, cli, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MINER_HOME", "~/store")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", "~/claude")
    assert cli.json("status")["sources"][0]["path"] == str(home / "claude/projects")
    assert (home / "store/miner.db").exists()
    assert not (tmp_path / "~").exists()


def test_without_miner_home_each_platform_has_its_usual_folders(home, monkeypatch):
    monkeypatch.delenv("MINER_HOME")
    monkeypatch.setattr(sys, "platform", "linux")
    assert locations.database() == str(home / ".local/share/miner/miner.db")
    assert locations.config() == str(home / ".config/miner/config.toml")
    monkeypatch.setattr(sys, "platform", "darwin")
    assert locations.database() == str(home / "Library/Application Support/miner/miner.db")


def test_long_homes_get_short_sockets_of_their_own(home, monkeypatch):
    sockets = set()
    for name in "ab":
        monkeypatch.setenv("MINER_HOME", str(home / (name * 150)))
        sockets.add(locations.socket())
    assert len(sockets) == 2
    assert all(len(os.fsencode(socket)) <= 103 for socket in sockets)
