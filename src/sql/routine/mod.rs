//! What procedures, functions and triggers hold while they run, and what they do for their callers.
//!
//! - `holding` is what one variable holds. Each assignment writes a scoped table, which readers then scan.
//! - `variables` follows that through branches, loops and handlers.
//! - `summary` folds the statements of a routine into the flows that a call of it causes.
//! - `index` finds those summaries by name, in all scripts.

mod constant;
mod format;
mod holding;
mod index;
mod summary;
mod variables;

pub(super) use constant::Constant;
pub(super) use holding::{Holding, Layout, RecordLayout, Version};
pub(super) use index::{Purpose, RoutineIndex, RoutineName, RoutineRecord, RoutineView, TriggerUse};
pub(super) use summary::{
    Destination, OpenRoutine, Origin, OuterName, Outlet, OutputVariable, RoutineFlow, Signature, Slot,
    Summary,
};
pub(super) use variables::{Cursor, Opening, RegionKind, SessionVariable, Variable, VariableId, Variables};
