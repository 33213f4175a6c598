"""Readers of images, drawings, calibrations and lesson directories."""
