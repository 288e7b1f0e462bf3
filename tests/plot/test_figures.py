from functools import partial
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import riskset as rs
from riskset import plot
from riskset.report.saving import save_figure

VALUES = pd.Series([3.0, 1.0, 9.0, 2.0, 7.0, 5.0], list("abcdef"))
GROUPS = pd.Series(pd.Categorical.from_codes([0, 0, 1, 0, 1, 1], ["low", "high"]), VALUES.index)
PROBABILITY = pd.Series([0.6, 1.0, 1.0, 0.9, 0.8, 0.7], VALUES.index)


@pytest.fixture
def ax():
    return Figure().subplots()


def scan_table(ratio, p, q, genes=None):
    return pd.DataFrame({"hazard_ratio_per_sd": ratio, "p_lr": p, "q_lr": q}, genes, dtype=float)


def clouds(ax):
    return [points.get_offsets().tolist() for points in ax.collections]


def test_membership_orders_patients_by_value(ax):
    assert plot.plot_membership(VALUES, GROUPS, PROBABILITY[::-1], ax=ax) is ax
    low, high = map(sorted, clouds(ax))
    assert (low, high) == ([[1, 1], [2, 0.9], [3, 0.6]], [[4, 0.7], [5, 0.8], [6, 1]])


def test_boxes_show_each_groups_patients_and_median(ax):
    assert plot.plot_group_values(VALUES, GROUPS, ax=ax) is ax
    assert [sorted(y for _, y in cloud) for cloud in clouds(ax)] == [[1, 2, 3], [5, 7, 9]]
    medians = [line.get_ydata()[0] for line in ax.lines if line.get_linewidth() == 1.8]
    assert medians == [2, 7]
    assert [text.get_text() for text in ax.get_xticklabels()] == ["low risk (3)", "high risk (3)"]


def test_volcano_sorts_genes_by_side_and_names_the_found(ax):
    table = scan_table(
        [0.25, 2, 4, np.nan], [1e-4, 0.1, 0, 1e-9], [0.01, 0.2, 0, 1e-8], list("ABCD")
    )
    assert plot.plot_volcano(table, ax=ax) is ax
    np.testing.assert_allclose(clouds(ax), [[[-2, 4]], [[1, 1]], [[2, 307.65]]], atol=0.01)
    assert [text.get_text() for text in ax.texts] == ["A", "C"]


def test_qq_pairs_sorted_values_with_uniform_ranks(ax):
    assert plot.plot_qq({"_mine": [0.1, np.nan, 0.001, 1.0]}, ax=ax) is ax
    np.testing.assert_allclose(clouds(ax)[0], np.c_[-np.log10([0.25, 0.5, 0.75]), [3, 1, 0]])
    assert [text.get_text() for text in ax.get_legend().texts] == ["_mine (3)"]


def test_a_scan_without_any_p_value_still_draws(tmp_path):
    table = scan_table([np.nan], [np.nan], [np.nan])
    for draw in partial(plot.plot_volcano, table), partial(plot.plot_qq, {"Cox": table["p_lr"]}):
        assert save_figure(draw, tmp_path / "empty").stat().st_size


def test_a_genome_stays_small(tmp_path):
    z = np.random.default_rng(0).normal(size=20_000)
    p = np.exp(-(z**2))
    save_figure(partial(plot.plot_volcano, scan_table(2**z, p, p * 10)), tmp_path / "v1.2")
    save_figure(partial(plot.plot_qq, {"a": p, "b": p**2}), tmp_path / "qq")
    sizes = {path.name: path.stat().st_size for path in tmp_path.iterdir()}
    assert set(sizes) == {"v1.2.png", "v1.2.svg", "qq.png", "qq.svg"}
    assert max(sizes.values()) < 300_000


@pytest.mark.parametrize("figure", ["curves", "membership", "boxes", "volcano", "qq"])
def test_names_stay_text(figure, tmp_path):
    name = r"<script>$x^$ \$ =1+1"
    curves = {"low": rs.kaplan_meier(rs.surv([1, 2], [1, 0]))}
    texts = {"quantity": name, "title": name}
    draw = {
        "curves": partial(plot.plot_kaplan_meier, curves, **texts),
        "membership": partial(plot.plot_membership, VALUES, GROUPS, PROBABILITY, **texts),
        "boxes": partial(plot.plot_group_values, VALUES, GROUPS, label=name, **texts),
        "volcano": partial(plot.plot_volcano, scan_table([2], [0.01], [0.01], [name])),
        "qq": partial(plot.plot_qq, {name: [0.5]}),
    }[figure]
    with mpl.rc_context({"svg.fonttype": "none"}):
        svg = save_figure(draw, tmp_path / figure)
    assert name in "".join(ElementTree.parse(svg).getroot().itertext())
    assert "<script" not in svg.read_text()
