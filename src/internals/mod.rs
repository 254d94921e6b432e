//! Ways into the crate for its own benchmarks, tests and fuzz targets. None of this is stable.

mod merge;
mod openlineage;
mod stages;

pub use merge::*;
pub use openlineage::*;
pub use stages::*;

pub use crate::parallel::chains::{Cost, record_phases};
