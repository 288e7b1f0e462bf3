//! The log-rank statistic of every cut, with one set of case weights in each lane.
//!
//! With n at risk, d events and c = d (n - d) / (n - 1) at each time, let H, A and B be the
//! running sums of d/n, c/n and c/n². For the low group, the statistic is U²/V where
//!
//! ```text
//! U = Σᵢ wᵢ (δᵢ - H(tᵢ))        V = Σᵢ wᵢ A(tᵢ) - Σᵢⱼ wᵢ wⱼ B(min(tᵢ, tⱼ))
//! ```
//!
//! As patients join the low group, a binary tree over the event times keeps the double sum.

use pulp::{Scalar, Simd};

use crate::cox::{RiskSets, Ties};
use crate::error::require;
use crate::simd::Lanes;
use crate::{Outcome, Result};

/// A variance under this is rounding noise: one group is never at risk.
const LEAST_VARIANCE: f64 = 1e-8;
/// A later cut must be better by this factor, so that rounding never breaks a tie.
const CLEARLY_BETTER: f64 = 1.0 + 1e-10;
/// The statistic of a cut that is not allowed.
pub(super) const NO_CUT: f64 = -1.0;

/// What all genes and all resamples share.
pub(super) struct Timeline {
    pub sets: RiskSets,
    pub event: Vec<bool>,
    /// The least and the most weight that the low group may have.
    pub least: f64,
    pub most: f64,
    /// Each row's leaf in the tree, by the number of event times up to its own time.
    leaf: Vec<u32>,
    depth: u32,
}

impl Timeline {
    pub fn new(outcome: &Outcome, min_fraction: f64) -> Result<Self> {
        require((0.0..=0.5).contains(&min_fraction), "min_fraction must lie between 0 and 0.5.")?;
        require(outcome.stratum.iter().all(|&stratum| stratum == 0), "Cuts take no strata.")?;
        require(outcome.weight.iter().all(|w| w.fract() == 0.0), "Cuts take whole weights only.")?;
        let sets = RiskSets::new(outcome, Ties::Breslow);
        let leaves = (sets.times.len() + 1).next_power_of_two().max(2);
        let mut leaf = vec![leaves as u32; sets.n_rows()];
        for (time, count) in sets.times.iter().rev().zip(1..) {
            leaf[time.start..time.end].fill(leaves as u32 + count);
        }
        let total: f64 = outcome.weight.iter().sum();
        let least = (min_fraction * total - 1e-9).ceil().max(1.0);
        let event = outcome.event.clone();
        Ok(Self { sets, event, least, most: total - least, leaf, depth: leaves.ilog2() })
    }

    pub fn n_rows(&self) -> usize {
        self.leaf.len()
    }
}

/// What one row brings to the low group.
#[derive(Clone, Copy)]
struct Share<S: Simd> {
    weight: Lanes<S>,
    /// Its part of U.
    score: Lanes<S>,
    /// Its part of V, were it alone in the group.
    variance: Lanes<S>,
    b: Lanes<S>,
}

/// The best cut in each lane.
#[derive(Clone, Copy)]
pub(super) struct Best<S: Simd> {
    /// [`NO_CUT`] if there is none.
    pub chi2: Lanes<S>,
    /// The last position of the low group.
    pub position: Lanes<S>,
    /// The low group's observed minus expected events.
    pub score: Lanes<S>,
}

#[derive(Clone)]
pub(super) struct Kernel<'a, S: Simd> {
    timeline: &'a Timeline,
    shares: Vec<Share<S>>,
    /// A left child holds the sum of w B under it, and a right child the sum of w. That is all
    /// that a patient under its sibling needs, since B is taken at the earlier of two times.
    tree: Vec<Lanes<S>>,
}

impl<'a> Kernel<'a, Scalar> {
    /// For the weights as they are.
    pub fn observed(timeline: &'a Timeline) -> Self {
        let weights = timeline.sets.weight.iter().map(|&weight| Lanes::splat(Scalar, weight));
        Self::new(timeline, &weights.collect::<Vec<_>>())
    }

    /// Each row's log-rank score. They sum to 0.
    pub fn scores(&self) -> Vec<f64> {
        self.shares.iter().map(|share| share.score.sum()).collect()
    }
}

