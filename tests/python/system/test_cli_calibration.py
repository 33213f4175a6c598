"""`--plane` and its table, as people and spreadsheets save it."""

from pathlib import Path

import foveate
import numpy as np
import pytest
from foveate.io.calibration import read_calibration_points

PIXEL_POINTS = [(10.5, 20), (390, 20), (390, 280.25), (10.5, 280.25), (200, 30), (180, 270)]
ROWS = [(x, y, 5 * x - 100, 5 * y) for x, y in PIXEL_POINTS]
HEADER = "pixel_x,pixel_y,world_x,world_y\n"


def format_table(row_format="{0},{1},{2},{3}", header=""):
    return header + "".join(row_format.format(*row, index=index) + "\n" for index, row in enumerate(ROWS, 1))


def swap_separators(text):
    return text.translate(str.maketrans(",.", ".,"))


TABLES = {
    "plain": format_table(),
    "spaces and comment": format_table("{0}  {1}  {2}  {3}", "# measured on 3 May\n"),
    "words in header": format_table("{2} {3} {0} {1}", "world x world y pixel x pixel y\n"),
    "numpy header": format_table("{2:e} {3:e} {0:e} {1:e}", "# world_x, world_y, u, v\n"),
    "reversed columns": format_table("{3},{2},{1},{0}", "Robot Y (mm),Robot X (mm),Y (px),X (px)\n"),
    "camel case": format_table("{2},{3},{0},{1}", "worldX,worldY,pixelX,pixelY\n"),
    "joined words": format_table("{2},{3},{0},{1}", "worldx,worldy,xpix,ypix\n"),
    "abbreviations": format_table("{2},{3},{0},{1}", "x,y,px,py\n"),
    "rows and columns": format_table("{1},{0},{2},{3}", "row,col,x,y\n"),
    "letter case": format_table("{2};{3};{0};{1}", "X;Y;x;y\n"),
    "merged cells": format_table("{2},{3},{0},{1}", "Robot,,Image,\nx,y,x,y\n"),
    "units row": format_table("{2},{3},{0},{1}", "x,y,x,y\nmm,mm,px,px\n"),
    "names without header": format_table("P{index},{0},{1},{2},{3}"),
    "other columns": format_table("{index},{0},{1},{2},{3},0,ok", "id,px_x,px_y,x_mm,y_mm,z_mm,note\n"),
    "title and total": "sep=,\nCell 2,,,\n\n" + format_table(header=HEADER) + ",,,\nTotal,1181,900,5305\n",
    "quoted thousands": format_table('{0},{1},"{2:,}","{3:,}"'),
    "tabs and thousands": format_table("{0}\t{1}\t{2:,}\t{3:,}"),
    "decimal commas": swap_separators(format_table("{0};{1};{2:,};{3:,}")),
    "three decimals": swap_separators(format_table("{0:.3f};{1:.3f};{2:.3f};{3:.3f}")),
    "typographic": format_table("{0};{1};{2:_};{3:_}").replace("_", "\u202f").replace("-", "\u2212"),
}


