"""Plain functions over what people write: words, clauses, stances and names. No I/O."""
