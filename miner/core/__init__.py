"""Standard library only, because the hook imports it on every prompt."""
