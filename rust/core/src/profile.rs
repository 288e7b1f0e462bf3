//! What a gene filter needs to know of each gene.

use rayon::prelude::*;

use crate::matrix::{PANEL_WIDTH, Panel};
use crate::order::{from_sort_key, sort_key};
use crate::{Matrix, Monitor, Result};

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Profile {
    /// The share of values that are missing or infinite.
    pub missing: f64,
    /// The share of the other values that lie above the lowest.
    pub expressed: f64,
    pub median: f64,
}

pub fn profile_genes(x: &Matrix, monitor: &Monitor) -> Result<Vec<Profile>> {
    let mut profiles = vec![Profile::default(); x.n_columns()];
    profiles.par_chunks_mut(PANEL_WIDTH).enumerate().try_for_each_init(
        || (Panel::new(x.n_patients()), Vec::new()),
        |(panel, values), (index, profiles)| {
            panel.load(x, index * PANEL_WIDTH);
            for (lane, profile) in profiles.iter_mut().enumerate() {
                values.clear();
                values.extend(panel.rows().iter().map(|row| ordered(row[lane])));
                *profile = describe(values);
            }
            monitor.check()
        },
    )?;
    Ok(profiles)
}

const GAP: i64 = i64::MAX;

fn ordered(value: f64) -> i64 {
    if value.is_finite() { sort_key(value) } else { GAP }
}

fn describe(values: &mut [i64]) -> Profile {
    let count = |wanted: i64| values.iter().filter(|&&value| value == wanted).count();
    let present = values.len() - count(GAP);
    let Some(&lowest) = values.iter().min().filter(|_| present > 0) else {
        return Profile { missing: 1.0, expressed: 0.0, median: f64::NAN };
    };
    let missing = (values.len() - present) as f64 / values.len() as f64;
    let expressed = (present - count(lowest)) as f64 / present as f64;
    let (below, &mut upper, _) = values.select_nth_unstable(present / 2);
    let lower = below.iter().copied().max().filter(|_| present.is_multiple_of(2)).unwrap_or(upper);
    Profile { missing, expressed, median: from_sort_key(lower).midpoint(from_sort_key(upper)) }
}
