"""Changing and removing labels and views."""

from typing import cast

from foveate import _core
from foveate._operations.state import RecognizerState
from foveate._options import (
    ChannelOrder,
    LessonKeywords,
    LimitKeywords,
    from_core_limits,
    parse_lesson_keywords,
    to_core_limits,
)
from foveate._util.validation import parse_choice, parse_integer, parse_string


def forget_lessons(state: RecognizerState, label: str, view: int | None) -> None:
    label = parse_string(label, "label")
    with state.edit_lessons() as core:
        if view is None:
            core.forget_label(label)
        else:
            core.forget_view(label, parse_integer(view, "view"))


def update_label(state: RecognizerState, label: str, limits: LimitKeywords) -> None:
    label = parse_string(label, "label")
    with state.edit_lessons() as core:
        merged = from_core_limits(core.label_limits(label)) | limits
        core.update_label(label, to_core_limits(cast("LimitKeywords", merged)))


def rename_label(state: RecognizerState, label: str, new_label: str) -> None:
    with state.edit_lessons() as core:
        core.rename_label(parse_string(label, "old"), parse_string(new_label, "new"))


def update_lesson(state: RecognizerState, label: str, view: int, keywords: LessonKeywords) -> None:
    label, view = parse_string(label, "label"), parse_integer(view, "view")
    with state.edit_lessons() as core:
        settings = core.lesson_settings(label, view)
        for name, value in parse_lesson_keywords(keywords).items():
            setattr(settings, name, 0 if name == "reference_angle" and value is None else value)
        core.update_lesson(label, view, settings)


def get_channel_order(state: RecognizerState) -> ChannelOrder | None:
    order = state.core.channel_order()
    return None if order is None else cast("ChannelOrder", order.name)


def set_channel_order(state: RecognizerState, order: ChannelOrder | None) -> None:
    core_order = None if order is None else parse_choice(order, "channel_order", _core.ChannelOrder)
    with state.edit_lessons() as core:
        core.set_channel_order(core_order)
