//! A gene in each lane together with the covariates, by Newton's method from the null model.
//!
//! The gene is the last variable. Symmetric matrices are lower triangles, packed by row.

use pulp::Simd;

use super::cox::{LaneFits, NullModel};
use super::ratio::{fill_risks, likelihood_ratio};
use crate::cox::{RiskSums, Term};
use crate::simd::{Buffer, Lanes, buffer};
use crate::{Monitor, Result};

const MAX_STEPS: usize = 15;
const LONGEST_STEP: f64 = 8.0;
/// The squared length of a last step, in standard errors and in the gene's coefficient.
const LAST_DECREMENT: f64 = 1e-14;

const fn packed(row: usize, column: usize) -> usize {
    row * (row + 1) / 2 + column
}

/// `risks` is scratch space, as long as `genes`.
#[inline(always)]
pub(super) fn fit<S: Simd>(
    null: &NullModel,
    genes: &[Lanes<S>],
    risks: &mut [Lanes<S>],
    monitor: &Monitor,
) -> Result<LaneFits<S>> {
    let zero = genes[0].filled(0.0);
    let last = null.covariates.len();
    let mut coef = buffer(last + 1, zero);
    for (lanes, &start) in coef.iter_mut().zip(&null.coef) {
        *lanes = zero.filled(start);
    }
    let mut fits = LaneFits::new(zero);
    for count in 0..MAX_STEPS {
        monitor.check()?;
        fill_risks(null, genes, coef[last], &coef[..last], risks);
        let mut sums = Moments::new(null, genes, risks);
        null.sets.sweep(&mut sums);
        let Moments { gradient: mut step, mut information, .. } = sums;
        let (score, decrement) = solve(&mut information, &mut step, null.least_information);
        let gene_information = information[packed(last, last)];
        if count == 0 {
            (fits.score_at_zero, fits.information_at_zero) = (score, gene_information);
        }
        let mut longest = zero.filled(LONGEST_STEP);
        for &step in step.iter() {
            longest = longest.max(step).max(-step);
        }
        let length = zero.filled(LONGEST_STEP) / longest;
        let error = decrement.max(step[last] * step[last]) * (1.0 / LAST_DECREMENT);
        let is_open = fits.is_open();
        for (coef, &step) in coef.iter_mut().zip(step.iter()) {
            *coef = Lanes::select(is_open, step.mul_add(length, *coef), *coef);
        }
        if !fits.advance(step[last] * length, gene_information, error, null.least_information) {
            break;
        }
    }
    if null.tests_ratio {
        fits.ratio = likelihood_ratio(null, genes, coef[last], &coef[..last], risks);
    }
    Ok(fits)
}

/// Turns a gradient into the Newton step, and the information into its `L D Lᵀ` factors.
/// Returns the last variable's score given the others, and the Newton decrement.
///
/// A variable whose pivot is under `least` is held still: a covariate that has gone to infinity.
#[inline(always)]
fn solve<S: Simd>(
    matrix: &mut [Lanes<S>],
    vector: &mut [Lanes<S>],
    least: f64,
) -> (Lanes<S>, Lanes<S>) {
    let zero = vector[0].filled(0.0);
    let (mut score, mut decrement) = (zero, zero);
    for k in 0..vector.len() {
        let pivot = matrix[packed(k, k)];
        let is_held = zero.filled(least).exceeds(pivot);
        let inverse = Lanes::select(is_held, zero, zero.filled(1.0) / pivot);
        score = vector[k];
        for i in (k + 1..vector.len()).rev() {
            let ratio = matrix[packed(i, k)] * inverse;
            for j in k + 1..=i {
                matrix[packed(i, j)] -= ratio * matrix[packed(j, k)];
            }
            matrix[packed(i, k)] = ratio;
            vector[i] -= ratio * score;
        }
        vector[k] = score * inverse;
        decrement += score * vector[k];
    }
    for i in (0..vector.len()).rev() {
        for k in 0..i {
            vector[k] -= matrix[packed(i, k)] * vector[i];
        }
    }
    (score, decrement)
}

struct Moments<'a, S: Simd> {
    null: &'a NullModel<'a>,
    genes: &'a [Lanes<S>],
    risks: &'a [Lanes<S>],
    /// Sums over the risk set of risk, of risk x each variable, and of risk x each pair.
    now: Buffer<Lanes<S>>,
    marked: Buffer<Lanes<S>>,
    /// Scratch space for one row's variables, or one term's means.
    variables: Buffer<Lanes<S>>,
    gradient: Buffer<Lanes<S>>,
    information: Buffer<Lanes<S>>,
}

impl<'a, S: Simd> Moments<'a, S> {
    #[inline(always)]
    fn new(null: &'a NullModel, genes: &'a [Lanes<S>], risks: &'a [Lanes<S>]) -> Self {
        let zero = genes[0].filled(0.0);
        let size = null.covariates.len() + 1;
        Self {
            null,
            genes,
            risks,
            now: buffer(1 + size + packed(size, 0), zero),
            marked: buffer(1 + size + packed(size, 0), zero),
            variables: buffer(size, zero),
            gradient: buffer(size, zero),
            information: buffer(packed(size, 0), zero),
        }
    }
}

impl<S: Simd> RiskSums for Moments<'_, S> {
    #[inline(always)]
    fn clear(&mut self) {
        self.now.fill(self.genes[0].filled(0.0));
    }

    #[inline(always)]
    fn add(&mut self, row: usize) {
        let (gene, risk) = (self.genes[row], self.risks[row]);
        let event_weight = gene.filled(self.null.sets.event_weight[row]);
        self.now[0] += risk;
        let (singles, pairs) = self.now[1..].split_at_mut(self.variables.len());
        for i in 0..singles.len() {
            let value = match self.null.covariates.get(i) {
                Some(covariate) => gene.filled(covariate[row]),
                None => gene,
            };
            self.variables[i] = value;
            self.gradient[i] = value.mul_add(event_weight, self.gradient[i]);
            let weighted = value * risk;
            singles[i] += weighted;
            for (sum, &other) in
                pairs[packed(i, 0)..=packed(i, i)].iter_mut().zip(self.variables.iter())
            {
                *sum = weighted.mul_add(other, *sum);
            }
        }
    }

    #[inline(always)]
    fn mark(&mut self) {
        self.marked.copy_from_slice(&self.now);
    }

    #[inline(always)]
    fn close(&mut self, term: Term) {
        let (now, marked, size) = (&self.now, &self.marked, self.variables.len());
        let inverse = now[0].filled(1.0) / term.blend(marked[0], now[0]);
        let share = inverse * term.weight;
        for i in 0..size {
            let mean = term.blend(marked[1 + i], now[1 + i]) * inverse;
            let weighted = mean * term.weight;
            self.variables[i] = mean;
            self.gradient[i] -= weighted;
            for j in 0..=i {
                let at = packed(i, j);
                let product = term.blend(marked[1 + size + at], now[1 + size + at]);
                self.information[at] += product * share - weighted * self.variables[j];
            }
        }
    }
}
