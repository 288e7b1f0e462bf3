"""Checkpoints of a toy run, whose function tells which chunks were computed."""

import errno
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import riskset as rs
from riskset import _core
from riskset.scan import checkpoint
from riskset.scan.chunks import Run

MATRIX = np.arange(24.0).reshape(4, 6)
Y = rs.surv([3, 1, 4, 2], [1, 0, 1, 1])
CHUNKS = [range(2), range(2, 4), range(4, 6)]


def toy(folder, *, matrix=MATRIX, y=Y, seed=7, name="cox", stage="bootstrap", **options):
    """The run's totals, and the first column of each chunk that it had to compute."""
    chunks, computed = options.pop("chunks", CHUNKS), []
    settings = {"ties": "efron", "range": (1, 2), **options}
    run = Run(name, [matrix, y, None], settings, random_state=seed, checkpoint=folder, n_jobs=1)

    def total(shared, chunk):
        computed.append(chunk.start)
        return {"total": shared[:, chunk].sum(axis=0) + run.seed, "size": np.uint8([len(chunk)])}

    parts = list(run.map(stage, total, matrix, chunks, "gene"))
    assert [part["size"].dtype for part in parts] == [np.uint8] * len(chunks)
    return np.concatenate([part["total"] for part in parts]).tolist(), computed


TOTALS = [43, 47, 51, 55, 59, 63]


def chunk_files(folder):
    return sorted(folder.rglob("*.chunk"))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_only_missing_chunks_are_computed(tmp_path):
    assert toy(tmp_path) == (TOTALS, [0, 2, 4])
    assert toy(tmp_path) == (TOTALS, [])
    chunk_files(tmp_path)[1].unlink()
    assert toy(tmp_path) == (TOTALS, [2])


def test_scans_and_stages_share_a_folder_with_the_users_files(tmp_path):
    for name in ["manifest.json", "cox/manifest.json", "riskset-cox/notes.txt"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    for expected in ([0, 2, 4], []):
        for options in ({}, {"name": "cutpoint", "ties": "other"}, {"stage": "permutations"}):
            assert toy(tmp_path, **options)[1] == expected
    assert before.items() <= contents(tmp_path).items()


def test_an_unseeded_run_resumes_with_the_stored_seed(tmp_path):
    totals, _ = toy(tmp_path, seed=None)
    chunk_files(tmp_path)[0].unlink()
    assert toy(tmp_path, seed=None) == (totals, [0])


def test_memory_order_does_not_matter_but_the_last_cell_does(tmp_path):
    matrix = np.random.default_rng(0).random((300, 1000))
    toy(tmp_path, matrix=matrix)
    for same in (np.asfortranarray(matrix), matrix.repeat(2, axis=1)[:, ::2]):
        assert toy(tmp_path, matrix=same)[1] == []
    matrix[-1, -1] += 1
    with pytest.raises(ValueError, match="matrix has other values"):
        toy(tmp_path, matrix=matrix)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"matrix": MATRIX[::-1]}, "matrix has other values"),
        ({"matrix": MATRIX.astype("f4")}, "was 4 x 6 float64 and is now 4 x 6 float32"),
        ({"y": rs.surv([3, 1, 4, 2], [1, 1, 1, 1])}, "follow-up, covariates or strata differ"),
        ({"ties": "breslow"}, "ties was 'efron' and is now 'breslow'"),
        ({"top_k": 5}, "top_k was unset and is now 5"),
        ({"seed": 0}, r"--seed\) was 7 and is now 0"),
    ],
)
def test_another_run_is_refused_and_nothing_is_touched(tmp_path, change, message):
    toy(tmp_path)
    before = contents(tmp_path)
    with pytest.raises(ValueError, match=f"another run: [^;]*{message}. .*another folder"):
        toy(tmp_path, **change)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("damage", ["empty", "truncated", "flipped", "swapped", "foreign"])
