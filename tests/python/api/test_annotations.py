"""The type annotations of the public API, which documentation generators and validators evaluate at run time."""

import inspect
import typing

import foveate
import pytest


def list_annotated_objects(public_object):
    """Return `public_object` and, if it is a class, its public methods and property getters."""
    objects = [public_object]
    if inspect.isclass(public_object):
        for name, member in inspect.getmembers(public_object):
            if name in ("__init__", "__call__") or not name.startswith("_"):
                function = member.fget if isinstance(member, property) else member
                if inspect.isfunction(function) or inspect.ismethod(function):
                    objects.append(function)
    return objects


@pytest.mark.parametrize("name", [name for name in foveate.__all__ if callable(getattr(foveate, name))])
def test_get_type_hints_resolves_every_annotation(name):
    for annotated_object in list_annotated_objects(getattr(foveate, name)):
        assert typing.get_type_hints(annotated_object).keys() >= inspect.get_annotations(annotated_object).keys()
