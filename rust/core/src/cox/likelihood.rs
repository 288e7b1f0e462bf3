//! The log partial likelihood as a function of the linear predictor.
//!
//! Its value, its gradient and a product with its exact Hessian each cost O(n).

use std::ops::Range;

use super::RiskSets;
use crate::linalg::{Vector, dot, exp_in_place, zeros};

/// How far a predictor may exceed its segment's shift. Twice this must not overflow `exp`.
const HEADROOM: f64 = 200.0;

/// Consecutive event times whose risks are all taken relative to `exp(shift)`.
///
/// Usually a whole stratum. Extreme predictors start new segments, since one shift would let
/// the risk sums of late times underflow.
#[derive(Debug, Clone)]
struct Segment {
    times: Range<usize>,
    rows: Range<usize>,
    shift: f64,
    /// Converts the previous segment's sum to this shift; 0 at the start of a stratum.
    carry: f64,
}

/// A quantity of one event time, for its risk set without the events and with them.
#[derive(Debug, Clone, Copy, Default)]
struct Pair {
    without: f64,
    with: f64,
}

#[derive(Debug, Clone)]
pub(crate) struct Likelihood {
    pub value: f64,
    /// The derivative in each row's predictor: observed minus expected events.
    pub residual: Vector,
    pub expected: Vec<f64>,
    risk: Vec<f64>,
    segments: Vec<Segment>,
    hazard: Vec<Pair>,
    /// Minus the derivative of `hazard` in the risk sums: a symmetric 2 x 2 matrix a time.
    curvature: Vec<[f64; 3]>,
}

impl Likelihood {
    pub fn new(sets: &RiskSets, predictor: &[f64]) -> Self {
        let mut risk: Vec<f64> = predictor.iter().zip(&sets.offset).map(|(a, b)| a + b).collect();
        let segments = split_into_segments(sets, &risk);
        for segment in &segments {
            risk[segment.rows.clone()].iter_mut().for_each(|log| *log -= segment.shift);
        }
        // The floor keeps rows that are in no risk set from giving 0 x infinity.
        risk.iter_mut().for_each(|log| *log = log.max(f64::MIN));
        let mut value = dot(&sets.event_weight, &risk);
        exp_in_place(&mut risk);
        risk.iter_mut().zip(&sets.weight).for_each(|(risk, weight)| *risk *= weight);

        let mut expected = vec![0.0; risk.len()];
        let mut hazard = sum_risk_sets(sets, &segments, risk.iter().copied(), &mut expected);
        let mut curvature = Vec::with_capacity(hazard.len());
        for (time, pair) in sets.times.iter().zip(&mut hazard) {
            let sums = std::mem::take(pair);
            let mut matrix = [0.0; 3];
            for term in &sets.terms[time.terms.clone()] {
                let denominator = term.blend(sums.without, sums.with);
                value -= term.weight * denominator.ln();
                let inverse = denominator.recip();
                let (without, with) = (term.without * inverse, (1.0 - term.without) * inverse);
                pair.without += term.weight * without;
                pair.with += term.weight * with;
                matrix[0] += term.weight * without * without;
                matrix[1] += term.weight * without * with;
                matrix[2] += term.weight * with * with;
            }
            curvature.push(matrix);
        }
        spread_to_members(sets, &segments, &hazard, &mut expected);
        expected.iter_mut().zip(&risk).for_each(|(expected, risk)| *expected *= risk);
        let mut residual = zeros(risk.len());
        for ((residual, observed), expected) in
            residual.iter_mut().zip(&sets.event_weight).zip(&expected)
        {
            *residual = observed - expected;
        }
        Self { value, residual, expected, risk, segments, hazard, curvature }
    }

    /// Writes the product of minus the Hessian with `vector`.
    pub fn information_times(&self, sets: &RiskSets, vector: &[f64], product: &mut [f64]) {
        let weighted = self.risk.iter().zip(vector).map(|(risk, value)| risk * value);
        let mut pairs = sum_risk_sets(sets, &self.segments, weighted, product);
        for (pair, [a, b, c]) in pairs.iter_mut().zip(&self.curvature) {
            let Pair { without, with } = *pair;
            *pair = Pair { without: a * without + b * with, with: b * without + c * with };
        }
        spread_to_members(sets, &self.segments, &pairs, product);
        for (((product, value), expected), risk) in
            product.iter_mut().zip(vector).zip(&self.expected).zip(&self.risk)
        {
            *product = expected * value - risk * *product;
        }
    }

    /// The log of the baseline hazard's jump at each event time, for a predictor of 0.
    pub fn log_hazard_jumps(&self) -> impl Iterator<Item = f64> {
        self.segments.iter().flat_map(|segment| {
            let jumps = &self.hazard[segment.times.clone()];
            jumps.iter().map(|jump| (jump.without + jump.with).ln() - segment.shift)
        })
    }
}

