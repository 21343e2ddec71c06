"""Export and import: lossless JSONL for another machine, rules for a teammate, and Markdown for CLAUDE.md."""
