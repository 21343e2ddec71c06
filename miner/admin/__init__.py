"""Setup, diagnosis and upkeep: installing hooks and services, status, doctor, purge, restore and project merge."""
