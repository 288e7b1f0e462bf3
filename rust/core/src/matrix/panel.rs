//! A few genes at a time, laid out for SIMD.

use std::array::from_fn;

use ndarray::{Axis, s};
use pulp::Simd;

use super::{Extent, Matrix, View};
use crate::linalg::{Vector, zeros};
use crate::simd::{Lanes, arch};

/// Genes in a [`Panel`]: a whole number of registers on every processor.
pub(crate) const PANEL_WIDTH: usize = 32;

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
