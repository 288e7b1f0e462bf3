//! SIMD kernels on slices.

use std::array::from_fn;

use faer::Mat;
use pulp::Simd;

use crate::simd::{Buffer, Lanes, arch, buffer};
use crate::{Monitor, Result};

pub type Vector = Buffer<f64>;

pub fn zeros(len: usize) -> Vector {
    buffer(len, 0.0)
}

/// The dot product of each of `left` with each of `right`; every load feeds several products.
#[inline(always)]
pub(super) fn dot_block<S: Simd, const L: usize, const R: usize>(
    simd: S,
    left: [&[f64]; L],
    right: [&[f64]; R],
) -> [[f64; R]; L] {
    let len = right[0].len();
    let whole = len - len % Lanes::<S>::COUNT;
    let zero = Lanes::splat(simd, 0.0);
    let mut sums = [[zero; R]; L];
    let (mut a, mut b) = ([zero; L], [zero; R]);
    macro_rules! accumulate {
        ($load:ident, $at:expr) => {
            for l in 0..L {
                a[l] = Lanes::$load(simd, &left[l][..len][$at..]);
            }
            for r in 0..R {
                b[r] = Lanes::$load(simd, &right[r][..len][$at..]);
                for l in 0..L {
                    sums[l][r] = a[l].mul_add(b[r], sums[l][r]);
                }
            }
        };
    }
    for register in 0..len / Lanes::<S>::COUNT {
        accumulate!(load, register * Lanes::<S>::COUNT);
    }
    if whole < len {
        accumulate!(load_partial, whole);
    }
    let mut totals = [[0.0; R]; L];
    for l in 0..L {
        for r in 0..R {
            totals[l][r] = sums[l][r].sum();
        }
    }
    totals
}

/// A block of exactly `N` items; a short one repeats its last.
#[inline(always)]
fn padded<T: Copy, const N: usize>(items: &[T]) -> [T; N] {
    from_fn(|k| items[k.min(items.len() - 1)])
}

#[pulp::with_simd(dot = arch())]
#[inline(always)]
pub fn dot_with<'a, S: Simd>(simd: S, left: &'a [f64], right: &'a [f64]) -> f64 {
    dot_block(simd, [left], [right])[0][0]
}

/// The dot product of each column with `vector`.
#[pulp::with_simd(dots = arch())]
#[inline(always)]
pub fn dots_with<'a, S: Simd>(simd: S, columns: &'a [&'a [f64]], vector: &'a [f64]) -> Vec<f64> {
    let mut products = Vec::with_capacity(columns.len());
    for block in columns.chunks(6) {
        let sums = dot_block::<S, 6, 1>(simd, padded(block), [vector]);
        products.extend_from_slice(&sums.as_flattened()[..block.len()]);
    }
    products
}

#[pulp::with_simd(cross_tile = arch())]
#[inline(always)]
fn cross_tile_with<'a, S: Simd>(
    simd: S,
    left: &'a [&'a [f64]],
    right: &'a [&'a [f64]],
) -> [[f64; 4]; 3] {
    dot_block(simd, padded(left), padded(right))
}

/// The upper triangle of `Xᵀ A X` from column `first` on, where `apply` multiplies by `A`.
/// Entries below the diagonal are unspecified.
pub fn symmetric_cross(
    columns: &[&[f64]],
    first: usize,
    apply: impl Fn(&[f64], &mut [f64]),
    monitor: &Monitor,
) -> Result<Mat<f64>> {
    let len = columns.first().map_or(0, |column| column.len());
    // As many products as stay in the level-2 cache while the columns stream past.
    let band = (4 + (1 << 14) / len.max(1) * 4).min(64);
    let mut applied = vec![zeros(len); band.min(columns.len() - first)];
    let mut matrix = Mat::zeros(columns.len(), columns.len() - first);
    for start in (first..columns.len()).step_by(band) {
        monitor.check()?;
        let end = columns.len().min(start + band);
        let right: Vec<&[f64]> = (columns[start..end].iter().zip(&mut applied))
            .map(|(column, product)| {
                apply(column, product);
                &product[..]
            })
            .collect();
        for i in (0..end).step_by(3) {
            for j in (start..end).step_by(4).filter(|j| j + 4 > i) {
                let tile = cross_tile(&columns[i..], &right[j - start..]);
                for (i, row) in (i..end).zip(tile) {
                    (j..end).zip(row).for_each(|(j, product)| matrix[(i, j - first)] = product);
                }
            }
        }
    }
    Ok(matrix)
}

