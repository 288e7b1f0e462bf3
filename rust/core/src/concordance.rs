//! Harrell's C in O(n log n).

use crate::error::require;
use crate::order::ascending;
use crate::{Outcome, Result};

/// Weighted counts of comparable pairs: an event, and a patient of the same stratum who
/// outlived it or was censored at that time.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Pairs {
    /// The earlier event had the higher risk.
    pub concordant: f64,
    pub discordant: f64,
    pub tied: f64,
}

pub fn count_pairs(outcome: &Outcome, risk: &[f64]) -> Result<Pairs> {
    outcome.require_patients("risk", risk.len())?;
    require(risk.iter().all(|risk| !risk.is_nan()), "Risk scores must not be missing.")?;
    let mut pairs = Pairs::default();
    let mut moments = outcome.moments();
    for rows in outcome.strata() {
        let (first, patients) = (rows.start, &outcome.patient[rows]);
        let rank = dense_ranks(&patients.iter().map(|&patient| risk[patient]).collect::<Vec<_>>());
        let mut survivors = Tally::new(rank.len());
        for moment in moments.by_ref() {
            let member = |row: usize| (rank[row - first] as usize, outcome.weight[row]);
            (moment.start..moment.first_event).for_each(|row| survivors.add(member(row)));
            for (rank, weight) in (moment.first_event..moment.end).map(member) {
                let (below, equal) = (survivors.below(rank), survivors.at[rank]);
                pairs.concordant += weight * below;
                pairs.tied += weight * equal;
                pairs.discordant += weight * (survivors.total - below - equal);
            }
            (moment.first_event..moment.end).for_each(|row| survivors.add(member(row)));
            if moment.ends_stratum {
                break;
            }
        }
    }
    Ok(pairs)
}

/// Ranks from 0 without gaps; equal values share one.
fn dense_ranks(values: &[f64]) -> Vec<u32> {
    let mut ranks = vec![0; values.len()];
    for pair in ascending(values).windows(2) {
        let (lower, next) = (pair[0] as usize, pair[1] as usize);
        ranks[next] = ranks[lower] + u32::from(values[lower] < values[next]);
    }
    ranks
}

/// Weight by rank, with prefix sums from a binary tree whose depth is the same for every rank,
/// so that no branch depends on the data.
struct Tally {
    at: Vec<f64>,
    /// For each inner node, the weight under its left child.
    left: Vec<f64>,
    total: f64,
}

impl Tally {
    fn new(ranks: usize) -> Self {
        Self { at: vec![0.0; ranks], left: vec![0.0; ranks.next_power_of_two()], total: 0.0 }
    }

    /// Each ancestor of a rank, and 1 if the rank is under its right child.
    fn ancestors(&self, rank: usize) -> impl Iterator<Item = (usize, f64)> + use<> {
        let leaf = self.left.len() + rank;
        (0..self.left.len().ilog2()).map(move |up| (leaf >> (up + 1), (leaf >> up & 1) as f64))
    }

    fn add(&mut self, (rank, weight): (usize, f64)) {
        self.at[rank] += weight;
        self.total += weight;
        for (node, is_right) in self.ancestors(rank) {
            self.left[node] += weight * (1.0 - is_right);
        }
    }

    fn below(&self, rank: usize) -> f64 {
        self.ancestors(rank).map(|(node, is_right)| self.left[node] * is_right).sum()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{cohort, config};

    proptest! {
        #![proptest_config(config())]

        #[test]
        fn equals_a_count_of_all_pairs(c in cohort(1)) {
            let risk: Vec<f64> = c.x.iter().map(|x| x.round()).collect();
            let mut expected = [0.0; 3];
            for i in (0..risk.len()).filter(|&i| c.event[i]) {
                for j in (0..risk.len()).filter(|&j| c.stratum[j] == c.stratum[i]) {
                    if c.time[j] > c.time[i] || (c.time[j] == c.time[i] && !c.event[j]) {
                        let order = risk[j].partial_cmp(&risk[i]).unwrap() as i8;
                        expected[(order + 1) as usize] += c.weight[i] * c.weight[j];
                    }
                }
            }
            let Pairs { concordant, tied, discordant } = count_pairs(&c.outcome(), &risk).unwrap();
            for (found, expected) in [concordant, tied, discordant].iter().zip(expected) {
                prop_assert!((found - expected).abs() < 1e-9);
            }
        }
    }
}
