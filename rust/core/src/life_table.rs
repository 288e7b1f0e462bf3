//! Numbers at risk and events by group: all that Kaplan-Meier and the log-rank test need.

use crate::error::require;
use crate::{Outcome, Result};

/// One line for each distinct time of each stratum, earliest first within a stratum.
/// Counts are weighted, and hold `n_groups` entries a line.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct LifeTable {
    pub time: Vec<f64>,
    pub at_risk: Vec<f64>,
    pub events: Vec<f64>,
    pub censored: Vec<f64>,
}

pub fn life_table(outcome: &Outcome, group: &[u32], n_groups: usize) -> Result<LifeTable> {
    outcome.require_patients("groups", group.len())?;
    require(n_groups <= 1000, "At most 1,000 groups are supported. Is this a continuous score?")?;
    require(group.iter().all(|&group| (group as usize) < n_groups), "A group is out of range.")?;
    let moments: Vec<_> = outcome.moments().collect();
    let cells = vec![0.0; moments.len() * n_groups];
    let mut table = LifeTable {
        time: moments.iter().rev().map(|moment| outcome.time[moment.start]).collect(),
        at_risk: cells.clone(),
        events: cells.clone(),
        censored: cells,
    };
    let mut at_risk = vec![0.0; n_groups];
    for (moment, line) in moments.iter().zip((0..moments.len()).rev()) {
        for row in moment.start..moment.end {
            let group = group[outcome.patient[row]] as usize;
            let counts = if outcome.event[row] { &mut table.events } else { &mut table.censored };
            counts[line * n_groups + group] += outcome.weight[row];
            at_risk[group] += outcome.weight[row];
        }
        table.at_risk[line * n_groups..][..n_groups].copy_from_slice(&at_risk);
        if moment.ends_stratum {
            at_risk.fill(0.0);
        }
    }
    Ok(table)
}
