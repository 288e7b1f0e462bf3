"""The verdict in plain words, for the page and the terminal alike."""

from riskset._messages import count
from riskset.workflows import Analysis


def verdict(analysis: Analysis) -> tuple[str, str]:
    """A headline and its reason."""
    p = analysis.validation.p_permutation
    test = f"permutation p = {p:.2g}" if p is not None else ""
    return {
        "evidence": (
            "The genes predict outcome in held-out patients",
            "The analysis ranks unseen patients better than it does on shuffled outcomes "
            f"({test}). "
            "Confirm the signature in an independent cohort before relying on it.",
        ),
        "no_evidence": (
            "There is no evidence of a prognostic gene signature",
            f"The analysis does about as well on shuffled outcomes ({test}). "
            "Any genes that it selected may be chance findings.",
        ),
        "no_signature": (
            "No signature: the final model selected no genes",
            "On all patients, cross-validation preferred the model without genes.",
        ),
        "untested": (
            "The signature has not been tested against chance",
            "The permutation test was skipped, or had under the 19 permutations that it needs to "
            "reach p = 0.05. The held-out C-index may be luck.",
        ),
    }[analysis.verdict]


def summarise(analysis: Analysis) -> str:
    """A few lines for the terminal."""
    summary, genes = analysis.summary, analysis.genes.index
    shown = ", ".join([*genes[:8], *(["..."] if len(genes) > 8 else [])])
    p = summary["p_permutation"]
    rows = {
        "Cohort": ", ".join(
            count(summary[f"n_{noun}s"], noun) for noun in ("patient", "event", "gene")
        ),
        "Signature": count(len(genes), "gene") + (f": {shown}" if shown else ""),
        "Covariates": ", ".join(summary["covariates"]),
        "Held-out C-index": f"{summary['c_index']:.3f}"
        + (" with the covariates" if summary["covariates"] else "")
        + f" (apparent {summary['c_index_apparent']:.3f})",
        "Permutation p": "not computed"
        if p is None
        else f"{p:.2g} ({count(summary['n_permutations'], 'permutation')} against "
        f"C = {summary['c_index_tested']:.3f}: genes only, first repeat)",
    }
    lines = [f"{label:<18}{text}" for label, text in rows.items() if text]
    return "\n".join([*lines, "", f"{verdict(analysis)[0]}."])
