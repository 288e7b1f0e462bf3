//! `riskset._core`: arrays in, errors out. `python/riskset/_core.pyi` describes this surface.

mod convert;
mod cox;
mod job;
mod matrix;
mod metrics;
mod path;

#[pyo3::pymodule]
mod _core {
    #[pymodule_export]
    use crate::convert::{NotFiniteError, Outcome};
    #[pymodule_export]
    use crate::cox::{baseline_hazard, cox_derivatives, cox_fit, cox_scan};
    #[pymodule_export]
    use crate::matrix::{profile_genes, weighted_sum};
    #[pymodule_export]
    use crate::metrics::{count_pairs, life_table};
    #[pymodule_export]
    use crate::path::{Sketch, cox_path, tune_cox_path};

    #[pymodule_export]
    #[allow(non_upper_case_globals)]
    const __version__: &str = env!("CARGO_PKG_VERSION");

    #[pyo3::pyfunction]
    fn shuffled(
        py: pyo3::Python<'_>,
        len: usize,
        seed: u64,
        stream: u64,
    ) -> crate::convert::Vector<'_, usize> {
        numpy::PyArray1::from_vec(
            py,
            riskset_core::resample::Stream::new(seed, stream).shuffled(len),
        )
    }

    #[pyo3::pyfunction]
    fn instruction_set() -> &'static str {
        riskset_core::simd::instruction_set()
    }
}
