import numpy as np
import pandas as pd
import pytest

from riskset.io import apply_transform, read_cohort, read_expression


@pytest.mark.parametrize(
    ("name", "genes", "patients", "events", "transform"),
    [
        ("brca_asuri", 1008, 200, 58, "none"),
        ("brca_desmedt_hatzis", 1258, 614, 134, "none"),
        ("brca_gse1992", 15528, 124, 26, "none"),
        ("brca_gse3143", 8659, 158, 50, "none"),
        ("brca_gse4335", 12793, 115, 38, "none"),
        ("brca_nki_150", 861, 146, 53, "none"),
        ("brca_vdx_150", 657, 150, 47, "none"),
        ("gbm_tcga", 20501, 153, 121, "log2"),
        ("luad_emt", 455, 497, 180, "none"),
        ("luad_fsor", 1060, 477, 176, "log2"),
        ("luad_gse50081", 2643, 129, 53, "none"),
        ("luad_tcga", 19215, 504, 183, "log2"),
        ("lusc_tcga", 19215, 495, 212, "log2_cpm"),
        ("ov_13_studies", 103, 1581, 905, "none"),
        ("ov_bonome", 2647, 153, 129, "none"),
        ("ov_gse51088", 8211, 152, 112, "none"),
        ("ov_tcga", 881, 511, 319, "none"),
        ("ov_tcga_mirna", 799, 544, 286, "none"),
    ],
)
def test_real_cohorts_need_no_options(cohorts, name, genes, patients, events, transform):
    cohort = read_cohort(cohorts / name / "expression.tsv.gz", cohorts / name / "clinical.tsv")
    assert cohort.X.shape == (patients, genes)
    assert cohort.X.to_numpy().flags.f_contiguous
    assert cohort.y["event"].sum() == events
    assert cohort.audit.transform == cohort.X.attrs["transform"] == transform


def test_counts_equal_a_plain_calculation_and_the_prediction_route(cohorts):
    path = cohorts / "lusc_tcga" / "expression.tsv.gz"
    # This table has two rows a patient, and separate days of death and of last contact.
    cohort = read_cohort(path, cohorts.parent / "formats" / "gdc" / "lusc_clinical.tsv")
    assert (len(cohort.y), cohort.y["event"].sum()) == (495, 212)
    counts = pd.read_csv(path, sep="\t", index_col=0)
    assert np.abs(cohort.X - np.log2(counts / counts.sum() * 1e6 + 1).T).to_numpy().max() < 1e-12
    patient = read_expression(path, genes=["TP53"]).iloc[[7]]
    assert apply_transform(patient, "log2_cpm").equals(cohort.X.iloc[[7]])
