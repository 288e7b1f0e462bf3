"""Joining samples to clinical rows, and naming genes."""

import json

import numpy as np
import pytest

from riskset.io import read_clinical, read_expression


def matrix(*samples):
    """One gene, whose value is the sample's position."""
    return f"gene,{','.join(samples)}\nMYC,{','.join(map(str, range(len(samples))))}\n"


def follow_up(*ids):
    return "id,time,event\n" + "".join(f"{id_},{n + 1},1\n" for n, id_ in enumerate(ids))


def test_the_cohort_has_the_promised_shape(read):
    cohort = read("sample\tTP53\tEGFR\nB\t1\t2\nA\t3\t4\nZ\t5\t6\n")
    assert cohort.X.to_dict("index") == {"B": {"TP53": 1, "EGFR": 2}, "A": {"TP53": 3, "EGFR": 4}}
    assert (cohort.X.index.name, cohort.X.columns.name) == ("sample", "gene")
    assert cohort.X.to_numpy().flags.f_contiguous
    assert cohort.X.to_numpy().dtype == np.float64
    assert cohort.X.attrs == {"transform": "none"}
    assert cohort.clinical.index.identical(cohort.X.index)
    assert cohort.y.tolist() == [(False, 20), (True, 10.5)]
    assert repr(cohort) == "<Cohort: 2 patients, 1 event, 2 genes>"
    assert "- Dropped 1 sample without a clinical row ('Z')." in str(cohort.audit)
    assert json.loads(json.dumps(cohort.audit.to_dict())) == cohort.audit.to_dict()


def test_ids_stay_text(read):
    cohort = read(matrix("007", "7", "NA", "1e3"), follow_up("NA", "1e3", "7", "007"))
    assert cohort.X.index.tolist() == ["007", "7", "NA", "1e3"]
    assert cohort.y["time"].tolist() == [4, 3, 1, 2]


def test_case_and_dots_are_forgiven(read):
    cohort = read(matrix("BR.1", "br-2"), follow_up("BR-2", "br-1"))
    assert cohort.X.index.tolist() == ["BR.1", "br-2"]
    assert cohort.y["time"].tolist() == [2, 1]


@pytest.mark.parametrize(
    ("samples", "ids", "message"),
    [
        (["a-1", "A.1"], ["A-1"], "matrix has the ids 'a-1' and 'A.1'"),
        (["A"], ["A", "a"], "clinical table has the ids 'A' and 'a'"),
        (["A", "B"], ["1", "2"], r"No sample id is in both files.*'A', 'B'.*'1', '2'"),
        (["TCGA-AA-0001-11A"], ["TCGA-AA-0001"], "normal tissue"),
    ],
)
def test_ids_that_cannot_be_joined(read, samples, ids, message):
    with pytest.raises(ValueError, match=message):
        read(matrix(*samples), follow_up(*ids))


@pytest.mark.parametrize("order", [1, -1])
def test_one_tumour_per_patient_in_any_order(read, noted, order):
    ends = ["1-11A-01R", "1-06A-01R", "1-01B-01R", "1-01A-02R", "2-06A-01R", "3-11A-01R"]
    samples = [f"TCGA-AA-000{end}" for end in ends]
    cohort = read(matrix(*samples[::order]), follow_up(*(f"tcga.aa.000{n}" for n in "123")))
    times = dict(zip(cohort.X.index, cohort.y["time"], strict=True))
    assert times == {samples[3]: 1, samples[4]: 2}
    assert set(noted(cohort, "normal_samples")) == {samples[0], samples[5]}
    assert set(noted(cohort, "extra_tumours")) == {samples[1], samples[2]}


def test_a_patient_id_takes_the_row_of_the_tumour(read):
    cohort = read(matrix("TCGA-AA-0001"), follow_up("TCGA-AA-0001-11", "TCGA-AA-0001-01"))
    assert cohort.y["time"].tolist() == [2]


def test_numbers_that_are_not_ids_do_not_join(read):
    clinical = ",time,event,patient_id\n1,2,1,3\n2,3,0,1\n3,1,1,9\n"
    assert read(matrix("1", "2", "3"), clinical).y.tolist() == [(False, 3), (True, 2)]


def test_two_id_columns_that_disagree_need_the_option(read):
    clinical = "first,second,time,event\nA,B,1,1\nB,A,2,0\n"
    with pytest.raises(ValueError, match=r"'first' and 'second'.*--id-column"):
        read(clinical=clinical)
    assert read(clinical=clinical, id_column="second").y["time"].tolist() == [2, 1]


