//! The Cox model: risk sets, the partial likelihood, and its unpenalised maximum.

mod likelihood;
mod model;
pub(crate) mod newton;
mod risk_sets;

pub(crate) use likelihood::Likelihood;
pub use model::{BaselineHazard, Derivatives, Model, baseline_hazard, derivatives, fit};
pub use newton::Status;
pub use risk_sets::Ties;
pub(crate) use risk_sets::{RiskSets, RiskSums, Term};
