"""The `foveate` command. Each subcommand is a module of `commands`, and is registered here."""

import sys
from typing import Annotated

import typer
lazy from PIL import Image

from foveate import __version__, _core
from foveate.cli import console
from foveate.cli.commands.calibrate import run_calibrate
from foveate.cli.commands.demo import run_demo
from foveate.cli.commands.edit import run_edit
from foveate.cli.commands.evaluate import run_evaluate
from foveate.cli.commands.explain import run_explain
from foveate.cli.commands.find import run_find
from foveate.cli.commands.info import run_info
from foveate.cli.commands.inspect import run_inspect
from foveate.cli.commands.locate import run_locate
from foveate.cli.commands.recall import run_recall
from foveate.cli.commands.scales import run_scales
from foveate.cli.commands.teach import run_teach
from foveate.cli.commands.teach_inspection import run_add_checks, run_teach_variation
from foveate.cli.commands.tune import run_tune
from foveate.cli.help_format import PlainHelpCommand

# Rich markup is off, so that brackets in a label or a file name are printed literally.
app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command("demo", cls=PlainHelpCommand)(run_demo)
app.command("teach", cls=PlainHelpCommand, no_args_is_help=True)(run_teach)
app.command("calibrate", cls=PlainHelpCommand, no_args_is_help=True)(run_calibrate)
app.command("edit", cls=PlainHelpCommand, no_args_is_help=True)(run_edit)
app.command("info", cls=PlainHelpCommand, no_args_is_help=True)(run_info)
app.command("find", cls=PlainHelpCommand, no_args_is_help=True)(run_find)
app.command("explain", cls=PlainHelpCommand, no_args_is_help=True)(run_explain)
app.command("add-checks", cls=PlainHelpCommand, no_args_is_help=True)(run_add_checks)
app.command("teach-variation", cls=PlainHelpCommand, no_args_is_help=True)(run_teach_variation)
app.command("inspect", cls=PlainHelpCommand, no_args_is_help=True)(run_inspect)
app.command("evaluate", cls=PlainHelpCommand, no_args_is_help=True)(run_evaluate)
app.command("tune", cls=PlainHelpCommand, no_args_is_help=True)(run_tune)
app.command("locate", cls=PlainHelpCommand, no_args_is_help=True)(run_locate)
app.command("recall", cls=PlainHelpCommand, no_args_is_help=True)(run_recall)
app.command("scales", cls=PlainHelpCommand, no_args_is_help=True)(run_scales)


def _print_version(is_requested: bool) -> None:
    if is_requested:
        print("foveate", __version__)
        raise typer.Exit


@app.callback(context_settings={"help_option_names": ["-h", "--help"]})
def _parse_global_options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """Teach one image of a flat object; find it at any position, rotation and scale."""
    Image.MAX_IMAGE_PIXELS = _core.MAX_PIXEL_COUNT  # process-wide, so the library leaves it to the application


def main() -> None:
    console.configure_output()
    try:
        app(prog_name="foveate")
    except SystemExit as request:
        if isinstance(request.__context__, BrokenPipeError):  # Typer exits with 1, which means that an image failed
            sys.exit(console.EXIT_BROKEN_PIPE)
        raise
    except console.EXPECTED_ERRORS as error:
        console.print_error(error)
        sys.exit(console.EXIT_INVALID_REQUEST)
