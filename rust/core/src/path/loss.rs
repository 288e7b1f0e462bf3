//! What the path solver needs to know of a likelihood.

use crate::cox::{Likelihood, RiskSets};

/// A log likelihood that is concave in the linear predictor, and does not change when a
/// constant is added to it. A model with an intercept qualifies by maximising over it.
///
/// The solver minimises minus this likelihood over the total weight.
pub(super) trait Loss: Send + Sync {
    type Point: Point;

    /// Case weights by row; 0 for the patients that a fold leaves out.
    fn weights(&self) -> &[f64];
    fn evaluate(&self, predictor: &[f64]) -> Self::Point;
    /// Writes the product of minus the Hessian with `vector`.
    fn information_times(&self, at: &Self::Point, vector: &[f64], product: &mut [f64]);
}

/// The likelihood at one predictor.
pub(super) trait Point: Clone + Send + Sync {
    fn value(&self) -> f64;
    fn gradient(&self) -> &[f64];
}

pub(super) struct CoxLoss(RiskSets);

impl CoxLoss {
    pub fn new(sets: RiskSets) -> Self {
        Self(sets)
    }
}

impl Loss for CoxLoss {
    type Point = Likelihood;

    fn weights(&self) -> &[f64] {
        &self.0.weight
    }

    fn evaluate(&self, predictor: &[f64]) -> Likelihood {
        Likelihood::new(&self.0, predictor)
    }

    fn information_times(&self, at: &Likelihood, vector: &[f64], product: &mut [f64]) {
        at.information_times(&self.0, vector, product);
    }
}

impl Point for Likelihood {
    fn value(&self) -> f64 {
        self.value
    }

    fn gradient(&self) -> &[f64] {
        &self.residual
    }
}
