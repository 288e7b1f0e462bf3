//! How large the best cut's statistic is by chance.
//!
//! Under the null, a gene without ties is a random order of the patients, so one sample of orders
//! serves the genome. Uniform orders cannot reach the tail where false discovery rates are decided.
//! So most orders are drawn tilted, with early deaths crowding to one side of some cut, and are
//! weighted back: importance sampling, with the tilts as a mixture.
//!
//! A gene with ties has only some of the cuts. Its p-value is the share of those same orders that
//! reach the statistic at one of its cuts: counted exactly if it has few, since its distribution
//! may then be lumpy, and otherwise interpolated between tabulated levels.

use std::ops::Range;
use std::sync::OnceLock;

use pulp::Scalar;
use rayon::prelude::*;

use super::kernel::{Kernel, Timeline};
use crate::linalg::{dot, exp_in_place};
use crate::resample::{Purpose, Stream};
use crate::simd::arch;
use crate::{Monitor, Result};

/// Where the tilts aim the root of the statistic.
const AIMS: [f64; 8] = [1.0, 2.0, 2.75, 3.5, 4.25, 5.0, 6.0, 7.0];
/// The gap between tilted cuts, in the logit of the low group's share.
const CUT_SPACING: f64 = 0.4;
/// For the genes with ties, the statistic's root is kept in steps this fine,
const STEPS_PER_UNIT: f64 = 4096.0;
/// and tabulated at levels this many steps apart.
const STEPS_PER_LEVEL: u16 = 1024;
/// Above this level too few orders tell one set of cuts from another.
const TOP_LEVEL: u16 = 24;
const FEW_CUTS: usize = 24;
/// Orders that stand for a level, 64 to a word.
const WORDS: usize = 64;
/// The highest orders are too few to trust; the tail is extrapolated from below them.
const UNTRUSTED: usize = 100;
/// Statistics this close are equal.
const SLACK: f64 = 1.0 - 1e-9;

/// One component of the mixture: patients are in the lowest `fraction` with these chances.
struct Tilt {
    fraction: f64,
    strength: f64,
    chances: Vec<f64>,
    log_normaliser: f64,
}

struct Order {
    maximum: f64,
    weight: f64,
    /// The statistic at each allowed cut.
    steps: Vec<u16>,
}

pub(super) struct Null {
    /// By decreasing maximum.
    orders: Vec<Order>,
    /// The total weight of each order and those before it.
    tail: Vec<f64>,
    weights: Vec<f64>,
    first_cut: usize,
    n_cuts: usize,
    /// For each cut, every order's statistic there.
    by_cut: Vec<OnceLock<Vec<u16>>>,
    /// For each level, by word and then by cut: which of the orders that reach the level do so there.
    reaches: Vec<OnceLock<Vec<u64>>>,
}

impl Null {
    /// Rows must have weight 1. The sample is fixed, so p-values depend on no seed.
    pub fn new(timeline: &Timeline, monitor: &Monitor) -> Result<Self> {
        let kernel = Kernel::observed(timeline);
        let (n, scores) = (timeline.n_rows(), kernel.scores());
        let first_cut = timeline.least as usize - 1;
        let n_cuts = (timeline.most as usize).saturating_sub(first_cut);
        let tilts = make_tilts(&scores, timeline.least / n as f64);
        // A quarter of each cycle is uniform, which bounds the weights.
        let cycle = tilts.len() + tilts.len() / 3;
        let count = (10_000_000 / n).clamp(4096, 32_768).next_multiple_of(cycle);

        let mut orders: Vec<Order> = (0..count)
            .into_par_iter()
            .with_max_len(256)
            .map_with(kernel, |kernel, index| {
                monitor.check()?;
                let mut stream = Stream::new(0, Purpose::Calibration, index);
                let keys = draw_keys(tilts.get(index % cycle), n, &mut stream);
                let density = (cycle - tilts.len()) as f64 + tilted_density(&tilts, &scores, &keys);
                Ok(Order::new(kernel, &keys, density.recip(), first_cut..first_cut + n_cuts))
            })
            .collect::<Result<_>>()?;
        orders.sort_by(|a, b| b.maximum.total_cmp(&a.maximum));
        let total: f64 = orders.iter().map(|order| order.weight).sum();
        let mut sum = 0.0;
        let tail = (orders.iter())
            .map(|order| {
                sum += order.weight;
                (sum / total).max(f64::MIN_POSITIVE)
            })
            .collect();
        Ok(Self {
            weights: orders.iter().map(|order| order.weight / total).collect(),
            orders,
            tail,
            first_cut,
            n_cuts,
            by_cut: vec![OnceLock::new(); n_cuts],
            reaches: vec![OnceLock::new(); usize::from(TOP_LEVEL) + 1],
        })
    }

