//! The Cox model on the caller's scale.

use faer::Mat;
use ndarray::Array2;

use super::newton::{self, Status};
use super::{Likelihood, RiskSets, Ties};
use crate::error::{require, require_length};
use crate::linalg::dots;
use crate::matrix::Column;
use crate::{Matrix, Monitor, Outcome, Result};

/// A Hessian has the square of this many entries.
const MAX_COLUMNS: usize = 10_000;

#[derive(Debug, Clone)]
pub struct Derivatives {
    pub log_likelihood: f64,
    pub gradient: Vec<f64>,
    pub hessian: Array2<f64>,
}

#[derive(Debug, Clone)]
pub struct Model {
    pub coef: Vec<f64>,
    pub status: Vec<Status>,
    pub covariance: Array2<f64>,
    pub log_likelihood: f64,
    pub null_log_likelihood: f64,
    pub score_statistic: f64,
    pub iterations: usize,
}

/// One entry for each event time: by stratum, latest first.
#[derive(Debug, Clone)]
pub struct BaselineHazard {
    pub stratum: Vec<u32>,
    pub time: Vec<f64>,
    pub log_jump: Vec<f64>,
}

fn read_columns(x: &Matrix, outcome: &Outcome) -> Result<Vec<Column>> {
    outcome.require_patients("X", x.n_patients())?;
    require(
        x.n_columns() <= MAX_COLUMNS,
        "A full Hessian is limited to 10,000 columns. Select genes first, or use CoxNet.",
    )?;
    x.all_columns(&outcome.patient)
}

fn require_predictor(values: &[f64]) -> Result<()> {
    require(values.iter().all(|value| value.abs() <= 1e200), "The risk scores are not finite.")
}

/// The log partial likelihood and its derivatives at `coef`.
///
/// `time_factor`, a function of time given for each patient, weights each event time's share.
/// That turns the derivatives into those of an effect that changes with time.
pub fn derivatives(
    x: &Matrix,
    outcome: &Outcome,
    ties: Ties,
    coef: &[f64],
    time_factor: Option<&[f64]>,
    monitor: &Monitor,
) -> Result<Derivatives> {
    require_length("coef", coef.len(), x.n_columns())?;
    let columns = read_columns(x, outcome)?;
    let mut sets = RiskSets::new(outcome, ties);
    if let Some(factor) = time_factor {
        outcome.require_patients("time_factor", factor.len())?;
        sets.scale_events(|row| factor[outcome.patient[row]]);
    }
    let radius: Vec<f64> = columns.iter().map(|column| column.extent.radius()).collect();
    let scaled: Vec<f64> = coef.iter().zip(&radius).map(|(coef, radius)| coef * radius).collect();
    require_predictor(&scaled)?;

    let values = Column::slices(&columns);
    let at = newton::evaluate(&sets, &values, &scaled);
    let information: Mat<f64> = newton::information(&sets, &at, &values, monitor)?;
    Ok(Derivatives {
        log_likelihood: at.value,
        gradient: dots(&values, &at.residual).iter().zip(&radius).map(|(g, r)| g * r).collect(),
        hessian: Array2::from_shape_fn((coef.len(), coef.len()), |(i, j)| {
            -information[(i.min(j), i.max(j))] * (radius[i] * radius[j])
        }),
    })
}

pub fn fit(x: &Matrix, outcome: &Outcome, ties: Ties, monitor: &Monitor) -> Result<Model> {
    let columns = read_columns(x, outcome)?;
    let fit = newton::maximise(&RiskSets::new(outcome, ties), &Column::slices(&columns), monitor)?;
    let gain: Vec<f64> = columns.iter().map(|column| column.extent.gain()).collect();
    let mut covariance = Array2::zeros((gain.len(), gain.len()));
    for j in 0..gain.len() {
        monitor.check()?;
        for (i, value) in fit.covariances(j).iter().enumerate().take(j + 1) {
            covariance[(i, j)] = value * gain[i] * gain[j];
            covariance[(j, i)] = covariance[(i, j)];
        }
    }
    Ok(Model {
        coef: fit.coef.iter().zip(&gain).map(|(coef, gain)| coef * gain).collect(),
        status: (fit.status.iter().zip(&columns))
            .map(|(&status, column)| column.extent.fault().unwrap_or(status))
            .collect(),
        covariance,
        log_likelihood: fit.log_likelihood,
        null_log_likelihood: fit.log_likelihood_at_start,
        score_statistic: fit.score_at_start,
        iterations: fit.iterations,
    })
}

/// Breslow's estimate for a risk score of 0, with Efron's correction under Efron ties.
pub fn baseline_hazard(outcome: &Outcome, ties: Ties, risk: &[f64]) -> Result<BaselineHazard> {
    outcome.require_patients("risk", risk.len())?;
    require_predictor(risk)?;
    let sets = RiskSets::new(outcome, ties);
    let sorted: Vec<f64> = outcome.patient.iter().map(|&patient| risk[patient]).collect();
    let rows = || sets.times.iter().map(|time| time.first_event);
    Ok(BaselineHazard {
        stratum: rows().map(|row| outcome.stratum[row]).collect(),
        time: rows().map(|row| outcome.time[row]).collect(),
        log_jump: Likelihood::new(&sets, &sorted).log_hazard_jumps().collect(),
    })
}
