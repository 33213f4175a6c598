"""`foveate evaluate`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from foveate.cli.model_loading import ModelOptions
from foveate.cli.options import (
    AnnotationsArgument,
    ImageDirectoryOption,
    ModelArgument,
    OverwriteOption,
    SearchOptions,
    expand_option_groups,
)
from foveate.cli.output_files import ProtectedFiles, write_png
lazy from foveate.io.annotation_files import read_annotations
lazy from foveate.visualization.panels import render_figure


@expand_option_groups
def run_evaluate(
    model: ModelArgument,
    annotations: AnnotationsArgument,
    images: ImageDirectoryOption = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Plot the true and false scores, as PNG.")
    ] = None,
    overwrite: OverwriteOption = False,
    *,
    search_options: SearchOptions,
    model_options: ModelOptions,
) -> None:
    """Compare the matches with annotations: print the counts, the pose error, and each error with its reason."""
    examples = read_annotations(annotations, images)
    image_paths = [example.image for example in examples if isinstance(example.image, Path)]
    input_paths = [model, annotations, model_options.mask, search_options.search_mask, *image_paths]
    ProtectedFiles(input_paths).check_output_paths(output)
    evaluation = model_options.load_recognizer(model).evaluate_examples(examples, **search_options.to_keywords())
    print(evaluation)
    if output is not None:
        write_png(render_figure(evaluation.figure()), output, "foveate evaluate", overwrite)
