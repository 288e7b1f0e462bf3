//! The Cox scan on bootstrap resamples and on permutations.

use std::ops::Range;

use ndarray::Array2;

use super::cox::{GeneFit, NullModel, read_covariates};
use crate::cox::{RiskSets, Status, Ties};
use crate::error::require_length;
use crate::linalg::{add_columns, dot};
use crate::matrix::{PANEL_WIDTH, Panel};
use crate::resample::{Purpose, Stream};
use crate::{Matrix, Monitor, Outcome, Result};

/// A scan, and some of its replicates.
#[derive(Debug, Clone)]
pub struct Replicates<'a> {
    pub x: Matrix<'a>,
    pub covariates: Matrix<'a>,
    pub outcome: &'a Outcome,
    pub ties: Ties,
    /// Which genes have a test in the cohort as it is. The others are left out.
    pub tested: &'a [bool],
    pub seed: u64,
    pub range: Range<usize>,
}

impl Replicates<'_> {
    /// Each gene's coefficient and z, replicates x genes. Patients are drawn within strata.
    /// A monotone gene's coefficient is infinite, and NaN marks a gene without a test.
    pub fn bootstrap(&self, monitor: &Monitor) -> Result<[Array2<f64>; 2]> {
        let covariates = read_covariates(&self.x, &self.covariates, self.outcome)?;
        let sets: Vec<RiskSets> = (self.range.clone())
            .map(|k| Stream::new(self.seed, Purpose::Bootstrap, k).bootstrap(self.outcome))
            .map(|copies| RiskSets::resampled(self.outcome, self.ties, |i| f64::from(copies[i])))
            .collect();
        let models: Vec<_> = sets
            .iter()
            .map(|sets| NullModel::fit(sets, &covariates, monitor))
            .collect::<Result<_>>()?;
        let mut coef = Array2::from_elem((models.len(), self.x.n_columns()), f64::NAN);
        let mut z = coef.clone();
        self.for_each_panel(|panel, genes| {
            for (k, model) in models.iter().enumerate() {
                let fits = model.fit_genes(panel, &self.outcome.patient, genes.len(), monitor)?;
                for (gene, fit) in genes.clone().zip(fits) {
                    let is_infinite = fit.status == Status::Monotone;
                    coef[(k, gene)] =
                        if is_infinite { f64::INFINITY.copysign(fit.z) } else { fit.coef };
                    z[(k, gene)] = fit.z;
                }
            }
            Ok(())
        })?;
        Ok([coef, z])
    }

    /// For each permutation, the largest |z| of any gene.
    ///
    /// Outcome and covariates stay together. What moves, within strata, is the part of the genes
    /// that the covariates do not explain; the rest changes no gene's test.
    pub fn permuted_maxima(&self, monitor: &Monitor) -> Result<Vec<f64>> {
        let covariates = read_covariates(&self.x, &self.covariates, self.outcome)?;
        let sets = RiskSets::new(self.outcome, self.ties);
        let model = NullModel::fit(&sets, &covariates, monitor)?;
        let basis = orthonormal_within_strata(&model.covariates, self.outcome);
        let patients = &self.outcome.patient;
        let permuted: Vec<Vec<usize>> = (self.range.clone())
            .map(|k| Stream::new(self.seed, Purpose::Permutation, k).permutation(self.outcome))
            .map(|rows| rows.iter().map(|&row| patients[row]).collect())
            .collect();
        let mut maxima = vec![0.0; permuted.len()];
        self.for_each_panel(|panel, genes| {
            basis.iter().for_each(|direction| project_out(panel, patients, direction));
            for (maximum, patients) in maxima.iter_mut().zip(&permuted) {
                let fits = model.fit_genes(panel, patients, genes.len(), monitor)?;
                *maximum = fits.iter().map(|GeneFit { z, .. }| z.abs()).fold(*maximum, f64::max);
            }
            Ok(())
        })?;
        Ok(maxima)
    }

    fn for_each_panel(
        &self,
        mut work: impl FnMut(&mut Panel, Range<usize>) -> Result<()>,
    ) -> Result<()> {
        require_length("tested", self.tested.len(), self.x.n_columns())?;
        let mut panel = Panel::new(self.x.n_patients());
        for (tested, first) in self.tested.chunks(PANEL_WIDTH).zip((0..).step_by(PANEL_WIDTH)) {
            panel.load(&self.x, first);
            for lane in (0..tested.len()).filter(|&lane| !tested[lane]) {
                panel.rows_mut().iter_mut().for_each(|row| row[lane] = 0.0);
            }
            work(&mut panel, first..first + tested.len())?;
        }
        Ok(())
    }
}

/// A basis for the covariates, once each stratum's mean is taken off.
fn orthonormal_within_strata(covariates: &[&[f64]], outcome: &Outcome) -> Vec<Vec<f64>> {
    let mut basis: Vec<Vec<f64>> = Vec::new();
    for covariate in covariates {
        let mut direction = covariate.to_vec();
        for rows in outcome.strata() {
            let mean = direction[rows.clone()].iter().sum::<f64>() / rows.len() as f64;
            direction[rows].iter_mut().for_each(|value| *value -= mean);
        }
        for earlier in &basis {
            let overlap = dot(earlier, &direction);
            add_columns(&mut direction, &[(-overlap, earlier)]);
        }
        let norm = dot(&direction, &direction).sqrt();
        if norm > 1e-8 {
            basis.push(direction.iter().map(|value| value / norm).collect());
        }
    }
    basis
}

fn project_out(panel: &mut Panel, patients: &[usize], direction: &[f64]) {
    let mut overlaps = [0.0; PANEL_WIDTH];
    for (&patient, along) in patients.iter().zip(direction) {
        overlaps
            .iter_mut()
            .zip(&panel.rows()[patient])
            .for_each(|(sum, value)| *sum += along * value);
    }
    for (&patient, along) in patients.iter().zip(direction) {
        let row = &mut panel.rows_mut()[patient];
        row.iter_mut().zip(overlaps).for_each(|(value, overlap)| *value -= along * overlap);
    }
}
