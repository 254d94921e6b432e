//! Names as other systems write them: namespaces, dotted names, and the secrets that they can hold.

pub(crate) mod corrections;
pub(crate) mod dotted;
#[cfg(feature = "sql")]
pub(crate) mod location;
pub(crate) mod namespace;
pub(crate) mod published;
pub(crate) mod secrets;
