//! The cross-validation curve, and the choice of a penalty from it.

/// The curve has turned once it is this many penalties past its best,
pub(super) const TURN_STEPS: usize = 4;
/// and this far below it, in log likelihood a repeat.
const TURN_DEPTH: f64 = 2.0;
/// Scores closer than this are tied, and the larger penalty wins.
const ROUNDING: f64 = 1e-10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rule {
    Best,
    /// The largest penalty within one standard error of the best.
    OneStandardError,
}

/// What the folds hold out, in the units that scores are divided by.
pub(super) struct HeldOut {
    pub sizes: Vec<f64>,
    /// How often, on average, each unit is held out.
    pub repeats: f64,
    /// How many units there are, regardless of weights.
    pub units: usize,
}

/// The held-out log likelihood per unit, as far as every fold has got.
#[derive(Default)]
pub(super) struct Curve {
    pub mean: Vec<f64>,
    pub se: Vec<f64>,
    pub best: usize,
    pub has_turned: bool,
}

impl Curve {
    /// `scores` is by fold, then by penalty. With `stop_early`, the curve ends where it turns.
    pub fn new(scores: &[&[f64]], held_out: &HeldOut, stop_early: bool) -> Self {
        let HeldOut { sizes, repeats, units } = held_out;
        let total: f64 = sizes.iter().sum();
        // Repeats reuse the same patients, so they do not shrink the standard error.
        let degrees = (sizes.len() as f64 / repeats.max(1.0) - 1.0).max(1.0);
        let depth = TURN_DEPTH / (*units as f64 * repeats.min(1.0));
        let mut curve = Self::default();
        for k in 0..scores.iter().map(|scores| scores.len()).min().unwrap_or(0) {
            let mean = scores.iter().map(|scores| scores[k]).sum::<f64>() / total;
            let squares: f64 = (scores.iter().zip(sizes))
                .filter(|&(_, &size)| size > 0.0)
                .map(|(scores, size)| size * (scores[k] / size - mean).powi(2))
                .sum();
            curve.mean.push(mean);
            curve.se.push((squares / total / degrees).sqrt());
            let fall = curve.mean[curve.best] - mean;
            if fall < -ROUNDING {
                curve.best = k;
            } else if stop_early && k >= curve.best + TURN_STEPS && fall > depth {
                curve.has_turned = true;
                break;
            }
        }
        curve
    }

    pub fn choose(&self, rule: Rule) -> usize {
        let is_close = |&mean: &f64| mean >= self.mean[self.best] - self.se[self.best];
        match rule {
            Rule::Best => self.best,
            Rule::OneStandardError => self.mean.iter().position(is_close).unwrap_or(self.best),
        }
    }
}
