//! A Cholesky factor that gains and loses variables in quadratic time.

use std::array::from_fn;

use faer::{MatRef, Side};
use pulp::Simd;

use super::vector::{add_columns_with, dot, dot_block};
use crate::simd::arch;

/// The lower triangle `L` of `A = L Lᵀ`.
#[derive(Debug, Clone, Default)]
pub struct Cholesky {
    /// Each column from its diagonal down.
    columns: Vec<Vec<f64>>,
}

impl Cholesky {
    /// Factors a matrix given by its upper triangle, if it is positive definite.
    pub fn new(matrix: MatRef<'_, f64>) -> Option<Self> {
        let factor = matrix.llt(Side::Upper).ok()?;
        let columns = (factor.L().col_iter().enumerate())
            .map(|(k, column)| column.iter().skip(k).copied().collect())
            .collect();
        Some(Self { columns })
    }

    /// Adds a last variable, given its products with the others and then with itself.
    /// Returns false, and changes nothing, unless what is left of its diagonal exceeds `floor`.
    pub fn push(&mut self, products: &[f64], floor: f64) -> bool {
        let (row, pivot) = self.eliminate(products);
        if pivot > floor {
            self.append(row, pivot);
        }
        pivot > floor
    }

    /// As [`Self::push`], but raises the variable's diagonal as far as it must to succeed.
    pub fn push_at_least(&mut self, products: &[f64], floor: f64) {
        let (row, pivot) = self.eliminate(products);
        self.append(row, pivot.abs().max(floor));
    }

    fn eliminate(&self, products: &[f64]) -> (Vec<f64>, f64) {
        let mut row = products[..self.columns.len()].to_vec();
        substitute_forward(&self.columns, &mut row);
        let pivot = products[row.len()] - dot(&row, &row);
        (row, pivot)
    }

    fn append(&mut self, row: Vec<f64>, pivot: f64) {
        self.columns.iter_mut().zip(row).for_each(|(column, entry)| column.push(entry));
        self.columns.push(vec![pivot.sqrt()]);
    }

    pub fn remove(&mut self, index: usize) {
        let mut removed = self.columns.remove(index);
        let (before, after) = self.columns.split_at_mut(index);
        for (k, column) in before.iter_mut().enumerate() {
            column.remove(index - k);
        }
        absorb(after, &mut removed[1..]);
    }

    /// Replaces `values` by `A⁻¹ values`.
    pub fn solve(&self, values: &mut [f64]) {
        substitute_forward(&self.columns, values);
        substitute_backward(&self.columns, values);
    }
}

/// Substitution takes this many columns in each pass over the values.
const BLOCK: usize = 4;

/// The rows from `end` on of the block of columns that starts at `first`.
#[inline(always)]
fn below(columns: &[Vec<f64>], first: usize, end: usize) -> [&[f64]; BLOCK] {
    from_fn(|k| &columns[first + k][end - first - k..])
}

#[pulp::with_simd(substitute_forward = arch())]
#[inline(always)]
fn substitute_forward_with<'a, S: Simd>(simd: S, columns: &'a [Vec<f64>], values: &'a mut [f64]) {
    for first in (0..columns.len()).step_by(BLOCK) {
        let end = columns.len().min(first + BLOCK);
        for k in first..end {
            values[k] *= columns[k][0].recip();
            for row in k + 1..end {
                values[row] -= values[k] * columns[k][row - k];
            }
        }
        if end < columns.len() {
            let rest = below(columns, first, end);
            let terms: [_; BLOCK] = from_fn(|k| (-values[first + k], rest[k]));
            add_columns_with(simd, &mut values[end..], &terms);
        }
    }
}

#[pulp::with_simd(substitute_backward = arch())]
#[inline(always)]
fn substitute_backward_with<'a, S: Simd>(simd: S, columns: &'a [Vec<f64>], values: &'a mut [f64]) {
    for first in (0..columns.len()).step_by(BLOCK).rev() {
        let end = columns.len().min(first + BLOCK);
        let mut known = [[0.0]; BLOCK];
        if end < columns.len() {
            known = dot_block(simd, below(columns, first, end), [&values[end..]]);
        }
        for k in (first..end).rev() {
            let mut value = values[k] - known[k - first][0];
            for row in k + 1..end {
                value -= values[row] * columns[k][row - k];
            }
            values[k] = value * columns[k][0].recip();
        }
    }
}

/// Turns the factor of `A` into that of `A + v vᵀ`, by Givens rotations.
#[pulp::with_simd(absorb = arch())]
#[inline(always)]
fn absorb_with<'a, S: Simd>(_simd: S, columns: &'a mut [Vec<f64>], v: &'a mut [f64]) {
    for (k, column) in columns.iter_mut().enumerate() {
        let radius = (column[0] * column[0] + v[k] * v[k]).sqrt();
        let (cos, sin) = (column[0] / radius, v[k] / radius);
        for (entry, extra) in column.iter_mut().zip(&mut v[k..]) {
            (*entry, *extra) = (cos * *entry + sin * *extra, cos * *extra - sin * *entry);
        }
    }
}

#[cfg(test)]
mod tests {
    use faer::Mat;

    use super::*;

    fn entry(i: usize, j: usize) -> f64 {
        0.8_f64.powi(i.abs_diff(j) as i32) * ((1 + i) * (1 + j)) as f64
    }

    #[test]
    fn solves_after_adding_and_removing_variables() {
        let mut factor = Cholesky::new(Mat::from_fn(9, 9, entry).as_ref()).unwrap();
        let mut kept: Vec<usize> = (0..9).collect();
        for (added, removed) in [(12, 0), (9, 4), (20, 9)] {
            kept.push(added);
            let products: Vec<_> = kept.iter().map(|&i| entry(i, added)).collect();
            assert!(factor.push(&products, 0.0));
            kept.remove(removed);
            factor.remove(removed);
            let mut values: Vec<f64> =
                kept.iter().map(|&i| kept.iter().map(|&j| entry(i, j)).sum()).collect();
            factor.solve(&mut values);
            assert!(values.iter().all(|value| (value - 1.0).abs() < 1e-11), "{values:?}");
        }
    }

    #[test]
    fn refuses_a_dependent_variable() {
        let mut factor = Cholesky::default();
        assert!(factor.push(&[4.0], 1e-12));
        assert!(!factor.push(&[2.0, 1.0], 1e-12));
    }
}
