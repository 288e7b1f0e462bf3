//! Cut-points.

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use riskset_core::cox::Ties;
use riskset_core::cutpoint::{self, Cut, CutFit, Stability};

use crate::convert::{MatrixArgument, Outcome, Vector, parse_ties, status_names, to_python_error};
use crate::job::Job;

/// The cut and its statistic.
#[pyfunction]
pub fn best_cut(
    py: Python,
    values: PyReadonlyArray1<f64>,
    outcome: &Outcome,
    min_fraction: f64,
) -> PyResult<Option<(f64, f64)>> {
    let values = values.as_slice()?;
    let cut = py.detach(|| cutpoint::best_cut(values, &outcome.0, min_fraction));
    Ok(cut.map_err(to_python_error)?.map(|cut| (cut.value, cut.chi2)))
}

#[derive(IntoPyObject)]
pub struct CutpointScan<'py> {
    cutpoint: Vector<'py>,
    n_low: Vector<'py>,
    chi2: Vector<'py>,
    p: Vector<'py>,
    log_hazard_ratio: Vector<'py>,
    status: Vector<'py, Py<PyAny>>,
}

#[pyfunction]
pub fn cutpoint_scan<'py>(
    py: Python<'py>,
    x: MatrixArgument,
    outcome: &Outcome,
    min_fraction: f64,
    #[pyo3(from_py_with = parse_ties)] ties: Ties,
    job: Job,
) -> PyResult<CutpointScan<'py>> {
    let x = x.view();
    let fits =
        job.run(|monitor| cutpoint::cutpoint_scan(&x, &outcome.0, min_fraction, ties, monitor))?;
    let column = |field: fn(&CutFit) -> f64| PyArray1::from_iter(py, fits.iter().map(field));
    let of_cut = |field: fn(Cut) -> f64| {
        PyArray1::from_iter(py, fits.iter().map(|fit| fit.cut.map_or(f64::NAN, field)))
    };
    Ok(CutpointScan {
        cutpoint: of_cut(|cut| cut.value),
        n_low: of_cut(|cut| cut.n_low as f64),
        chi2: of_cut(|cut| cut.chi2),
        p: column(|fit| fit.p),
        log_hazard_ratio: column(|fit| fit.log_hazard_ratio),
        status: status_names(py, fits.iter().map(|fit| fit.status)),
    })
}

#[derive(IntoPyObject)]
pub struct Stabilities<'py> {
    cutpoint_low: Vector<'py>,
    cutpoint_high: Vector<'py>,
    same_direction: Vector<'py>,
    hazard_ratio_oob: Vector<'py>,
    n_resamples: Vector<'py, i64>,
}

#[pyfunction]
pub fn cutpoint_bootstrap<'py>(
    py: Python<'py>,
    x: MatrixArgument,
    outcome: &Outcome,
    min_fraction: f64,
    seed: u64,
    count: usize,
    job: Job,
) -> PyResult<Stabilities<'py>> {
    let x = x.view();
    let genes = job.run(|monitor| {
        cutpoint::bootstrap_scan(&x, &outcome.0, min_fraction, seed, count, monitor)
    })?;
    let column = |field: fn(&Stability) -> f64| PyArray1::from_iter(py, genes.iter().map(field));
    Ok(Stabilities {
        cutpoint_low: column(|gene| gene.low),
        cutpoint_high: column(|gene| gene.high),
        same_direction: column(|gene| gene.same_direction),
        hazard_ratio_oob: column(|gene| gene.hazard_ratio_out_of_bag),
        n_resamples: PyArray1::from_iter(py, genes.iter().map(|gene| gene.n_resamples as i64)),
    })
}

#[pyfunction]
pub fn bootstrap_cuts<'py>(
    py: Python<'py>,
    values: PyReadonlyArray1<f64>,
    outcome: &Outcome,
    min_fraction: f64,
    seed: u64,
    count: usize,
    job: Job,
) -> PyResult<Vector<'py>> {
    let values = values.as_slice()?;
    let cuts = job.run(|monitor| {
        cutpoint::bootstrap_cuts(values, &outcome.0, min_fraction, seed, count, monitor)
    })?;
    Ok(cuts.into_pyarray(py))
}

#[pyfunction]
pub fn cutpoint_maxima<'py>(
    py: Python<'py>,
    x: MatrixArgument,
    outcome: &Outcome,
    min_fraction: f64,
    seed: u64,
    replicates: (usize, usize),
    job: Job,
) -> PyResult<Vector<'py>> {
    let (x, range) = (x.view(), replicates.0..replicates.1);
    let maxima = job.run(|monitor| {
        cutpoint::permuted_maxima(&x, &outcome.0, min_fraction, seed, range, monitor)
    })?;
    Ok(maxima.into_pyarray(py))
}
