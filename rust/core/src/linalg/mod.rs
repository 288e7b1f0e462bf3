//! Dense linear algebra on columns that are stored apart, so that a solver can add and drop
//! them without moving the others.

mod cholesky;
mod vector;

pub use cholesky::Cholesky;
pub use vector::{Vector, add_columns, dot, dots, exp_in_place, symmetric_cross, zeros};
