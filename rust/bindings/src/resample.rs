//! Seeded random draws.

use numpy::IntoPyArray;
use pyo3::prelude::*;
use riskset_core::resample::{Purpose, Stream};

use crate::convert::{Outcome, Vector};

#[pyfunction]
pub fn shuffled(
    py: Python<'_>,
    len: usize,
    seed: u64,
    for_folds: bool,
    replicate: usize,
) -> Vector<'_, usize> {
    let purpose = if for_folds { Purpose::Folds } else { Purpose::Permutation };
    Stream::new(seed, purpose, replicate).shuffled(len).into_pyarray(py)
}

#[pyfunction]
pub fn bootstrap_copies<'py>(
    py: Python<'py>,
    outcome: &Outcome,
    seed: u64,
    replicate: usize,
) -> Vector<'py, u32> {
    Stream::new(seed, Purpose::Bootstrap, replicate).bootstrap(&outcome.0).into_pyarray(py)
}
