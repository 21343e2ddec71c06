"""The language-model scribe. It runs only when the config names a backend."""
