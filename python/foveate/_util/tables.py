"""Conversion of rows to HTML and to pandas."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any
lazy from html import escape

lazy import pandas  # optional: only `make_data_frame` needs it


def format_html_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Return a table with a leading index column. The cells of `rows` are escaped."""
    head = "".join(f"<th>{name}</th>" for name in ("", *header))
    body = "".join(
        f"<tr><th>{index}</th>" + "".join(f"<td>{escape(cell)}</td>" for cell in row) + "</tr>"
        for index, row in enumerate(rows)
    )
    # The two classes prevent MathJax from typesetting a cell that contains dollar signs.
    return f'<table class="tex2jax_ignore mathjax_ignore"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'


def make_data_frame(rows: list[tuple[Any, ...]], dtypes_by_column: Mapping[str, str]) -> Any:
    return pandas.DataFrame(rows, columns=list(dtypes_by_column)).astype(dtypes_by_column)
