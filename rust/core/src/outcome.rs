//! Follow-up, checked and sorted once.

use std::ops::Range;

use crate::Result;
use crate::error::{require, require_length};

/// Follow-up as the caller has it, one entry for each patient.
#[derive(Debug, Clone, Copy, Default)]
pub struct FollowUp<'a> {
    pub time: &'a [f64],
    pub event: &'a [bool],
    pub weight: Option<&'a [f64]>,
    pub stratum: Option<&'a [u32]>,
    /// A fixed part of the linear predictor.
    pub offset: Option<&'a [f64]>,
}

/// Rows sorted by stratum, then from the latest time back, the censored before the events.
/// So a risk set is a prefix of its stratum. Patients of weight 0 have no row.
#[derive(Debug, Clone)]
pub struct Outcome {
    pub(crate) n_patients: usize,
    pub(crate) patient: Vec<usize>,
    pub(crate) time: Vec<f64>,
    pub(crate) event: Vec<bool>,
    pub(crate) weight: Vec<f64>,
    pub(crate) stratum: Vec<u32>,
    pub(crate) offset: Vec<f64>,
}

/// Times this close, relatively, differ only by rounding and are tied.
const SAME_TIME: f64 = 1e-13;

impl Outcome {
    pub fn new(follow_up: FollowUp) -> Result<Self> {
        let FollowUp { time, event, weight, stratum, offset } = follow_up;
        let n = time.len();
        require(n < 1 << 31, "More than 2^31 patients are not supported.")?;
        require_length("event", event.len(), n)?;
        require_length("sample_weight", weight.map_or(n, <[_]>::len), n)?;
        require_length("strata", stratum.map_or(n, <[_]>::len), n)?;
        require_length("offset", offset.map_or(n, <[_]>::len), n)?;
        let within = |values: Option<&[f64]>, low: f64, high: f64| {
            values.unwrap_or_default().iter().all(|value| (low..=high).contains(value))
        };
        require(within(Some(time), 0.0, f64::MAX), "Times must be finite and not negative.")?;
        require(within(weight, 0.0, 1e15), "Weights must lie between 0 and 1e15.")?;
        require(within(offset, -1e100, 1e100), "Offsets must be finite.")?;

        let mut keys: Vec<Key> = (0..n)
            .filter(|&i| weight.is_none_or(|weight| weight[i] > 0.0))
            .map(|i| Key::new(stratum.map_or(0, |stratum| stratum[i]), time[i], event[i], i))
            .collect();
        require(!keys.is_empty(), "There are no patients, or all weights are 0.")?;
        keys.sort_unstable();
        if merge_close_times(&mut keys) {
            keys.sort_unstable();
        }
        let sorted = |values: Option<&[f64]>, default: f64| match values {
            Some(values) => keys.iter().map(|key| values[key.patient()]).collect(),
            None => vec![default; keys.len()],
        };
        Ok(Self {
            n_patients: n,
            patient: keys.iter().map(|key| key.patient()).collect(),
            time: keys.iter().map(|key| key.time()).collect(),
            event: keys.iter().map(|key| key.event()).collect(),
            stratum: keys.iter().map(|key| key.stratum()).collect(),
            weight: sorted(weight, 1.0),
            offset: sorted(offset, 0.0),
        })
    }

    /// Checks that something has one entry for each patient.
    pub(crate) fn require_patients(&self, what: &'static str, found: usize) -> Result<()> {
        require_length(what, found, self.n_patients)
    }

    /// The rows of each stratum.
    pub(crate) fn strata(&self) -> impl Iterator<Item = Range<usize>> {
        self.stratum.chunk_by(|a, b| a == b).scan(0, |end, rows| {
            *end += rows.len();
            Some(*end - rows.len()..*end)
        })
    }

    /// The rows of each distinct time within each stratum, in order.
    pub(crate) fn moments(&self) -> impl Iterator<Item = Moment> {
        let len = self.patient.len();
        let mut start = 0;
        std::iter::from_fn(move || {
            let (&time, &stratum) = (self.time.get(start)?, self.stratum.get(start)?);
            let (mut first_event, mut end) = (start, start);
            while end < len && self.time[end] == time && self.stratum[end] == stratum {
                first_event += usize::from(!self.event[end]);
                end += 1;
            }
            let ends_stratum = end == len || self.stratum[end] != stratum;
            let moment = Moment { start, first_event, end, ends_stratum };
            start = end;
            Some(moment)
        })
    }
}

/// Rows `start..first_event` are censored at one time, and `first_event..end` have their event.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Moment {
    pub start: usize,
    pub first_event: usize,
    pub end: usize,
    pub ends_stratum: bool,
}

/// Stratum, reversed time, event and patient in one integer, which sorts fastest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Key(u128);

impl Key {
    fn new(stratum: u32, time: f64, event: bool, patient: usize) -> Self {
        let reversed = !time.abs().to_bits();
        let high = u128::from(stratum) << 96 | u128::from(reversed) << 32;
        Self(high | u128::from(event) << 31 | patient as u128)
    }

    fn stratum(self) -> u32 {
        (self.0 >> 96) as u32
    }

    fn time(self) -> f64 {
        f64::from_bits(!(self.0 >> 32) as u64)
    }

    fn event(self) -> bool {
        self.0 >> 31 & 1 == 1
    }

    fn patient(self) -> usize {
        (self.0 as u32 & u32::MAX >> 1) as usize
    }
}

/// Returns whether any time was changed.
fn merge_close_times(keys: &mut [Key]) -> bool {
    let mut changed = false;
    for row in 1..keys.len() {
        let (later, key) = (keys[row - 1], keys[row]);
        let gap = later.time() - key.time();
        if gap <= SAME_TIME * later.time() && gap > 0.0 && later.stratum() == key.stratum() {
            keys[row] = Key::new(key.stratum(), later.time(), key.event(), key.patient());
            changed = true;
        }
    }
    changed
}
