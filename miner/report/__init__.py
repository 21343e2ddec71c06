"""The counts behind `miner report`."""
