"""`foveate scales`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from foveate._util.formatting import escape_unprintable, format_count
from foveate.cli.console import print_table
from foveate.cli.options import OptionalPair, OverwriteOption
from foveate.cli.output_files import ProtectedFiles, write_png
from foveate.io.images import read_image
lazy from foveate.classic import ProminentScale, attend, prominent_scales
lazy from foveate.visualization.panels import render_figure
lazy from foveate.visualization.scales_figure import plot_scales


def run_scales(
    image: Annotated[Path, Argument(help="The image file to analyze.")],
    output: Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="Write a figure, as PNG.")] = None,
    center: Annotated[
        OptionalPair, Option(metavar="X Y", help="The point to analyze. Default: the image center.")
    ] = None,
    auto_center: Annotated[
        bool, Option("--auto-center", help="Analyze the centroid of the one object on a plain background.")
    ] = False,
    precedence: Annotated[
        float, Option(metavar="N", help="Weight the evidence by size to this power, so large sizes come first.")
    ] = 0.25,
    overwrite: OverwriteOption = False,
) -> None:
    """Print the prominent sizes around a point, as Meierfrankenfeld and Kopecz's neural field visits them."""
    if auto_center and center is not None:
        raise ValueError("--center and --auto-center exclude each other; pass one of them")
    ProtectedFiles([image]).check_output_paths(output)
    pixels = read_image(image, color=True)
    if auto_center:
        center = attend(pixels).center
    scales = prominent_scales(pixels, center, precedence=precedence)
    position = "the image center" if center is None else "({:.1f}, {:.1f})".format(*center)
    print(f"{escape_unprintable(str(image))}: {format_count(len(scales), 'prominent scale')} around {position}")
    print_scale_table(scales)
    if output is not None:
        figure = plot_scales(pixels, center, precedence=precedence)
        write_png(render_figure(figure), output, "foveate scales", overwrite)


def print_scale_table(scales: list[ProminentScale]) -> None:
    rows = [[str(number), f"{scale.size:.1f}", f"{scale.strength:.2f}"] for number, scale in enumerate(scales, 1)]
    if rows:
        print_table([["visit", "size, px", "strength"], *rows], indent="  ")
