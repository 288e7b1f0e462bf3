//! One fit's way down the path: which genes to work on, and when a solution is accepted.

use super::Settings;
use super::design::Variables;
use super::loss::{Loss, Point};
use super::sketch::Approximation;
use super::solver::{Member, Penalty, Solver};
use crate::{Monitor, Result};

/// How fast an outsider's gradient is expected to rise, at most, as the penalty falls.
const GRADIENT_RISE: f64 = 0.3;

/// The non-zero coefficients on the input scale, by increasing index.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Solution {
    pub indices: Vec<usize>,
    pub coefs: Vec<f64>,
}

pub(super) struct Walker<'a, L: Loss> {
    variables: &'a Variables<'a>,
    solver: Solver<'a, L>,
    /// The loss with the held-out patients added, if this is a fold.
    judge: Option<L>,
    l1_ratio: f64,
    tolerance: f64,
    /// A gene belongs in the model if its column's product with the gradient, over this, exceeds
    /// the lasso penalty. A lower bound; infinite for members and for genes that are constant here.
    hurdles: Vec<f32>,
    /// One for each penalty accepted so far.
    pub solutions: Vec<Solution>,
    /// What the held-out patients add to the likelihood, for each solution and for a fit that is
    /// still under review.
    pub scores: Vec<f64>,
    pub has_stalled: bool,
}

impl<'a, L: Loss> Walker<'a, L> {
    /// Fits the unpenalised variables.
    pub fn new(
        variables: &'a Variables<'a>,
        loss: L,
        judge: Option<L>,
        least_spreads: Vec<f32>,
        settings: &Settings,
        monitor: &Monitor,
    ) -> Result<Self> {
        let solver = Solver::new(loss);
        let mut hurdles = least_spreads;
        for (gene, hurdle) in hurdles.iter_mut().enumerate() {
            *hurdle *= (variables.penalty_factor(gene) * solver.total_weight) as f32;
        }
        let mut walker = Self {
            variables,
            solver,
            judge,
            l1_ratio: settings.l1_ratio,
            // The margin covers rounding between our check and anyone else's.
            tolerance: 0.98 * settings.tolerance,
            hurdles,
            solutions: Vec::new(),
            scores: Vec::new(),
            has_stalled: false,
        };
        walker.admit((0..variables.count()).filter(|&k| variables.penalty_factor(k) == 0.0));
        walker.solver.solve(Penalty::new(0.0, 0.0), 1e-9, monitor)?;
        walker.score();
        Ok(walker)
    }

    pub fn gradient(&self) -> &[f64] {
        self.solver.point.gradient()
    }

    /// The smallest penalty that selects no gene. Ridge has none, and borrows that of a 0.001 mix.
    pub fn largest_penalty(&mut self, products: Approximation) -> f64 {
        let mut largest = 0.0;
        loop {
            let candidates = self.candidates(products, largest, 16 + self.solver.members.len());
            if candidates.is_empty() {
                break;
            }
            self.admit(candidates.into_iter().map(|(gene, _)| gene));
            let penalised = self.solver.members.iter().filter(|member| member.penalty_factor > 0.0);
            largest = penalised.map(|m| m.gradient.abs() / m.penalty_factor).fold(0.0, f64::max);
        }
        // If no gene has a gradient, every penalty gives the same empty model.
        if largest > 1e-12 { largest / self.l1_ratio.max(1e-3) } else { 1.0 }
    }

    /// Fits the next of `alphas` on the working set, and returns whether there is a fit to review.
    pub fn solve(&mut self, alphas: &[f64], monitor: &Monitor) -> Result<bool> {
        let Some(&alpha) = alphas.get(self.solutions.len()).filter(|_| !self.has_stalled) else {
            return Ok(false);
        };
        let penalty = Penalty::new(alpha, self.l1_ratio);
        self.has_stalled = !self.solver.solve(penalty, self.tolerance * alpha, monitor)?;
        self.score();
        Ok(!self.has_stalled)
    }

    fn score(&mut self) {
        self.scores.truncate(self.solutions.len());
        if let Some(judge) = self.judge.as_ref().filter(|_| !self.has_stalled) {
            let with_held_out = judge.evaluate(&self.solver.predictor).value();
            self.scores.push(with_held_out - self.solver.point.value());
        }
    }

    /// Given every gene's gradient, accepts the current coefficients if they are optimal for the
    /// next penalty, and takes in the genes that are wanted now or soon.
    pub fn review(&mut self, products: Approximation, alphas: &[f64]) {
        let position = self.solutions.len();
        let alpha = alphas[position];
        let penalty = Penalty::new(alpha, self.l1_ratio);
        // As in the strong rule, but bolder: a miss costs only another round.
        let next = alphas.get(position + 1).copied().unwrap_or(alpha);
        let watched = (next - GRADIENT_RISE * (alpha - next)).max(0.0) * self.l1_ratio;

        let room =
            if self.l1_ratio == 0.0 { usize::MAX - 1 } else { 64 + self.solver.members.len() };
        let mut candidates = self.candidates(products, watched, room + 1);
        let best_left_out = if candidates.len() > room { candidates.pop() } else { None };
        self.admit(candidates.into_iter().map(|(gene, _)| gene));

        let is_optimal = |member| penalty.slope(member).abs() <= self.tolerance * alpha;
        if best_left_out.is_none_or(|(_, bound)| f64::from(bound) <= penalty.lasso)
            && self.solver.members.iter().all(is_optimal)
        {
            self.solutions.push(self.solution());
            self.dismiss_below(0.97 * watched);
        }
    }

    /// At most `limit` outsiders whose gradient may exceed `level`, the likeliest first.
    fn candidates(&self, products: Approximation, level: f64, limit: usize) -> Vec<(usize, f32)> {
        let mut found = products.exceeding(level as f32, &self.hurdles);
        let by_bound = |a: &(usize, f32), b: &(usize, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
        if found.len() > limit {
            found.select_nth_unstable_by(limit, by_bound);
            found.truncate(limit);
        }
        found.sort_unstable_by(by_bound);
        found
    }

    fn admit(&mut self, indices: impl IntoIterator<Item = usize>) {
        let first = self.solver.members.len();
        for index in indices {
            if let Some(hurdle) = self.hurdles.get_mut(index) {
                *hurdle = f32::INFINITY;
            }
            let column = self.variables.column(index);
            if let Some(spread) = column.spread(self.solver.loss.weights()) {
                self.solver.members.push(Member {
                    index,
                    values: &column.values,
                    scale: spread.recip(),
                    penalty_factor: self.variables.penalty_factor(index),
                    coef: 0.0,
                    gradient: 0.0,
                });
            }
        }
        self.solver.update_gradients(first);
    }

    fn dismiss_below(&mut self, level: f64) {
        let total_weight = self.solver.total_weight;
        self.solver.members.retain(|member| {
            let stays =
                member.coef != 0.0 || member.gradient.abs() >= level * member.penalty_factor;
            if !stays {
                self.hurdles[member.index] =
                    (member.penalty_factor * total_weight / member.scale) as f32;
            }
            stays
        });
    }

    fn solution(&self) -> Solution {
        let mut entries: Vec<(usize, f64)> = (self.solver.members.iter())
            .filter(|member| member.coef != 0.0)
            .map(|m| (m.index, m.coef * m.scale * self.variables.column(m.index).extent.gain()))
            .collect();
        entries.sort_unstable_by_key(|&(index, _)| index);
        let (indices, coefs) = entries.into_iter().unzip();
        Solution { indices, coefs }
    }
}
