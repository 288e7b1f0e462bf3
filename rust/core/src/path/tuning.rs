//! Choosing the penalty by cross-validated partial likelihood.

use super::design::{Design, Variables};
use super::loss::{CoxLoss, Loss, Point};
use super::walker::Solution;
use super::{Settings, start, step_together};
use crate::cox::{RiskSets, Ties};
use crate::error::require;
use crate::{Monitor, Outcome, Result};

/// The curve has turned once it is this many penalties past its best,
const TURN_STEPS: usize = 4;
/// and this far below it, in log likelihood a repeat.
const TURN_DEPTH: f64 = 2.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rule {
    Best,
    /// The largest penalty within one standard error of the best.
    OneStandardError,
}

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
    let (mut losses, mut judges, mut held_out_events) = (Vec::new(), Vec::new(), Vec::new());
    for Split { training, held_out } in tuning.splits {
        outcome.require_patients("A training fold", training.len())?;
        outcome.require_patients("A held-out fold", held_out.len())?;
        let fitted = RiskSets::resampled(outcome, ties, |i| f64::from(training[i]));
        let both =
            RiskSets::resampled(outcome, ties, |i| f64::from(training[i]) + f64::from(held_out[i]));
        require(fitted.total_events() > 0.0, "A training fold has no events. Use fewer folds.")?;
        held_out_events.push(both.total_events() - fitted.total_events());
        losses.push(CoxLoss::new(fitted));
        judges.push(CoxLoss::new(both));
    }
    let repeats = held_out_events.iter().sum::<f64>() / whole.total_events();
    require(repeats > 0.0, "No fold holds out an event.")?;
    // Scaling all weights must not change when the curve counts as turned.
    let n_events = outcome.event.iter().filter(|&&event| event).count() as f64;
    let curve = Curve::new(held_out_events, repeats, TURN_DEPTH / (n_events * repeats.min(1.0)));
    losses.insert(0, CoxLoss::new(whole));
    tune(&variables, losses, &judges, curve, settings, tuning, monitor)
}

/// The first loss is that of all patients. The others are the folds', and each has a judge that
/// also counts the patients held out.
fn tune<L: Loss>(
    variables: &Variables,
    losses: Vec<L>,
    judges: &[L],
    mut curve: Curve,
    settings: &Settings,
    tuning: Tuning,
    monitor: &Monitor,
) -> Result<Tuned> {
    let (mut walkers, mut alphas) = start(variables, losses, settings, monitor)?;
    let (whole, folds) = walkers.split_first_mut().expect("the first loss is the whole cohort's");
    monitor.expect(alphas.len());
    let ending = loop {
        // Verweij and van Houwelingen: what the held-out patients add to the likelihood.
        for ((fold, judge), scores) in folds.iter().zip(judges).zip(&mut curve.scores) {
            if scores.len() < fold.solutions.len() {
                scores.push(
                    judge.evaluate(&fold.solver.predictor).value() - fold.solver.point.value(),
                );
            }
        }
        monitor.advance(curve.extend());
        let reached = curve.mean.len();
        if reached == alphas.len() {
            break Ending::GridEnded;
        } else if tuning.stop_early && curve.has_turned() {
            break Ending::CurveTurned;
        } else if folds.iter().any(|fold| fold.has_stalled && fold.solutions.len() == reached) {
            break Ending::NotConverged;
        }
        // The whole cohort goes no further than the best penalty so far. It trails, so that its
        // dearest steps share rounds with the folds' dearest.
        let goal = (curve.best() + 1).min((reached + 1).saturating_sub(TURN_STEPS));
        let follower = whole.can_walk_to(goal).then_some(&mut *whole);
        let moving = folds.iter_mut().filter(|fold| fold.can_walk_to(alphas.len()));
        step_together(variables, moving.chain(follower).collect(), &alphas, monitor)?;
    };

    let wanted = curve.choose(tuning.rule) + 1;
    while whole.can_walk_to(wanted) {
        step_together(variables, vec![whole], &alphas, monitor)?;
    }
    let mut solutions = std::mem::take(&mut whole.solutions);
    solutions.truncate(wanted.min(curve.mean.len()));
    require(!solutions.is_empty(), "Not even the largest penalty converged. Use larger alphas.")?;
    alphas.truncate(curve.mean.len());
    let ending = if solutions.len() < wanted { Ending::NotConverged } else { ending };
    Ok(Tuned { alphas, mean: curve.mean, se: curve.se, solutions, ending })
}

/// The cross-validation curve, as far as every fold has got.
struct Curve {
    /// By fold, then by penalty.
    scores: Vec<Vec<f64>>,
    /// How much each fold holds out.
    sizes: Vec<f64>,
    repeats: f64,
    turn_depth: f64,
    mean: Vec<f64>,
    se: Vec<f64>,
}

impl Curve {
    fn new(sizes: Vec<f64>, repeats: f64, turn_depth: f64) -> Self {
        let scores = vec![Vec::new(); sizes.len()];
        Self { scores, sizes, repeats, turn_depth, mean: Vec::new(), se: Vec::new() }
    }

    /// Summarises the penalties that all folds have newly reached, and returns how many.
    fn extend(&mut self) -> usize {
        let known = self.mean.len();
        let reached = self.scores.iter().map(Vec::len).min().unwrap_or(0);
        let total: f64 = self.sizes.iter().sum();
        // Repeats reuse the same patients, so they do not shrink the standard error.
        let degrees = (self.sizes.len() as f64 / self.repeats.max(1.0) - 1.0).max(1.0);
        for k in known..reached {
            let mean = self.scores.iter().map(|scores| scores[k]).sum::<f64>() / total;
            let squares: f64 = (self.scores.iter().zip(&self.sizes))
                .filter(|&(_, &size)| size > 0.0)
                .map(|(scores, size)| size * (scores[k] / size - mean).powi(2))
                .sum();
            self.mean.push(mean);
            self.se.push((squares / total / degrees).sqrt());
        }
        reached - known
    }

    fn first_reaching(&self, level: f64) -> usize {
        self.mean.iter().position(|&mean| mean >= level).unwrap_or(0)
    }

    /// Among penalties that only rounding tells apart, the largest.
    fn best(&self) -> usize {
        self.first_reaching(self.mean.iter().copied().fold(f64::MIN, f64::max) - 1e-10)
    }

    fn choose(&self, rule: Rule) -> usize {
        let best = self.best();
        match (rule, self.mean.get(best)) {
            (Rule::OneStandardError, Some(top)) => self.first_reaching(top - self.se[best]),
            _ => best,
        }
    }

    fn has_turned(&self) -> bool {
        match &self.mean[self.best()..] {
            [best, between @ .., last] => {
                between.len() + 1 >= TURN_STEPS && best - last > self.turn_depth
            }
            _ => false,
        }
    }
}
