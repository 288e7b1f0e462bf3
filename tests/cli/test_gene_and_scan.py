import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from test_commands import riskset, save, summary

import riskset as rs

SCAN_FILES = {"a.b.tsv", *(f"a.b_{n}.{kind}" for n in ("volcano", "qq") for kind in ("png", "svg"))}


@pytest.fixture
def cohort():
    return rs.simulate_cohort(120, 30, n_true=8, effect=0.5, random_state=0)


def table(path):
    return pd.read_csv(path, sep="\t", index_col=0)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_gene_writes_what_python_gives(cohort, tmp_path, capsys):
    inputs = save(tmp_path, cohort.X.rename(columns={"G21": "$x^$"}), cohort.clinical)
    out = tmp_path / "out"
    riskset("gene", *inputs, "$x^$", "--out", out, "--by", "risk", "--cut-time", 2000, "--seed", 3)
    expected = rs.analyse_gene(cohort, "G21", by="risk", cut_time=2000, random_state=3)
    pd.testing.assert_frame_equal(
        table(out / "patients.tsv"), expected.patients.astype({"group": str}), check_dtype=False
    )
    assert summary(out)["p"] == expected.summary["p"]
    assert len(contents(out / "figures")) == 6
    printed = capsys.readouterr().out
    assert f"{expected.summary['p']:.2g} (best cut, corrected)" in printed
    assert "falls with expression" in printed


def test_a_group_without_events_has_no_hazard_ratio(cohort, tmp_path, capsys):
    X = cohort.X.assign(marker=cohort.clinical["event"])
    riskset("gene", *save(tmp_path, X, cohort.clinical), "marker", "--out", tmp_path / "out")
    found = summary(tmp_path / "out")
    assert (found["hazard_ratio_apparent"], found["n_high"]) == (None, found["n_events"])
    assert "not estimable" in capsys.readouterr().out


def test_scan_joins_both_scans_for_every_gene(cohort, tmp_path, capsys):
    X, clinical = cohort.X, cohort.clinical
    X.iloc[:25, 1], X.iloc[:24, 2], X["G04"], X.iloc[8:, 4] = np.nan, np.nan, 2.0, 0.0
    X.loc["P001", "G04"] = clinical.loc["P001", "age"] = np.nan
    options = ["--covariates", "age", "--bootstrap", 20, "--permutations", 19, "--top-k", 5]
    out = tmp_path / "out" / "a.b.tsv"
    riskset("scan", *save(tmp_path, X, clinical), "--out", out, *options, "--min-fraction", 0.3)
    assert set(contents(out.parent)) == SCAN_FILES
    found = table(out)
    assert list(found.index) == list(X)
    assert list(found["status"][:5]) == ["ok", "missing", "ok", "constant", "ok"]
    assert list(found["cut_status"][:5]) == ["ok", "missing", "ok", "constant", "no_cut"]

    filled = X.fillna(X.median()).drop(columns=["G02", "G04"])
    shared = {"n_bootstrap": 20, "n_permutations": 19, "random_state": 0}
    age = clinical[["age"]].fillna(clinical["age"].median())
    cox = rs.cox_scan(filled, cohort.y, covariates=age, top_k=5, **shared)
    cox["hazard_ratio_per_sd"] = rs.cox_scan(filled / filled.std(ddof=0), cohort.y, covariates=age)[
        "hazard_ratio"
    ]
    cuts = rs.cutpoint_scan(filled, cohort.y, min_fraction=0.3, **shared).add_prefix("cut_")
    cuts.columns = cuts.columns.str.replace(r"cut_(cutpoint|chi2)", r"\1", regex=True)
    pd.testing.assert_frame_equal(
        found.loc[filled.columns], cox.join(cuts), check_dtype=False, check_like=True
    )
    printed = capsys.readouterr().out
    for words in (
        "patients ('G02')",
        "medians ('G03')",
        "q_lr < 0.05",
        "Took 'age'",
        "Only the Cox",
    ):
        assert words in printed


