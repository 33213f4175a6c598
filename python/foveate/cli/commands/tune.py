"""`foveate tune`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from foveate.cli.input_files import is_model_file
from foveate.cli.model_loading import ModelOptions
from foveate.cli.model_updates import lock_model_file
from foveate.cli.options import (
    AnnotationsArgument,
    ImageDirectoryOption,
    ModelArgument,
    OverwriteOption,
    SearchOptions,
    expand_option_groups,
)
from foveate.cli.output_files import ProtectedFiles, make_overwrite_error
lazy from foveate.io.annotation_files import read_annotations


@expand_option_groups
def run_tune(
    model: ModelArgument,
    annotations: AnnotationsArgument,
    images: ImageDirectoryOption = None,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Write the tuned model here. Default: replace MODEL, with --overwrite.",
        ),
    ] = None,
    average_lessons: Annotated[
        bool, Option(help="Allow replacing a lesson by its mean with the true objects. Default: allowed.")
    ] = True,
    add_views: Annotated[bool, Option("--add-views", help="Allow teaching true objects as further views.")] = False,
    overwrite: OverwriteOption = False,
    *,
    search_options: SearchOptions,
    model_options: ModelOptions,
) -> None:
    """Adapt a model's limits and views to a few annotated images. Pass the search flags that you will use with it."""
    examples = read_annotations(annotations, images)
    is_in_place = output is None or output.resolve() == model.resolve()
    if is_in_place and (model.is_dir() or not is_model_file(model)):
        raise ValueError(f"{model} is not a model file; pass --output FILE for the tuned model")
    if is_in_place and not overwrite:
        raise ValueError(f"tuning can replace the lessons of {model}; pass --output FILE, or --overwrite to replace it")
    if not is_in_place:
        image_paths = [example.image for example in examples if isinstance(example.image, Path)]
        input_paths = [model, annotations, model_options.mask, search_options.search_mask, *image_paths]
        ProtectedFiles(input_paths).check_output_paths(output)
    destination = output or model
    with lock_model_file(destination):
        if not is_in_place and destination.exists() and not overwrite:
            raise make_overwrite_error(destination)
        recognizer = model_options.load_recognizer(model)
        report = recognizer.tune_parameters(
            examples, average_lessons=average_lessons, add_views=add_views, **search_options.to_keywords()
        )
        recognizer.save(destination)
    print(report)
