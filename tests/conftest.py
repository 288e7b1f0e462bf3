import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile(
    "riskset", derandomize=True, deadline=None, max_examples=40, database=None
)
settings.load_profile("riskset")


@pytest.fixture(scope="session")
def cohorts():
    """The folder of real cohorts, one subfolder each."""
    root = os.environ.get("RISKSET_TEST_DATA")
    if root:
        return Path(root) / "data" / "cohorts"
    if os.environ.get("CI"):
        pytest.fail("RISKSET_TEST_DATA must be set in CI")
    pytest.skip("set RISKSET_TEST_DATA to the folder that holds data/ and expected/")
