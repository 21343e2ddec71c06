"""Plain functions over text: normalising, search terms, redaction, error lines and the shell tokenizer."""
