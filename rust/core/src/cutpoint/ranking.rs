//! Patients in the order of one gene.

use crate::matrix::{PANEL_WIDTH, Panel};
use crate::order::ascending;
use crate::{Matrix, Outcome};

#[derive(Debug, Clone, Default)]
pub(super) struct Ranking {
    /// From the lowest value up.
    pub rows: Vec<u32>,
    /// Whether a cut may follow each position: the next value is higher.
    pub ends_tie: Vec<bool>,
    pub values: Vec<f64>,
}

impl Ranking {
    /// `values` is by row.
    pub fn new(values: &[f64]) -> Self {
        let rows = ascending(values);
        let values: Vec<f64> = rows.iter().map(|&row| values[row as usize]).collect();
        let mut ends_tie: Vec<bool> = values.windows(2).map(|pair| pair[0] < pair[1]).collect();
        ends_tie.resize(values.len(), false);
        Self { rows, ends_tie, values }
    }

    /// Each row's position. Single precision is exact for any cohort, and half the size.
    pub fn positions(&self) -> Vec<f32> {
        let mut positions = vec![0.0; self.rows.len()];
        self.rows
            .iter()
            .enumerate()
            .for_each(|(position, &row)| positions[row as usize] = position as f32);
        positions
    }

    /// Loads a panel, and ranks each of its genes. A gene with a fault has an empty ranking.
    pub fn of_panel(x: &Matrix, first: usize, outcome: &Outcome, panel: &mut Panel) -> Vec<Self> {
        panel.load(x, first);
        let extents = panel.extents(&outcome.patient);
        let rank = |lane: usize| match extents[lane].fault() {
            Some(_) => Self::default(),
            None => Self::new(&panel.gene(lane, &outcome.patient)),
        };
        (0..PANEL_WIDTH.min(x.n_columns() - first)).map(rank).collect()
    }
}
