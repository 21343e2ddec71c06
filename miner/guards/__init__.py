"""Guards deny the tool calls that would break a rule. This package proposes, checks and switches them."""
