"""`foveate demo`."""

import time
from pathlib import Path
from typing import Annotated, Any

from numpy.typing import NDArray
from typer import Option
lazy from PIL import Image

from foveate.cli.console import print_table
from foveate.cli.options import OverwriteOption, ThreadsOption
from foveate.cli.output_files import write_png
from foveate.match import format_match_table
from foveate.recognizer import Recognizer
lazy from foveate.cli.commands.classic_demo import demonstrate_classic_systems
lazy from foveate.demo_parts import PARTS, portrait, scatter, tray
lazy from foveate.visualization.draw_matches import draw

_DEFAULT_OUTPUT = Path("foveate-demo.png")


def run_demo(
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The PNG file to write.")] = _DEFAULT_OUTPUT,
    seed: Annotated[int, Option(metavar="N", min=0, help="The random seed for the poses of the parts.")] = 0,
    sample_directory: Annotated[
        Path | None,
        Option("--save", metavar="DIRECTORY", help="Also write parts/ and tray.png there, as input for foveate find."),
    ] = None,
    classic: Annotated[
        bool, Option("--classic", help="Use the two published systems, and draw their figures.")
    ] = False,
    threads: ThreadsOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Teach 12 synthetic parts, scatter them on a tray and find them. Needs no input files."""
    lesson_images = {label: portrait(label) for label in PARTS}
    poses = scatter(seed)
    scene = tray(poses)
    if classic:
        figure = demonstrate_classic_systems(lesson_images, scene)
    else:
        figure = _demonstrate_search(lesson_images, scene, len(poses), threads)
    write_png(figure, output, "foveate demo", overwrite)
    print(f"\nWrote {output}.")
    if sample_directory is not None:
        images_by_stem = {f"parts/{label}": pixels for label, pixels in lesson_images.items()} | {"tray": scene}
        for stem, pixels in images_by_stem.items():
            write_png(Image.fromarray(pixels), sample_directory / f"{stem}.png", "foveate demo", overwrite)
        print(f"Wrote {sample_directory / 'parts'} and {sample_directory / 'tray.png'}.")


def _demonstrate_search(
    lesson_images: dict[str, NDArray[Any]], scene: NDArray[Any], part_count: int, threads: int | None
) -> Image.Image:
    """Print the matches in `scene`, and return their drawing."""
    recognizer, start_time = Recognizer(threads), time.perf_counter()
    for label, lesson_image in lesson_images.items():
        recognizer.teach(label, lesson_image)
    recognizer.recognize(lesson_image)  # the first search builds the descriptor index, which is timed as teaching
    teach_end_time = time.perf_counter()
    matches = recognizer.find(scene)
    search_end_time = time.perf_counter()

    print(f"Taught {len(lesson_images)} parts from one image each in {1000 * (teach_end_time - start_time):.0f} ms.")
    print(f"Scattered {part_count} on a tray of {scene.shape[1]} x {scene.shape[0]} pixels", end=" ")
    print(f"and found {len(matches)} in {1000 * (search_end_time - teach_end_time):.1f} ms:\n")
    print_table(format_match_table(matches), indent="  ")
    return draw(scene, matches)
