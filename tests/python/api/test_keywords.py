"""The keyword arguments that several `Recognizer` methods have in common."""

import inspect

import foveate
import numpy as np
import pytest

BLANK_IMAGE = np.zeros((8, 8))
SEARCH_METHODS = ("find", "recognize", "find_many", "explain")
ARGUMENTS_BY_METHOD = {
    **{method_name: [BLANK_IMAGE] for method_name in SEARCH_METHODS},
    "find_many": [[BLANK_IMAGE]],
    "teach": ["part", BLANK_IMAGE],
    "teach_outline": ["part", [(0, 0), (8, 0), (0, 5)]],
    "from_folder": ["."],
}


@pytest.mark.parametrize("method_name", ARGUMENTS_BY_METHOD)
def test_unknown_keyword_raises_type_error_that_lists_valid_keywords(method_name):
    with pytest.raises(TypeError, match=r"'scales'.*scale, angle"):
        getattr(foveate.Recognizer(), method_name)(*ARGUMENTS_BY_METHOD[method_name], scales=(1, 1))


def test_teach_rejects_search_only_keyword():
    with pytest.raises(TypeError, match="timeout"):
        foveate.Recognizer().teach("part", BLANK_IMAGE, timeout=1)


@pytest.mark.parametrize("method_name", ARGUMENTS_BY_METHOD)
def test_signature_lists_each_keyword(method_name):
    parameters = inspect.signature(getattr(foveate.Recognizer, method_name)).parameters
    assert parameters["scale"].default is None
    assert parameters["mirror"].kind is inspect.Parameter.KEYWORD_ONLY
    assert ("fit" in parameters) == (method_name in SEARCH_METHODS)
