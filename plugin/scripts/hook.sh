#!/bin/sh
# Runs miner's hook for the event named in $1. Without miner, it says so at the start of a session and is otherwise silent.
# The Stop hook that decides guards passes its own flag in $2, since only the other one may mine.
# pipx and uv install into ~/.local/bin, which a desktop app may not have on its PATH.
PATH="$PATH:$HOME/.local/bin"
if command -v miner-hook >/dev/null; then
  exec miner-hook "${2:---plugin}"
fi
if [ "$1" = SessionStart ]; then
  # The marketplace is a checkout of miner, so the program can be installed from there.
  advice="Install it with pipx or uv, from the repository that you added as its marketplace."
  for checkout in "${CLAUDE_PLUGIN_ROOT%/plugin}" "${CLAUDE_CONFIG_DIR:-$HOME/.claude}/plugins/marketplaces/miner"; do
    case $checkout in
      *[\"\'\\]*) ;;
      *) [ -f "$checkout/miner/__init__.py" ] && advice="Install it with: pipx install '$checkout'" ;;
    esac
  done
  printf '{"systemMessage": "The miner plugin needs the miner program. %s"}\n' "$advice"
fi
