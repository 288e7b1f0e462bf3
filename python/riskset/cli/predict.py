"""`riskset predict`."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from riskset._messages import count
from riskset.cli.options import Expression, IdColumn, Overwrite


def predict(
    model: Path,
    expression: Expression,
    /,
    *,
    out: Path,
    clinical: Path | None = None,
    id_column: IdColumn = None,
    transform: Literal["none", "log2", "log2_cpm"] | None = None,
    rescale: Literal["cohort"] | None = None,
    check_drift: Annotated[bool, Parameter(negative="--no-check-drift")] = True,
    overwrite: Overwrite = False,
) -> None:
    """Give each sample its risk and group under a saved model.

    Parameters
    ----------
    model
        The model.json that `run` wrote.
    out
        The tab-separated file to write.
    clinical
        The table of covariates, if the model has any.
    transform
        What these values need, if not what the training values got.
    rescale
        Give each gene its training mean and spread, for another platform or scale.
    check_drift
        Refuse values that are far from the training data's.
    """
    from riskset.io import check_output, read_clinical, read_expression, write_table
    from riskset.signature import load

    check_output(out, overwrite=overwrite, folder=False)
    signature = load(model)
    X = read_expression(expression, genes=signature.genes.index)
    covariates = None if clinical is None else read_clinical(clinical, X.index, id_column=id_column)
    risk = signature.predict(
        X, covariates=covariates, transform=transform, rescale=rescale, check_drift=check_drift
    )
    group = signature.assign_groups(risk)
    write_table(out, risk.to_frame().assign(group=group))
    sizes = ", ".join(f"{size} {label}" for label, size in group.value_counts(sort=False).items())
    unknown = f", {risk.isna().sum()} unknown" if risk.hasnans else ""
    print(f"Wrote {count(len(risk), 'sample')} to {out}: {sizes} risk{unknown}.")
