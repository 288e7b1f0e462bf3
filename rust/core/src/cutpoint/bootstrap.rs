//! The best cut in bootstrap resamples, one in each SIMD lane.
//!
//! Replicates share the order of time and of expression, and differ only in their weights.
//! They are drawn again for each block of genes, so memory does not grow with their number.

use pulp::Simd;

use super::kernel::{Best, Kernel, NO_CUT, Timeline};
use super::ranking::Ranking;
use super::scan::{observed_cut, rank_score, unweighted};
use crate::matrix::{PANEL_WIDTH, Panel};
use crate::resample::{Purpose, Stream};
use crate::simd::{Buffer, Lanes, arch, buffer};
use crate::{Matrix, Monitor, Outcome, Result};

/// Single precision doubles the lanes. Weights and ties stay exact in it; at worst, a replicate
/// takes a cut whose statistic falls short of the best in the fifth digit.
type Single<S> = Lanes<S, f32>;

/// Genes that share each draw of the replicates.
const BLOCK: usize = 8 * PANEL_WIDTH;

/// How a gene's cut behaves across resamples. Values that do not exist are NaN.
#[derive(Debug, Clone, Copy)]
pub struct Stability {
    /// The replicates that had a cut.
    pub n_resamples: usize,
    /// The central 95% of their cuts.
    pub low: f64,
    pub high: f64,
    /// The share of them in which the same group does worse as in the whole cohort.
    pub same_direction: f64,
    /// Mantel and Haenszel's ratio, high against low, among the patients that each replicate left
    /// out and under its cut, pooled over replicates.
    pub hazard_ratio_out_of_bag: f64,
}

/// What one replicate found for one gene.
struct Replicate {
    index: usize,
    position: usize,
    high_is_worse: bool,
    /// The two sums of Mantel and Haenszel's ratio.
    out_of_bag: [f64; 2],
}

#[derive(Clone)]
struct Tally {
    /// How often the cut fell after each position.
    cuts: Vec<u32>,
    high_is_worse: usize,
    out_of_bag: [f64; 2],
}

struct Resamples<'a> {
    timeline: &'a Timeline,
    outcome: &'a Outcome,
    seed: u64,
    count: usize,
}

pub fn bootstrap_scan(
    x: &Matrix,
    outcome: &Outcome,
    min_fraction: f64,
    seed: u64,
    count: usize,
    monitor: &Monitor,
) -> Result<Vec<Stability>> {
    let timeline = &unweighted(x, outcome, min_fraction)?;
    let resamples = Resamples { timeline, outcome, seed, count };
    let (mut panel, mut kernel) = (Panel::new(x.n_patients()), Kernel::observed(timeline));
    let mut results = Vec::with_capacity(x.n_columns());
    for start in (0..x.n_columns()).step_by(BLOCK) {
        let mut rankings: Vec<Ranking> = (start..x.n_columns().min(start + BLOCK))
            .step_by(PANEL_WIDTH)
            .flat_map(|first| Ranking::of_panel(x, first, outcome, &mut panel))
            .collect();
        let cuts: Vec<_> =
            rankings.iter().map(|ranking| observed_cut(&mut kernel, ranking)).collect();
        for (ranking, _) in rankings.iter_mut().zip(&cuts).filter(|(_, cut)| cut.is_none()) {
            *ranking = Ranking::default();
        }
        let empty =
            Tally { cuts: vec![0; timeline.n_rows()], high_is_worse: 0, out_of_bag: [0.0; 2] };
        let mut tallies = vec![empty; rankings.len()];
        for_each_replicate(&resamples, &rankings, monitor, &mut |gene, found| {
            tallies[gene].add(&found)
        })?;
        for ((tally, ranking), cut) in tallies.iter().zip(&rankings).zip(cuts) {
            results.push(tally.summarise(ranking, cut.is_some_and(|cut| cut.high_is_worse)));
        }
    }
    Ok(results)
}

/// Each replicate's cut of one score, or NaN. The replicates are those of [`bootstrap_scan`].
pub fn bootstrap_cuts(
    values: &[f64],
    outcome: &Outcome,
    min_fraction: f64,
    seed: u64,
    count: usize,
    monitor: &Monitor,
) -> Result<Vec<f64>> {
    let timeline = &Timeline::new(outcome, min_fraction)?;
    let ranking = [rank_score(values, outcome)?];
    let mut cuts = vec![f64::NAN; count];
    let mut keep = |_, found: Replicate| cuts[found.index] = ranking[0].values[found.position];
    for_each_replicate(
        &Resamples { timeline, outcome, seed, count },
        &ranking,
        monitor,
        &mut keep,
    )?;
    Ok(cuts)
}

impl Tally {
    fn add(&mut self, found: &Replicate) {
        self.cuts[found.position] += 1;
        self.high_is_worse += usize::from(found.high_is_worse);
        self.out_of_bag = [0, 1].map(|k| self.out_of_bag[k] + found.out_of_bag[k]);
    }

