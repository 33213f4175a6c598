"""Reading of checks from a TOML file, which has a table `[label.name]` for each."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from foveate._util.validation import format_argument_error
from foveate.checks import CHECK_TYPES, Check


def read_checks(path: Path) -> Iterator[tuple[str, str, Check, int]]:
    """Yield the label, the name, the check and the view of each table of `path`.

    A table has `type`, the attributes of that type of check, and optionally `view`. A `region` that is a string names a
    mask image, relative to `path`.
    """
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise ValueError(f"{path} is not a TOML file in UTF-8: {error}") from None
    if not document:
        raise ValueError(f"{path} is empty; add a table [LABEL.NAME] for each check")
    for label, tables in document.items():
        if not isinstance(tables, dict) or not all(isinstance(table, dict) for table in tables.values()):
            raise ValueError(f"{path}: {label!r} has a value that is not a table; write [LABEL.NAME] above each check")
        for name, table in tables.items():
            view = table.pop("view", 0)
            try:
                check = _make_check(table, path.parent)
            except (TypeError, ValueError) as error:
                raise ValueError(f"{path}, check {name!r} of {label!r}: {error}") from None
            yield label, name, check, view


def _make_check(table: dict[str, Any], directory: Path) -> Check:
    if not isinstance(type_name := table.pop("type", None), str) or type_name not in CHECK_TYPES:
        raise ValueError(format_argument_error("type", type_name, f"one of {', '.join(CHECK_TYPES)}"))
    keywords: dict[str, Any] = {
        key: _make_check(value, directory) if isinstance(value, dict) else value for key, value in table.items()
    }
    if isinstance(keywords.get("region"), str):
        keywords["region"] = directory / keywords["region"]
    check_class: Any = CHECK_TYPES[type_name]
    check: Check = check_class(**keywords)
    return check
