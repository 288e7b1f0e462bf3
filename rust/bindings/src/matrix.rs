//! Jobs on the matrix alone.

use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use riskset_core::profile::{self, Profile};

use crate::convert::{MatrixArgument, Vector, to_python_error};
use crate::job::Job;

#[pyfunction]
pub fn weighted_sum<'py>(
    py: Python<'py>,
    x: MatrixArgument,
    columns: Vec<usize>,
    coefs: Vec<f64>,
) -> PyResult<Vector<'py>> {
    let x = x.view();
    Ok(py.detach(|| x.weighted_sum(&columns, &coefs)).map_err(to_python_error)?.into_pyarray(py))
}

#[pyfunction]
pub fn profile_genes<'py>(
    py: Python<'py>,
    x: MatrixArgument,
    job: Job,
) -> PyResult<[Vector<'py>; 3]> {
    let x = x.view();
    let profiles = job.run(|monitor| profile::profile_genes(&x, monitor))?;
    let fields: [fn(&Profile) -> f64; 3] = [|p| p.missing, |p| p.expressed, |p| p.median];
    Ok(fields.map(|field| PyArray1::from_iter(py, profiles.iter().map(field))))
}
