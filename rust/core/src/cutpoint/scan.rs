//! Each gene's best cut in the cohort as it is, and under permutations.

use std::ops::Range;

use pulp::Scalar;
use rayon::prelude::*;

use super::kernel::{Kernel, NO_CUT, Timeline};
use super::null::Null;
use super::ranking::Ranking;
use crate::cox::{RiskSets, Status, Ties};
use crate::error::require;
use crate::matrix::{PANEL_WIDTH, Panel};
use crate::resample::{Purpose, Stream};
use crate::scan::{GeneFit, NullModel};
use crate::{Matrix, Monitor, Outcome, Result};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Cut {
    /// The largest value of the low group.
    pub value: f64,
    /// The rows in the low group.
    pub n_low: usize,
    pub chi2: f64,
    /// Whether the high group has more events than expected.
    pub high_is_worse: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct CutFit {
    pub cut: Option<Cut>,
    /// Corrected for the search. Like the hazard ratio, NaN where it does not exist.
    pub p: f64,
    /// Of the high group against the low, from a Cox model.
    pub log_hazard_ratio: f64,
    pub status: Status,
}

pub(super) fn observed_cut(kernel: &mut Kernel<Scalar>, ranking: &Ranking) -> Option<Cut> {
    let best = kernel.best(&ranking.rows, &ranking.ends_tie);
    let (chi2, position) = (best.chi2.sum(), best.position.sum() as usize);
    (chi2 != NO_CUT).then(|| Cut {
        value: ranking.values[position],
        n_low: position + 1,
        chi2,
        high_is_worse: best.score.sum() < 0.0,
    })
}

/// Ranks one score, given by patient.
pub(super) fn rank_score(values: &[f64], outcome: &Outcome) -> Result<Ranking> {
    outcome.require_patients("The score", values.len())?;
    require(values.iter().all(|value| value.is_finite()), "The scores must be finite.")?;
    Ok(Ranking::new(&outcome.patient.iter().map(|&patient| values[patient]).collect::<Vec<_>>()))
}

/// The best cut of one score. Weights count as numbers of patients.
pub fn best_cut(values: &[f64], outcome: &Outcome, min_fraction: f64) -> Result<Option<Cut>> {
    let timeline = Timeline::new(outcome, min_fraction)?;
    Ok(observed_cut(&mut Kernel::observed(&timeline), &rank_score(values, outcome)?))
}

/// The timeline for a matrix whose patients are interchangeable.
pub(super) fn unweighted(x: &Matrix, outcome: &Outcome, min_fraction: f64) -> Result<Timeline> {
    outcome.require_patients("X", x.n_patients())?;
    require(x.n_patients() <= 200_000, "Cut-point scans are limited to 200,000 patients.")?;
    require(outcome.weight.iter().all(|&weight| weight == 1.0), "Resampled cuts take no weights.")?;
    Timeline::new(outcome, min_fraction)
}

pub fn cutpoint_scan(
    x: &Matrix,
    outcome: &Outcome,
    min_fraction: f64,
    ties: Ties,
    monitor: &Monitor,
) -> Result<Vec<CutFit>> {
    let timeline = unweighted(x, outcome, min_fraction)?;
    let null = Null::new(&timeline, monitor)?;
    let sets = RiskSets::new(outcome, ties);
    let model = NullModel::fit(&sets, &[], monitor)?;

    monitor.expect(x.n_columns());
    let no_cut =
        CutFit { cut: None, p: f64::NAN, log_hazard_ratio: f64::NAN, status: Status::NoCut };
    let mut fits = vec![no_cut; x.n_columns()];
    fits.par_chunks_mut(PANEL_WIDTH).with_max_len(8).enumerate().try_for_each_init(
        || (Panel::new(x.n_patients()), Kernel::observed(&timeline)),
        |(panel, kernel), (index, fits)| {
            let rankings = Ranking::of_panel(x, index * PANEL_WIDTH, outcome, panel);
            let extents = panel.extents(&outcome.patient);
            let mut cuts = [f64::INFINITY; PANEL_WIDTH];
            for (lane, (fit, ranking)) in fits.iter_mut().zip(&rankings).enumerate() {
                fit.status = extents[lane].fault().unwrap_or(Status::NoCut);
                fit.cut = observed_cut(kernel, ranking);
                if let Some(cut) = fit.cut {
                    (fit.p, cuts[lane]) = (null.p_value(cut.chi2, &ranking.ends_tie), cut.value);
                }
            }
            for row in panel.rows_mut() {
                row.iter_mut().zip(cuts).for_each(|(value, cut)| *value = f64::from(*value > cut));
            }
            let groups: Vec<GeneFit> =
                model.fit_genes(panel, &outcome.patient, fits.len(), monitor)?;
            for (fit, group) in fits.iter_mut().zip(groups).filter(|(fit, _)| fit.cut.is_some()) {
                (fit.log_hazard_ratio, fit.status) = (group.coef, group.status);
            }
            monitor.advance(fits.len());
            Ok(())
        },
    )?;
    Ok(fits)
}

/// For each permutation of the outcome, the largest statistic of any gene.
pub fn permuted_maxima(
    x: &Matrix,
    outcome: &Outcome,
    min_fraction: f64,
    seed: u64,
    replicates: Range<usize>,
    monitor: &Monitor,
) -> Result<Vec<f64>> {
    let timeline = unweighted(x, outcome, min_fraction)?;
    let (mut panel, mut kernel) = (Panel::new(x.n_patients()), Kernel::observed(&timeline));
    let permutations: Vec<_> = replicates
        .map(|k| Stream::new(seed, Purpose::Permutation, k).permutation(outcome))
        .collect();
    let mut maxima = vec![0.0; permutations.len()];
    let mut rows = Vec::new();
    for first in (0..x.n_columns()).step_by(PANEL_WIDTH) {
        for ranking in Ranking::of_panel(x, first, outcome, &mut panel) {
            monitor.check()?;
            for (maximum, permutation) in maxima.iter_mut().zip(&permutations) {
                rows.clear();
                rows.extend(ranking.rows.iter().map(|&row| permutation[row as usize] as u32));
                *maximum = kernel.best(&rows, &ranking.ends_tie).chi2.sum().max(*maximum);
            }
        }
    }
    Ok(maxima)
}
