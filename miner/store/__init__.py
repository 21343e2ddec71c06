"""The schema, its migrations and all SQL outside the hook."""
