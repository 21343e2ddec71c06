import os
import plistlib
import shutil
import signal
import sys
from pathlib import Path

import pytest

from miner.admin import service
from miner.system import locations
from tests.processes import run


@pytest.fixture
def manager(tmp_path, monkeypatch):
    """Stands in for systemctl and launchctl, and gives the calls that they got."""
    log = tmp_path / "calls"
    (folder := tmp_path / "bin").mkdir()
    for name in ("systemctl", "launchctl"):
        (folder / name).write_text(f'#!/bin/sh\necho "$*" >> {log}\necho "$COMPLAINT" >&2\ntest -z "$COMPLAINT"\n')
        (folder / name).chmod(0o755)
    monkeypatch.setattr(service, "START_SECONDS", 0.2)
    monkeypatch.setattr(service, "RETRY_SECONDS", 0.01)
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")
    return lambda: log.read_text().splitlines()


def test_the_systemd_unit_is_installed_started_and_removed(cli, home, manager, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    unit = home / ".config/systemd/user/miner.service"
    cli("service", "install")
    assert f'ExecStart="{shutil.which("miner")}" run' in unit.read_text()
    assert f'Environment="MINER_HOME={home}/miner"' in unit.read_text()
    assert manager()[-2:] == ["--user daemon-reload", "--user enable --now miner.service"]
    assert cli.json("service", "status") == {"path": str(unit), "installed": True, "active": True}
    cli("service", "uninstall")
    assert "--user disable --now miner.service" in manager()[-2:]
    assert not unit.exists()


def test_the_launchd_agent_is_installed_and_started(cli, home, manager, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", "~/My Claude & co")
    cli("service", "install")
    path = home / "Library/LaunchAgents/local.miner.plist"
    agent = plistlib.loads(path.read_bytes())
    assert agent["ProgramArguments"] == [shutil.which("miner"), "run"]
    assert agent["EnvironmentVariables"]["CLAUDE_CONFIG_DIR"] == str(home / "My Claude & co")
    assert (agent["Label"], agent["RunAtLoad"], path.stat().st_mode & 0o022) == (service.LABEL, True, 0)
    assert manager() == [f"bootout gui/{os.getuid()}/local.miner", f"bootstrap gui/{os.getuid()} {path}"]


def test_without_a_service_manager_the_file_is_written_and_the_cause_named(cli, manager, monkeypatch):
    monkeypatch.setenv("COMPLAINT", "Failed to connect to bus")
    assert "Failed to connect to bus" in cli("service", "install").stdout
    assert cli.json("service", "status")["active"] is False
    assert "Removed" in cli("service", "uninstall").stdout


def test_a_service_whose_daemon_never_answers_is_not_called_started(cli, manager):
    said = cli("service", "install").stdout
    assert "does not answer" in said and "started" not in said


def test_launchd_is_asked_again_while_it_still_holds_the_old_job(cli, manager, tmp_path, monkeypatch, configure):
    configure('[embedding]\nbackend = "none"')
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(service, "START_SECONDS", 60)
    (tmp_path / "bin/launchctl").write_text(
        f"""#!/bin/sh
        test "$1" = bootstrap || exit 0
        echo "$1" >> {tmp_path}/calls
        test "$(wc -l < {tmp_path}/calls)" -gt 2 || exit 5
        miner run > /dev/null 2>&1 &
        echo $! > {tmp_path}/pid"""
    )
    try:
        assert "Installed and started" in cli("service", "install").stdout
        assert manager() == ["bootstrap"] * 3
    finally:
        os.kill(int((tmp_path / "pid").read_text()), signal.SIGTERM)


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")
def test_systemd_accepts_the_shipped_unit_and_one_with_awkward_paths(tmp_path, monkeypatch):
    program = tmp_path / "My Tools 100%/miner"
    program.parent.mkdir()
    program.touch(0o755)
    filled = tmp_path / "filled.service"
    filled.write_bytes(service.systemd_unit(str(program), {"MINER_HOME": '/a "b" 5%'}))
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))
    for unit in (filled, Path(locations.packaged("systemd/miner.service"))):
        done = run("systemd-analyze", "--user", "verify", unit)
        assert (done.returncode, unit.name in done.stderr) == (0, False), done.stderr
