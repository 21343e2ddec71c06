"""Turns a file's bytes into text. Windows tools save UTF-16, or put a byte order mark first."""

import json


def encoding_of(start: bytes) -> str:
    """The encoding of a file that begins so. Decoding with it drops the byte order mark."""
    return json.detect_encoding(start)


def decoded(data: bytes, errors: str = "strict") -> str:
    """The text, without the padding that a crash or an old editor leaves at its ends."""
    return data.decode(encoding_of(data), errors).strip("\ufeff\0\x1a")
