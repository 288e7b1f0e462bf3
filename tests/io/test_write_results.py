import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from riskset.io import check_output, staged_folder, write_table, write_text


def contents(folder):
    """Everything below a folder, hidden entries included."""
    return {
        path.relative_to(folder).as_posix(): path.read_text("utf-8") if path.is_file() else None
        for path in folder.rglob("*")
    }


def publish(path, files, *, overwrite=False, then=None):
    with staged_folder(path, overwrite=overwrite) as stage:
        for name, text in files.items():
            write_text(stage / name, text)
        if then:
            raise then


def test_text_and_folders_get_parents_and_ordinary_permissions(tmp_path):
    before = os.umask(0o027)
    try:
        write_text(tmp_path / "a" / "b.txt", "β")
        publish(tmp_path / "c" / "d", {"e": "1"})
    finally:
        os.umask(before)
    assert contents(tmp_path) == {"a": None, "a/b.txt": "β", "c": None, "c/d": None, "c/d/e": "1"}
    modes = [(tmp_path / name).stat().st_mode & 0o777 for name in ("a/b.txt", "c/d")]
    assert modes == [0o640, 0o750]


def test_a_failed_write_keeps_the_old_file(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError("No space left on device")

    write_text(tmp_path / "a", "old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        write_text(tmp_path / "a", "new")
    assert contents(tmp_path) == {"a": "old"}


def test_formulas_stay_text_and_numbers_stay_numbers(tmp_path):
    frame = pd.DataFrame(
        {"+x": [-1.5, np.nan], "note": ["@SUM(A1)", "-2"], "level": pd.Categorical(["-a", "-"])},
        index=pd.Index(["=1+1", "HLA-A"], name="=id"),
    )
    original = frame.copy()
    write_table(tmp_path / "t", frame)
    assert (tmp_path / "t").read_text().splitlines() == [
        "'=id\t'+x\tnote\tlevel",
        "'=1+1\t-1.5\t'@SUM(A1)\t'-a",
        "HLA-A\tNA\t-2\t-",
    ]
    pd.testing.assert_frame_equal(frame, original)


def test_floats_come_back_exactly(tmp_path):
    values = np.random.default_rng(0).normal(size=600) * 10.0 ** np.arange(-300, 300)
    write_table(tmp_path / "t", pd.DataFrame({"x": values}))
    assert np.loadtxt(tmp_path / "t", skiprows=1)[:, 1].tolist() == values.tolist()


@pytest.mark.parametrize(
    ("name", "overwrite", "folder", "message"),
    [
        ("file", False, False, "already exists.*--overwrite"),
        (".", False, True, "is not empty.*--overwrite"),
        ("file", True, True, "not a folder"),
        (".", True, False, "not a regular file"),
        ("file/below", True, False, "Cannot write"),
        ("file/far/below", True, True, "Cannot write"),
    ],
)
def test_outputs_refused_early(tmp_path, name, overwrite, folder, message):
    (tmp_path / "file").write_text("mine")
    with pytest.raises(OSError, match=message):
        check_output(tmp_path / name, overwrite=overwrite, folder=folder)
    assert contents(tmp_path) == {"file": "mine"}


def test_overwriting_the_current_folder_keeps_other_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    publish(".", {"model": "old", "notes": "mine", "figures/km": "old", "figures/own": "mine"})
    publish(".", {"model": "new", "figures/km": "new"}, overwrite=True)
    assert contents(tmp_path) == {
        **{"model": "new", "notes": "mine"},
        **{"figures": None, "figures/km": "new", "figures/own": "mine"},
    }


def test_an_interrupted_run_leaves_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        publish(tmp_path / "a" / "b", {"model": "new"}, then=KeyboardInterrupt)
    assert contents(tmp_path) == {}


@pytest.mark.parametrize("failing_move", range(4))
def test_an_interrupted_move_restores_the_old_results(tmp_path, monkeypatch, failing_move):
    publish(tmp_path, {"a": "old", "b": "old"})
    rename, moves = Path.rename, iter(range(99))

    def interrupted(source, destination):
        rename(source, destination)
        if next(moves) == failing_move:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        publish(tmp_path, {"a": "new", "b": "new"}, overwrite=True)
    assert contents(tmp_path) == {"a": "old", "b": "old"}


def test_a_folder_is_never_replaced_by_a_file(tmp_path):
    publish(tmp_path, {"model/own": "mine"})
    with pytest.raises(FileExistsError, match="is a folder"):
        publish(tmp_path, {"a": "new", "model": "new"}, overwrite=True)
    assert contents(tmp_path) == {"model": None, "model/own": "mine"}
