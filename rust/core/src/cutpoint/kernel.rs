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

use std::array::from_fn;
use std::ops::Range;

use pulp::{Scalar, Simd};

use crate::cox::{RiskSets, Ties};
use crate::error::require;
use crate::simd::{Aligned, Buffer, Lanes, Real, buffer};
use crate::{Outcome, Result};

/// Patients who enter the tree together, so that the processor overlaps their chains of sums.
const TILE: usize = 4;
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
        let mut leaf = vec![leaves as u32; sets.n_rows() + 1];
        for (time, count) in sets.times.iter().rev().zip(1..) {
            leaf[time.start..time.end].fill(leaves as u32 + count);
        }
        let total: f64 = outcome.weight.iter().sum();
        let least = (min_fraction * total - 1e-9).ceil().max(1.0);
        let event = outcome.event.clone();
        Ok(Self { sets, event, least, most: total - least, leaf, depth: leaves.ilog2() })
    }

    pub fn n_rows(&self) -> usize {
        self.sets.n_rows()
    }
}

/// What one row brings to the low group.
#[derive(Clone, Copy)]
struct Share<S: Simd, T: Real> {
    weight: Lanes<S, T>,
    /// Its part of U.
    score: Lanes<S, T>,
    /// Its part of V, were it alone in the group.
    variance: Lanes<S, T>,
    b: Lanes<S, T>,
}

/// The best cut in each lane.
#[derive(Clone, Copy)]
pub(super) struct Best<S: Simd, T: Real> {
    /// [`NO_CUT`] if there is none.
    pub chi2: Lanes<S, T>,
    /// The last position of the low group.
    pub position: Lanes<S, T>,
    /// The low group's observed minus expected events.
    pub score: Lanes<S, T>,
}

#[derive(Clone)]
pub(super) struct Kernel<'a, S: Simd, T: Real = f64> {
    timeline: &'a Timeline,
    shares: Buffer<Share<S, T>>,
    /// A left child holds the sum of w B under it, and a right child the sum of w. That is all
    /// that a patient under its sibling needs, since B is taken at the earlier of two times.
    tree: Buffer<[Lanes<S, T>; 2]>,
    /// By position: the statistic or [`NO_CUT`], and U.
    pub chi2: Buffer<Lanes<S, T>>,
    scores: Buffer<Lanes<S, T>>,
}

impl<'a> Kernel<'a, Scalar> {
    /// For the weights as they are.
    pub fn observed(timeline: &'a Timeline) -> Self {
        let weights = timeline.sets.weight.iter().map(|&weight| Lanes::splat(Scalar, weight));
        Self::new(timeline, &weights.collect::<Vec<_>>())
    }

    /// Each row's log-rank score. They sum to 0.
    pub fn scores(&self) -> Vec<f64> {
        self.shares[..self.timeline.n_rows()].iter().map(|share| share.score.sum()).collect()
    }
}

impl<'a, S: Simd, T: Real> Kernel<'a, S, T> {
    /// `weights` is by row, and has the timeline's total in every lane.
    #[inline(always)]
    pub fn new(timeline: &'a Timeline, weights: &[Lanes<S, T>]) -> Self {
        let (zero, one) = (weights[0].filled(0.0), weights[0].filled(1.0));
        let mut shares = Buffer::with_capacity(64, weights.len());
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
        // An extra row of no weight fills up the last tile.
        shares.push(Share { weight: zero, score: zero, variance: zero, b: zero });
        let by_position = buffer(weights.len() + TILE, zero);
        let tree = buffer(1 << timeline.depth, [zero; 2]);
        Self { timeline, shares, tree, chi2: by_position.clone(), scores: by_position }
    }

