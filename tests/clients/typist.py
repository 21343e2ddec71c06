"""Types one prompt into a terminal program, and ends it once a file appears.

usage: python typist.py PROMPT FILE COMMAND...
"""

import fcntl
import os
import pty
import select
import signal
import struct
import sys
import termios
import time

INPUT_MARK = "❯".encode()


def watch(terminal, screen, is_done, seconds):
    deadline = time.monotonic() + seconds
    while not is_done() and time.monotonic() < deadline:
        if select.select([terminal], [], [], 0.1)[0]:
            screen += os.read(terminal, 65536)
    return is_done()


def main(prompt, awaited, *command):
    pid, terminal = pty.fork()
    if not pid:
        os.execvpe(command[0], command, os.environ | {"TERM": "xterm-256color"})
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 40, 160, 0, 0))
    screen = bytearray()
    try:
        watch(terminal, screen, lambda: INPUT_MARK in screen, 60)
        watch(terminal, screen, lambda: False, 1)
        os.write(terminal, prompt.encode())
        # A return that arrives together with the text counts as part of a paste, so it is repeated.
        for _ in range(45):
            if watch(terminal, screen, lambda: os.path.exists(awaited), 2):
                return None
            os.write(terminal, b"\r")
        return f"{awaited} did not appear. The screen had: {screen[-3000:]!r}"
    finally:
        os.kill(pid, signal.SIGTERM)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
