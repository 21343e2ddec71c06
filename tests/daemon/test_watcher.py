import errno
import threading

from miner.daemon import watcher as module
from tests.processes import eventually


def test_exhausted_watches_are_reported_and_watching_resumes_once_there_are_some(transcript, home, monkeypatch, caplog):
    def refuse(*_, **__):
        raise OSError(errno.ENOSPC, "inotify watch limit reached")

    changed = threading.Event()
    watcher = module.Watcher(lambda _: changed.set())
    with monkeypatch.context() as patch:
        patch.setattr(module.Observer, "schedule", refuse)
        watcher.follow([str(home / ".claude")])
    assert "max_user_watches" in watcher.fault
    assert "only scheduled passes" in caplog.text
    monkeypatch.setattr(module, "RETRY_SECONDS", 0)
    watcher.follow([str(home / ".claude")])
    changed.clear()
    transcript.user_says("hello")
    assert changed.wait(60)
    assert watcher.fault is None
    watcher.stop()


def test_a_change_is_reported_under_the_configured_path_even_if_that_is_a_link(transcript, home):
    (link := home / "linked").symlink_to(home / ".claude/projects")
    transcript.user_says("hello")
    changed = []
    watcher = module.Watcher(changed.extend)
    watcher.follow([str(link)])
    transcript.user_says("hello again")
    assert eventually(lambda: changed)[0] == str(link / transcript.path.relative_to(home / ".claude/projects"))
    watcher.stop()
