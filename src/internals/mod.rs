//! Ways into the crate for its own benchmarks, tests and fuzz targets. None of this is stable.

#[cfg(feature = "sql")]
mod folding;
mod merge;
mod openlineage;
#[cfg(feature = "sql")]
mod query_log;
mod stages;

#[cfg(feature = "sql")]
pub use folding::*;
pub use merge::*;
pub use openlineage::*;
#[cfg(feature = "sql")]
pub use query_log::*;
pub use stages::*;

pub use crate::parallel::chains::{Cost, record_phases};
