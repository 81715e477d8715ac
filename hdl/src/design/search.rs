//! Choosing a design's schedule by search.

use super::{Circuit, Design};
use crate::{
    Device, Exploration, Result,
    explore::{Search, Subject},
    optimise::Target,
};

impl Design {
    /// Searches lanes, tiles, overlap and operator sharing, and returns the Pareto front of cycles
    /// against LUTs, DSPs and block RAMs among the circuits that fit `device`.
    ///
    /// A circuit fits if its estimate does, with 10% added to all but its DSPs. The design's own
    /// schedule is one candidate, and its `fold_onto` and `unblocked` hold for all.
    ///
    /// ```
    /// # use {psiray::prelude::*, psiray_hdl::{Design, Device}};
    /// let a = Array::from_fn([4, 4], |[i, j]| (i + j) as i16);
    /// let design = Design::new("square").input("a", &a).output("c", a.inner(&a));
    /// let exploration = design.explore(Device::ARTIX_7_35T)?;
    /// println!("{exploration}");
    /// let slowest = exploration.front.last().unwrap();
    /// assert_eq!(design.schedule(slowest.schedule.clone()).build()?.estimate(), slowest.estimate);
    /// # Ok::<(), psiray_hdl::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`fit`](Self::fit).
    pub fn explore(&self, device: Device) -> Result<Exploration> {
        self.search(device, true)
    }

    /// Builds the fastest circuit that the search of [`explore`](Self::explore) finds within
    /// `device`, which may stand for a part of a chip.
    ///
    /// ```
    /// # use {psiray::prelude::*, psiray_hdl::{Area, Design, Device}};
    /// let a = Array::from_fn([8, 8], |[i, j]| (i + j) as i16);
    /// let design = Design::new("square").input("a", &a).output("c", a.inner(&a));
    /// let capacity = Area { dsps: 4, ..Device::ZYNQ_7020.capacity };
    /// assert_eq!(design.fit(Device { name: "a corner", capacity })?.estimate().area.dsps, 4);
    /// # Ok::<(), psiray_hdl::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`build`](Self::build), and if no schedule fits. The message then names each resource
    /// of which the smallest takes too much.
    pub fn fit(&self, device: Device) -> Result<Circuit> {
        let fastest = self.search(device, false)?.front.swap_remove(0);
        self.clone().schedule(fastest.schedule).build()
    }

    fn search(&self, device: Device, wants_front: bool) -> Result<Exploration> {
        let (shared, mut models) = (self.schedule.order_of_sums(), Vec::new());
        for base in [shared.clone(), shared.unshared()] {
            models.push((self.clone().schedule(base.clone()).optimised(Target::Circuit)?, base));
        }
        models.dedup_by_key(|(model, _)| model.to_string());
        let (given, interface) = (&self.schedule, &self.interface);
        let subject = Subject { models, given, interface, refine: &self.refine() };
        Search::new(subject, device, wants_front)?.finish()
    }
}