    /// The chance that some cut reaches `chi2`, where `ends_tie` says which cuts the gene has.
    pub fn p_value(&self, chi2: f64, ends_tie: &[bool]) -> f64 {
        let cuts = &ends_tie[self.first_cut..][..self.n_cuts];
        let n_cuts = cuts.iter().filter(|&&is_cut| is_cut).count();
        let untied = self.tail_at(chi2 * SLACK);
        if n_cuts == self.n_cuts {
            return untied;
        }
        // From here on, the gene's share of the untied p-value is held as it is.
        let top = (f64::from(TOP_LEVEL * STEPS_PER_LEVEL) / STEPS_PER_UNIT).powi(2);
        let trusted = (chi2 * SLACK).min(top).min(self.orders[UNTRUSTED].maximum);
        if n_cuts <= FEW_CUTS {
            let share = self.weight_reaching(trusted, cuts) / self.tail_at(trusted);
            // The trace of the untied p-value keeps this one above 0, and falling strictly.
            return untied * (share * 0.999 + 0.001).min(1.0);
        }
        let highest = steps_of(self.orders[UNTRUSTED].maximum) / STEPS_PER_LEVEL;
        let level =
            (trusted.sqrt() * STEPS_PER_UNIT / f64::from(STEPS_PER_LEVEL)).min(f64::from(highest));
        let masks: Vec<u64> = cuts.iter().map(|&is_cut| u64::from(is_cut).wrapping_neg()).collect();
        let [below, above] =
            [level.floor(), level.ceil()].map(|l| self.share_within(l as u16, &masks));
        untied * below * (above / below).powf(level.fract())
    }

    /// The weight of the orders that reach `chi2` at one of these cuts.
    fn weight_reaching(&self, chi2: f64, cuts: &[bool]) -> f64 {
        let bar = steps_of(chi2);
        let candidates = self.orders.partition_point(|order| steps_of(order.maximum) >= bar);
        let columns: Vec<&Vec<u16>> = (0..cuts.len())
            .filter(|&cut| cuts[cut])
            .map(|cut| {
                self.by_cut[cut]
                    .get_or_init(|| self.orders.iter().map(|order| order.steps[cut]).collect())
            })
            .collect();
        let reached: Vec<f64> = arch().dispatch(
            #[inline(always)]
            || {
                let (mut highest, mut reached) = (vec![0; candidates], vec![0.0; candidates]);
                for column in columns {
                    for (highest, &steps) in highest.iter_mut().zip(column) {
                        *highest = steps.max(*highest);
                    }
                }
                for (reached, &highest) in reached.iter_mut().zip(&highest) {
                    *reached = f64::from(highest >= bar);
                }
                reached
            },
        );
        dot(&self.weights[..candidates], &reached)
    }

    /// Falls strictly, so that strong genes keep their order.
    fn tail_at(&self, chi2: f64) -> f64 {
        let point = |k: usize| (self.orders[k].maximum, self.tail[k]);
        let sampled = match self.orders.partition_point(|order| order.maximum >= chi2) {
            0 => 0.0,
            reached if reached == self.orders.len() => 1.0,
            reached => {
                let ((high, at_high), (low, at_low)) = (point(reached - 1), point(reached));
                at_high + (at_low - at_high) * (high - chi2) / (high - low)
            }
        };
        let (anchor, at_anchor) = point(UNTRUSTED);
        if chi2 <= anchor {
            return sampled;
        }
        let lower = self.tail.partition_point(|&tail| tail < 100.0 * at_anchor);
        let (start, at_start) = point(lower.min(self.tail.len() - 1));
        // No faster than a chi-square's tail.
        let decay = ((at_start / at_anchor).ln() / (anchor - start).max(1e-9)).clamp(0.05, 0.5);
        sampled.max(at_anchor * (-decay * (chi2 - anchor)).exp())
    }

    /// Of the orders that reach a level, the share that do so at one of these cuts.
    /// One standard error is added, since a gene with few cuts may have few such orders.
    fn share_within(&self, level: u16, masks: &[u64]) -> f64 {
        let reaches =
            self.reaches[usize::from(level)].get_or_init(|| self.tabulate(level * STEPS_PER_LEVEL));
        let hits = f64::from(arch().dispatch(
            #[inline(always)]
            || {
                let mut hits = 0;
                for word in reaches.chunks_exact(self.n_cuts) {
                    hits += word
                        .iter()
                        .zip(masks)
                        .fold(0, |any, (at, mask)| any | at & mask)
                        .count_ones();
                }
                hits
            },
        ));
        let slots = (64 * WORDS) as f64;
        (hits + (hits * (1.0 - hits / slots)).sqrt() + 1.0) / (slots + 1.0)
    }

