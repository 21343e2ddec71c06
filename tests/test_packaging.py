import json
import os
import shutil
import sys
from pathlib import Path

from tests.processes import run

ROOT = Path(__file__).parent.parent


def test_a_wheel_built_from_the_source_archive_mines_and_installs_its_service(tmp_path, home, monkeypatch):
    built = run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT)
    assert built.returncode == 0, built.stderr
    target = tmp_path / "My Tools"
    run(
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-index",
        "--target",
        target,
        *tmp_path.glob("*.whl"),
        check=True,
    )
    for name in ("systemctl", "launchctl"):
        (target / "bin" / name).symlink_to(shutil.which("true"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(target))
    monkeypatch.setenv("PATH", f"{target}/bin:{os.defpath}")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    assert str(target) in run(sys.executable, "-c", "import miner; print(miner.__file__)").stdout

    assert json.loads(run("miner", "backfill", "--example", "--json").stdout)["memories"] >= 4
    assert "[schedule]" in run("miner", "config", "--default").stdout
    assert run("miner", "service", "install").returncode == 0
    service = Path(json.loads(run("miner", "service", "status", "--json").stdout)["path"])
    assert f"{target}/bin/miner" in service.read_text()
