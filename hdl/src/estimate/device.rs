//! FPGAs, as what they hold.

use crate::{Area, Error, Result, area::Need, text::list};

/// An FPGA, or the part of one that a design may use.
///
/// ```
/// use psiray_hdl::{Area, Device};
///
/// let budget = Area { dsps: 160, luts: 42_500, ..Device::ZYNQ_7020.capacity };
/// let most_of_one = Device { name: "the accelerator's share", capacity: budget };
/// assert!(most_of_one.holds(Area { dsps: 161, ..Area::default() }).is_err());
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Device {
    /// What messages call it.
    pub name: &'static str,
    /// Its resources, in the 7 series' terms.
    pub capacity: Area,
}

impl Device {
    /// AMD's XC7Z020.
    pub const ZYNQ_7020: Self = Self::new("Zynq-7020", [53_200, 106_400, 220, 140]);
    /// AMD's XC7A35T.
    pub const ARTIX_7_35T: Self = Self::new("Artix-7 35T", [20_800, 41_600, 90, 50]);
    /// AMD's XC7A100T.
    pub const ARTIX_7_100T: Self = Self::new("Artix-7 100T", [63_400, 126_800, 240, 135]);
    /// Lattice's LFE5U-85, roughly: two of its 4-input LUTs, 18 × 18 multipliers and 18 Kibit RAMs
    /// each count as one of the 7 series' larger ones.
    pub const ECP5_85: Self = Self::new("ECP5-85", [83_640 / 2, 83_640, 156 / 2, 208 / 2]);

    const fn new(name: &'static str, [luts, flip_flops, dsps, block_rams]: [usize; 4]) -> Self {
        Self { name, capacity: Area { luts, flip_flops, dsps, block_rams: block_rams as f64 } }
    }

    /// Checks that a circuit of this area fits.
    ///
    /// # Errors
    /// If it does not, with each resource that it has too much of.
    pub fn holds(&self, area: Area) -> Result<()> {
        match list(area.needs(self.capacity).filter(Need::is_unmet)) {
            none if none.is_empty() => Ok(()),
            unmet => Err(Error::Invalid(format!(
                "the design is too big for {}: it needs {unmet}",
                self.name
            ))),
        }
    }
}

impl From<Device> for Area {
    fn from(device: Device) -> Self {
        device.capacity
    }
}
