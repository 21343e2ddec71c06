"""Finds secrets by a label, by their position in an address or a command, by a provider's shape, and by their looks.

The hook imports this package, so it uses only the standard library, and compiles a pattern only when it is needed.
Every pattern is bounded or consumes what it scans, which keeps the time linear.
"""
