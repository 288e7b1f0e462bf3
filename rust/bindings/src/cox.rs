//! The Cox model and the scan.

use numpy::{IntoPyArray, PyArray1, PyArray2, PyReadonlyArray1};
use pyo3::prelude::*;
use riskset_core::cox::{self, Ties};
use riskset_core::scan::{self, GeneFit, Replicates};

use crate::convert::{
    MatrixArgument, Outcome, Vector, optional_slice, parse_ties, status_names, to_python_error,
};
use crate::job::Job;

#[pyfunction]
pub fn cox_derivatives<'py>(
    py: Python<'py>,
    x: MatrixArgument,
    outcome: &Outcome,
    #[pyo3(from_py_with = parse_ties)] ties: Ties,
    coef: PyReadonlyArray1<f64>,
    time_factor: Option<PyReadonlyArray1<f64>>,
    job: Job,
) -> PyResult<(f64, Vector<'py>, Bound<'py, PyArray2<f64>>)> {
    let (x, coef, factor) = (x.view(), coef.as_slice()?, optional_slice(&time_factor)?);
    let found = job.run(|monitor| cox::derivatives(&x, &outcome.0, ties, coef, factor, monitor))?;
    Ok((found.log_likelihood, found.gradient.into_pyarray(py), found.hessian.into_pyarray(py)))
}

#[derive(IntoPyObject)]
pub struct CoxFit<'py> {
    coef: Vector<'py>,
    status: Vector<'py, Py<PyAny>>,
    covariance: Bound<'py, PyArray2<f64>>,
    log_likelihood: f64,
    null_log_likelihood: f64,
    score_statistic: f64,
    iterations: usize,
}

#[pyfunction]
pub fn cox_fit<'py>(
    py: Python<'py>,
    x: MatrixArgument,
    outcome: &Outcome,
    #[pyo3(from_py_with = parse_ties)] ties: Ties,
    job: Job,
) -> PyResult<CoxFit<'py>> {
    let x = x.view();
    let model = job.run(|monitor| cox::fit(&x, &outcome.0, ties, monitor))?;
    Ok(CoxFit {
        coef: model.coef.into_pyarray(py),
        status: status_names(py, model.status.into_iter()),
        covariance: model.covariance.into_pyarray(py),
        log_likelihood: model.log_likelihood,
        null_log_likelihood: model.null_log_likelihood,
        score_statistic: model.score_statistic,
        iterations: model.iterations,
    })
}

#[pyfunction]
pub fn baseline_hazard<'py>(
    py: Python<'py>,
    outcome: &Outcome,
    #[pyo3(from_py_with = parse_ties)] ties: Ties,
    risk: PyReadonlyArray1<f64>,
) -> PyResult<(Vector<'py, u32>, Vector<'py>, Vector<'py>)> {
    let risk = risk.as_slice()?;
    let cox::BaselineHazard { stratum, time, log_jump } =
        py.detach(|| cox::baseline_hazard(&outcome.0, ties, risk)).map_err(to_python_error)?;
    Ok((stratum.into_pyarray(py), time.into_pyarray(py), log_jump.into_pyarray(py)))
}

#[derive(IntoPyObject)]
pub struct CoxScan<'py> {
    coef: Vector<'py>,
    se: Vector<'py>,
    z: Vector<'py>,
    z_score: Vector<'py>,
    ratio: Vector<'py>,
    status: Vector<'py, Py<PyAny>>,
}

#[pyfunction]
pub fn cox_scan<'py>(
    py: Python<'py>,
    x: MatrixArgument,
    covariates: MatrixArgument,
    outcome: &Outcome,
    #[pyo3(from_py_with = parse_ties)] ties: Ties,
    job: Job,
) -> PyResult<CoxScan<'py>> {
    let (x, covariates) = (x.view(), covariates.view());
    let fits = job.run(|monitor| scan::cox_scan(&x, &covariates, &outcome.0, ties, monitor))?;
    let column = |field: fn(&GeneFit) -> f64| PyArray1::from_iter(py, fits.iter().map(field));
    Ok(CoxScan {
        coef: column(|fit| fit.coef),
        se: column(|fit| fit.se),
        z: column(|fit| fit.z),
        z_score: column(|fit| fit.z_score),
        ratio: column(|fit| fit.ratio),
        status: status_names(py, fits.iter().map(|fit| fit.status)),
    })
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct ScanReplicates<'py> {
    x: MatrixArgument<'py>,
    covariates: MatrixArgument<'py>,
    outcome: Bound<'py, Outcome>,
    #[pyo3(from_py_with = parse_ties)]
    ties: Ties,
    tested: PyReadonlyArray1<'py, bool>,
    seed: u64,
    start: usize,
    stop: usize,
}

impl ScanReplicates<'_> {
    fn borrow(&self) -> PyResult<Replicates<'_>> {
        Ok(Replicates {
            x: self.x.view(),
            covariates: self.covariates.view(),
            outcome: &self.outcome.get().0,
            ties: self.ties,
            tested: self.tested.as_slice()?,
            seed: self.seed,
            range: self.start..self.stop,
        })
    }
}

#[pyfunction]
pub fn cox_bootstrap<'py>(
    py: Python<'py>,
    replicates: ScanReplicates,
    job: Job,
) -> PyResult<[Bound<'py, PyArray2<f64>>; 2]> {
    let replicates = replicates.borrow()?;
    Ok(job.run(|monitor| replicates.bootstrap(monitor))?.map(|values| values.into_pyarray(py)))
}

#[pyfunction]
pub fn cox_maxima<'py>(
    py: Python<'py>,
    replicates: ScanReplicates,
    job: Job,
) -> PyResult<Vector<'py>> {
    let replicates = replicates.borrow()?;
    Ok(job.run(|monitor| replicates.permuted_maxima(monitor))?.into_pyarray(py))
}
