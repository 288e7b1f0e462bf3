//! Who is at risk at each event time, and the denominators that ties give rise to.

use std::ops::{Add, Mul, Range};

use crate::Outcome;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ties {
    Efron,
    Breslow,
}

/// Rows `start..first_event` join the risk set, then `first_event..end` join and have their event.
#[derive(Debug, Clone)]
pub(crate) struct EventTime {
    pub start: usize,
    pub first_event: usize,
    pub end: usize,
    pub terms: Range<usize>,
}

/// One denominator of the likelihood, raised to the power `weight`.
///
/// It blends the risk sum without this time's events and the sum with them, so that nothing is
/// ever subtracted. The tie methods differ in their terms and nowhere else.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Term {
    /// The share of the sum without the events.
    pub without: f64,
    pub weight: f64,
}

impl Term {
    #[inline(always)]
    pub fn blend<T: Add<Output = T> + Mul<f64, Output = T>>(self, without: T, with: T) -> T {
        if self.without == 0.0 {
            with
        } else {
            without * self.without + with * (1.0 - self.without)
        }
    }
}

/// Rows are those of the [`Outcome`]. A resample is the same rows with other weights.
#[derive(Debug, Clone)]
pub(crate) struct RiskSets {
    pub weight: Vec<f64>,
    /// The weight of a row with an event, or 0.
    pub event_weight: Vec<f64>,
    /// Minus infinity for a row that is in no risk set.
    pub offset: Vec<f64>,
    pub times: Vec<EventTime>,
    pub terms: Vec<Term>,
    /// The event times of each stratum that has any.
    pub strata: Vec<Range<usize>>,
}

/// Running sums over a risk set, for [`RiskSets::sweep`].
pub(crate) trait RiskSums {
    fn clear(&mut self);
    fn add(&mut self, row: usize);
    /// Keeps a copy of the sums as they are before the events join.
    fn mark(&mut self);
    fn close(&mut self, term: Term);
}

impl RiskSets {
    pub fn new(outcome: &Outcome, ties: Ties) -> Self {
        Self::resampled(outcome, ties, |_| 1.0)
    }

    /// With each patient's weight multiplied by `copies(patient)`.
    pub fn resampled(outcome: &Outcome, ties: Ties, copies: impl Fn(usize) -> f64) -> Self {
        let weight: Vec<f64> =
            outcome.weight.iter().zip(&outcome.patient).map(|(w, &i)| w * copies(i)).collect();
        let event_weight: Vec<f64> =
            weight.iter().zip(&outcome.event).map(|(w, &event)| w * f64::from(event)).collect();
        let mut offset: Vec<f64> = (weight.iter().zip(&outcome.offset))
            .map(|(&w, &offset)| if w > 0.0 { offset } else { f64::NEG_INFINITY })
            .collect();
        let (mut times, mut terms, mut strata) = (Vec::new(), Vec::new(), Vec::new());
        let (mut start, mut first_time) = (0, 0);
        for moment in outcome.moments() {
            let (first_event, end) = (moment.first_event, moment.end);
            let events = &event_weight[first_event..end];
            let count = events.iter().filter(|&&w| w > 0.0).count();
            if count > 0 {
                let parts = if ties == Ties::Efron { count } else { 1 };
                let weight = events.iter().sum::<f64>() / parts as f64;
                let first_term = terms.len();
                terms.extend((0..parts).map(|k| Term { without: k as f64 / parts as f64, weight }));
                times.push(EventTime { start, first_event, end, terms: first_term..terms.len() });
                start = end;
            }
            if moment.ends_stratum {
                offset[start..end].fill(f64::NEG_INFINITY);
                if first_time < times.len() {
                    strata.push(first_time..times.len());
                }
                (start, first_time) = (end, times.len());
            }
        }
        Self { weight, event_weight, offset, times, terms, strata }
    }

    pub fn n_rows(&self) -> usize {
        self.weight.len()
    }

    pub fn total_events(&self) -> f64 {
        self.event_weight.iter().sum()
    }

    /// Multiplies each event time's share of the log likelihood by `factor(row of an event)`.
    pub fn scale_events(&mut self, factor: impl Fn(usize) -> f64) {
        for time in &self.times {
            let factor = factor(time.first_event);
            self.event_weight[time.first_event..time.end].iter_mut().for_each(|w| *w *= factor);
            self.terms[time.terms.clone()].iter_mut().for_each(|term| term.weight *= factor);
        }
    }

    /// Grows each stratum's risk set from the latest time back, closing every term on the way.
    #[inline(always)]
    pub fn sweep(&self, sums: &mut impl RiskSums) {
        for stratum in &self.strata {
            sums.clear();
            for time in &self.times[stratum.clone()] {
                for row in time.start..time.first_event {
                    sums.add(row);
                }
                if time.terms.len() > 1 {
                    sums.mark();
                }
                for row in time.first_event..time.end {
                    sums.add(row);
                }
                for &term in &self.terms[time.terms.clone()] {
                    sums.close(term);
                }
            }
        }
    }
}
