"""`miner ui`: the local page and its JSON routes."""
