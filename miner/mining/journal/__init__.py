"""The journal that a language model keeps for each project. It runs only when the config names a backend."""
