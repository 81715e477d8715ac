//! Ranks many schedules by their sketches, and builds the few that matter.

use std::{collections::HashSet, iter};

use super::{
    Exploration, Point,
    space::{Choice, Space, in_turn},
};
use crate::{
    Area, Device, Error, Estimate, Interface, Result,
    estimate::{self, Sketcher},
    model::{Model, Role},
    rtl,
    schedule::{self, Feed, Refine, Schedule},
};

/// The most schedules that one search plans and sketches.
const MOST_PLANS: usize = 1000;
/// What is added to an estimate's LUTs, flip-flops and block RAMs before it is held to a budget.
const MARGIN: f64 = 0.1;
/// A sketch's area may be off by this share.
const DOUBT: f64 = 0.2;
/// A point of the front takes this much less of some resource than each faster one.
const SPACING: f64 = 0.2;
/// How many more schedules are built once one fits, if their sketches are about as fast.
const RUNNERS_UP: usize = 4;

/// A job of up to so many cycles is timed to the cycle, and a longer one by its outline.
const LONGEST_RUN: u64 = 5000;

/// A design, as far as a search needs it.
pub(crate) struct Subject<'a> {
    /// The model with shared operators, and without if that differs. Each comes with what all its
    /// schedules have in common.
    pub models: Vec<(Model, Schedule)>,
    /// The user's own schedule.
    pub given: &'a Schedule,
    pub interface: &'a Interface,
    pub refine: Refine<'a>,
}

struct Candidate {
    schedule: Schedule,
    /// Its space and its place there, until its neighbours have been tried.
    choice: Option<(usize, Choice)>,
    sketch: Estimate,
    built: Option<Estimate>,
}

pub(crate) struct Search<'a> {
    subject: Subject<'a>,
    device: Device,
    feed: Feed,
    sketcher: Sketcher,
    /// What the interface adds to each sketch.
    overhead: Area,
    seen: HashSet<Schedule>,
    candidates: Vec<Candidate>,
    /// If only the fastest design is wanted, the cycles of one that was built and fits.
    to_beat: Option<u64>,
}

/// The area with more or less of each resource that an estimate can get wrong.
fn scaled(area: Area, factor: f64) -> Area {
    let scale = |amount: usize| (amount as f64 * factor) as usize;
    let block_rams = (2.0 * area.block_rams * factor).floor() / 2.0;
    Area { luts: scale(area.luts), flip_flops: scale(area.flip_flops), block_rams, ..area }
}

/// Whether `a` takes no more than `1 + slack` times what `b` does of each resource on the front.
fn is_as_small(a: Area, b: Area, slack: f64) -> bool {
    let amounts = |area: Area| [area.luts as f64, area.dsps as f64, area.block_rams];
    amounts(a).into_iter().zip(amounts(b)).all(|(a, b)| a <= b * (1.0 + slack))
}

/// Keeps those of `items`, which come fastest first, that are smaller than all before them.
fn thin<T>(items: &mut Vec<T>, slack: f64, area: impl Fn(&T) -> Area) {
    let mut kept = Vec::new();
    items.retain(|item| {
        let is_new = !kept.iter().any(|&faster| is_as_small(faster, area(item), slack));
        kept.extend(is_new.then(|| area(item)));
        is_new
    });
}

/// Fastest first, and of equals the smallest.
fn rank(Estimate { cycles, area }: Estimate) -> (u64, usize, usize, usize) {
    (cycles, area.dsps, area.luts, (2.0 * area.block_rams) as usize)
}

impl<'a> Search<'a> {
    /// Sketches schedules for the whole front, or only those that may be the fastest.
    pub fn new(subject: Subject<'a>, device: Device, wants_front: bool) -> Result<Self> {
        let (feed, mut sketcher) =
            (subject.interface.feed(&subject.models[0].0.signature)?, Sketcher::default());
        let space = |(model, base): &(Model, Schedule)| {
            Space::new(model, base.clone(), &feed, device.capacity, &mut sketcher)
        };
        let spaces = subject.models.iter().map(space).collect::<Result<Vec<_>>>()?;
        let mut search = Self {
            subject,
            device,
            feed,
            sketcher,
            overhead: Area::default(),
            seen: HashSet::new(),
            candidates: Vec::new(),
            to_beat: (!wants_front).then_some(u64::MAX),
        };
        search.start(&spaces)?;

        let mut streams: Vec<_> = spaces.iter().map(Space::seeds).collect();
        let mut turns = (0..spaces.len()).cycle();
        let mut seeds = iter::from_fn(|| {
            turns
                .by_ref()
                .take(spaces.len())
                .find_map(|space| Some((space, streams[space].next()?)))
        });
        if !wants_front {
            search.try_choices(&spaces, &mut seeds, MOST_PLANS / 16);
            search.to_beat = Some(search.build_fastest(1.0, 0));
        }
        search.try_choices(&spaces, &mut seeds, MOST_PLANS / 3);
        while search.seen.len() < MOST_PLANS {
            let neighbours = search.neighbours(&spaces);
            let (before, is_settled) = (search.seen.len(), neighbours.is_empty());
            if is_settled {
                search.try_choices(&spaces, &mut seeds, before + MOST_PLANS / 10);
            }
            search.try_choices(&spaces, &mut neighbours.into_iter(), before + MOST_PLANS / 2);
            if is_settled && search.seen.len() == before {
                break;
            }
        }
        Ok(search)
    }