    fn summarise(&self, ranking: &Ranking, high_is_worse: bool) -> Stability {
        let n_resamples = self.cuts.iter().map(|&count| count as usize).sum();
        // The smallest cut with at least this share of the cuts at or below it.
        let quantile = |share: f64| {
            let mut seen = 0.0;
            let reaches = |&count: &u32| {
                seen += f64::from(count);
                count > 0 && seen >= share * n_resamples as f64 - 1e-9
            };
            self.cuts.iter().position(reaches).map_or(f64::NAN, |position| ranking.values[position])
        };
        let agreeing =
            if high_is_worse { self.high_is_worse } else { n_resamples - self.high_is_worse };
        let [high, low] = self.out_of_bag;
        Stability {
            n_resamples,
            low: quantile(0.025),
            high: quantile(0.975),
            same_direction: agreeing as f64 / n_resamples as f64,
            hazard_ratio_out_of_bag: if high > 0.0 && low > 0.0 { high / low } else { f64::NAN },
        }
    }
}

/// Calls `visit` for each gene with each replicate that has a cut, in the replicates' order.
#[pulp::with_simd(for_each_replicate = arch())]
#[inline(always)]
fn for_each_replicate_with<'a, S: Simd>(
    simd: S,
    resamples: &'a Resamples<'a>,
    rankings: &'a [Ranking],
    monitor: &'a Monitor,
    visit: &'a mut dyn FnMut(usize, Replicate),
) -> Result<()> {
    let Resamples { timeline, outcome, seed, count } = *resamples;
    let positions: Vec<Vec<f32>> = rankings.iter().map(Ranking::positions).collect();
    let mut weights = buffer(timeline.n_rows(), Single::splat(simd, 0.0));
    for first in (0..count).step_by(Single::<S>::COUNT) {
        for lane in 0..Single::<S>::COUNT {
            let copies = Stream::new(seed, Purpose::Bootstrap, first + lane).bootstrap(outcome);
            for (weight, &patient) in weights.iter_mut().zip(&outcome.patient) {
                weight.as_mut_slice()[lane] = copies[patient] as f32;
            }
        }
        let mut kernel = Kernel::new(timeline, &weights);
        let left_out = LeftOut::new(timeline, &weights);
        for (gene, ranking) in rankings.iter().enumerate().filter(|(_, r)| !r.rows.is_empty()) {
            monitor.check()?;
            let Best { chi2, position, score } = kernel.best(&ranking.rows, &ranking.ends_tie);
            let [high, low] = left_out.compare(&positions[gene], position);
            for (lane, index) in (first..count).take(Single::<S>::COUNT).enumerate() {
                if chi2.lane(lane) != NO_CUT {
                    let found = Replicate {
                        index,
                        position: position.lane(lane) as usize,
                        high_is_worse: score.lane(lane) < 0.0,
                        out_of_bag: [high.lane(lane), low.lane(lane)],
                    };
                    visit(gene, found);
                }
            }
        }
    }
    Ok(())
}

/// The patients that each lane's replicate did not draw.
struct LeftOut<'a, S: Simd> {
    timeline: &'a Timeline,
    /// 1 or 0, by row.
    is_out: Buffer<Single<S>>,
    /// For each event time: one over their number at risk, and their events.
    totals: Buffer<[Single<S>; 2]>,
}

impl<'a, S: Simd> LeftOut<'a, S> {
    #[inline(always)]
    fn new(timeline: &'a Timeline, weights: &[Single<S>]) -> Self {
        let (zero, one) = (weights[0].filled(0.0), weights[0].filled(1.0));
        let mut is_out = Buffer::from_slice(64, weights);
        for flag in is_out.iter_mut() {
            *flag = (one - *flag).max(zero);
        }
        let (mut totals, mut at_risk) = (Buffer::new(64), zero);
        for time in &timeline.sets.times {
            for &flag in &is_out[time.start..time.first_event] {
                at_risk += flag;
            }
            let before = at_risk;
            for &flag in &is_out[time.first_event..time.end] {
                at_risk += flag;
            }
            totals.push([one / at_risk.max(one), at_risk - before]);
        }
        Self { timeline, is_out, totals }
    }

    /// Each group's events, weighted by the other group's share of those at risk: high, then low.
    #[inline(always)]
    fn compare(&self, positions: &[f32], cut: Single<S>) -> [Single<S>; 2] {
        let zero = cut.filled(0.0);
        let (mut at_risk, mut sums) = (zero, [zero; 2]);
        for (time, &[inverse, all_events]) in
            self.timeline.sets.times.iter().zip(self.totals.iter())
        {
            let mut before = at_risk;
            for (row, &position) in (time.start..).zip(&positions[time.start..time.end]) {
                let is_high = zero.filled(f64::from(position)).exceeds(cut);
                at_risk += Lanes::select(is_high, self.is_out[row], zero);
                if row < time.first_event {
                    before = at_risk;
                }
            }
            let (events, share) = (at_risk - before, at_risk * inverse);
            sums[0] += events - events * share;
            sums[1] += (all_events - events) * share;
        }
        sums
    }
}
