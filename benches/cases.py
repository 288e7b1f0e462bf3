"""What is compared. A case races functions from `contenders/` and yields rows of the table."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from checks import Check, agree
from lasso import lasso_problem, path_checks, race_paths, tuning_checks
from race import Contender, race
from simulate import simulate
from table import Row

GENOME = 500, 20_000


def scan() -> Iterator[Row]:
    ours, peer = race(simulate(*GENOME), Contender("riskset.scan"), Contender("survival.scan"))
    checks = [agree(ours.answer, peer.answer, 1e-6)]
    yield Row("Univariate scan, 500 x 20,000", ours, peer, checks, target=15)


def path() -> Iterator[Row]:
    for (n_patients, n_genes), target in [(GENOME, 8), ((500, 1000), 5), ((5000, 2000), 2)]:
        ours, peer, irls_tol = race_paths(n_patients, n_genes)
        checks = path_checks(lasso_problem(n_patients, n_genes), ours, peer)
        work = f"Lasso path, {n_patients:,} x {n_genes:,}"
        yield Row(work, ours, peer, checks, target, against=f"adelie, irls_tol {irls_tol:.1e}")


def tuned() -> Iterator[Row]:
    data = lasso_problem(*GENOME)
    early, full, peer = race(
        data,
        Contender("riskset.tuned"),
        Contender("riskset.tuned", stop_early=False),
        Contender("adelie.tuned"),
    )
    for work, ours, target in [
        ("Tuned fit, five folds, 500 x 20,000", early, 10),
        ("Tuned fit, stop_early=False", full, None),
    ]:
        checks = tuning_checks(data, ours, peer)
        yield Row(work, ours, peer, checks, target, against="adelie, default irls_tol")


def cox() -> Iterator[Row]:
    ours, peer = race(simulate(100_000, 20), Contender("riskset.cox"), Contender("survival.cox"))
    checks = [agree(ours.answer, peer.answer, 1e-6)]
    yield Row("Plain Cox, 100,000 x 20", ours, peer, checks, target=2)


def c_index() -> Iterator[Row]:
    data = simulate(100_000, 20)
    del data["X"]
    ours, peer = race(data, Contender("riskset.c_index"), Contender("fast_cindex.c_index"))
    checks = [agree(ours.answer, peer.answer, 1e-12)]
    yield Row("C-index, 100,000", ours, peer, checks, target=2)


def threads() -> Iterator[Row]:
    data = lasso_problem(*GENOME)
    for work, name in [("Univariate scan", "riskset.scan"), ("Tuned fit", "riskset.tuned")]:
        # Many rounds, since both cores are seldom idle at once.
        two, one = race(data, Contender(name, n_jobs=2), Contender(name, n_jobs=1), min_rounds=30)
        checks = [agree(two.answer, one.answer, 0)]
        yield Row(f"{work}, two threads", two, one, checks, 1.7, against="one thread")


def command(cohorts: Path) -> Iterator[Row]:
    folder = cohorts / "luad_tcga"
    files = {"expression": f"{folder}/expression.tsv.gz", "clinical": f"{folder}/clinical.tsv"}
    (ours,) = race({}, Contender("riskset.command", **files))
    _, one_path, _ = race_paths(*GENOME)
    two_paths = replace(one_path, seconds=2 * one_path.seconds)
    # cv.glmnet's lasso reaches 0.636 on this cohort, and other folds move that by about 0.02.
    held_out = ours.answer["C"]
    checks = [Check(f"held-out C {held_out:.3f}, off 0.63 by", abs(held_out - 0.63), 0.04)]
    work, against = "`riskset run` on luad_tcga, all cores", "two adelie paths, 500 x 20,000"
    yield Row(work, ours, two_paths, checks, target=1, max_megabytes=1000, against=against)


SIMULATED_CASES = {case.__name__: case for case in [scan, path, tuned, cox, c_index, threads]}
COHORT_CASES = {case.__name__: case for case in [command]}