fn split_into_segments(sets: &RiskSets, log_risk: &[f64]) -> Vec<Segment> {
    let mut segments = Vec::with_capacity(sets.strata.len());
    for stratum in &sets.strata {
        let last_row = sets.times[stratum.end - 1].end;
        let (mut first, mut previous_shift) = (stratum.start, f64::NEG_INFINITY);
        while first < stratum.end {
            let time = &sets.times[first];
            let shift = log_risk[time.start..time.end].iter().copied().fold(f64::MIN, f64::max);
            let too_high = (log_risk[time.end..last_row].iter())
                .position(|&log| log > shift + HEADROOM)
                .map_or(last_row, |at| time.end + at);
            let end = first + sets.times[first..stratum.end].partition_point(|t| t.end <= too_high);
            segments.push(Segment {
                times: first..end,
                rows: time.start..sets.times[end - 1].end,
                shift,
                carry: (previous_shift - shift).exp(),
            });
            (first, previous_shift) = (end, shift);
        }
    }
    segments
}

/// The sum of `values` over each event time's risk set.
fn sum_risk_sets(
    sets: &RiskSets,
    segments: &[Segment],
    values: impl Iterator<Item = f64>,
    prefix: &mut [f64],
) -> Vec<Pair> {
    let mut sums = Vec::with_capacity(sets.times.len());
    prefix.iter_mut().zip(values).for_each(|(slot, value)| *slot = value);
    let mut running = 0.0;
    for segment in segments {
        running *= segment.carry;
        let carried = running;
        for slot in &mut prefix[segment.rows.clone()] {
            running += *slot;
            *slot = running;
        }
        sums.extend(sets.times[segment.times.clone()].iter().map(|time| {
            let is_first = time.first_event == segment.rows.start;
            let without = if is_first { carried } else { prefix[time.first_event - 1] };
            Pair { without, with: prefix[time.end - 1] }
        }));
    }
    sums
}

/// The transpose of [`sum_risk_sets`]: each row's total over the risk sets that it is in.
fn spread_to_members(sets: &RiskSets, segments: &[Segment], amounts: &[Pair], totals: &mut [f64]) {
    totals.fill(0.0);
    let mut running = 0.0;
    for segment in segments.iter().rev() {
        let mut for_carried = 0.0;
        let times = segment.times.clone();
        for (time, amount) in sets.times[times.clone()].iter().zip(&amounts[times]) {
            totals[time.end - 1] = amount.with;
            if time.first_event == segment.rows.start {
                for_carried = amount.without;
            } else {
                totals[time.first_event - 1] += amount.without;
            }
        }
        for total in totals[segment.rows.clone()].iter_mut().rev() {
            running += *total;
            *total = running;
        }
        running = (running + for_carried) * segment.carry;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::cox::Ties;
    use crate::testing::{Cohort, any_ties, cohort, config};

    fn evaluate(cohort: &Cohort, ties: Ties, predictor: &[f64]) -> (RiskSets, Likelihood) {
        let sets = RiskSets::new(&cohort.outcome(), ties);
        let likelihood = Likelihood::new(&sets, predictor);
        (sets, likelihood)
    }

    proptest! {
        #![proptest_config(config())]

        #[test]
        fn equals_the_definition_at_any_scale(
            cohort in cohort(1),
            ties in any_ties(),
            scale in prop_oneof![Just(1.0), Just(150.0), Just(1e4)],
        ) {
            let predictor: Vec<f64> = cohort.x.column(0).iter().map(|x| x * scale).collect();
            let sorted: Vec<f64> = cohort.outcome().patient.iter().map(|&i| predictor[i]).collect();
            let value = evaluate(&cohort, ties, &sorted).1.value;
            let direct = cohort.log_likelihood(ties, &predictor);
            prop_assert!((value - direct).abs() <= 1e-11 * (1.0 + direct.abs()));
        }

        #[test]
        fn derivatives_match_finite_differences(
            cohort in cohort(2),
            ties in any_ties(),
            scale in prop_oneof![Just(1.0), Just(150.0)],
        ) {
            const STEP: f64 = 1e-5;
            let rows = cohort.outcome().patient;
            let direction: Vec<f64> = rows.iter().map(|&i| cohort.x[(i, 1)]).collect();
            let moved = |by: f64| {
                let at = |(&i, d): (&usize, &f64)| scale * cohort.x[(i, 0)] + by * d;
                evaluate(&cohort, ties, &rows.iter().zip(&direction).map(at).collect::<Vec<_>>())
            };
            let ((sets, here), up, down) = (moved(0.0), moved(STEP).1, moved(-STEP).1);
            let slope = (up.value - down.value) / (2.0 * STEP);
            prop_assert!((dot(&here.residual, &direction) - slope).abs() < 1e-5);
            let mut product = vec![0.0; rows.len()];
            here.information_times(&sets, &direction, &mut product);
            for (row, product) in product.iter().enumerate() {
                let change = (down.residual[row] - up.residual[row]) / (2.0 * STEP);
                prop_assert!((product - change).abs() < 1e-6);
            }
        }
    }
}
