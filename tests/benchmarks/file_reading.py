"""The CPU time to read images and drawings, at a usual size and at ten times that."""

import tempfile
import time
from functools import partial
from itertools import pairwise
from pathlib import Path

import ezdxf
import foveate
import imagecodecs
import netpbmfile
import numpy as np
import tifffile
from foveate.demo_parts import scatter, tray
from PIL import ExifTags, Image

from benchmarks.timing import measure_seconds

IMAGE_SIZES = ((1600, 1250), (5000, 4000))  # 2 and 20 megapixels
CURVE_COUNTS = (500, 5000)


def write_images(size, directory):
    pixels = np.asarray(Image.fromarray(tray(scatter(0))).resize(size))
    pixels = pixels ^ np.random.default_rng(0).integers(4, size=pixels.shape, dtype=np.uint8)  # sensor noise
    image, pixels_12_bit = Image.fromarray(pixels), pixels.astype(np.uint16) * 16
    (exif := Image.Exif())[ExifTags.Base.Orientation] = 6
    writers = {
        "gray.png": partial(image.convert("L").save, compress_level=1),
        "color.png": partial(image.save, compress_level=1),
        "color-16-bit.png": lambda path: imagecodecs.imwrite(path, pixels_12_bit, level=1),
        "color.jpg": image.save,
        "rotated.jpg": partial(image.save, exif=exif),
        "color.bmp": image.save,
        "gray-12-bit.pgm": lambda path: netpbmfile.imwrite(path, pixels_12_bit[..., 0], maxval=4095),
        "color-lzw.tif": lambda path: tifffile.imwrite(path, pixels, compression="lzw"),
        "color-16-bit.tif": lambda path: tifffile.imwrite(path, pixels_12_bit),
    }
    for filename, write_file in writers.items():
        write_file(directory / filename)
    return list(writers)


def write_drawings(curve_count, directory):
    """Write a contour of separate lines, and a plate with a grid of holes, in both formats."""
    angles = np.linspace(0, 2 * np.pi, curve_count + 1)
    segments = list(
        pairwise(np.column_stack([np.cos(angles), np.sin(angles)]) * (50 + 8 * np.cos(5 * angles[:, None])))
    )
    centers = [divmod(index, 70) for index in range(curve_count)]
    contour, plate = ezdxf.new(), ezdxf.new()
    plate.modelspace().add_lwpolyline([(-1, -1), (80, -1), (80, 70), (-1, 70)], close=True)
    for segment, center in zip(segments, centers, strict=True):
        contour.modelspace().add_line(*segment)
        plate.modelspace().add_circle(center, 0.3)
    contour.saveas(directory / "lines.dxf")
    plate.saveas(directory / "holes.dxf")
    elements = {
        "lines.svg": [f'<path d="M{x0} {y0}L{x1} {y1}" stroke="red"/>' for (x0, y0), (x1, y1) in segments],
        "holes.svg": ['<path d="M-1 -1H80V70H-1z"/>', *(f'<circle cx="{x}" cy="{y}" r="0.3"/>' for x, y in centers)],
    }
    for filename, shapes in elements.items():
        root = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="-100 -100 200 200">'
        (directory / filename).write_text(f"{root}{''.join(shapes)}</svg>")
    return ["lines.dxf", "holes.dxf", *elements]


def main():
    benchmarks = [
        (write_images, IMAGE_SIZES, partial(foveate.read_image, color=True)),
        (write_drawings, CURVE_COUNTS, foveate.read_outline),
    ]
    with tempfile.TemporaryDirectory() as directory:
        for write_files, sizes, read_file in benchmarks:
            for size in sizes:
                for filename in write_files(size, Path(directory)):
                    seconds = measure_seconds(partial(read_file, Path(directory, filename)), 2, time.process_time)
                    print(f"{filename:18} {size!s:13} {1000 * seconds:8.1f} ms")


if __name__ == "__main__":
    main()
