"""The peers' own Python environment, which adelie's NumPy 1.26 keeps apart from riskset's."""

import shutil
import subprocess
import sys
from pathlib import Path

_REQUIREMENTS = Path(__file__).with_name("requirements.txt")
_ENVIRONMENT = Path(__file__).with_name(".peers") / "python"
PEER_PYTHON = _ENVIRONMENT / "bin" / "python"


def install_peers() -> None:
    """Make the environment match the requirements, which is instant if it already does."""
    if not shutil.which("uv"):
        sys.exit("uv installs the peers, but it is not on the PATH.")
    uv = ["uv", "--quiet"]
    if not PEER_PYTHON.exists():
        print(f"Installing the peers in {_ENVIRONMENT}", file=sys.stderr)
        # NumPy 1.26 has no wheels for the newest Pythons.
        subprocess.run([*uv, "venv", "--clear", "--python", "3.11", _ENVIRONMENT], check=True)
    subprocess.run([*uv, "pip", "sync", "--python", PEER_PYTHON, _REQUIREMENTS], check=True)


def peer_versions() -> list[str]:
    """The name and version of each package that was asked for by name."""
    lines = _REQUIREMENTS.with_suffix(".in").read_text().splitlines()
    return [line.replace("==", " ") for line in lines if "==" in line]
