"""Argument validation, text formatting and an ordered parallel map. Imports no other part of foveate."""
