//! Random cohorts, and the likelihood written straight from its definition.

use ndarray::Array2;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::cox::Ties;
use crate::{FollowUp, Outcome};

pub fn config() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Default::default() }
}

#[derive(Debug, Clone)]
pub struct Cohort {
    pub x: Array2<f64>,
    pub time: Vec<f64>,
    pub event: Vec<bool>,
    pub weight: Vec<f64>,
    pub stratum: Vec<u32>,
    pub offset: Vec<f64>,
}

pub fn any_ties() -> impl Strategy<Value = Ties> {
    prop_oneof![Just(Ties::Efron), Just(Ties::Breslow)]
}

/// Small cohorts with many ties, weights, strata and offsets.
pub fn cohort(n_genes: usize) -> impl Strategy<Value = Cohort> {
    let patient = (0..9u8, any::<bool>(), 0.2..3.0, 0..2u32, -1.0..1.0, vec(-2.0..2.0, n_genes));
    vec(patient, 1..50).prop_map(move |patients| Cohort {
        x: Array2::from_shape_fn((patients.len(), n_genes), |(i, j)| patients[i].5[j]),
        time: patients.iter().map(|patient| f64::from(patient.0)).collect(),
        event: patients.iter().map(|patient| patient.1).collect(),
        weight: patients.iter().map(|patient| patient.2).collect(),
        stratum: patients.iter().map(|patient| patient.3).collect(),
        offset: patients.iter().map(|patient| patient.4).collect(),
    })
}

impl Cohort {
    pub fn outcome(&self) -> Outcome {
        Outcome::new(FollowUp {
            time: &self.time,
            event: &self.event,
            weight: Some(&self.weight),
            stratum: Some(&self.stratum),
            offset: Some(&self.offset),
        })
        .unwrap()
    }

    pub fn log_likelihood(&self, ties: Ties, predictor: &[f64]) -> f64 {
        let everyone = || 0..self.time.len();
        let log_risk = |j: usize| predictor[j] + self.offset[j];
        let share = |i: usize| {
            let at_risk = || {
                everyone().filter(move |&j| {
                    self.stratum[j] == self.stratum[i] && self.time[j] >= self.time[i]
                })
            };
            let tied: Vec<_> =
                at_risk().filter(|&j| self.event[j] && self.time[j] == self.time[i]).collect();
            let earlier = tied.iter().filter(|&&j| j < i).count() as f64;
            let gone = if ties == Ties::Efron { earlier / tied.len() as f64 } else { 0.0 };
            let top = at_risk().map(log_risk).fold(f64::MIN, f64::max);
            let present = |j: usize| if tied.contains(&j) { 1.0 - gone } else { 1.0 };
            let sum: f64 =
                at_risk().map(|j| present(j) * self.weight[j] * (log_risk(j) - top).exp()).sum();
            let mean_weight = tied.iter().map(|&j| self.weight[j]).sum::<f64>() / tied.len() as f64;
            self.weight[i] * log_risk(i) - mean_weight * (top + sum.ln())
        };
        everyone().filter(|&i| self.event[i]).map(share).sum()
    }
}
