"""Makes the parameters in miner/learned/parameters, and measures them on people left out of training."""
