"""The state behind a `Recognizer`."""

import threading
from collections.abc import Generator
from contextlib import contextmanager

from foveate import _core
from foveate._util.type_aliases import FloatArray
from foveate._util.validation import parse_optional_count


class EdgePointCache(dict[tuple[str, int], FloatArray]):
    """The edge points of each (label, view), fetched from `core` on first access so that a search copies none."""

    def __init__(self, core: _core.Recognizer) -> None:
        super().__init__()
        self.core = core

    def __missing__(self, key: tuple[str, int]) -> FloatArray:
        return self.setdefault(key, self.core.edge_points(*key))

    def get_contour(self, label: str, view: int) -> FloatArray:
        """The core caches the contour itself."""
        return _core.get_contour(self.core, label, view)


class RecognizerState:
    """The core recognizer, and the edge point cache that its matches share.

    Read `edge_points` before starting a search: a lesson may be removed while the search runs.
    """

    def __init__(self, core: _core.Recognizer) -> None:
        self.core = core
        self._edge_points: EdgePointCache | None = None
        self._edit_lock = threading.Lock()

    @property
    def edge_points(self) -> EdgePointCache:
        with self._edit_lock:
            if self._edge_points is None:
                self._edge_points = EdgePointCache(self.core)
            return self._edge_points

    @contextmanager
    def edit_lessons(self) -> Generator[_core.Recognizer]:
        """Yield the core for an edit that removes or changes lessons. Existing matches keep their edge points."""
        with self._edit_lock:
            if self._edge_points is not None:
                self._edge_points.core, self._edge_points = self.core.copy(), None
            yield self.core


def to_core_thread_count(threads: int | None) -> int:
    """Validate `threads`. The core takes 0 for None, which selects all cores."""
    return parse_optional_count(threads, "threads", 1) or 0