    /// Sketches the schedules that every search has, and measures the overhead on the first.
    fn start(&mut self, spaces: &[Space]) -> Result<()> {
        let (space, one_lane) = (&spaces[0], spaces[0].paced(u64::MAX));
        let mut outcome = self.sketch(space.schedule(&one_lane), Some((0, one_lane)));
        for schedule in spaces.iter().flat_map(Space::defaults).chain([self.subject.given.clone()])
        {
            outcome = outcome.or(self.sketch(schedule, None));
        }
        if self.candidates.is_empty() {
            return outcome;
        }
        let (built, sketch) = (self.build(0)?.area, self.candidates[0].sketch.area);
        self.overhead = Area {
            luts: built.luts.saturating_sub(sketch.luts),
            flip_flops: built.flip_flops.saturating_sub(sketch.flip_flops),
            dsps: 0,
            block_rams: (built.block_rams - sketch.block_rams).max(0.0),
        };
        for candidate in &mut self.candidates {
            candidate.sketch.area = candidate.sketch.area + self.overhead;
        }
        Ok(())
    }

    fn model(&self, schedule: &Schedule) -> &Model {
        let models = &self.subject.models;
        &models.iter().find(|(_, base)| base.unshared == schedule.unshared).unwrap_or(&models[0]).0
    }

    fn fits(&self, area: Area, factor: f64) -> bool {
        self.overrun(scaled(scaled(area, factor), 1.0 + MARGIN)).0 == 0
    }

    /// How many resources an area has too much of, and the most thousandths that it takes of any.
    fn overrun(&self, area: Area) -> (usize, u64) {
        area.needs(self.device.capacity).fold((0, 0), |(count, most), need| {
            (count + usize::from(need.is_unmet()), most.max((1000.0 * need.share()) as u64))
        })
    }

    fn sketch(&mut self, schedule: Schedule, choice: Option<(usize, Choice)>) -> Result<()> {
        if !self.seen.insert(schedule.clone()) {
            return Ok(());
        }
        // Optimising across lanes is slow, and changes little unless they hold constants.
        let model = self.model(&schedule);
        let has_constants = model.arrays.iter().any(|it| matches!(it.role, Role::Constant(_)));
        let refine: Refine<'_> = if has_constants { self.subject.refine } else { &|_, _| {} };
        let plan = schedule::plan(model, &schedule, &self.feed, refine)?;
        let mut sketch = self.sketcher.plan(&plan, plan.model.signature.greatest_length());
        sketch.area = sketch.area + self.overhead;
        self.candidates.push(Candidate { schedule, choice, sketch, built: None });
        Ok(())
    }

    /// Sketches those of the choices that their bounds do not rule out, until `limit` are known.
    fn try_choices(
        &mut self,
        spaces: &[Space],
        choices: &mut impl Iterator<Item = (usize, Choice)>,
        limit: usize,
    ) {
        while self.seen.len() < limit.min(MOST_PLANS)
            && let Some((space, choice)) = choices.next()
        {
            if self.to_beat.is_none_or(|cycles| spaces[space].bound(&choice) < cycles) {
                // A schedule that cannot be planned is no candidate.
                let _ = self.sketch(spaces[space].schedule(&choice), Some((space, choice)));
            }
        }
    }

    /// The sketches that stand for all the others. Of those nearly as fast, the smallest is taken.
    fn front(&self, is_wanted: impl Fn(Area) -> bool) -> Vec<usize> {
        let sketch = |position: usize| self.candidates[position].sketch;
        let mut front: Vec<_> =
            (0..self.candidates.len()).filter(|&it| is_wanted(sketch(it).area)).collect();
        front.sort_by_cached_key(|&position| {
            let Estimate { cycles, area } = sketch(position);
            rank(Estimate { cycles: (cycles as f64).log(1.02) as u64, area })
        });
        thin(&mut front, SPACING, |&position| sketch(position).area);
        front
    }

