//! The best log-rank cut of each gene, its p-value, and its bootstrap.
//!
//! Cuts fall between distinct values, and leave a least share of the patients on each side.
//! [`kernel`] scores all of them in O(n log n); everything else here is built on it.

mod bootstrap;
mod kernel;
mod null;
mod ranking;
mod scan;

pub use bootstrap::{Stability, bootstrap_cuts, bootstrap_scan};
pub use scan::{Cut, CutFit, best_cut, cutpoint_scan, permuted_maxima};
