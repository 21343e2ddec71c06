"""Search, the daemon's answers, votes on recalls, guards and the report. What the hook shares is in core.recall."""
