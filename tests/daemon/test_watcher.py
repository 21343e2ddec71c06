import errno
import threading

from miner.daemon import watcher as module


def test_exhausted_watches_are_reported_and_watching_resumes_once_there_are_some(transcript, home, monkeypatch, caplog):
    def refuse(*_, **__):
        raise OSError(errno.ENOSPC, "inotify watch limit reached")

    changed = threading.Event()
    watcher = module.Watcher(changed.set)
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
