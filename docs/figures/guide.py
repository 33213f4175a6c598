"""Redraws the figures of docs/guide.md and the README: python docs/figures/guide.py"""

from pathlib import Path

import foveate
from foveate.demo_parts import PARTS, TRAY, portrait, scatter, tray

OUTPUT_DIRECTORY = Path(__file__).parent

recognizer = foveate.Recognizer()
for label in PARTS:
    recognizer.teach(label, portrait(label))

scene = tray(scatter(0))
foveate.draw(scene, recognizer.find(scene)).save(OUTPUT_DIRECTORY / "demo.webp", quality=85)
explanation = recognizer.explain(scene, scale=(0.8, 1.2))
explanation.figure().savefig(OUTPUT_DIRECTORY / "explain.webp", pil_kwargs={"quality": 85})

chipped = portrait("gear", angle=30)
chipped[70:90, 126:] = TRAY
comparison = recognizer.compare(chipped, recognizer.recognize(chipped, min_score=0.3))
comparison.draw().save(OUTPUT_DIRECTORY / "compare.webp", quality=85)
