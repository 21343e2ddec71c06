"""Makes the parameters in miner/mining/learned/parameters, and measures them on people left out of training."""