@pytest.mark.parametrize("name", TABLES)
def test_table_format_gives_the_same_points(name, tmp_path):
    (tmp_path / "points.csv").write_text(TABLES[name], "utf-8")
    assert np.hstack(read_calibration_points(tmp_path / "points.csv")).tolist() == np.array(ROWS).tolist()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_table_encoding_gives_the_same_points(encoding, tmp_path):
    text = format_table("Meßpunkt {index}\t{0}\t{1}\t{2:_}\t{3}").replace("_", "\xa0")
    (tmp_path / "points.txt").write_text(text, encoding, newline="\r\n")
    assert np.hstack(read_calibration_points(tmp_path / "points.txt")).tolist() == np.array(ROWS).tolist()


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        ("0\t0\t0\t0\n300\t0\t1,500\t0\n0\t300\t0\t1,500\n", "line 2: 1,500 could mean 1.5 or 1500"),
        ("0;0;0,5;0\n300;0;1.5;0\n0;300;0;2,5\n", "line 2: 1.5 has another decimal separator"),
        ("0,0,0,0\n300,0,1,500,0\n0,300,0,1,500\n", "line 2: .* remove thousands separators"),
        (HEADER + "300,0,1,500,0\n", "line 2: .* remove thousands separators"),
        (format_table(header="tisch_x,tisch_y,bild_x,bild_y\n"), "cannot tell the pixel and world columns"),
        (format_table("{index},{0},{1},{2},{3}"), "more than four numbers"),
        (format_table().replace("10.5", "1O.5", 1), "line 1: pixel_x is '1O.5'"),
        (format_table(header=HEADER).replace("10.5", "NaN", 1), "line 2: pixel_x is 'NaN'"),
        (format_table(header=HEADER).replace(",100\n", "\n", 1), "line 2: world_y is ''"),
        (format_table().replace("10.5", "#DIV/0!", 1), "line 1: pixel_x is '#DIV/0!'"),
        (format_table().replace("10.5", "about 10.5", 1), "line 1: pixel_x is 'about 10.5'"),
        (HEADER, "no line has four numbers"),
        ("1,2,3,4\n" * 200_000, "larger than"),
    ],
    ids=range(13),
)
def test_ambiguous_or_faulty_table_is_rejected_with_its_cause(text, pattern, tmp_path):
    (tmp_path / "points.csv").write_text(text)
    with pytest.raises(ValueError, match=f"points.csv.*{pattern}"):
        read_calibration_points(tmp_path / "points.csv")


def test_teach_prints_residuals_and_saves_image_size(run_cli):
    Path("points.csv").write_text(format_table())
    result = run_cli("teach", "parts", "--plane", "points.csv", "--image-size", 400, 300, "-o", "parts.fov")
    assert ["2", "390", "20", "1850", "100", "0.0000"] in map(str.split, result.stderr.splitlines())
    assert "for 400 x 300 images" in run_cli("info", "parts.fov").stdout
    assert "was calibrated for 400 x 300" in run_cli("find", "parts.fov", "parts/bracket.png").stderr
    from_model = run_cli("find", "parts", "tray.png", "--plane", "parts.fov", "--format", "csv")
    assert from_model.stdout == run_cli("find", "parts.fov", "tray.png", "--format", "csv").stdout != ""


def test_mistyped_point_writes_no_model_unless_max_residual_accepts_it(run_cli):
    Path("points.csv").write_text(format_table().replace("1850", "1805", 1))
    arguments = "teach", "parts", "--plane", "points.csv", "-o", "parts.fov"
    result = run_cli(*arguments)
    assert (result.exit_code, Path("parts.fov").exists()) == (2, False)
    assert "(1805, 100), but the other points map it to (1850, 100)" in result.stderr
    assert run_cli(*arguments, "--max-residual", 50).exit_code == 0


def test_four_points_are_reported_as_unchecked(run_cli):
    Path("points.csv").write_text("".join(format_table().splitlines(keepends=True)[:4]))
    assert "even a mistyped one" in run_cli("teach", "--plane", "points.csv", "-o", "parts.fov").stderr


def test_pixels_per_unit_applies_to_saved_plane_and_survives_recalibration(run_cli):
    Path("points.csv").write_text(format_table())
    run_cli("teach", "parts", "--plane", "points.csv", "-o", "parts.fov")
    scales = [
        run_cli("find", "parts.fov", "tray.png", "--labels", "bracket", "--format", "json", *flags).parse_json_lines()[
            0
        ]["matches"][0]["scale"]
        for flags in ((), ("--pixels-per-unit", 0.3))
    ]
    assert scales[1] / scales[0] == pytest.approx(1.5, abs=0.01)
    assert "needs a drawing or a plane" in run_cli("find", "parts", "tray.png", "--pixels-per-unit", 2).stderr
    run_cli("teach", "--plane", "points.csv", "--pixels-per-unit", 0.25, "-o", "parts.fov")
    run_cli("teach", "--plane", "points.csv", "-o", "parts.fov")
    assert foveate.Recognizer.load("parts.fov").plane.pixels_per_unit == 0.25
