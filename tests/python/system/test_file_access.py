"""`Recognizer.save` keeps the access control of the file that it replaces."""

import errno
import os
import struct
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import foveate
import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux access control")
requires_superuser = pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="needs two user ids")

OWNER_ID, OTHER_USER_ID = 61001, 61002
ACCESS_ATTRIBUTE, DEFAULT_ATTRIBUTE = "system.posix_acl_access", "system.posix_acl_default"
# Linux's encoding of user::rw-, user:OTHER_USER_ID:rw-, group::---, mask::rw-, other::---
ACL_ENTRIES = [(1, 6, -1), (2, 6, OTHER_USER_ID), (4, 0, -1), (16, 6, -1), (32, 0, -1)]
ACL = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in ACL_ENTRIES)


@pytest.fixture
def model_path(demo_recognizer):
    """A model file in a temporary directory that every user can write."""
    with tempfile.TemporaryDirectory() as directory:
        os.chmod(directory, 0o777)
        demo_recognizer.save(path := Path(directory, "parts.fov"))
        yield path


@contextmanager
def switch_user(user_id):
    os.seteuid(user_id)
    try:
        yield
    finally:
        os.seteuid(0)


def set_acl(path, attribute):
    try:
        os.setxattr(path, attribute, ACL)
    except OSError as error:
        if error.errno != errno.ENOTSUP:
            raise
        pytest.skip("the file system has no access control lists")


def test_save_keeps_access_control_list(model_path):
    set_acl(model_path, ACCESS_ATTRIBUTE)
    foveate.Recognizer().save(model_path)
    assert os.getxattr(model_path, ACCESS_ATTRIBUTE) == ACL


def test_save_does_not_add_default_list_of_directory(model_path):
    set_acl(model_path.parent, DEFAULT_ATTRIBUTE)
    foveate.Recognizer().save(model_path)
    assert ACCESS_ATTRIBUTE not in os.listxattr(model_path)


@requires_superuser
@pytest.mark.parametrize("user_id", [0, OTHER_USER_ID])
def test_save_keeps_owner_group_and_mode(model_path, user_id):
    os.chown(model_path, OWNER_ID, OWNER_ID)
    model_path.chmod(0o606)
    with switch_user(user_id):
        foveate.Recognizer().save(model_path)
    status = model_path.stat()
    assert (status.st_uid, status.st_gid, status.st_mode & 0o777) == (OWNER_ID, OWNER_ID, 0o606)
    assert foveate.Recognizer.load(model_path).labels == []
    assert list(model_path.parent.iterdir()) == [model_path]


@requires_superuser
def test_save_rejects_write_protected_file_of_other_user(model_path):
    os.chown(model_path, OWNER_ID, OWNER_ID)
    model_path.chmod(0o644)
    with switch_user(OTHER_USER_ID), pytest.raises(PermissionError):
        foveate.Recognizer().save(model_path)
    assert foveate.Recognizer.load(model_path).labels != []


def test_save_follows_dangling_link_and_rejects_cycle(tmp_path):
    (tmp_path / "current.fov").symlink_to("next.fov")
    foveate.Recognizer().save(tmp_path / "current.fov")
    assert (tmp_path / "current.fov").is_symlink()
    assert (tmp_path / "next.fov").is_file()
    (tmp_path / "cycle.fov").symlink_to("cycle.fov")
    with pytest.raises(OSError, match="cycle"):
        foveate.Recognizer().save(tmp_path / "cycle.fov")
