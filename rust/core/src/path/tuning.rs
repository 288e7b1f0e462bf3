//! Choosing the penalty by cross-validated partial likelihood.

use super::Settings;
use super::curve::{Curve, HeldOut, Rule, TURN_STEPS};
use super::design::{Design, Variables};
use super::loss::{CoxLoss, Loss};
use super::party::Party;
use super::walker::Solution;
use crate::cox::{RiskSets, Ties};
use crate::error::require;
use crate::{Monitor, Outcome, Result};

/// How often each patient is in either part.
#[derive(Debug, Clone, Copy)]
pub struct Split<'a> {
    pub training: &'a [u32],
    pub held_out: &'a [u32],
}

#[derive(Debug, Clone, Copy)]
pub struct Tuning<'a> {
    pub splits: &'a [Split<'a>],
    pub rule: Rule,
    pub stop_early: bool,
}

/// Why no smaller penalty was tried.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    GridEnded,
    CurveTurned,
    NotConverged,
}

#[derive(Debug, Clone)]
pub struct Tuned {
    /// The penalties that every fold reached.
    pub alphas: Vec<f64>,
    /// Cross-validated log partial likelihood per held-out event, and its standard error.
    pub mean: Vec<f64>,
    pub se: Vec<f64>,
    /// On all patients, for each penalty down to the chosen one.
    pub solutions: Vec<Solution>,
    pub ending: Ending,
}

/// Verweij and van Houwelingen's score: what the held-out patients add to the partial likelihood.
pub fn tune_cox(
    design: &Design,
    outcome: &Outcome,
    ties: Ties,
    settings: &Settings,
    tuning: Tuning,
    monitor: &Monitor,
) -> Result<Tuned> {
    let variables = Variables::new(design, outcome)?;
    let whole = RiskSets::new(outcome, ties);
    let total_events = whole.total_events();
    let (mut losses, mut sizes) = (vec![(CoxLoss::new(whole), None)], Vec::new());
    for Split { training, held_out } in tuning.splits {
        outcome.require_patients("A training fold", training.len())?;
        outcome.require_patients("A held-out fold", held_out.len())?;
        let fitted = RiskSets::resampled(outcome, ties, |i| f64::from(training[i]));
        let both =
            RiskSets::resampled(outcome, ties, |i| f64::from(training[i]) + f64::from(held_out[i]));
        require(fitted.total_events() > 0.0, "A training fold has no events. Use fewer folds.")?;
        sizes.push(both.total_events() - fitted.total_events());
        losses.push((CoxLoss::new(fitted), Some(CoxLoss::new(both))));
    }
    let repeats = sizes.iter().sum::<f64>() / total_events;
    require(repeats > 0.0, "No fold holds out an event.")?;
    let units = outcome.event.iter().filter(|&&event| event).count();
    let party = Party::new(&variables, losses, settings, monitor)?;
    tune(party, &HeldOut { sizes, repeats, units }, tuning, monitor)
}

/// The party's first walker has all patients, and the others are the folds.
fn tune<L: Loss>(
    mut party: Party<L>,
    held_out: &HeldOut,
    tuning: Tuning,
    monitor: &Monitor,
) -> Result<Tuned> {
    monitor.expect(party.alphas.len());
    let mut is_settled = false;
    let (curve, wanted) = loop {
        // Scores under review count here. They are final once a step moves nobody.
        let folds = &party.walkers[1..];
        let scores: Vec<&[f64]> = folds.iter().map(|fold| &fold.scores[..]).collect();
        let curve = Curve::new(&scores, held_out, tuning.stop_early);
        let (reached, wanted) = (curve.mean.len(), curve.choose(tuning.rule) + 1);
        if is_settled {
            break (curve, wanted);
        }
        monitor.reach(reached);
        let stalls = folds.iter().filter(|fold| fold.has_stalled).map(|fold| fold.solutions.len());
        let end =
            if curve.has_turned { reached } else { stalls.min().unwrap_or(party.alphas.len()) };
        let mut goals = vec![end; party.walkers.len()];
        // The whole cohort trails, so that its dearest steps share rounds with the folds' dearest.
        goals[0] = if reached == end {
            wanted
        } else {
            wanted.min((reached + 2).saturating_sub(TURN_STEPS))
        };
        is_settled = !party.step(&goals, monitor)? && reached == end;
    };

    let mut solutions = party.walkers.swap_remove(0).solutions;
    solutions.truncate(wanted.min(curve.mean.len()));
    require(!solutions.is_empty(), "Not even the largest penalty converged. Use larger alphas.")?;
    let ending =
        match (solutions.len() == wanted, curve.has_turned, curve.mean.len() == party.alphas.len())
        {
            (true, _, true) => Ending::GridEnded,
            (true, true, _) => Ending::CurveTurned,
            _ => Ending::NotConverged,
        };
    party.alphas.truncate(curve.mean.len());
    Ok(Tuned { alphas: party.alphas, mean: curve.mean, se: curve.se, solutions, ending })
}
