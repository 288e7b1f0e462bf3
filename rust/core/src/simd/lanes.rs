//! One SIMD register of floats, with operators.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};
use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};

use pulp::Simd;

use super::Real;

#[derive(Clone, Copy)]
pub struct Lanes<S: Simd, T: Real = f64> {
    simd: S,
    register: T::Register<S>,
}

impl<S: Simd, T: Real> Lanes<S, T> {
    pub const COUNT: usize = size_of::<T::Register<S>>() / size_of::<T>();

    #[inline(always)]
    pub fn splat(simd: S, value: f64) -> Self {
        Self { simd, register: T::splat(simd, T::round_from(value)) }
    }

    /// The first [`Self::COUNT`] values.
    #[inline(always)]
    pub fn load(simd: S, values: &[T]) -> Self {
        let register = bytemuck::pod_read_unaligned(bytemuck::cast_slice(&values[..Self::COUNT]));
        Self { simd, register }
    }

    #[inline(always)]
    pub fn as_slice(&self) -> &[T] {
        bytemuck::cast_slice(std::slice::from_ref(&self.register))
    }

    #[inline(always)]
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(std::slice::from_mut(&mut self.register))
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> f64 {
        self.as_slice()[lane].into()
    }

    /// `value` in every lane of a register like this one.
    #[inline(always)]
    pub fn filled(self, value: f64) -> Self {
        Self::splat(self.simd, value)
    }

    /// `self * factor + addend`, fused where the processor can.
    #[inline(always)]
    pub fn mul_add(self, factor: Self, addend: Self) -> Self {
        self.with(T::mul_add(self.simd, self.register, factor.register, addend.register))
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        self.with(T::min(self.simd, self.register, other.register))
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        self.with(T::max(self.simd, self.register, other.register))
    }

    #[inline(always)]
    pub fn clamp(self, low: f64, high: f64) -> Self {
        self.max(self.filled(low)).min(self.filled(high))
    }

    /// False in a lane where either is NaN.
    #[inline(always)]
    pub fn exceeds(self, other: Self) -> T::Mask<S> {
        T::exceeds(self.simd, self.register, other.register)
    }

    #[inline(always)]
    pub fn select(mask: T::Mask<S>, if_true: Self, if_false: Self) -> Self {
        if_true.with(T::select(if_true.simd, mask, if_true.register, if_false.register))
    }

    #[inline(always)]
    pub fn sum(self) -> f64 {
        T::sum(self.simd, self.register).into()
    }

    #[inline(always)]
    pub fn least(self) -> f64 {
        T::least(self.simd, self.register).into()
    }

    #[inline(always)]
    pub fn greatest(self) -> f64 {
        T::greatest(self.simd, self.register).into()
    }

    #[inline(always)]
    fn with(self, register: T::Register<S>) -> Self {
        Self { register, ..self }
    }
}

impl<S: Simd> Lanes<S> {
    /// As many values as fit, then zeros.
    #[inline(always)]
    pub fn load_partial(simd: S, values: &[f64]) -> Self {
        Self { simd, register: simd.partial_load_f64s(values) }
    }

    /// The exponential to within 2 ulp for arguments in [-708, 709], and exactly 0 at -709.
    /// Other arguments give nonsense.
    #[inline(always)]
    pub fn exp(self) -> Self {
        // ln 2 in two parts; the first has trailing zeros, so its multiples are exact.
        const LN_2_HIGH: f64 = 0.693_147_180_369_123_8;
        const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;
        // Adding this rounds to an integer and leaves it, as a biased exponent, in the low bits.
        const ROUNDER: f64 = (3u64 << 51) as f64 + 1023.0;
        const TAYLOR: [f64; 13] = {
            let mut terms = [1.0; 13];
            let mut k = 1;
            while k < terms.len() {
                terms[k] = terms[k - 1] / k as f64;
                k += 1;
            }
            terms
        };

        let mut power = self.mul_add(self.filled(LOG2_E), self.filled(ROUNDER));
        let exponent = power - self.filled(ROUNDER);
        let rest = exponent.mul_add(self.filled(-LN_2_HIGH), self);
        let rest = exponent.mul_add(self.filled(-LN_2_LOW), rest);
        let mut series = self.filled(TAYLOR[12]);
        for k in (0..12).rev() {
            series = series.mul_add(rest, self.filled(TAYLOR[k]));
        }
        for lane in power.as_mut_slice() {
            *lane = f64::from_bits(lane.to_bits() << 52);
        }
        series * power
    }

    /// The natural logarithm of positive, normal numbers. Other arguments give nonsense.
    #[inline(always)]
    pub fn ln(self) -> Self {
        // Split off a power of two that leaves a mantissa near 1, where atanh's series is quick.
        let (mut mantissa, mut exponent) = (self, self);
        for (value, power) in mantissa.as_mut_slice().iter_mut().zip(exponent.as_mut_slice()) {
            let shift = (value.to_bits().wrapping_sub(FRAC_1_SQRT_2.to_bits()) as i64) >> 52;
            *value = f64::from_bits(value.to_bits().wrapping_sub((shift << 52) as u64));
            *power = f64::from(shift as i32);
        }
        let ratio = (mantissa - 1.0) / (mantissa + 1.0);
        let mut series = self.filled(0.0);
        for k in (0..10).rev() {
            series = series.mul_add(ratio * ratio, self.filled(2.0 / f64::from(2 * k + 1)));
        }
        series.mul_add(ratio, exponent * LN_2)
    }

    /// The exponential, or NaN where sums of its products could overflow or lose precision.
    #[inline(always)]
    pub fn exp_or_nan(self) -> Self {
        let is_extreme = (self * self).exceeds(self.filled(500.0 * 500.0));
        Self::select(is_extreme, self.filled(f64::NAN), self.exp())
    }
}

macro_rules! operator {
    ($name:ident, $method:ident $(, $assign:ident, $assign_method:ident)?) => {
        impl<S: Simd, T: Real> $name for Lanes<S, T> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.with(T::$method(self.simd, self.register, other.register))
            }
        }
        impl<S: Simd, T: Real> $name<f64> for Lanes<S, T> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: f64) -> Self {
                self.$method(self.filled(other))
            }
        }
        $(impl<S: Simd, T: Real> $assign for Lanes<S, T> {
            #[inline(always)]
            fn $assign_method(&mut self, other: Self) {
                *self = self.$method(other);
            }
        })?
    };
}

operator!(Add, add, AddAssign, add_assign);
operator!(Sub, sub, SubAssign, sub_assign);
operator!(Mul, mul);
operator!(Div, div);

impl<S: Simd, T: Real> Neg for Lanes<S, T> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        self.with(T::neg(self.simd, self.register))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ln_matches_the_standard_library() {
        for value in (-7000..7000).map(|k| (f64::from(k) * 0.1003).exp()) {
            let found = Lanes::<_>::splat(pulp::Scalar, value).ln().sum();
            assert!((found - value.ln()).abs() <= 3.0 * f64::EPSILON * value.ln().abs(), "{value}");
        }
    }
}
