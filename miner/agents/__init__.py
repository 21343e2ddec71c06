"""How agents reach miner: hooks, MCP and the memory tool."""
