//! The log likelihood at each lane's estimate, for the likelihood-ratio test.

use pulp::Simd;

use super::cox::NullModel;
use crate::cox::{RiskSums, Term};
use crate::simd::Lanes;

/// Fills in each row's risk under these coefficients, and returns the events' total predictor.
#[inline(always)]
pub(super) fn fill_risks<S: Simd>(
    null: &NullModel,
    genes: &[Lanes<S>],
    gene_coef: Lanes<S>,
    covariate_coefs: &[Lanes<S>],
    risks: &mut [Lanes<S>],
) -> Lanes<S> {
    let mut total = gene_coef.filled(0.0);
    for (row, (risk, &gene)) in risks.iter_mut().zip(genes).enumerate() {
        let mut predictor = gene * gene_coef;
        for (covariate, coef) in null.covariates.iter().zip(covariate_coefs) {
            predictor = coef.mul_add(gene.filled(covariate[row]), predictor);
        }
        total = predictor.mul_add(gene.filled(null.sets.event_weight[row]), total);
        *risk = predictor.exp_or_nan() * null.base_risk[row];
    }
    total
}

/// Twice the gain in log likelihood over the null model. `risks` is scratch space.
#[inline(always)]
pub(super) fn likelihood_ratio<S: Simd>(
    null: &NullModel,
    genes: &[Lanes<S>],
    gene_coef: Lanes<S>,
    covariate_coefs: &[Lanes<S>],
    risks: &mut [Lanes<S>],
) -> Lanes<S> {
    let total = fill_risks(null, genes, gene_coef, covariate_coefs, risks);
    let zero = total.filled(0.0);
    let mut sums = Denominators { risks, now: zero, marked: zero, logs: zero };
    null.sets.sweep(&mut sums);
    (total - sums.logs + (null.total_offset - null.log_likelihood)) * 2.0
}

struct Denominators<'a, S: Simd> {
    risks: &'a [Lanes<S>],
    now: Lanes<S>,
    marked: Lanes<S>,
    logs: Lanes<S>,
}

impl<S: Simd> RiskSums for Denominators<'_, S> {
    #[inline(always)]
    fn clear(&mut self) {
        self.now = self.now.filled(0.0);
    }

    #[inline(always)]
    fn add(&mut self, row: usize) {
        self.now += self.risks[row];
    }

    #[inline(always)]
    fn mark(&mut self) {
        self.marked = self.now;
    }

    #[inline(always)]
    fn close(&mut self, term: Term) {
        self.logs += term.blend(self.marked, self.now).ln() * term.weight;
    }
}
