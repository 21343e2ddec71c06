#!/bin/sh
# Runs miner's hook for the event named in $1. Without miner, it says so at the start of a session and is otherwise silent.
# The Stop hook that decides guards passes its own flag in $2, since only the other one may mine.
# pipx and uv install into ~/.local/bin, which a desktop app may not have on its PATH.
PATH="$PATH:$HOME/.local/bin"
if command -v miner-hook >/dev/null; then
  exec miner-hook "${2:---plugin}"
fi
if [ "$1" = SessionStart ]; then
  echo '{"systemMessage": "The miner plugin needs the miner program. Install it with `pipx install git+URL` or `uv tool install git+URL`, where URL is the repository that you added as its marketplace."}'
fi
