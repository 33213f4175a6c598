"""Rendering of matches, comparisons and explanations. Import it lazily: it loads Pillow and Matplotlib."""
