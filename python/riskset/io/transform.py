"""Putting unlogged expression on a log scale, each sample on its own."""

from typing import Literal, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from riskset._messages import count, name_some

Transform = Literal["none", "log2", "log2_cpm"]
TRANSFORMS: tuple[Transform, ...] = get_args(Transform)

# Logged intensities stay below this, even in mass spectrometry.
_LARGEST_LOG = 40
# A share rather than the maximum, because z-scores have wild outliers.
_UNLOGGED_SHARE = 0.005
# Whole numbers that stay this small are scores or copy numbers.
_LARGEST_SCORE = 20
# The total of a smaller panel reflects its genes more than the depth of sequencing.
_SMALLEST_LIBRARY = 100


def detect_transform(X: pd.DataFrame) -> Transform:
    """Choose "log2_cpm" for counts, "log2" for other unlogged values, and otherwise "none".

    Logs, ratios, z-scores and methylation betas are left alone, as are unlogged values
    that reach -1, which have no log2(x + 1).
    """
    values = X.to_numpy(dtype=np.float64)
    if not looks_unlogged(values):
        return "none"
    lowest = np.nanmin(values)
    if lowest <= -1:
        return "none"
    is_library = lowest >= 0 and values.shape[1] >= _SMALLEST_LIBRARY
    return "log2_cpm" if is_library and _are_counts(_spread_sample(values)) else "log2"


def apply_transform(X: pd.DataFrame, transform: Transform) -> pd.DataFrame:
    """Return a transformed copy of X (samples x genes), named in `attrs["transform"]`.

    "log2" is log2(x + 1). "log2_cpm" first scales each sample to a million over all of X's
    columns. Gaps stay gaps.
    """
    if transform not in TRANSFORMS:
        raise ValueError(f"`transform` must be one of {name_some(TRANSFORMS)}, not {transform!r}.")
    values = np.array(X.to_numpy(dtype=np.float64), order="F")
    return transform_in_place(pd.DataFrame(values, X.index, X.columns, copy=False), transform)


def transform_in_place(X: pd.DataFrame, transform: Transform) -> pd.DataFrame:
    """Transform a frame that nothing else refers to, reusing its memory where it can."""
    values = np.asfortranarray(X.to_numpy())
    values.setflags(write=True)
    if transform == "log2_cpm":
        _refuse(X, (values < 0) | (values == np.inf), transform)
        values *= 1e6 / _library_sizes(values, X.index)[:, None]
    elif transform == "log2":
        _refuse(X, (values <= -1) | (values == np.inf), transform)
    if transform != "none":
        values += 1
        np.log2(values, out=values)
    result = pd.DataFrame(values, X.index, X.columns, copy=False)
    result.attrs["transform"] = transform
    if transform == "log2_cpm":
        # It outlives any selection of genes. One string, since pandas copies attrs at every step.
        result.attrs["universe"] = "\t".join(map(str, X.columns))
    return result


def universe_of(X: pd.DataFrame) -> tuple[str, ...]:
    """The genes whose counts were summed to make X; none unless it is in counts per million."""
    return tuple(X.attrs["universe"].split("\t")) if "universe" in X.attrs else ()


def looks_unlogged(values: NDArray[np.float64]) -> bool:
    sample = _spread_sample(values)
    large = np.count_nonzero(sample > _LARGEST_LOG)
    return bool(large > _UNLOGGED_SHARE * sample.size) or _are_counts(sample)


def _spread_sample(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """The finite values of a thousand or so evenly spaced genes."""
    sample = values[:, :: max(1, values.shape[1] // 1000)].ravel(order="K")
    return sample[np.isfinite(sample)]


def _are_counts(sample: NDArray[np.float64]) -> bool:
    # Averaged repeats of a gene leave a few fractions among counts.
    fractions = np.count_nonzero(sample != np.rint(sample))
    whole = fractions <= 0.05 * np.count_nonzero(sample)
    return bool(whole and sample.max(initial=0) > _LARGEST_SCORE)


def _library_sizes(values: NDArray[np.float64], samples: pd.Index) -> NDArray[np.float64]:
    # Row by row, so that a sample gets the same bits alone as in any cohort.
    sizes = np.array([np.nansum(row) for row in values])
    if (empty := sizes == 0).any():
        raise ValueError(
            f"Counts per million are undefined for {count(int(empty.sum()), 'sample')} without "
            f"any counts: {name_some(samples[empty])}. Remove them from the matrix."
        )
    return sizes


def _refuse(X: pd.DataFrame, bad: NDArray[np.bool_], transform: Transform) -> None:
    if bad.any():
        row, column = np.unravel_index(bad.argmax(), bad.shape)
        raise ValueError(
            f"The {transform} transform cannot take {count(int(bad.sum()), 'value')}, such as "
            f"{X.iat[row, column]:g} for {str(X.columns[column])!r} in {str(X.index[row])!r}. "
            "It needs unlogged values: set negative background readings to 0 or, if the matrix "
            "is already logged, fit with `transform` (--transform) 'none'."
        )
