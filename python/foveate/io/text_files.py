"""Decoding of the text files that editors and spreadsheets save."""

lazy import charset_normalizer


def decode_text(content: bytes) -> str:
    """Decode UTF-8, UTF-16 or Latin-1, without a byte order mark. The result is empty for binary content."""
    return str(charset_normalizer.from_bytes(content, cp_isolation=["utf_8", "utf_16", "latin_1"]).best() or "")
