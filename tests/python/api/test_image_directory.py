"""Listing the image files of a directory."""

import pytest
from foveate.io.image_directory import list_image_files
from support.platform_marks import requires_posix

pytestmark = pytest.mark.filterwarnings("error")


def create_files(directory, *filenames):
    for filename in filenames:
        (directory / filename).parent.mkdir(exist_ok=True)
        (directory / filename).touch()


def test_list_image_files_skips_hidden_and_sidecar_files_without_warning(tmp_path):
    create_files(tmp_path, "b.PNG", "a/top.bmp", "._b.PNG", "notes.txt", "Thumbs.db", ".cache/c.png", "__MACOSX/d.png")
    assert list_image_files(tmp_path) == [tmp_path / "a/top.bmp", tmp_path / "b.PNG"]


def test_list_image_files_warns_once_about_files_of_other_formats(tmp_path):
    create_files(tmp_path, "a.png", "b.HEIC", "c/plate.svg")
    with pytest.warns(UserWarning, match=r"skipped 2 files .*b\.HEIC, .*plate\.svg$"):
        assert list_image_files(tmp_path) == [tmp_path / "a.png"]


@requires_posix
@pytest.mark.parametrize("target", [".", "..", "../.."])
def test_list_image_files_skips_link_cycle_and_follows_other_links(tmp_path, target):
    create_files(tmp_path, "images/a.png", "images/day/b.png", "archive/c.png")
    (tmp_path / "images/day/latest").symlink_to(target)
    (tmp_path / "images/old").symlink_to("../archive")
    with pytest.warns(UserWarning, match="latest, a link"):
        assert [path.name for path in list_image_files(tmp_path / "images")] == ["a.png", "b.png", "c.png"]


def test_list_image_files_passes_error_of_unreadable_directory_to_callback(tmp_path, monkeypatch):
    create_files(tmp_path, "a/b.png", "c.png")
    iterate_directory = type(tmp_path).iterdir

    def deny_access(directory):  # file modes do not restrict root
        if directory.name == "a":
            raise PermissionError(13, "Permission denied", str(directory))
        return iterate_directory(directory)

    monkeypatch.setattr(type(tmp_path), "iterdir", deny_access)
    errors = []
    assert list_image_files(tmp_path, errors.append) == [tmp_path / "c.png"]
    assert [error.filename for error in errors] == [str(tmp_path / "a")]
    with pytest.raises(PermissionError):
        list_image_files(tmp_path)