    /// Moves `rows` into the low group one by one, and fills in `chi2` for the positions that it
    /// returns. No other position is a cut in any lane.
    #[inline(always)]
    pub fn walk(&mut self, rows: &[u32]) -> Range<usize> {
        let Timeline { least, most, ref sets, .. } = *self.timeline;
        let zero = self.tree[0][0].filled(0.0);
        // Below this, one group is never at risk and V is rounding noise.
        let noise = zero.filled(4.0 * T::EPSILON * sets.n_rows() as f64);
        self.tree.fill([zero; 2]);
        let (mut size, mut score, mut variance) = (zero, zero, zero);
        let (mut start, mut end) = (0, 0);
        for tile in rows.chunks(TILE) {
            let tile = from_fn(|k| tile.get(k).map_or(sets.n_rows(), |&row| row as usize));
            // `chi2` holds these until the second loop.
            let overlaps = self.insert(tile);
            self.chi2[end..end + TILE].copy_from_slice(&overlaps);
            for row in tile {
                size += self.shares[row].weight;
            }
            end += TILE;
            if size.greatest() < least {
                start = end;
            } else if size.least() > most {
                break;
            }
        }
        let end = end.min(rows.len());
        size = zero;
        for ((&row, chi2), total) in
            rows[..end].iter().zip(self.chi2.iter_mut()).zip(self.scores.iter_mut())
        {
            let share = &self.shares[row as usize];
            size += share.weight;
            score += share.score;
            variance += share.variance - (share.weight + share.weight) * *chi2;
            let room = (size - (least - 0.5)).min(zero.filled(most + 0.5) - size);
            let is_allowed = room.min(variance).exceeds(noise);
            *chi2 = Lanes::select(is_allowed, score * score / variance, zero.filled(NO_CUT));
            *total = score;
        }
        start.min(end)..end
    }

    /// Puts rows in the tree. For each, returns Σ wⱼ B(min(t, tⱼ)) over the rows before it.
    #[inline(always)]
    fn insert(&mut self, rows: [usize; TILE]) -> [Lanes<S, T>; TILE] {
        let tree = &mut self.tree[..];
        let one = tree[0][0].filled(1.0);
        let leaves = rows.map(|row| self.timeline.leaf[row] as usize);
        // Indexed by side rather than branched on, since sides are unpredictable.
        let Aligned([amounts, factors]) = &mut Aligned([[[one; 2]; TILE]; 2]);
        let mut overlaps = [one; TILE];
        for k in 0..TILE {
            let Share { weight, b, .. } = self.shares[rows[k]];
            (amounts[k], factors[k][1]) = ([weight * b, weight], b);
            let (pair, side) = (&mut tree[leaves[k] / 2], leaves[k] & 1);
            overlaps[k] = pair[1].mul_add(b, pair[0]);
            pair[side] += amounts[k][side];
        }
        for level in 1..self.timeline.depth {
            for k in 0..TILE {
                let node = leaves[k] >> level;
                let (pair, side) = (&mut tree[node / 2], node & 1);
                overlaps[k] = pair[side ^ 1].mul_add(factors[k][side ^ 1], overlaps[k]);
                pair[side] += amounts[k][side];
            }
        }
        overlaps
    }

    /// Of the cuts that only rounding tells from the best, the lowest.
    #[inline(always)]
    pub fn best(&mut self, rows: &[u32], ends_tie: &[bool]) -> Best<S, T> {
        let positions = self.walk(rows);
        let zero = self.tree[0][0].filled(0.0);
        let mut best = Best { chi2: zero.filled(NO_CUT), position: zero, score: zero };
        let chi2 = &mut self.chi2[positions.clone()];
        for (chi2, &is_cut) in chi2.iter_mut().zip(&ends_tie[positions.clone()]) {
            if !is_cut {
                *chi2 = zero.filled(NO_CUT);
            }
            best.chi2 = best.chi2.max(*chi2);
        }
        let rounding = T::EPSILON.powf(2.0 / 3.0);
        let bar = best.chi2 * (1.0 - rounding) - rounding * rounding;
        let mut position = zero.filled(positions.end as f64);
        for (&chi2, &score) in chi2.iter().zip(&self.scores[positions]).rev() {
            position = position - 1.0;
            best.position = Lanes::select(chi2.exceeds(bar), position, best.position);
            best.score = Lanes::select(chi2.exceeds(bar), score, best.score);
        }
        best
    }
}
