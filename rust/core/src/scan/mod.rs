//! Genome-wide scans: one small model for each gene.

mod adjusted;
mod cox;
mod univariate;

pub use cox::{GeneFit, cox_scan};
