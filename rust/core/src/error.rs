//! Everything that can go wrong, as values.

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("{what} has {found} entries where {expected} are needed.")]
    Length { what: &'static str, expected: usize, found: usize },
    #[error("{0}")]
    Invalid(&'static str),
    #[error("Row {patient}, column {column} is missing, infinite or beyond 1e100.")]
    NotFinite { patient: usize, column: usize },
    #[error("Interrupted.")]
    Interrupted,
}

pub(crate) fn require(holds: bool, message: &'static str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Invalid(message)) }
}

pub(crate) fn require_length(what: &'static str, found: usize, expected: usize) -> Result<()> {
    if found == expected { Ok(()) } else { Err(Error::Length { what, expected, found }) }
}