/// `target += Σ scale * column`. The compiler vectorises this one by itself.
#[pulp::with_simd(add_columns = arch())]
#[inline(always)]
pub fn add_columns_with<'a, S: Simd>(
    _simd: S,
    target: &'a mut [f64],
    terms: &'a [(f64, &'a [f64])],
) {
    let len = target.len();
    let (blocks, rest) = terms.as_chunks::<4>();
    for &[(a, w), (b, x), (c, y), (d, z)] in blocks {
        let (w, x, y, z) = (&w[..len], &x[..len], &y[..len], &z[..len]);
        for i in 0..len {
            target[i] += (a * w[i] + b * x[i]) + (c * y[i] + d * z[i]);
        }
    }
    for &(scale, column) in rest {
        for (sum, value) in target.iter_mut().zip(column) {
            *sum += scale * value;
        }
    }
}

/// Exponentials that flush to 0 below -708. Arguments must not exceed 709.
#[allow(clippy::needless_lifetimes, reason = "the dispatch macro needs it named")]
#[pulp::with_simd(exp_in_place = arch())]
#[inline(always)]
pub fn exp_in_place_with<'a, S: Simd>(simd: S, values: &'a mut [f64]) {
    let floor = Lanes::splat(simd, -709.0);
    let mut chunks = values.chunks_exact_mut(Lanes::<S>::COUNT);
    for chunk in &mut chunks {
        chunk.copy_from_slice(Lanes::load(simd, chunk).max(floor).exp().as_slice());
    }
    let rest = chunks.into_remainder();
    let result = Lanes::load_partial(simd, rest).max(floor).exp();
    rest.copy_from_slice(&result.as_slice()[..rest.len()]);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wave(len: usize, phase: usize) -> Vec<f64> {
        (0..len).map(|i| ((i * 7 + phase * 13) as f64).sin()).collect()
    }

    #[test]
    fn exp_matches_the_standard_library() {
        let arguments: Vec<f64> =
            (0..=100_002).map(|k| -708.0 + f64::from(k) * 0.014_169).collect();
        let mut values = arguments.clone();
        exp_in_place(&mut values);
        for (argument, value) in arguments.iter().zip(values) {
            assert!((value / argument.exp() - 1.0).abs() <= 3.0 * f64::EPSILON, "{argument}");
        }
    }

    #[test]
    fn exp_underflows_to_zero() {
        let mut values = [-709.0, -1e9, f64::NEG_INFINITY, 0.0];
        exp_in_place(&mut values);
        assert_eq!(values, [0.0, 0.0, 0.0, 1.0]);
    }

    #[test]
    fn products_match_plain_loops_at_every_size() {
        for len in 0..40 {
            let columns: Vec<_> = (0..1 + len % 14).map(|k| wave(len, k)).collect();
            let left: Vec<&[f64]> = columns.iter().map(Vec::as_slice).collect();
            let skipped = left.len() / 3;
            let identity = |column: &[f64], product: &mut [f64]| product.copy_from_slice(column);
            let products = symmetric_cross(&left, skipped, identity, &Monitor::default()).unwrap();
            for r in skipped..left.len() {
                for l in 0..=r {
                    let plain: f64 = left[l].iter().zip(left[r]).map(|(a, b)| a * b).sum();
                    assert!((products[(l, r - skipped)] - plain).abs() < 1e-13);
                    assert!((dots(&left, left[r])[l] - plain).abs() < 1e-13);
                    assert!((dot(left[l], left[r]) - plain).abs() < 1e-13);
                }
            }
            let terms: Vec<_> = left.iter().enumerate().map(|(k, &c)| (k as f64, c)).collect();
            let mut sums = vec![1.0; len];
            add_columns(&mut sums, &terms);
            for (i, sum) in sums.iter().enumerate() {
                let plain: f64 = terms.iter().map(|(scale, column)| scale * column[i]).sum();
                assert!((sum - 1.0 - plain).abs() < 1e-12);
            }
        }
    }
}
