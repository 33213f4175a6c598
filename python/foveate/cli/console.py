"""Diagnostics, tables and the progress bar. Results go to standard output, and everything else to standard error."""

import io
import sys
import warnings
from collections.abc import Callable, Generator
from contextlib import contextmanager

lazy from rich.cells import cell_len
lazy from rich.console import Console
lazy from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from foveate._util.formatting import escape_unprintable

EXIT_IMAGE_FAILED = 1
EXIT_NO_MATCH = 1  # of `foveate locate`
EXIT_INVALID_REQUEST = 2
EXIT_CHECK_FAILED = 3
EXIT_BROKEN_PIPE = 141  # as a shell reports SIGPIPE

EXPECTED_ERRORS = (OSError, ValueError, MemoryError, ModuleNotFoundError)
"""The exceptions for invalid input, a missing extra or a full disk. They are printed without a traceback."""


def configure_output() -> None:
    """Write standard output in UTF-8 on every platform, and print warnings without their source location."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    warnings.showwarning = lambda message, *args, **kwargs: print_diagnostic(f"warning: {message}")


def print_diagnostic(message: str) -> None:
    sys.stderr.write(f"foveate: {escape_unprintable(message)}\n")


def print_error(error: Exception, subject: str = "") -> None:
    """Print `error` in one line, prefixed with `subject` unless the message already contains it."""
    message = str(error)
    if isinstance(error, OSError) and error.filename:
        message = f"{error.filename}: {error.strerror}"
    elif isinstance(error, MemoryError):
        message = "out of memory; use fewer --threads or smaller images"
    print_diagnostic(message if subject in message else f"{subject}: {message}")


def print_table(rows: list[list[str]], indent: str = "") -> None:
    """Print `rows` with the first column left-aligned and the others right-aligned. No cell is truncated or wrapped."""
    rows = [[escape_unprintable(cell) for cell in row] for row in rows]
    first_width, *other_widths = (max(map(cell_len, column)) for column in zip(*rows, strict=True))
    for first_cell, *other_cells in rows:
        padding = " " * (first_width - cell_len(first_cell))
        print(indent + first_cell + padding, *map(str.rjust, other_cells, other_widths, strict=True), sep="  ")


@contextmanager
def show_progress(total_count: int) -> Generator[Callable[[int], None]]:
    """Yield a function that sets the completed count. A bar is shown for 2 or more items if stderr is a terminal."""
    if total_count < 2 or not sys.stderr.isatty():
        yield lambda completed_count: None
        return

    console = Console(stderr=True, soft_wrap=True, markup=False, emoji=False, highlight=False)
    columns = (BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with Progress(*columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as progress:
        task = progress.add_task("", total=total_count)
        yield lambda completed_count: progress.update(task, completed=completed_count)
