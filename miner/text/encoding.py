"""Tells UTF-16 from UTF-8."""


def encoding_of(start: bytes) -> str:
    """The encoding of a file that begins with these bytes: with a byte order mark, or else with ASCII."""
    if start.startswith((b"\xff\xfe", b"\xfe\xff")):
        return "utf-16"
    zeros = [byte == 0 for byte in start[:4]]
    if zeros == [False, True, False, True]:
        return "utf-16-le"
    return "utf-16-be" if zeros == [True, False, True, False] else "utf-8"


def decode(data: bytes) -> str:
    """A whole text file, without a byte order mark or the padding of a crash. Raises UnicodeDecodeError."""
    return data.decode(encoding_of(data)).lstrip("\ufeff").rstrip("\x00")
