"""The offline scribe. It finds, counts, ranks and quotes, and never rewords."""