def test_repeated_rows_merge_when_they_agree(read, noted):
    clinical = "id,time,event,drug,age\nA,5,Dead,x,\nA,5.0,dead,y,61\nA,,,,\nB,7,Alive,x,40\n"
    cohort = read(clinical=clinical)
    assert cohort.y.tolist() == [(True, 5), (False, 7)]
    assert cohort.clinical["age"].tolist() == [61, 40]
    assert np.isnan(cohort.clinical.loc["A", "drug"])
    assert noted(cohort, "repeated_rows") == ["A"]
    assert "drug" in noted(cohort, "conflicting_columns")
    with pytest.raises(ValueError, match="disagree on time or status for 1 patient: 'B'"):
        read(clinical=clinical + "B,8,Alive,x,40\n")


def test_a_repeated_clinical_header_is_refused(read):
    with pytest.raises(ValueError, match="both called 'time'"):
        read(clinical="id,time,event,time\nA,1,1,2\n")


def test_clinical_columns_are_numbers_or_text(read, noted):
    cohort = read(
        clinical="id;time;event;size;er;age\nA;1;1;2,5;+;>89\nB;2;0;-;-;60\nC;3;1;4;NA;7\n"
    )
    np.testing.assert_array_equal(cohort.clinical["size"], [2.5, np.nan, 4])
    assert cohort.clinical["er"].fillna("gap").tolist() == ["+", "-", "gap"]
    assert noted(cohort, "mixed_columns") == ["age"]


def test_gene_names_are_cleaned_the_same_way_for_prediction(read, save, noted):
    names = ["TP53|7157", "?|100", "", "MYC", "MYC|4609", "NA", "HLA-A", "AKT1|Akt", "AKT1|pS473"]
    names += ["1-Mar", "1-Mar", "MARCH1", "__no_feature", "Total"]
    text = "gene,A,B\n" + "".join(
        f"{name},{n},{'' if n == 4 else 1}\n" for n, name in enumerate(names)
    )
    cohort = read(text)
    assert cohort.X.loc["A"].to_dict() == {
        **{"TP53": 0, "MYC": 3.5, "NA": 5, "HLA-A": 6, "AKT1|Akt": 7, "AKT1|pS473": 8},
        **{"1-Mar": 9, "1-Mar (2)": 10, "MARCH1": 11},
    }
    assert cohort.X.loc["B", "MYC"] == 1
    assert noted(cohort, "unnamed_genes") == ["?|100", "gene number 3", "__no_feature", "Total"]
    assert noted(cohort, "repeated_genes") == ["MYC"]
    assert noted(cohort, "date_like_genes") == ["1-Mar", "1-Mar"]
    assert read_expression(save(text), genes=["TP53"]).equals(cohort.X)


def test_infinite_cells_become_gaps_and_empty_samples_go(read, noted):
    cohort = read("gene,A,B,C\nMYC,-Inf,1,\nFLAT,2,2,NA\nGONE,,,\n")
    np.testing.assert_array_equal(cohort.X, [[np.nan, 2, np.nan], [1, 2, np.nan]])
    assert noted(cohort, "infinite_values") == ["MYC in A"]
    assert noted(cohort, "empty_samples") == ["C"]


@pytest.mark.parametrize(
    "text", ["gene\tS1\nMYC\t900\n", "id,MYC|4609\nS1,900", "S1\nMYC\t900\n", "Title\n,S1\nMYC,900"]
)
def test_one_sample_and_one_gene_stay_raw(save, text):
    X = read_expression(save(text), genes=["MYC"])
    assert X.to_dict() == {"MYC": {"S1": 900}}
    assert (X.index.name, X.columns.name, X.attrs) == ("sample", "gene", {})


def test_a_matrix_without_a_header_is_refused(save):
    with pytest.raises(ValueError, match="Add a header"):
        read_expression(save("TP53\t1.5\nMYC\t2.5\n"), genes=["MYC"])


def test_clinical_rows_for_prediction(save):
    path = save("patient\tsex\tstage\nTCGA-AA-0001\tF\t1\nTCGA-AA-0002\tM\t2B\n")
    samples = ["TCGA.AA.0001.11A", "TCGA.AA.0001.01A"]
    found = read_clinical(path, samples)
    assert found.index.tolist() == samples
    assert found.to_dict("list") == {"sex": ["F", "F"], "stage": ["1", "1"]}
    with pytest.raises(ValueError, match="no row for 1 sample: 'X'"):
        read_clinical(path, [*samples, "X"])
