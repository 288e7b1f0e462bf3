import pytest

from riskset.io import read_cohort

EXPRESSION = "gene\tA\tB\tC\nTP53\t1.5\t2.5\t3.5\nEGFR\t-0.25\tNA\t6\n"
CLINICAL = "sample\ttime\tevent\tage\nC\t30\t1\t70\nA\t10.5\t1\t50\nB\t20\t0\t60\n"


@pytest.fixture
def save(tmp_path):
    """Write text or bytes to a file, exactly as given."""

    def write(content, name="table.txt"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read(save):
    """Read a cohort from text. Either file defaults to a clean one on samples A, B and C."""

    def read_text(expression=EXPRESSION, clinical=CLINICAL, **options):
        return read_cohort(save(expression, "x.txt"), save(clinical, "clinical.txt"), **options)

    return read_text


@pytest.fixture
def noted():
    """The ids that a cohort's audit lists under a topic."""
    return lambda cohort, topic: [
        item for note in cohort.audit.notes if note.topic == topic for item in note.items
    ]
