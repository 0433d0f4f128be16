import os
import stat

import pytest

from termsieve._files import atomic_path, write_text
from termsieve._options import option, spelt_for_notebook, spelt_for_shell


def test_a_link_is_written_through_and_the_mode_is_kept(tmp_path):
    real, link = tmp_path / "real.csv", tmp_path / "link.csv"
    real.write_text("old")
    real.chmod(0o600)
    link.symlink_to(real.name)
    write_text(link, "new")
    assert link.is_symlink()
    assert (real.read_text(), stat.S_IMODE(real.stat().st_mode)) == ("new", 0o600)


def test_a_link_to_a_file_that_is_still_to_come(tmp_path):
    (tmp_path / "link").symlink_to("later/real")
    write_text(tmp_path / "link", "new")
    assert (tmp_path / "later" / "real").read_text() == "new"


def test_a_failed_write_leaves_the_old_file_alone(tmp_path):
    (tmp_path / "a").write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_path(tmp_path / "a") as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a": "old"}


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir, lambda path: path.symlink_to(path)])
def test_only_a_plain_file_is_replaced(tmp_path, make):
    make(tmp_path / "a")
    with pytest.raises(OSError, match="not a plain file"):
        write_text(tmp_path / "a", "new")


def test_an_option_is_named_in_the_callers_terms():
    def advice():
        return [option("text"), option("header", False), option("label_separator", ";")]

    with spelt_for_shell():
        assert advice() == ["--text", "--no-header", "--label-separator ';'"]
    with spelt_for_notebook(text="text_column"):
        assert advice() == ["text_column", "header = False", "label_separator = ';'"]
    assert advice() == ["text=", "header=False", "label_separator=';'"]
