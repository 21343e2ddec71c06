#!/bin/sh
# Starts miner's MCP server. pipx and uv install into ~/.local/bin, which a desktop app may not have on its PATH.
PATH="$PATH:$HOME/.local/bin"
exec miner mcp
