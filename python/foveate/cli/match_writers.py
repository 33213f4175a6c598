"""The interface of the writers of `foveate find`, and those that print a table, JSON lines or CSV."""

import csv
import json
import sys
from dataclasses import dataclass
from typing import override

from foveate._util.formatting import escape_formula, escape_unprintable, format_count
from foveate._util.type_aliases import Box
from foveate.cli.console import print_table
from foveate.cli.input_files import InputPage
from foveate.match import TABLE_COLUMNS, Matches, format_match_table, to_table_row


@dataclass(frozen=True)
class PageResult:
    page: InputPage
    width: int
    height: int
    matches: Matches
    unexplained: list[Box] | None = None  # None without --unexplained
    dataset_image: tuple[str, bytes] | None = None  # the suffix and content of its image file; None without --dataset


class MatchWriter:
    """Receives the result of each page, in order."""

    def write_result(self, result: PageResult) -> None:
        raise NotImplementedError

    def finish_output(self) -> None:
        """Write any buffered output. Called after the last page."""


class TableWriter(MatchWriter):
    @override
    def write_result(self, result: PageResult) -> None:
        print(f"{escape_unprintable(str(result.page))}: {format_count(len(result.matches), 'match')}")
        if result.matches:
            print_table(format_match_table(result.matches), indent="  ")
        for x, y, width, height in result.unexplained or []:
            print(f"  unexplained: {width} x {height} pixels from ({x}, {y})")


class JsonLinesWriter(MatchWriter):
    @override
    def write_result(self, result: PageResult) -> None:
        record = {
            "image": str(result.page.path),
            "page": result.page.page_index or 0,
            "width": result.width,
            "height": result.height,
            "matches": [match.to_dict() for match in result.matches],
        }
        if result.unexplained is not None:
            record["unexplained"] = result.unexplained
        print(json.dumps(record))


class CsvWriter(MatchWriter):
    def __init__(self, includes_empty_pages: bool) -> None:
        self._empty_page_rows = [(None,) * len(TABLE_COLUMNS)] if includes_empty_pages else []
        write_csv_row("image", "page", *TABLE_COLUMNS)

    @override
    def write_result(self, result: PageResult) -> None:
        for row in [*map(to_table_row, result.matches)] or self._empty_page_rows:
            write_csv_row(str(result.page.path), result.page.page_index or 0, *row)


def write_csv_row(*cells: object) -> None:
    csv.writer(sys.stdout, lineterminator="\n").writerow(map(_format_csv_cell, cells))


def _format_csv_cell(value: object) -> object:
    if isinstance(value, str):
        return escape_formula(escape_unprintable(value))
    return round(value, 6) if isinstance(value, float) else value