def test_a_bad_chunk_is_redone(tmp_path, damage):
    toy(tmp_path / "ours")
    toy(tmp_path / "theirs", seed=8)
    first, second, _ = chunk_files(tmp_path / "ours")
    good = second.read_bytes()
    bad = {
        "empty": b"",
        "truncated": good[:-1],
        "flipped": good.replace(np.float64(51).tobytes(), np.float64(52).tobytes()),
        "swapped": first.read_bytes(),
        "foreign": chunk_files(tmp_path / "theirs")[1].read_bytes(),
    }
    second.write_bytes(bad[damage])
    assert toy(tmp_path / "ours") == (TOTALS, [2])
    assert toy(tmp_path / "ours") == (TOTALS, [])


def test_a_chunk_that_vanishes_during_the_run_is_redone(tmp_path):
    def start():
        run = Run("cox", [MATRIX], {}, random_state=0, checkpoint=tmp_path, n_jobs=1)
        return run.map("bootstrap", lambda _, chunk: {"k": np.array(chunk)}, None, CHUNKS, "gene")

    list(start())
    resumed = start()
    next(resumed)
    chunk_files(tmp_path)[1].unlink()
    assert [part["k"].tolist() for part in resumed] == [[2, 3], [4, 5]]


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: b"",
        lambda text: text[:100],
        lambda text: b"[]",
        lambda text: b"\xff" + text,
        lambda text: text.replace(b'"seed": 7', b'"seed": 8'),
        lambda text: text.replace(b'"format_version": 1', b'"format_version": "1"'),
    ],
)
def test_a_damaged_manifest_is_refused_and_its_advice_works(tmp_path, damage):
    toy(tmp_path)
    manifest = tmp_path / "riskset-cox" / "manifest.json"
    manifest.write_bytes(damage(manifest.read_bytes()))
    with pytest.raises(ValueError, match=r"is damaged. Delete that file"):
        toy(tmp_path, seed=None)
    manifest.unlink()
    assert toy(tmp_path) == (TOTALS, [])


def test_runs_do_not_mix_without_a_manifest(tmp_path):
    toy(tmp_path, seed=8)
    (tmp_path / "riskset-cox" / "manifest.json").unlink()
    assert toy(tmp_path) == (TOTALS, [0, 2, 4])


def test_a_later_format_is_refused(tmp_path):
    (tmp_path / "riskset-cox").mkdir()
    (tmp_path / "riskset-cox" / "manifest.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(ValueError, match=r"has format 2.*Upgrade"):
        toy(tmp_path)


@pytest.mark.parametrize("change", ["chunks", "revision", "instruction set"])
def test_chunks_made_another_way_are_kept_but_not_used(tmp_path, monkeypatch, change):
    toy(tmp_path)
    chunks = [range(3), range(3, 6)] if change == "chunks" else CHUNKS
    with monkeypatch.context() as patch:
        if change == "revision":
            patch.setattr(checkpoint, "CHUNK_REVISION", checkpoint.CHUNK_REVISION + 1)
        if change == "instruction set":
            patch.setattr(_core, "instruction_set", lambda: "other")
        with pytest.warns(UserWarning, match="another release or instruction set"):
            assert toy(tmp_path, chunks=chunks) == (TOTALS, [chunk.start for chunk in chunks])
    assert toy(tmp_path) == (TOTALS, [])


def test_format_1_still_resumes(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).parent / "format_1", tmp_path, dirs_exist_ok=True)
    monkeypatch.setattr(_core, "instruction_set", lambda: "scalar")
    monkeypatch.setattr(checkpoint, "CHUNK_REVISION", 1)
    assert toy(tmp_path, seed=None) == (TOTALS, [4])


def test_a_full_disk_is_explained_and_loses_nothing(tmp_path, monkeypatch):
    def sync_until_full(descriptor):
        if chunk_files(tmp_path / "riskset-cox")[1:]:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", sync_until_full)
        with pytest.raises(OSError, match=r"checkpoint .*2-4.*No space left.*are kept"):
            toy(tmp_path)
    assert toy(tmp_path) == (TOTALS, [2, 4])


def test_a_file_is_no_checkpoint_folder(tmp_path):
    (tmp_path / "file").write_text("mine")
    with pytest.raises(OSError, match="is not a folder"):
        toy(tmp_path / "file")
