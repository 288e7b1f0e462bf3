"""An observed statistic against its null distribution."""

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from riskset.plot.style import GREY, PALETTE, prepare


def plot_null_distribution(null: ArrayLike, observed: float, *, ax: Axes | None = None) -> Axes:
    """Draw the held-out C-index beside those from shuffled outcomes."""
    ax = prepare(ax)
    ax.hist(null, bins=20, color=GREY, edgecolor="white", label="shuffled outcomes")
    ax.axvline(observed, color=PALETTE[1], linewidth=2, label=f"real outcome ({observed:.3f})")
    ax.legend(frameon=False, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
    ax.yaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlabel="Held-out C-index, genes only", ylabel="Permutations")
    return ax
