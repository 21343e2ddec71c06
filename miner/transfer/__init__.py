"""Export and import: lossless JSONL for another machine, and Markdown for an instruction file."""
