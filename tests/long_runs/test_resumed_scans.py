"""Threads, and runs that are killed and resumed, give the table of one plain run."""

import os
import signal

import pytest
from long_run_support import assert_identical, command, cox, cutpoint, python, validation

# Dies in the middle of writing a file, with the manifest and two chunks saved.
KILLED_RUN = """
import itertools, os, pathlib, signal, sys
from long_run_support import command, cox, cutpoint
writes, folder = itertools.count(), pathlib.Path(sys.argv[1])
os.fsync = lambda _: next(writes) == 3 and os.kill(os.getpid(), signal.SIGKILL)
"""
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals")


def saved(folder):
    """A chunk that is written again gets another inode."""
    return {(path, path.stat().st_ino) for path in folder.rglob("riskset-*/*.chunk")}


@pytest.mark.parametrize("analysis", [cox, cutpoint, validation])
def test_two_threads_equal_one(analysis):
    assert_identical(analysis(n_jobs=2), analysis(n_jobs=1))


@posix_only
@pytest.mark.parametrize("scan", [cox, cutpoint])
def test_a_killed_scan_resumes(start, tmp_path, scan):
    script = f"{KILLED_RUN}{scan.__name__}(checkpoint=folder, n_jobs=2)"
    assert start(python("-c", script, tmp_path)).wait() == -signal.SIGKILL
    before = saved(tmp_path)
    assert len(before) == 2
    assert_identical(scan(checkpoint=tmp_path, n_jobs=1), scan(n_jobs=1))
    assert before < saved(tmp_path)


@posix_only
def test_a_killed_command_resumes(start, tmp_path, capsys):
    script = f"{KILLED_RUN}command(folder, '--checkpoint', folder)"
    assert start(python("-c", script, tmp_path)).wait() == -signal.SIGKILL
    before = saved(tmp_path)
    assert len(before) == 2
    resumed = command(tmp_path, "--checkpoint", tmp_path, "--threads", 2)
    assert resumed == command(tmp_path, "--threads", 1)
    assert before < saved(tmp_path)

    with pytest.raises(SystemExit):
        command(tmp_path, "--checkpoint", tmp_path, "--seed", 5)
    assert "(--seed) was 0 and is now 5" in capsys.readouterr().err
