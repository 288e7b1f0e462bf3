//! The one source of randomness.
//!
//! Every replicate has a stream of its own, so it is the same whoever computes it and when.

use rand_xoshiro::rand_core::{Rng, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};

pub struct Stream(Xoshiro256PlusPlus);

impl Stream {
    pub fn new(seed: u64, stream: u64) -> Self {
        // Scrambled first, so that neighbouring seeds do not share streams.
        let scrambled = SplitMix64::seed_from_u64(seed).next_u64();
        Self(Xoshiro256PlusPlus::seed_from_u64(scrambled ^ stream))
    }

    /// A random order of `0..len`.
    pub fn shuffled(&mut self, len: usize) -> Vec<usize> {
        let mut order: Vec<usize> = (0..len).collect();
        for last in (1..len).rev() {
            order.swap(last, self.below(last + 1));
        }
        order
    }

    /// Uniform to within `bound / 2^64`.
    fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.0.next_u64()) * bound as u128) >> 64) as usize
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    #[test]
    fn every_order_is_equally_likely_across_streams() {
        let mut counts = HashMap::new();
        for stream in 0..24_000 {
            *counts.entry(Stream::new(7, stream).shuffled(4)).or_insert(0.0) += 1.0;
        }
        let chi_square: f64 = counts.values().map(|n: &f64| (n - 1000.0).powi(2) / 1000.0).sum();
        assert_eq!(counts.len(), 24);
        // The 99.9th percentile with 23 degrees of freedom.
        assert!(chi_square < 49.7, "{chi_square}");
    }
}
