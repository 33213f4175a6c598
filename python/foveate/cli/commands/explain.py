"""`foveate explain`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from foveate._util.formatting import escape_unprintable
from foveate._util.rgb_array import mark_as_rgb
from foveate.cli.console import print_table
from foveate.cli.model_loading import ModelOptions
from foveate.cli.options import ModelArgument, OptionalPair, OverwriteOption, SearchOptions, expand_option_groups
from foveate.cli.output_files import ProtectedFiles, write_png
from foveate.explanation import Candidate
from foveate.io.images import read_image
from foveate.match import format_match_table
lazy from foveate.visualization.explanation_figure import plot_explanation
lazy from foveate.visualization.panels import render_figure


@expand_option_groups
def run_explain(
    model: ModelArgument,
    image: Annotated[Path, Argument(help="The image file to search.")],
    output: Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="Write a figure, as PNG.")] = None,
    at: Annotated[
        OptionalPair, Option(metavar="X Y", help="Explain only this position, trying every pose near it.")
    ] = None,
    page: Annotated[int, Option(metavar="N", min=0, help="The page of a multi-page TIFF, from 0.")] = 0,
    overwrite: OverwriteOption = False,
    *,
    search_options: SearchOptions,
    model_options: ModelOptions,
) -> None:
    """Print the matches and near misses in an image, and the flag that would accept each near miss."""
    ProtectedFiles([image, model, model_options.mask, search_options.search_mask]).check_output_paths(output)
    recognizer = model_options.load_recognizer(model)
    explanation = recognizer.explain(
        mark_as_rgb(read_image(image, page, color=True)), at=at, **search_options.to_keywords()
    )

    print(f"{escape_unprintable(str(image))}: {explanation.summary()}")
    if explanation.matches:
        print_table(format_match_table(explanation.matches), indent="  ")
    for rank, candidate in enumerate(explanation.near_misses, 1):
        print(f"  {rank}. {_format_near_miss(candidate)}")
    if output is not None:
        write_png(render_figure(plot_explanation(explanation, _format_near_miss)), output, "foveate explain", overwrite)


def _format_near_miss(candidate: Candidate) -> str:
    """Describe `candidate`, with its `keywords` as command-line flags."""
    suggestions = []
    for name, value in candidate.keywords.items():
        flag = "--" + name.replace("_", "-")
        if value is None:
            suggestions.append(f"without {flag}")
        else:
            arguments = () if value is True else value if isinstance(value, tuple) else (value,)
            tokens = (argument if isinstance(argument, str) else f"{argument:g}" for argument in arguments)
            suggestions.insert(0, " ".join([flag, *tokens]))
    return candidate.format_line(" ".join(suggestions))
