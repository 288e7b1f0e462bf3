"""Finding time and status, and reading them."""

import pytest

GDC = "id,vital_status,days_to_death,days_to_last_follow_up\n"


def with_status(*values, name="status"):
    return f"id,time,{name}\n" + "".join(f"{s},5,{v}\n" for s, v in zip("ABC", values, strict=True))


def with_columns(names):
    ones = ",1" * len(names.split(","))
    return f"id,{names}\nA{ones}\nB{ones}\n"


def patients(n):
    return "gene" + "".join(f",P{i}" for i in range(n)) + "\nMYC" + ",1" * n


@pytest.mark.parametrize(
    "values",
    [
        ("1", "0", "1.0"),
        ("TRUE", "false", "True"),
        ("Dead", "ALIVE", "deceased"),
        ("1:DECEASED", "0:LIVING", "1:Recurred/Progressed"),
        ("yes", "No", "Y"),
    ],
)
def test_usual_status_words(read, values):
    assert read(clinical=with_status(*values)).y["event"].tolist() == [True, False, True]


def test_the_status_mapping_is_echoed(read):
    audit = read(clinical=with_status("Dead", "Alive", "Dead")).audit
    assert "Read 'Dead' (2) as an event and 'Alive' (1) as censored." in str(audit)


@pytest.mark.parametrize(
    ("values", "name", "event_value", "events"),
    [
        ("121", "status", 2, [False, True, False]),
        ("012", "status", ["1", 2.0], [False, True, True]),
        (("DOD", "NED", "AWD"), "status", "dod", [True, False, False]),
        (("1:Alive", "2:Dead", "1:Alive"), "status", "dead", [False, True, False]),
        ("010", "censored", 0, [True, False, True]),
    ],
)
def test_other_statuses_need_event_value(read, values, name, event_value, events):
    clinical = with_status(*values, name=name)
    with pytest.raises(ValueError, match=rf"'{values[1]}'.*`event_value` \(--event-value\)"):
        read(clinical=clinical)
    assert read(clinical=clinical, event_value=event_value).y["event"].tolist() == events


@pytest.mark.parametrize(
    ("names", "options", "expected"),
    [
        ("PFI,PFI.time,OS,OS.time,vital_status", {}, ("OS.time", "OS", None)),
        ("DFS_MONTHS,DFS_STATUS,OS_MONTHS,OS_STATUS", {}, ("OS_MONTHS", "OS_STATUS", "months")),
        ("OS,OS_event", {"time_unit": "Year"}, ("OS", "OS_event", "years")),
        (
            "Overall Survival (Days),Vital Status",
            {},
            ("Overall Survival (Days)", "Vital Status", "days"),
        ),
        ("futime,fustat,er_status,year", {}, ("futime", "fustat", None)),
        ("followUpYears,death", {}, ("followUpYears", "death", "years")),
        ("time,event,pfi_time,pfi_event", {}, ("time", "event", None)),
        ("time,event,pfi_time,pfi_event", {"time": "PFI_time"}, ("pfi_time", "pfi_event", None)),
        ("OS,OS.time,PFI,PFI.time", {"event": "PFI"}, ("PFI.time", "PFI", None)),
        ("t,d,time,event", {"time": "t", "event": "d"}, ("t", "d", None)),
        ("time,outcome", {"event": "outcome"}, ("time", "outcome", None)),
    ],
)
def test_the_endpoint_is_found_by_name(read, names, options, expected):
    audit = read(clinical=with_columns(names), **options).audit
    assert (audit.time_column, audit.event_column, audit.time_unit) == expected


@pytest.mark.parametrize(
    ("names", "options", "message"),
    [
        ("age,status", {}, "no follow-up time"),
        ("pfs_time,pfs_event", {}, "only overall survival"),
        ("os_time,pfs_event", {}, "no matching time and status"),
        ("time,os_event,pfs_event", {}, "no matching time and status"),
        ("os_days,os_months,os_event", {}, "several choices"),
        ("time,event,t_relapse", {"time": "t_relapse"}, "no matching time and status"),
        ("os_time,pfi_event", {"time": "os_time", "event": "pfi_event"}, "one endpoint"),
        ("time,event,pfi_time,pfi_event", {"time": "pfi_time", "event": "event"}, "one endpoint"),
        ("time,event", {"time": "tiem"}, r"\(--time\) is 'tiem'.*It has 'id', 'time'"),
        ("time,event", {"event_value": "dead"}, "gives 'dead', but .* has '1'"),
        ("time,event", {"time_unit": "ages"}, "must be one of 'days'"),
        ("os_days,os_event", {"time_unit": "years"}, "does not convert"),
        ("time,event", {"transform": "log"}, "must be one of 'auto'"),
    ],
)
def test_an_unclear_endpoint_or_option_stops(read, names, options, message):
    with pytest.raises(ValueError, match=message):
        read(clinical=with_columns(names), **options)


def test_time_zero_stays_and_gaps_are_listed(read, noted):
    cohort = read(clinical="id,time,event\nA,0,1\nB,NA,0\nC,4,[Not Available]\n")
    assert cohort.y.tolist() == [(True, 0)]
    assert [noted(cohort, t) for t in ("zero_time", "no_time", "no_status")] == [
        ["A"],
        ["B"],
        ["C"],
    ]


@pytest.mark.parametrize(
    ("time", "message"),
    [
        ("-3", "negative follow-up time for 1 patient: 'B'"),
        ("5 years", "Line 3 .* '5 years'"),
        ("1,523", "thousands separator"),
        ("1.523", "'1.523', which could hold"),
    ],
)
def test_bad_times(read, time, message):
    with pytest.raises(ValueError, match=message):
        read(clinical=f"id;time;event\nA;730;1\nB;{time};0\n")


def test_day_of_death_or_last_contact(read, noted):
    rows = "P0,Dead,100,40\nP1,Alive,'--,200\nP2,Alive,50,60\nP3,Dead,10,90\nP4,Dead,'--,70\n"
    cohort = read(patients(5), GDC + rows)
    assert cohort.y.tolist() == [(True, 100), (False, 200)]
    assert cohort.audit.time_column == "days_to_death + days_to_last_follow_up"
    assert cohort.audit.time_unit == "days"
    assert noted(cohort, "contradictions") == ["P2", "P3"]
    assert noted(cohort, "no_time") == ["P4"]


def test_times_lost_mostly_among_the_living_stop_the_reading(read):
    def table(living_lost, dead_lost):
        living = [f"P{i},Alive,,{'' if i < living_lost else 9}\n" for i in range(50)]
        dead = [f"P{i + 50},Dead,{'' if i < dead_lost else 9},\n" for i in range(50)]
        return GDC + "".join(living + dead)

    assert len(read(patients(100), table(15, 12)).X) == 73
    with pytest.raises(ValueError, match="0 of 50 patients with an event and 15 of 50 without"):
        read(patients(100), table(15, 0))
