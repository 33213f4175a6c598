"""Changing a model file, so that concurrent commands lose none of each other's changes."""

from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path

lazy from filelock import FileLock

from foveate.cli.input_files import is_model_file
from foveate.cli.output_files import make_overwrite_error
from foveate.recognizer import Recognizer


@contextmanager
def lock_model_file(path: Path) -> Generator[None]:
    """Make the other commands that update `path` wait until the block ends."""
    if path.is_dir():
        raise ValueError(f"{path} is a directory; pass the path of a model file, such as parts.fov")
    path.parent.mkdir(parents=True, exist_ok=True)
    target = path.resolve()
    # The lock file stays empty. Its mode lets every user who may write the model acquire the lock.
    with FileLock(target.with_name(f".{target.name}.lock"), mode=0o666):
        yield


@contextmanager
def update_model_file(path: Path, overwrite: bool = False) -> Generator[Recognizer]:
    """Yield the model in `path`, or an empty one if there is none or with `overwrite`. Save it unless the block raises.

    Other commands that update `path` wait until the block ends.
    """
    with lock_model_file(path):
        if overwrite or not path.exists():
            recognizer = Recognizer()
        elif is_model_file(path):
            recognizer = Recognizer.load(path)
        else:
            raise make_overwrite_error(path)
        yield recognizer
        recognizer.save(path)
