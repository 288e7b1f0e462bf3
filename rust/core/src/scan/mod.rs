//! One Cox model for each gene.

mod adjusted;
mod cox;
mod ratio;
mod resampled;
mod univariate;

pub(crate) use cox::NullModel;
pub use cox::{GeneFit, cox_scan};
pub use resampled::Replicates;
