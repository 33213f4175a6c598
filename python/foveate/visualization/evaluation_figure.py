"""The plot of the true and false scores of an evaluation."""

from typing import TYPE_CHECKING

import numpy as np

from foveate._util.formatting import truncate_label
from foveate.visualization.panels import ACCENT_COLOR, TEXT_COLOR, NotebookFigure, make_font_properties, set_title

if TYPE_CHECKING:
    from foveate.evaluation import Evaluation

_MAX_LABEL_COUNT = 40
_MAX_LABEL_LENGTH = 24
_TICKS = (0.01, 0.1, 0.3, 0.6, 0.9, 0.99, 0.999)
_SCORE_RANGE = (0.008, 0.9999)  # a logit axis cannot show 0 or 1
_TRUE_COLOR = "#1971c2"


def plot_evaluation(evaluation: Evaluation) -> NotebookFigure:
    """Plot a row for each label. If there are too many labels, those with errors come first."""
    error_labels = {error.label for error in evaluation.errors}
    labels = sorted(evaluation.scores, key=lambda label: label not in error_labels)[:_MAX_LABEL_COUNT]
    figure = NotebookFigure((10, 1.8 + 0.4 * len(labels)), dpi=100, layout="constrained")
    axes = figure.add_subplot(xscale="logit", xlim=(0.007, 0.99992), ylim=(max(len(labels), 1) - 0.5, -0.5))
    rows = [evaluation.scores[label] for label in labels]
    series = (
        ("true", [row.true_scores for row in rows], -0.12, "o", _TRUE_COLOR, 24),
        ("false", [row.false_scores for row in rows], 0.12, "x", ACCENT_COLOR, 24),
        ("min_score", [[row.min_score] for row in rows], 0, "|", TEXT_COLOR, 400),
    )
    for name, scores_by_row, offset, marker, color, size in series:
        xs = np.clip([score for scores in scores_by_row for score in scores], *_SCORE_RANGE)
        ys = [index + offset for index, scores in enumerate(scores_by_row) for _ in scores]
        axes.scatter(xs, ys, size, color, marker=marker, alpha=0.8, label=name)
    axes.minorticks_off()
    axes.set_xticks(_TICKS, map(str, _TICKS))
    axes.set_xlabel(
        "score" + f" ({len(labels)} of {len(evaluation.scores)} labels)" * (len(labels) < len(evaluation.scores))
    )
    names = [truncate_label(label, _MAX_LABEL_LENGTH) for label in labels]
    axes.set_yticks(range(len(labels)), names, parse_math=False)
    for text in axes.get_yticklabels():
        text.set_fontproperties(make_font_properties(text.get_text(), 10))
    set_title(axes, evaluation.summary())
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    return figure
