"""`foveate demo --classic`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from foveate.classic import ClassicRecognizer, prominent_scales
from foveate.cli.commands.recall import print_recall_table
from foveate.cli.commands.scales import print_scale_table
from foveate.visualization.panels import render_figure
from foveate.visualization.recall_figure import plot_objects, plot_recall
from foveate.visualization.scales_figure import plot_scales


def demonstrate_classic_systems(lesson_images: dict[str, NDArray[Any]], scene: NDArray[Any]) -> Image.Image:
    """Print the recalls of `scene` and the scales of the gear, and return their figures, one above the other."""
    recognizer = ClassicRecognizer()
    for label, lesson_image in lesson_images.items():
        recognizer.teach(label, lesson_image)
    recalls = recognizer.recall_objects(scene)
    print(f"Taught the associative memory {len(lesson_images)} parts from one image each.")
    print(f"The gaze visited {len(recalls)} objects on the tray, and the memory recalled each:\n")
    print_recall_table(recalls)
    print("\nThe neural field visited these sizes in the image of the gear:\n")
    print_scale_table(prominent_scales(lesson_images["gear"]))
    figures = plot_objects(scene, recalls), plot_recall(scene, recalls[0]), plot_scales(lesson_images["gear"])
    return Image.fromarray(np.vstack([np.asarray(render_figure(figure)) for figure in figures]))
