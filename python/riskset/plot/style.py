"""The look that all figures share."""

from matplotlib.axes import Axes

# Okabe and Ito's palette, which colour-blind readers can tell apart.
PALETTE = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
GROUP_COLOURS = {"low": PALETTE[0], "intermediate": PALETTE[4], "high": PALETTE[1]}
GREY = "#9AA5B1"


def prepare(ax: Axes | None, title: str = "") -> Axes:
    if ax is None:
        # pyplot picks a display, so callers that bring their own axes never import it.
        import matplotlib.pyplot as plt

        ax = plt.subplots(layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    if title:
        ax.set_title(literal(title), loc="left", fontsize="small")
    return ax


def literal(text: object) -> str:
    """Keep matplotlib from reading a user's text as mathematics."""
    return str(text).replace("$", r"\$")
