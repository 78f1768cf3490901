import os
import stat

import pytest

from bqr_core import InputError
from bqr_core.data.output import atomic_file, check_outputs, write_atomically


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    path = tmp_path / "out.csv"
    path.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), atomic_file(path) as stream:
        stream.write(b"half")
        raise KeyboardInterrupt
    assert path.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_replaced_file_keeps_its_permissions_and_its_link(tmp_path):
    path, link = tmp_path / "out.csv", tmp_path / "link.csv"
    path.write_bytes(b"old")
    path.chmod(0o600)
    link.symlink_to(path)
    write_atomically(link, b"new")
    assert (path.read_bytes(), stat.S_IMODE(path.stat().st_mode), link.is_symlink()) == (b"new", 0o600, True)


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    write_atomically(pipe, b"rows")
    assert (os.read(reader, 10), pipe.is_fifo()) == (b"rows", True)
    os.close(reader)


@pytest.mark.parametrize("alias", [os.symlink, os.link])
def test_an_input_is_never_overwritten_under_any_name(tmp_path, alias):
    source = tmp_path / "in.csv"
    source.write_bytes(b"rows")
    alias(source, tmp_path / "alias.csv")
    for name in ("in.csv", "alias.csv"):
        with pytest.raises(InputError, match="an input"), atomic_file(tmp_path / name, inputs=[source]) as stream:
            stream.write(b"new")
    assert source.read_bytes() == b"rows"


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["."], "is a folder"),
        (["no/out"], "does not exist"),
        (["a", "./a"], "another output"),
        (["x" * 999], "written"),
    ],
)
def test_unusable_outputs_are_refused_before_the_work(tmp_path, names, cause):
    with pytest.raises(InputError, match=cause):
        check_outputs([None, *(tmp_path / name for name in names)])


def test_an_open_file_is_written_where_it_stands_under_any_of_its_names(tmp_path):
    path = tmp_path / "all.csv"
    path.write_bytes(b"old,")
    with path.open("ab") as appended:
        (tmp_path / "link").symlink_to(f"/dev/fd/{appended.fileno()}")
        write_atomically(f"/dev/fd/{appended.fileno()}", b"new,")
        write_atomically(tmp_path / "link", b"newer,")
        appended.write(b"still open")
    assert path.read_bytes() == b"old,new,newer,still open"


def test_a_loop_of_links_is_refused(tmp_path):
    (tmp_path / "loop").symlink_to(tmp_path / "loop")
    with pytest.raises(InputError, match="cannot be written"):
        write_atomically(tmp_path / "loop", b"rows")
