"""Setup, diagnosis and upkeep: installing hooks and services, status, doctor, purge and restore."""
