"""The layout of a subcommand's `--help`, and the parsing of its ranges."""

from typing import Any, override

from typer.core import TyperArgument, TyperCommand

from foveate.cli.options import RANGE_METAVAR


class PlainHelpCommand(TyperCommand):
    """Lists each argument by name only. Typer would append its Python type, such as `<list[Path]>`."""

    @override
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        range_flags = {
            flag for parameter in self.params if parameter.metavar == RANGE_METAVAR for flag in parameter.opts
        }
        return super().parse_args(ctx, _expand_fixed_ranges(args, range_flags))

    @override
    def format_options(self, ctx: Any, formatter: Any) -> None:
        argument_rows, option_rows = [], []
        for parameter in self.get_params(ctx):
            if (row := parameter.get_help_record(ctx)) is None:
                continue
            if isinstance(parameter, TyperArgument):
                argument_rows.append((parameter.name + "..." * (parameter.nargs != 1), row[1]))
            else:
                option_rows.append(row)
        for title, rows in (("Arguments", argument_rows), ("Options", option_rows)):
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)


def _expand_fixed_ranges(tokens: list[str], range_flags: set[str]) -> list[str]:
    """Repeat the value of each of `range_flags` that has only one, because Typer needs a fixed number of values."""
    expanded, remaining = [], tokens.copy()
    while remaining and remaining[0] != "--":
        expanded.append(token := remaining.pop(0))
        flag, separator, low = token.partition("=")
        if flag in range_flags and (separator or remaining):
            if not separator:
                expanded.append(low := remaining.pop(0))
            if not remaining or not _is_number(remaining[0]):
                expanded.append(low)
    return expanded + remaining


def _is_number(token: str) -> bool:
    try:
        float(token)
    except ValueError:
        return False
    return True