impl<'a, S: Simd> Kernel<'a, S> {
    /// `weights` is by row, and has the timeline's total in every lane.
    #[inline(always)]
    pub fn new(timeline: &'a Timeline, weights: &[Lanes<S>]) -> Self {
        let (zero, one) = (weights[0].filled(0.0), weights[0].filled(1.0));
        let mut shares = Vec::with_capacity(weights.len());
        for &weight in weights {
            shares.push(Share { weight, score: zero, variance: zero, b: zero });
        }
        let times = &timeline.sets.times;
        let mut at_risk = zero;
        for &weight in &weights[..times.last().map_or(0, |time| time.end)] {
            at_risk += weight;
        }
        let (mut h, mut a, mut b) = (zero, zero, zero);
        for time in times.iter().rev() {
            let mut events = zero;
            for &weight in &weights[time.first_event..time.end] {
                events += weight;
            }
            let inverse = one / at_risk.max(one);
            let spread = events * (at_risk - events) / (at_risk - one).max(one);
            h += events * inverse;
            a += spread * inverse;
            b += spread * inverse * inverse;
            for row in time.start..time.end {
                let weight = weights[row];
                let score = weight * (zero.filled(f64::from(timeline.event[row])) - h);
                shares[row] = Share { weight, score, variance: weight * (a - weight * b), b };
                // Whole numbers, so subtracting is exact.
                at_risk -= weight;
            }
        }
        Self { timeline, shares, tree: vec![zero; 2 << timeline.depth] }
    }

    /// Moves `rows` into the low group one by one, until it is too large. After each, `visit`
    /// gets the position, the statistic (or [`NO_CUT`]) and U.
    #[inline(always)]
    pub fn walk(&mut self, rows: &[u32], mut visit: impl FnMut(usize, Lanes<S>, Lanes<S>)) {
        let Timeline { least, most, depth, ref leaf, .. } = *self.timeline;
        let zero = self.tree[0].filled(0.0);
        let (one, no_cut) = (zero.filled(1.0), zero.filled(NO_CUT));
        let (pairs, _) = self.tree.as_chunks_mut::<2>();
        pairs.fill([zero; 2]);
        let (mut size, mut score, mut variance) = (zero, zero, zero);
        for (position, &row) in rows.iter().enumerate() {
            let share = self.shares[row as usize];
            // Indexed by side rather than branched on, since sides are unpredictable.
            let (amount, factor) = ([share.weight * share.b, share.weight], [one, share.b]);
            let mut node = leaf[row as usize] as usize;
            let mut overlap = pairs[node / 2][node & 1] * factor[node & 1];
            for _ in 0..depth {
                let (pair, side) = (&mut pairs[node / 2], node & 1);
                overlap = pair[side ^ 1].mul_add(factor[side ^ 1], overlap);
                pair[side] += amount[side];
                node /= 2;
            }
            size += share.weight;
            score += share.score;
            variance += share.variance - (share.weight + share.weight) * overlap;

            let mut chi2 = score * score / variance;
            chi2 = Lanes::select(variance.exceeds(zero.filled(LEAST_VARIANCE)), chi2, no_cut);
            chi2 = Lanes::select(zero.filled(least).exceeds(size), no_cut, chi2);
            chi2 = Lanes::select(size.exceeds(zero.filled(most)), no_cut, chi2);
            visit(position, chi2, score);
            if position % 8 == 7 && size.least() > most {
                break;
            }
        }
    }

    #[inline(always)]
    pub fn best(&mut self, rows: &[u32], ends_tie: &[bool]) -> Best<S> {
        let zero = self.tree[0].filled(0.0);
        let mut best = Best { chi2: zero.filled(NO_CUT), position: zero, score: zero };
        let mut bar = zero.filled(0.5 * NO_CUT);
        self.walk(
            rows,
            #[inline(always)]
            |position, chi2, score| {
                if ends_tie[position] {
                    let is_better = chi2.exceeds(bar);
                    bar = Lanes::select(is_better, chi2 * CLEARLY_BETTER + 1e-20, bar);
                    best.chi2 = Lanes::select(is_better, chi2, best.chi2);
                    best.score = Lanes::select(is_better, score, best.score);
                    best.position =
                        Lanes::select(is_better, zero.filled(position as f64), best.position);
                }
            },
        );
        best
    }
}
