import subprocess

import pytest
from long_run_support import ENVIRONMENT


@pytest.fixture
def start():
    """Starts a process that does not outlive the test."""
    children = []

    def start(command):
        pipe = subprocess.PIPE
        children.append(subprocess.Popen(command, env=ENVIRONMENT, stdin=pipe, stdout=pipe))
        return children[-1]

    yield start
    for child in children:
        with child:
            child.kill()
