"""`foveate edit`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from foveate._options import ChannelOrder
from foveate._util.validation import format_argument_error
from foveate.cli.input_files import is_model_file
from foveate.cli.model_updates import update_model_file
from foveate.cli.options import LessonOptions, LimitOptions, expand_option_groups
from foveate.recognizer import Recognizer


@expand_option_groups
def run_edit(
    model: Annotated[Path, Argument(help="The model file to change.")],
    label: Annotated[str | None, Argument(help="The label to change.")] = None,
    *,
    limits: LimitOptions,
    view: Annotated[
        int | None, Option(metavar="N", help="The view for --origin to --height, if the label has several.")
    ] = None,
    lesson_options: LessonOptions,
    clear: Annotated[
        list[str] | None, Option(metavar="NAME", help="Restore the default of a setting, such as scale. Repeatable.")
    ] = None,
    forget_view: Annotated[int | None, Option(metavar="N", help="Remove this view.")] = None,
    rename: Annotated[str | None, Option(metavar="LABEL", help="The new name of the label.")] = None,
    channel_order: Annotated[
        ChannelOrder | None, Option(help="The order of the color arrays that programs pass to this model.")
    ] = None,
) -> None:
    """Change the limits, an origin or the name of a label, or remove a view, without teaching again."""
    limit_keywords, lesson_keywords = limits.to_keywords(), lesson_options.to_keywords()
    for name in (flag.replace("-", "_") for flag in clear or []):
        if name not in vars(limits) | vars(lesson_options):
            raise ValueError(format_argument_error("--clear", name, "a setting, such as scale, min-score or origin"))
        (limit_keywords if name in vars(limits) else lesson_keywords).setdefault(name, None)
    changes_label = limit_keywords or lesson_keywords or forget_view is not None or rename is not None
    if not changes_label and channel_order is None:
        raise ValueError("there is nothing to change; pass a flag such as --min-score, --origin or --rename")
    if changes_label and label is None:
        raise ValueError(f"no label is given; pass the label to change after {model}")
    if view is not None and not lesson_keywords:
        raise ValueError("--view selects the view for --origin to --height; limits apply to all views of a label")
    if not model.is_file() or not is_model_file(model):
        raise ValueError(f"{model} is not a model file; create one with foveate teach")

    with update_model_file(model) as recognizer:
        if channel_order is not None:
            recognizer.channel_order = channel_order
        if label is None:
            return
        recognizer.update_label(label, **limit_keywords)
        if lesson_keywords:
            _update_view(recognizer, label, view, lesson_keywords)
        if forget_view is not None:
            recognizer.forget(label, forget_view)
        if rename is not None:
            recognizer.rename_label(label, rename)


def _update_view(recognizer: Recognizer, label: str, view: int | None, keywords: dict[str, Any]) -> None:
    view_count = sum(lesson.label == label for lesson in recognizer.lessons)
    if view is None and view_count > 1:
        raise ValueError(f"{label!r} has {view_count} views; pass --view with an index from 0 to {view_count - 1}")
    recognizer.update_lesson(label, view or 0, **keywords)
