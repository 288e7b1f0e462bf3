//! The unpenalised maximum by Newton's method, for columns scaled to [-1, 1].

use faer::Mat;

use super::{Likelihood, RiskSets};
use crate::linalg::{Cholesky, add_columns, dots, symmetric_cross, zeros};
use crate::{Monitor, Result};

/// What became of a coefficient.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Ok,
    /// The column does not vary.
    Constant,
    /// Earlier columns or the strata explain it, within the risk sets.
    Collinear,
    /// The likelihood keeps rising as the coefficient goes to infinity.
    Monotone,
    NotConverged,
    /// The column has a missing or infinite value.
    Missing,
    /// Ties leave no cut with enough patients on each side.
    NoCut,
}

const MAX_ITERATIONS: usize = 100;
/// A pivot this small, against the sums that cancel to give it, is rounding noise.
const NOISE: f64 = 1e-11;
/// Towards a finite maximum Newton's steps collapse. Towards infinity, or at the limit of rounding,
/// each stays above this share of the last.
const SLOW: f64 = 0.2;

pub(crate) struct Fit {
    pub coef: Vec<f64>,
    pub status: Vec<Status>,
    pub log_likelihood: f64,
    pub log_likelihood_at_start: f64,
    pub score_at_start: f64,
    pub iterations: usize,
    /// The columns that are not collinear, which `information` covers.
    kept: Vec<usize>,
    information: Cholesky,
}

impl Fit {
    /// One column of the inverse information; 0 for collinear columns.
    pub fn covariances(&self, column: usize) -> Vec<f64> {
        let mut solved: Vec<f64> = self.kept.iter().map(|&k| f64::from(k == column)).collect();
        self.information.solve(&mut solved);
        let mut all = vec![0.0; self.coef.len()];
        self.kept.iter().zip(solved).for_each(|(&k, value)| all[k] = value);
        all
    }
}

/// Minus the Hessian in the coefficients; only the upper triangle is filled.
pub(crate) fn information(
    sets: &RiskSets,
    at: &Likelihood,
    columns: &[&[f64]],
    monitor: &Monitor,
) -> Result<Mat<f64>> {
    let apply = |column: &[f64], product: &mut [f64]| at.information_times(sets, column, product);
    symmetric_cross(columns, 0, apply, monitor)
}

pub(crate) fn evaluate(sets: &RiskSets, columns: &[&[f64]], coef: &[f64]) -> Likelihood {
    let terms: Vec<_> = coef.iter().copied().zip(columns.iter().copied()).collect();
    let mut predictor = zeros(sets.n_rows());
    add_columns(&mut predictor, &terms);
    Likelihood::new(sets, &predictor)
}

/// Factors the information over the columns that add to it, and lists them.
fn factor(
    sets: &RiskSets,
    at: &Likelihood,
    columns: &[&[f64]],
    monitor: &Monitor,
) -> Result<(Cholesky, Vec<usize>)> {
    let matrix = information(sets, at, columns, monitor)?;
    let total_events = sets.total_events();
    let (mut factor, mut kept) = (Cholesky::default(), Vec::new());
    for (k, column) in columns.iter().enumerate() {
        monitor.check()?;
        let products: Vec<f64> = kept.iter().chain([&k]).map(|&j| matrix[(j, k)]).collect();
        // The columns lie in [-1, 1], so the number of events bounds the sums that cancel.
        let clears = |factor: &mut Cholesky, sums: f64| factor.push(&products, NOISE * sums);
        let exact = || at.expected.iter().zip(*column).map(|(e, x)| e * x * x).sum();
        if clears(&mut factor, total_events) || clears(&mut factor, exact()) {
            kept.push(k);
        }
    }
    Ok((factor, kept))
}

pub(crate) fn maximise(sets: &RiskSets, columns: &[&[f64]], monitor: &Monitor) -> Result<Fit> {
    let mut here = evaluate(sets, &[], &[]);
    let log_likelihood_at_start = here.value;
    let (mut information, kept) = factor(sets, &here, columns, monitor)?;
    let used: Vec<&[f64]> = kept.iter().map(|&k| columns[k]).collect();

    let mut coef = vec![0.0; used.len()];
    let (mut step, mut previous_step) = (coef.clone(), coef.clone());
    let (mut iterations, mut score_at_start) = (0, 0.0);
    let converged = loop {
        let gradient = dots(&used, &here.residual);
        previous_step.clone_from(&step);
        step.clone_from(&gradient);
        information.solve(&mut step);
        let decrement: f64 = gradient.iter().zip(&step).map(|(g, s)| g * s).sum();
        if iterations == 0 {
            score_at_start = decrement;
        }
        let is_stuck = decrement <= 1e-14 && largest(&step) >= SLOW * largest(&previous_step);
        if largest(&step) <= 1e-7 || is_stuck {
            coef.iter_mut().zip(&step).for_each(|(coef, step)| *coef += step);
            break true;
        }
        if iterations == MAX_ITERATIONS {
            break false;
        }
        iterations += 1;
        // Either of these ends means that the likelihood has gone flat to within rounding.
        let Some(better) = line_search(sets, &used, &coef, &step, here.value) else { break true };
        (coef, here) = better;
        match factor(sets, &here, &used, monitor)? {
            (factor, left) if left.len() == used.len() => information = factor,
            _ => break true,
        }
    };

    let mut fit = Fit {
        coef: vec![0.0; columns.len()],
        status: vec![Status::Collinear; columns.len()],
        log_likelihood: here.value,
        log_likelihood_at_start,
        score_at_start,
        iterations,
        kept,
        information,
    };
    for (position, &k) in fit.kept.iter().enumerate() {
        let is_running_away =
            step[position].abs() > 1e-2_f64.max(SLOW * previous_step[position].abs());
        fit.coef[k] = coef[position];
        fit.status[k] = match (converged, is_running_away) {
            (true, false) => Status::Ok,
            (true, true) => Status::Monotone,
            (false, _) => Status::NotConverged,
        };
    }
    Ok(fit)
}

fn largest(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |largest, value| value.abs().max(largest))
}

/// Halves the step until the likelihood does not fall.
fn line_search(
    sets: &RiskSets,
    columns: &[&[f64]],
    coef: &[f64],
    step: &[f64],
    value: f64,
) -> Option<(Vec<f64>, Likelihood)> {
    // A leap far past the maximum can still be an ascent, and land where no curvature is left.
    let longest = (largest(coef).max(4.0) / largest(step)).min(1.0);
    (0..30).find_map(|halvings| {
        let length = longest * 0.5_f64.powi(halvings);
        let trial: Vec<f64> = coef.iter().zip(step).map(|(c, s)| c + length * s).collect();
        let there = evaluate(sets, columns, &trial);
        (there.value >= value - 1e-12 * (1.0 + value.abs())).then_some((trial, there))
    })
}
