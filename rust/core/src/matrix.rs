//! The caller's patients x genes matrix, read in place.

use std::array::from_fn;

use ndarray::{ArrayBase, Axis, Ix2, ViewRepr, s};
use pulp::Simd;

use crate::cox::Status;
use crate::error::{require, require_length};
use crate::linalg::{Vector, zeros};
use crate::simd::{Lanes, arch};
use crate::{Error, Result};

/// Genes in a [`Panel`]: a whole number of registers on every processor.
pub(crate) const PANEL_WIDTH: usize = 32;

/// `ArrayView2`, spelled out so that it is covariant in its lifetime.
type View<'a, T> = ArrayBase<ViewRepr<&'a T>, Ix2, T>;

/// A view of either precision, with any strides.
#[derive(Debug, Clone, Copy)]
pub enum Matrix<'a> {
    F32(View<'a, f32>),
    F64(View<'a, f64>),
}

macro_rules! with_view {
    ($matrix:expr, $view:ident => $body:expr) => {
        match $matrix {
            Matrix::F32($view) => $body,
            Matrix::F64($view) => $body,
        }
    };
}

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

impl Matrix<'_> {
    pub fn n_patients(&self) -> usize {
        with_view!(self, view => view.nrows())
    }

    pub fn n_columns(&self) -> usize {
        with_view!(self, view => view.ncols())
    }

    /// `Σ coef * column` for each patient. The order of the additions is fixed, so that a patient's
    /// score has the same bits in any layout and any company.
    pub fn weighted_sum(&self, columns: &[usize], coefs: &[f64]) -> Result<Vec<f64>> {
        const BLOCK: usize = 256;
        require_length("coef", coefs.len(), columns.len())?;
        require(columns.iter().all(|&column| column < self.n_columns()), "No such column.")?;
        let mut sums = vec![0.0; self.n_patients()];
        with_view!(self, view => {
            for (sums, block) in sums.chunks_mut(BLOCK).zip(view.axis_chunks_iter(Axis(0), BLOCK)) {
                for (&column, coef) in columns.iter().zip(coefs) {
                    let values = block.column(column);
                    for (patient, sum) in sums.iter_mut().enumerate() {
                        *sum += coef * widen(values[patient]);
                    }
                }
            }
        });
        match sums.iter().position(|sum| sum.is_nan() || sum.abs() > 1e200) {
            None => Ok(sums),
            Some(patient) => {
                let column = columns.iter().copied().find(|&column| self.is_bad(patient, column));
                Err(Error::NotFinite { patient, column: column.unwrap_or(columns[0]) })
            }
        }
    }

    /// Every column, for the given patients in their order.
    pub(crate) fn all_columns(&self, patients: &[usize]) -> Result<Vec<Column>> {
        let mut columns = vec![zeros(patients.len()); self.n_columns()];
        with_view!(self, view => gather(*view, patients, &mut columns));
        let scale = |(index, values): (usize, Vector)| {
            let extent = Extent::of(values.iter().copied());
            if extent.is_finite() {
                Ok(Column::new(values, extent))
            } else {
                Err(self.first_bad_cell(index, patients.iter().copied()))
            }
        };
        columns.into_iter().enumerate().map(scale).collect()
    }

    /// One column whose extent is known already.
    pub(crate) fn column_within(&self, index: usize, patients: &[usize], extent: Extent) -> Column {
        let mut values = [zeros(patients.len())];
        with_view!(self, view => gather(view.slice(s![.., index..=index]), patients, &mut values));
        let [values] = values;
        Column::new(values, extent)
    }

    pub(crate) fn first_bad_cell(
        &self,
        column: usize,
        patients: impl Iterator<Item = usize>,
    ) -> Error {
        let first = patients.filter(|&patient| self.is_bad(patient, column)).min();
        Error::NotFinite { patient: first.unwrap_or(0), column }
    }

    fn is_bad(&self, patient: usize, column: usize) -> bool {
        let value = with_view!(self, view => widen(view[(patient, column)]));
        !Extent::of([value].into_iter()).is_finite()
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

/// An integer that sorts as the value does, and much more quickly. -0 equals 0.
pub(crate) fn sort_key(value: f64) -> i64 {
    flip_negative((value + 0.0).to_bits() as i64)
}

pub(crate) fn from_sort_key(key: i64) -> f64 {
    f64::from_bits(flip_negative(key) as u64)
}

fn flip_negative(bits: i64) -> i64 {
    bits ^ ((bits >> 63) as u64 >> 1) as i64
}

#[inline(always)]
fn widen(value: impl Into<f64>) -> f64 {
    value.into()
}

/// Reads along whichever axis is closer in memory.
fn gather<T: Copy + Into<f64>>(view: View<T>, patients: &[usize], columns: &mut [Vector]) {
    if view.ncols() > 1 && view.strides()[1].abs() < view.strides()[0].abs() {
        for (row, &patient) in patients.iter().enumerate() {
            for (column, &value) in columns.iter_mut().zip(view.row(patient)) {
                column[row] = value.into();
            }
        }
    } else {
        for (column, source) in columns.iter_mut().zip(view.columns()) {
            for (value, &patient) in column.iter_mut().zip(patients) {
                *value = source[patient].into();
            }
        }
    }
}

/// Neighbouring genes, patient by patient, so that a register holds one gene in each lane.
pub(crate) struct Panel {
    values: Vector,
}

impl Panel {
    pub fn new(n_patients: usize) -> Self {
        Self { values: zeros(n_patients * PANEL_WIDTH) }
    }

    pub fn rows(&self) -> &[[f64; PANEL_WIDTH]] {
        self.values.as_chunks().0
    }

    pub fn rows_mut(&mut self) -> &mut [[f64; PANEL_WIDTH]] {
        self.values.as_chunks_mut().0
    }

    /// One gene's values for the given patients.
    pub fn gene(&self, lane: usize, patients: &[usize]) -> Vector {
        let rows = self.rows();
        Vector::from_iter(64, patients.iter().map(|&patient| rows[patient][lane]))
    }

    /// Loads the genes from `first` on; past the last gene, lanes are 0.
    pub fn load(&mut self, matrix: &Matrix, first: usize) {
        let end = matrix.n_columns().min(first + PANEL_WIDTH);
        let rows = self.rows_mut();
        with_view!(matrix, view => arch().dispatch(
            #[inline(always)]
            || copy_rows(view.slice(s![.., first..end]), rows),
        ));
    }

    /// The extent of each gene over the given patients.
    pub fn extents(&self, patients: &[usize]) -> [Extent; PANEL_WIDTH] {
        panel_extents(self.rows(), patients)
    }
}

#[inline(always)]
fn copy_rows<T: Copy + Into<f64>>(view: View<T>, rows: &mut [[f64; PANEL_WIDTH]]) {
    const STREAMS: usize = 8;
    let is_whole = view.ncols() == PANEL_WIDTH;
    if is_whole && view.strides()[1] == 1 {
        for (row, source) in rows.iter_mut().zip(view.rows()) {
            let source = &source.to_slice().expect("the stride is 1")[..PANEL_WIDTH];
            *row = from_fn(|gene| source[gene].into());
        }
    } else if is_whole && view.strides()[0] == 1 {
        // Several genes at a time, so that each cache line of the panel is written once.
        for first in (0..PANEL_WIDTH).step_by(STREAMS) {
            let genes: [&[T]; STREAMS] = from_fn(|k| {
                let gene = view.index_axis_move(Axis(1), first + k);
                &gene.to_slice().expect("the stride is 1")[..rows.len()]
            });
            for (patient, row) in rows.iter_mut().enumerate() {
                for k in 0..STREAMS {
                    row[first + k] = genes[k][patient].into();
                }
            }
        }
    } else {
        for (row, source) in rows.iter_mut().zip(view.rows()) {
            *row = from_fn(|gene| source.get(gene).map_or(0.0, |&value| value.into()));
        }
    }
}

#[pulp::with_simd(panel_extents = arch())]
#[inline(always)]
fn panel_extents_with<'a, S: Simd>(
    simd: S,
    rows: &'a [[f64; PANEL_WIDTH]],
    patients: &'a [usize],
) -> [Extent; PANEL_WIDTH] {
    const REGISTERS: usize = 4;
    let count = Lanes::<S>::COUNT;
    let mut extents = [Extent::default(); PANEL_WIDTH];
    for first in (0..PANEL_WIDTH).step_by(REGISTERS * count) {
        let mut sum = [Lanes::splat(simd, 0.0); REGISTERS];
        let mut low = [Lanes::splat(simd, f64::MAX); REGISTERS];
        let mut high = [Lanes::splat(simd, f64::MIN); REGISTERS];
        for &patient in patients {
            for k in 0..REGISTERS {
                let value = Lanes::load(simd, &rows[patient][first + k * count..]);
                sum[k] += value;
                low[k] = low[k].min(value);
                high[k] = high[k].max(value);
            }
        }
        for k in 0..REGISTERS {
            for lane in 0..count {
                extents[first + k * count + lane] = Extent {
                    mean: sum[k].as_slice()[lane] / patients.len() as f64,
                    low: low[k].as_slice()[lane],
                    high: high[k].as_slice()[lane],
                };
            }
        }
    }
    extents
}
