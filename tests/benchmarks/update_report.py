"""Writes the measured sections of docs/performance.md, each between `<!-- begin NAME -->` and `<!-- end NAME -->`."""

import os
import platform
import re
from importlib import metadata
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
REPORT_PATH = ROOT / "docs" / "performance.md"


def format_table(header, rows):
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [header, ["---"] * len(header), *rows])


def format_number(value):
    """Return `value` with three significant digits."""
    return f"{float(f'{value:.3g}'):,g}"


def format_duration(seconds):
    return "< 0.001 ms" if seconds < 1e-6 else f"{format_number(1000 * seconds)} ms"


def describe_machine():
    cpuinfo = Path("/proc/cpuinfo").read_text() if Path("/proc/cpuinfo").exists() else ""
    model_match = re.search(r"model name\s*: (.*)", cpuinfo)
    model = model_match[1] if model_match else platform.processor() or platform.machine()
    simd_suffix = ", AVX-512" if "avx512bw" in cpuinfo else ", AVX2" if "avx2" in cpuinfo else ""
    software = f"{platform.system()}, Python {platform.python_version()}, NumPy {metadata.version('numpy')}"
    return f"{model} ({os.cpu_count()} cores{simd_suffix}), {software}"


def replace_sections(**contents_by_name):
    text = REPORT_PATH.read_text(encoding="utf-8")
    for name, content in contents_by_name.items():
        begin_marker, end_marker = f"<!-- begin {name} -->\n", f"<!-- end {name} -->"
        text = f"{text[: text.index(begin_marker)]}{begin_marker}\n{content}\n\n{text[text.index(end_marker) :]}"
    REPORT_PATH.write_text(text, encoding="utf-8")
