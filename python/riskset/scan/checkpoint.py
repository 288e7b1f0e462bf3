"""The finished chunks of one run, on disk. docs/long-runs.md gives the format.

The manifest only explains refusals and recalls the seed. What keeps runs apart is each chunk's
seal, a hash of its run, its file name and its content.
"""

import hashlib
import io
import json
import warnings
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
from numpy.typing import NDArray

from riskset import _core
from riskset.io.output import check_output, write_bytes

Arrays = dict[str, NDArray[Any]]

FORMAT_VERSION = 1
CHUNK_REVISION = 1
"""Raise this whenever a scan's chunks change in meaning: other draws, statistics or arrays."""

_SEAL_BYTES = 32
_BLOCK_BYTES = 2**20


class Checkpoint:
    """Opens the run `name` in `folder`, or raises ValueError if that holds a different one."""

    def __init__(
        self,
        folder: str | Path,
        name: str,
        data: Sequence[NDArray[Any] | None],
        settings: dict[str, Any],
        seed: int,
        *,
        is_seed_chosen: bool,
    ) -> None:
        check_output(folder, overwrite=True, folder=True)
        self._folder = Path(folder) / f"riskset-{name}"
        check_output(self._folder, overwrite=True, folder=True)
        self._manifest = self._folder / "manifest.json"
        stored = self._read_manifest()
        self.seed: int = seed if is_seed_chosen or stored is None else stored["seed"]
        self._run = {
            "name": name,
            "data": [None if array is None else _describe(array) for array in data],
            "settings": json.loads(json.dumps(settings)),
            "seed": self.seed,
        }
        self._id = _identify(self._run)
        if stored is not None and _identify(stored) != self._id:
            raise ValueError(
                f"The checkpoint {self._folder} is of another run: "
                f"{'; '.join(_differences(stored, self._run))}. Repeat that run's data and "
                "settings to resume it, or choose another folder (--checkpoint)."
            )

    def find(self, stage: str, chunks: Sequence[range]) -> set[range]:
        """The chunks that are stored intact."""
        found = {chunk for chunk in chunks if self._read(stage, chunk) is not None}
        wanted = {self._path(stage, chunk) for chunk in chunks}
        if len(found) < len(chunks) and (others := {*self._folder.glob(f"{stage}.*")} - wanted):
            warnings.warn(
                f"{self._folder} holds chunks from another release or instruction set, such as "
                f"{min(others).name}. They are not mixed with this run's, such as "
                f"{min(wanted).name}, so their work is redone.",
                stacklevel=2,
            )
        return found

    def load(self, stage: str, chunk: range) -> Arrays | None:
        if (content := self._read(stage, chunk)) is None:
            return None
        with np.load(io.BytesIO(content), allow_pickle=False) as archive:
            return dict(archive)

    def save(self, stage: str, chunk: range, arrays: Arrays) -> None:
        # Written with the first chunk, so that a run that achieved nothing claims no folder.
        if not self._manifest.exists():
            manifest = {"format_version": FORMAT_VERSION, "id": self._id, "run": self._run}
            self._write(self._manifest, (json.dumps(manifest, indent=2) + "\n").encode())
        stream = io.BytesIO()
        with ZipFile(stream, "w") as archive:
            for name, array in arrays.items():
                with archive.open(f"{name}.npy", "w") as member:
                    np.save(member, array, allow_pickle=False)
        path, content = self._path(stage, chunk), stream.getvalue()
        self._write(path, self._seal(path, content) + content)

    def _path(self, stage: str, chunk: range) -> Path:
        maker = f"r{CHUNK_REVISION}-{_core.instruction_set()}"
        return self._folder / f"{stage}.{chunk.start}-{chunk.stop}.{maker}.chunk"

    def _seal(self, path: Path, content: bytes) -> bytes:
        seal = hashlib.sha256(f"{self._id}\n{path.name}\n".encode())
        seal.update(content)
        return seal.digest()

    def _read(self, stage: str, chunk: range) -> bytes | None:
        path = self._path(stage, chunk)
        try:
            with path.open("rb") as file:
                seal, content = file.read(_SEAL_BYTES), file.read()
        except OSError:
            return None
        return content if seal == self._seal(path, content) else None

    def _write(self, path: Path, content: bytes) -> None:
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            write_bytes(path, content)
        except OSError as error:
            raise type(error)(
                f"Cannot save the checkpoint {path}: {error.strerror or error}. Put that right and "
                "run again; the chunks saved so far are kept."
            ) from None

    def _read_manifest(self) -> dict[str, Any] | None:
        """The stored run, if there is one."""
        if not self._manifest.exists():
            return None
        is_newer = False
        with suppress(ValueError, KeyError, TypeError):
            manifest = json.loads(self._manifest.read_bytes())
            version = manifest["format_version"]
            if version == FORMAT_VERSION and manifest["id"] == _identify(manifest["run"]):
                return manifest["run"]
            is_newer = version > FORMAT_VERSION
        if is_newer:
            raise ValueError(
                f"{self._manifest} has format {version}, and this riskset reads up to "
                f"{FORMAT_VERSION}. Upgrade riskset, or choose another folder (--checkpoint)."
            )
        raise ValueError(
            f"{self._manifest} is damaged. Delete that file alone and run again with the same "
            "seed: the chunks that belong to the run are recognised and kept."
        )


def _identify(run: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(run, sort_keys=True).encode()).hexdigest()


def _describe(array: NDArray[Any]) -> dict[str, Any]:
    """Hash the values column by column, whatever their order in memory, a block at a time."""
    if array.dtype.hasobject:
        raise TypeError("An array of Python objects cannot identify a run. Pass numeric codes.")
    digest = hashlib.sha256()
    fields = [array[name] for name in array.dtype.names] if array.dtype.names else [array]
    for field in fields:
        columns = np.atleast_1d(field.T)
        step = max(1, _BLOCK_BYTES // max(1, columns[:1].nbytes))
        for start in range(0, len(columns), step):
            block = columns[start : start + step]
            digest.update(np.ascontiguousarray(block, block.dtype.newbyteorder("<")).data)
    dtype = ",".join(field.dtype.name for field in fields)
    return {"shape": list(array.shape), "dtype": dtype, "sha256": digest.hexdigest()}


def _differences(stored: dict[str, Any], run: dict[str, Any]) -> list[str]:
    found = []
    (old_matrix, *old_rest), (matrix, *rest) = stored["data"], run["data"]
    if old_matrix != matrix:
        was, now = (
            f"{' x '.join(map(str, m['shape']))} {m['dtype']}" for m in (old_matrix, matrix)
        )
        change = "has other values" if was == now else f"was {was} and is now {now}"
        found.append(f"the expression matrix {change}")
    if old_rest != rest:
        found.append("the follow-up, covariates or strata differ")
    before, after = (
        {"the scan": r["name"], **r["settings"], "random_state (--seed)": r["seed"]}
        for r in (stored, run)
    )
    for name in before | after:
        was, now = (repr(values[name]) if name in values else "unset" for values in (before, after))
        if was != now:
            found.append(f"{name} was {was} and is now {now}")
    return found
