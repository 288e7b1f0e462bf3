//! Arguments and errors, between Python and the core.

use numpy::{Element, PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::exceptions::{PyKeyboardInterrupt, PyValueError};
use pyo3::prelude::*;
use riskset_core::cox::{Status, Ties};
use riskset_core::{Error, FollowUp, Matrix};

pub type Vector<'py, T = f64> = Bound<'py, PyArray1<T>>;

pyo3::create_exception!(
    riskset._core,
    NotFiniteError,
    PyValueError,
    "A cell of X is unusable. The arguments are its row and column, for Python to name."
);

pub fn to_python_error(error: Error) -> PyErr {
    match error {
        Error::NotFinite { patient, column } => NotFiniteError::new_err((patient, column)),
        Error::Interrupted => PyKeyboardInterrupt::new_err(()),
        other => PyValueError::new_err(other.to_string()),
    }
}

/// Borrowed with its strides, so either memory order is read in place.
#[derive(FromPyObject)]
pub enum MatrixArgument<'py> {
    F64(PyReadonlyArray2<'py, f64>),
    F32(PyReadonlyArray2<'py, f32>),
}

impl MatrixArgument<'_> {
    pub fn view(&self) -> Matrix<'_> {
        match self {
            Self::F64(array) => Matrix::F64(array.as_array()),
            Self::F32(array) => Matrix::F32(array.as_array()),
        }
    }
}

pub fn optional_slice<'a, T: Element>(
    array: &'a Option<PyReadonlyArray1<T>>,
) -> PyResult<Option<&'a [T]>> {
    Ok(array.as_ref().map(PyReadonlyArray1::as_slice).transpose()?)
}

pub fn parse_ties(name: &Bound<PyAny>) -> PyResult<Ties> {
    match name.extract() {
        Ok("efron") => Ok(Ties::Efron),
        Ok("breslow") => Ok(Ties::Breslow),
        _ => {
            Err(PyValueError::new_err(format!("ties must be 'efron' or 'breslow', not {name:?}.")))
        }
    }
}

pub fn status_names(
    py: Python<'_>,
    statuses: impl Iterator<Item = Status>,
) -> Vector<'_, Py<PyAny>> {
    let name = |status| match status {
        Status::Ok => pyo3::intern!(py, "ok"),
        Status::Constant => pyo3::intern!(py, "constant"),
        Status::Collinear => pyo3::intern!(py, "collinear"),
        Status::Monotone => pyo3::intern!(py, "monotone"),
        Status::NotConverged => pyo3::intern!(py, "not_converged"),
        Status::Missing => pyo3::intern!(py, "missing"),
        Status::NoCut => pyo3::intern!(py, "no_cut"),
    };
    PyArray1::from_iter(py, statuses.map(|status| name(status).clone().into_any().unbind()))
}

#[pyclass(frozen, module = "riskset._core")]
pub struct Outcome(pub riskset_core::Outcome);

#[pymethods]
impl Outcome {
    #[new]
    #[pyo3(signature = (time, event, weight=None, stratum=None, offset=None))]
    fn new(
        py: Python,
        time: PyReadonlyArray1<f64>,
        event: PyReadonlyArray1<bool>,
        weight: Option<PyReadonlyArray1<f64>>,
        stratum: Option<PyReadonlyArray1<u32>>,
        offset: Option<PyReadonlyArray1<f64>>,
    ) -> PyResult<Self> {
        let follow_up = FollowUp {
            time: time.as_slice()?,
            event: event.as_slice()?,
            weight: optional_slice(&weight)?,
            stratum: optional_slice(&stratum)?,
            offset: optional_slice(&offset)?,
        };
        py.detach(|| riskset_core::Outcome::new(follow_up)).map(Self).map_err(to_python_error)
    }
}