    /// The neighbours of the best sketches so far, where those have not been tried.
    fn neighbours(&mut self, spaces: &[Space]) -> Vec<(usize, Choice)> {
        let all = || self.candidates.iter().enumerate();
        let fastest = [1.0 - DOUBT, 1.0, 1.0 + DOUBT].map(|factor| {
            let fitting = all().filter(|(_, it)| self.fits(it.sketch.area, factor));
            fitting.min_by_key(|(_, it)| rank(it.sketch)).map(|(position, _)| position)
        });
        let mut best: Vec<_> = fastest.into_iter().flatten().collect();
        best.extend(self.front(|_| true));
        let lists = best.into_iter().filter_map(|position| {
            let (space, choice) = self.candidates[position].choice.take()?;
            Some(spaces[space].neighbours(&choice).into_iter().map(|it| (space, it)).collect())
        });
        in_turn(lists)
    }

    fn build(&mut self, position: usize) -> Result<Estimate> {
        let Candidate { schedule, built, .. } = &self.candidates[position];
        if let Some(estimate) = built {
            return Ok(*estimate);
        }
        let plan = schedule::plan(self.model(schedule), schedule, &self.feed, self.subject.refine)?;
        let core = rtl::build(&plan);
        let top = self.subject.interface.wrap(&core)?;
        let length = top.signature.greatest_length();
        let cycles = match estimate::outline_cycles(&plan, &core.latencies, length) {
            ..=LONGEST_RUN => estimate::cycles(&plan, &core.latencies, &top, length),
            outline => outline,
        };
        let estimate = Estimate { cycles, area: estimate::area_of(&top.module) };
        Ok(*self.candidates[position].built.insert(estimate))
    }

    /// Builds a candidate, and returns its estimate if it fits.
    fn build_to_fit(&mut self, position: usize) -> Option<Estimate> {
        self.build(position).ok().filter(|built| self.fits(built.area, 1.0))
    }

    /// Builds the fastest sketches that fit when scaled by `factor` until a circuit does, and then
    /// so many of its nearest rivals. Returns the fewest cycles of those that fit.
    fn build_fastest(&mut self, mut factor: f64, rivals: usize) -> u64 {
        let mut order: Vec<_> = (0..self.candidates.len()).collect();
        order.sort_by_key(|&position| rank(self.candidates[position].sketch));
        order.dedup_by_key(|position| self.candidates[*position].sketch);
        let (mut fewest, mut slowest, mut left) = (u64::MAX, u64::MAX, rivals + 1);
        for position in order {
            let Estimate { cycles, area } = self.candidates[position].sketch;
            if left == 0 || cycles > slowest {
                break;
            } else if !self.fits(area, factor) {
                continue;
            }
            if let Some(built) = self.build_to_fit(position) {
                let cycles = cycles.max(built.cycles);
                (slowest, left) = (slowest.min(cycles + cycles / 500 + 8), left - 1);
                fewest = fewest.min(built.cycles);
            } else {
                // Each miss leaves less hope for the next, and a costly one much less.
                factor += DOUBT / 8.0 * (area.luts as f64 / 10_000.0).clamp(0.1, 1.0);
            }
        }
        fewest
    }

    /// The built candidates that fit, and that no other beats.
    fn points(&mut self) -> Result<Vec<Point>> {
        let mut order: Vec<_> = (0..self.candidates.len()).collect();
        order.sort_by_key(|&position| self.overrun(self.candidates[position].sketch.area));
        if !self.candidates.iter().filter_map(|it| it.built).any(|it| self.fits(it.area, 1.0)) {
            order.into_iter().take(2 * RUNNERS_UP).find_map(|position| self.build_to_fit(position));
        }
        let point =
            |it: &Candidate| Some(Point { schedule: it.schedule.clone(), estimate: it.built? });
        let (mut points, too_big): (Vec<_>, Vec<_>) = (self.candidates.iter().filter_map(point))
            .partition(|point| self.fits(point.estimate.area, 1.0));
        let areas = too_big.iter().map(|point| scaled(point.estimate.area, 1.0 + MARGIN));
        let least = areas.min_by_key(|&area| self.overrun(area));
        if let Some(error) =
            least.filter(|_| points.is_empty()).and_then(|it| self.device.holds(it).err())
        {
            let margin = 100.0 * MARGIN;
            return Err(Error::Invalid(format!(
                "{error} (its smallest schedule, estimated, with a margin of {margin}% on all but DSPs)"
            )));
        }
        points.sort_by_key(|point| rank(point.estimate));
        thin(&mut points, 0.0, |point| point.estimate.area);
        Ok(points)
    }

    /// The front, or as much of it as was searched for. It has one point at least.
    pub fn finish(mut self) -> Result<Exploration> {
        self.build_fastest(1.0 - DOUBT, RUNNERS_UP);
        if self.to_beat.is_none() {
            for position in self.front(|area| self.fits(area, 1.0)) {
                self.build_to_fit(position);
            }
        }
        Ok(Exploration {
            front: self.points()?,
            name: self.subject.models[0].0.signature.name.clone(),
            device: self.device,
            searched: self.seen.len(),
            built: self.candidates.iter().filter(|it| it.built.is_some()).count(),
        })
    }
}