    /// Resamples the orders that reach a level into slots of equal weight.
    fn tabulate(&self, bar: u16) -> Vec<u64> {
        let reached = self.orders.partition_point(|order| steps_of(order.maximum) >= bar);
        let tail = &self.tail[..reached];
        let mut reaches = vec![0; WORDS * self.n_cuts];
        for slot in 0..64 * WORDS {
            let weight = tail[reached - 1] * (slot as f64 + 0.5) / (64 * WORDS) as f64;
            let order = &self.orders[tail.partition_point(|&tail| tail < weight)];
            for (word, &at_cut) in reaches[slot / 64 * self.n_cuts..].iter_mut().zip(&order.steps) {
                *word |= u64::from(at_cut >= bar) << (slot % 64);
            }
        }
        reaches
    }
}

fn steps_of(chi2: f64) -> u16 {
    (chi2.max(0.0).sqrt() * STEPS_PER_UNIT) as u16
}

fn make_tilts(scores: &[f64], least_fraction: f64) -> Vec<Tilt> {
    let reach = (1.0 / least_fraction.min(0.5) - 1.0).ln();
    let gaps = (2.0 * reach / CUT_SPACING).ceil().max(1.0);
    let squares: f64 = scores.iter().map(|score| score * score).sum();
    let mut tilts = Vec::new();
    for k in 0..=gaps as u32 {
        let fraction = 1.0 / (1.0 + (reach * (1.0 - 2.0 * f64::from(k) / gaps)).exp());
        let spread = (fraction * (1.0 - fraction) * squares).sqrt().max(0.5);
        for strength in AIMS.into_iter().flat_map(|aim| [aim / spread, -aim / spread]) {
            let odds = scores.iter().map(|score| fraction * (strength * score).exp());
            let chances: Vec<f64> =
                odds.clone().map(|odds| odds / (1.0 - fraction + odds)).collect();
            let log_normaliser = odds.map(|odds| (1.0 - fraction + odds).ln()).sum();
            tilts.push(Tilt { fraction, strength, chances, log_normaliser });
        }
    }
    tilts
}

/// A place in [0, 1) for each row, in the high half of a key that has the row in its low half; sorted.
fn draw_keys(tilt: Option<&Tilt>, n: usize, stream: &mut Stream) -> Vec<u64> {
    let mut keys: Vec<u64> = (0..n)
        .map(|row| {
            let uniform = stream.uniform();
            let place = tilt.map_or(uniform, |Tilt { fraction, chances, .. }| {
                let (low, high) = (uniform / chances[row], (1.0 - uniform) / (1.0 - chances[row]));
                if uniform < chances[row] { fraction * low } else { 1.0 - (1.0 - fraction) * high }
            });
            key_of(place) | row as u64
        })
        .collect();
    keys.sort_unstable();
    keys
}

fn key_of(place: f64) -> u64 {
    u64::from((place * 2.0_f64.powi(32)) as u32) << 32
}

/// The sum over the tilts of how much likelier each makes these keys than chance does.
fn tilted_density(tilts: &[Tilt], scores: &[f64], keys: &[u64]) -> f64 {
    let (mut passed, mut score) = (0, 0.0);
    let mut ratios = Vec::with_capacity(tilts.len());
    for tilt in tilts {
        while passed < keys.len() && keys[passed] < key_of(tilt.fraction) {
            score += scores[keys[passed] as u32 as usize];
            passed += 1;
        }
        ratios.push((tilt.strength * score - tilt.log_normaliser).min(600.0));
    }
    exp_in_place(&mut ratios);
    ratios.iter().sum()
}

impl Order {
    fn new(kernel: &mut Kernel<Scalar>, keys: &[u64], weight: f64, cuts: Range<usize>) -> Self {
        let rows: Vec<u32> = keys.iter().map(|&key| key as u32).collect();
        let mut order = Self { maximum: 0.0, weight, steps: vec![0; cuts.len()] };
        kernel.walk(&rows);
        for (steps, chi2) in order.steps.iter_mut().zip(&kernel.chi2[cuts]) {
            *steps = steps_of(chi2.sum());
            order.maximum = order.maximum.max(chi2.sum());
        }
        order
    }
}
