"""The settings in config.toml."""
