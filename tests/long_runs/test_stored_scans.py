"""Checkpoints of real scans, stored by the first release, still give the right table.

If this fails, a scan's chunks or settings have changed. For chunks, raise CHUNK_REVISION.
"""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import riskset as rs
from riskset import _core

STORED = Path(__file__).parent / "format_1_scans"


def run(scan, checkpoint):
    # Whole numbers, so that the data have the same hash on every platform.
    patient = np.arange(40)
    X = np.outer(patient + 1, [3, 7, 11, 17]) ** 2 % 101
    y = rs.surv(patient * 13 % 29 + 1, patient % 3 > 0)
    return scan(X, y, n_bootstrap=20, n_permutations=20, random_state=0, checkpoint=checkpoint)


@pytest.mark.filterwarnings("ignore:.*chunks from another release")
@pytest.mark.parametrize("scan", [rs.cox_scan, rs.cutpoint_scan])
def test_a_stored_scan_equals_a_fresh_one(tmp_path, monkeypatch, scan):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    monkeypatch.setattr(_core, "instruction_set", lambda: "scalar")
    pd.testing.assert_frame_equal(run(scan, tmp_path), run(scan, None), rtol=1e-9)