def test_scan_gzips_by_name_and_refuses_a_covariate_that_adjusts_nothing(cohort, tmp_path, capsys):
    inputs = save(
        tmp_path, cohort.X, cohort.clinical.assign(batch=[f"b{k // 4}" for k in range(120)])
    )
    riskset("scan", *inputs, "--out", tmp_path / "s.tsv.gz")
    assert list(table(tmp_path / "s.tsv.gz").index) == list(cohort.X)
    assert (tmp_path / "s_qq.png").exists()
    with pytest.raises(SystemExit, match="1"):
        riskset("scan", *inputs, "--out", tmp_path / "t.tsv", "--covariates", "batch")
    assert "'batch' have one value" in capsys.readouterr().err


def test_risk_and_expression_split_alike(cohort):
    for gene in ("G01", "G21", "G22", "G23"):
        plain, risk = (
            rs.analyse_gene(cohort, gene, by=by, n_bootstrap=51, random_state=0).patients
            for by in ("expression", "risk")
        )
        assert ((plain["group"] == risk["group"]) == (gene == "G01")).all()
        np.testing.assert_allclose(plain["probability"], risk["probability"])


def test_threads_and_a_checkpoint_change_no_byte(cohort, tmp_path):
    scan = ["scan", *save(tmp_path, cohort.X, cohort.clinical), "--bootstrap", 20]
    riskset(*scan, "--out", tmp_path / "plain" / "s.tsv", "--threads", 1)
    for name in "first", "resumed":
        riskset(*scan, "--out", tmp_path / name / "s.tsv", "--checkpoint", tmp_path / "kept")
        assert contents(tmp_path / name) == contents(tmp_path / "plain")
    assert contents(tmp_path / "kept")


def test_no_usable_gene_is_a_result(cohort, tmp_path):
    inputs = save(tmp_path, cohort.X * 0 + 1.5, cohort.clinical)
    riskset("scan", *inputs, "--out", tmp_path / "s.tsv", "--bootstrap", 5, "--permutations", 5)
    assert list(table(tmp_path / "s.tsv")["cut_status"]) == ["constant"] * 30


def test_scan_replaces_a_figure_only_when_asked(cohort, tmp_path, capsys):
    scan = ["scan", *save(tmp_path, cohort.X, cohort.clinical), "--out", tmp_path / "s.tsv"]
    (tmp_path / "s_qq.svg").write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(SystemExit, match="1"):
        riskset(*scan)
    assert "s_qq.svg already exists" in capsys.readouterr().err
    assert contents(tmp_path) == before
    riskset(*scan, "--overwrite")
    assert "<svg" in (tmp_path / "s_qq.svg").read_text()


def test_a_failed_figure_leaves_no_table(cohort, tmp_path, monkeypatch):
    def fail(*_, **__):
        raise OSError("No space left on device")

    monkeypatch.setattr("riskset.report.scan.plot_qq", fail)
    inputs = save(tmp_path, cohort.X, cohort.clinical)
    with pytest.raises(SystemExit, match="1"):
        riskset("scan", *inputs, "--out", tmp_path / "s.tsv")
    assert set(tmp_path.iterdir()) == set(inputs)


@pytest.mark.parametrize(
    ("command", "options", "message"),
    [
        ("gene", ["G1"], "closest names"),
        ("gene", ["G01", "--cut-time", 0], "--cut-time"),
        ("gene", ["G01", "--time", "months"], "'months'"),
        ("scan", ["--covariates", "event"], "other than the outcome"),
        ("scan", ["--min-fraction", 0.6], "min_fraction"),
        ("scan", ["--bootstrap=-1"], "--bootstrap"),
        ("scan", ["--top-k", 0], "--top-k"),
    ],
)
def test_bad_input_writes_nothing(cohort, tmp_path, capsys, command, options, message):
    inputs = save(tmp_path, cohort.X, cohort.clinical)
    with pytest.raises(SystemExit, match="1"):
        riskset(command, *inputs, *options, "--out", tmp_path / "out")
    assert message in capsys.readouterr().err
    assert set(tmp_path.iterdir()) == set(inputs)


def test_help_lists_the_reading_options_and_loads_no_heavy_library():
    code = (
        "import sys; from riskset.cli import main; "
        "main(['scan', '--help']); main(['gene', '--help']); print(*sys.modules)"
    )
    words = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert words.count("--event-value") == 2
    assert not {"numpy", "pandas", "sklearn", "matplotlib"} & set(words)
