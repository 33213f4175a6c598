"""The rows that `foveate inspect` writes for one image, and a writer for each output format."""

import json
import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

from foveate._util.formatting import escape_unprintable, format_value
from foveate.cli.console import print_table
from foveate.cli.input_files import InputPage
from foveate.cli.match_writers import write_csv_row
from foveate.inspection_result import InspectionResult

CheckFormat = Literal["table", "json", "csv"]  # Typer does not unwrap a `type` alias


class CheckRow(NamedTuple):
    """One check of one match, or of the whole image if `match` is None. `value` is None if it cannot be measured."""

    label: str | None
    match: int | None  # the index in reading order
    x: float | None
    y: float | None
    check: str
    value: float | None
    low: float | None
    high: float | None
    passed: bool


@dataclass(frozen=True)
class PageInspection:
    page: InputPage
    rows: list[CheckRow]
    results: list[InspectionResult]

    @property
    def passed(self) -> bool:
        return all(row.passed for row in self.rows)


def make_count_row(check: str, label: str | None, count: int, low: int | None, high: int | None) -> CheckRow:
    passed = (low is None or count >= low) and (high is None or count <= high)
    return CheckRow(label, None, None, None, check, count, low, high, passed)


def make_match_rows(match_index: int, result: InspectionResult) -> list[CheckRow]:
    position = result.match.label, match_index, result.match.x, result.match.y
    return [
        CheckRow(*position, check.name, None if math.isnan(check.value) else check.value, *check.limits, check.passed)
        for check in result.checks
    ]


def write_header(output_format: CheckFormat) -> None:
    if output_format == "csv":
        write_csv_row("image", "page", *CheckRow._fields)


def write_inspection(output_format: CheckFormat, inspection: PageInspection) -> None:
    image, page_index = str(inspection.page.path), inspection.page.page_index or 0
    match output_format:
        case "csv":
            for row in inspection.rows:
                write_csv_row(image, page_index, *row)
        case "json":
            checks = [row._asdict() for row in inspection.rows]
            print(json.dumps({"image": image, "page": page_index, "passed": inspection.passed, "checks": checks}))
        case "table":
            print(f"{escape_unprintable(str(inspection.page))}: {_format_verdict(inspection.passed)}")
            header = [*CheckRow._fields[:-1], "verdict"]
            print_table([header, *map(_format_table_row, inspection.rows)], indent="  ")


def _format_table_row(row: CheckRow) -> list[str]:
    specs = "", "", ".1f", ".1f", "", ".6g", ".6g", ".6g"
    cells = ("-" if value is None else format_value(value, spec) for value, spec in zip(row[:-1], specs, strict=True))
    return [*cells, _format_verdict(row.passed)]


def _format_verdict(passed: bool) -> str:
    return "pass" if passed else "FAIL"
