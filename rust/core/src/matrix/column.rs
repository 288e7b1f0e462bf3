//! One gene: where its values lie, and those values scaled.

use pulp::Simd;

use crate::cox::Status;
use crate::linalg::Vector;
use crate::simd::{Lanes, arch};

/// Where a gene's values lie.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Extent {
    pub mean: f64,
    pub low: f64,
    pub high: f64,
}

impl Extent {
    /// Beyond this, squares and sums could overflow.
    const LARGEST: f64 = 1e100;

    /// The unweighted extent of some values.
    pub fn of(values: impl Iterator<Item = f64>) -> Self {
        let (mut count, mut sum, mut low, mut high) = (0.0, 0.0, f64::MAX, f64::MIN);
        for value in values {
            count += 1.0;
            sum += value;
            low = if value < low { value } else { low };
            high = if value > high { value } else { high };
        }
        Self { mean: sum / count, low, high }
    }

    pub fn is_finite(self) -> bool {
        self.mean.is_finite() && self.magnitude() <= Self::LARGEST
    }

    /// Whether the values differ by no more than rounding leaves behind.
    pub fn is_constant(self) -> bool {
        self.high - self.low <= 1e-11 * self.magnitude().max(1.0)
    }

    /// Why the gene cannot be used, if it cannot.
    pub fn fault(self) -> Option<Status> {
        if self.is_finite() {
            self.is_constant().then_some(Status::Constant)
        } else {
            Some(Status::Missing)
        }
    }

    /// The largest deviation from the mean.
    pub fn radius(self) -> f64 {
        (self.high - self.mean).max(self.mean - self.low)
    }

    /// The factor that takes deviations from the mean into [-1, 1]; 0 for a gene with a fault.
    pub fn gain(self) -> f64 {
        if self.fault().is_none() { self.radius().recip() } else { 0.0 }
    }

    fn magnitude(self) -> f64 {
        self.high.max(-self.low)
    }
}

/// One gene in risk-set order, as `(x - extent.mean) * extent.gain()`.
#[derive(Debug, Clone)]
pub(crate) struct Column {
    pub values: Vector,
    pub extent: Extent,
}

impl Column {
    pub fn new(mut values: Vector, extent: Extent) -> Self {
        let gain = extent.gain();
        values.iter_mut().for_each(|value| *value = (*value - extent.mean) * gain);
        Self { values, extent }
    }

    /// The weighted population standard deviation of `values`, unless the gene is constant among
    /// the rows of positive weight.
    pub fn spread(&self, weights: &[f64]) -> Option<f64> {
        let (low, high, spread) = weighted_spread(&self.values, weights);
        let unscaled = |value: f64| self.extent.mean + value * self.extent.radius();
        let present = Extent { low: unscaled(low), high: unscaled(high), ..self.extent };
        (!present.is_constant() && spread > 0.0).then_some(spread)
    }

    pub fn slices(columns: &[Self]) -> Vec<&[f64]> {
        columns.iter().map(|column| &column.values[..]).collect()
    }
}

/// The lowest and highest value of positive weight, and the standard deviation.
#[pulp::with_simd(weighted_spread = arch())]
#[inline(always)]
fn weighted_spread_with<'a, S: Simd>(
    simd: S,
    values: &'a [f64],
    weights: &'a [f64],
) -> (f64, f64, f64) {
    let zero = Lanes::splat(simd, 0.0);
    let (mut total, mut sum, mut squares) = (zero, zero, zero);
    let (mut low, mut high) = (zero.filled(f64::MAX), zero.filled(f64::MIN));
    let registers = || values.chunks(Lanes::<S>::COUNT).zip(weights.chunks(Lanes::<S>::COUNT));
    for (value, weight) in registers() {
        let (value, weight) = (Lanes::load_partial(simd, value), Lanes::load_partial(simd, weight));
        total += weight;
        sum += weight * value;
        low = Lanes::select(weight.exceeds(zero), low.min(value), low);
        high = Lanes::select(weight.exceeds(zero), high.max(value), high);
    }
    let mean = sum.sum() / total.sum();
    for (value, weight) in registers() {
        let deviation = Lanes::load_partial(simd, value) - mean;
        squares += Lanes::load_partial(simd, weight) * deviation * deviation;
    }
    (
        low.as_slice().iter().copied().fold(f64::MAX, f64::min),
        high.as_slice().iter().copied().fold(f64::MIN, f64::max),
        (squares.sum() / total.sum()).sqrt(),
    )
}
