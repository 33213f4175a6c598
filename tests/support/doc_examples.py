"""Extraction of the code examples in README.md and docs/."""

import re
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
DOCUMENTS = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
_FENCED_BLOCK = re.compile(
    r"^(?P<skip><!-- not run here: .+ -->\n)?(?P<indent> *)```(?P<language>\w*)\n(?P<code>(?:.*\n)*?)(?P=indent)```$",
    re.MULTILINE,
)


class Example(NamedTuple):
    language: str
    line_index: int  # of the first line of `code` in its document, from 0
    code: str


def extract_examples(document, *languages):
    """Return the fenced blocks in `languages`, except those that follow a line `<!-- not run here: REASON -->`."""
    text = document.read_text(encoding="utf-8")
    examples = []
    for block in _FENCED_BLOCK.finditer(text):
        if block["language"] in languages and not block["skip"]:
            code = re.sub(f"(?m)^{block['indent']}", "", block["code"])
            examples.append(Example(block["language"], text.count("\n", 0, block.start("code")), code))
    return examples
