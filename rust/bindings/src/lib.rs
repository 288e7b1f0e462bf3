//! `riskset._core`: arrays in, errors out. `python/riskset/_core.pyi` describes this surface.

mod convert;
mod cox;
mod cutpoint;
mod job;
mod matrix;
mod metrics;
mod path;
mod resample;

#[pyo3::pymodule]
mod _core {
    #[pymodule_export]
    use crate::convert::{NotFiniteError, Outcome};
    #[pymodule_export]
    use crate::cox::{
        baseline_hazard, cox_bootstrap, cox_derivatives, cox_fit, cox_maxima, cox_scan,
    };
    #[pymodule_export]
    use crate::cutpoint::{
        best_cut, bootstrap_cuts, cutpoint_bootstrap, cutpoint_maxima, cutpoint_scan,
    };
    #[pymodule_export]
    use crate::matrix::{profile_genes, weighted_sum};
    #[pymodule_export]
    use crate::metrics::{count_pairs, life_table};
    #[pymodule_export]
    use crate::path::{Sketch, cox_path, tune_cox_path};
    #[pymodule_export]
    use crate::resample::{bootstrap_copies, shuffled};

    #[pymodule_export]
    #[allow(non_upper_case_globals)]
    const __version__: &str = env!("CARGO_PKG_VERSION");

    #[pyo3::pyfunction]
    fn instruction_set() -> &'static str {
        riskset_core::simd::instruction_set()
    }
}
