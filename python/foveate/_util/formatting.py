"""Formatting of numbers, and escaping of labels and file names so that no terminal or spreadsheet interprets them."""

import re
from typing import Any

# Control characters, line separators, bidirectional overrides, and the surrogates for undecodable bytes of a file name.
_UNPRINTABLE_PATTERN = "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"


def escape_unprintable(text: str) -> str:
    """Replace each character of `text` that a terminal would interpret with its backslash escape."""
    return text if text.isprintable() else re.sub(_UNPRINTABLE_PATTERN, lambda match: ascii(match.group())[1:-1], text)


def truncate_label(label: str, max_length: int) -> str:
    """Escape `label`, and truncate it to `max_length` characters, including an ellipsis."""
    label = escape_unprintable(label)
    return label if len(label) <= max_length else label[: max_length - 3] + "..."


def escape_formula(text: str) -> str:
    """Prefix `text` with an apostrophe if a spreadsheet would evaluate it as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def unescape_formula(text: str) -> str:
    """Remove the apostrophe that `escape_formula` adds."""
    return text[1:] if escape_formula(text[1:]) == text else text


def format_count(count: int, noun: str) -> str:
    """Return, for example, "no matches", "1 match" or "2 matches"."""
    plural_suffix = "es" if noun.endswith(("ch", "s")) else "s"
    return f"{count or 'no'} {noun}{plural_suffix * (count != 1)}"


def format_symmetry(order: int) -> str:
    """Describe an order of rotational symmetry: "circular" for 0, "none" for 1, and "4-fold" for 4."""
    return {0: "circular", 1: "none"}.get(order, f"{order}-fold")


def format_value(value: Any, format_spec: str) -> str:
    """Return `format(value, format_spec)`, without the minus sign of a number that rounds to zero."""
    return format(value, f"z{format_spec}" if format_spec else "")
