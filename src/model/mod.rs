//! The private model of a document: its objects, decoding, identities, index and canonical bytes.
//!
//! Objects are `Copy` and borrow from the input and from an arena, so decoding allocates per
//! section and not per value.

pub(crate) mod arena;
pub(crate) mod builder;
mod cursor;
pub(crate) mod decode;
pub(crate) mod groups;
pub(crate) mod hash;
pub(crate) mod identity;
pub(crate) mod index;
pub(crate) mod listing;
pub(crate) mod names;
mod objects;
pub(crate) mod render;
mod section;

pub use hash::{Digest, Id};
pub(crate) use index::Index;
pub(crate) use objects::*;
pub use objects::{FromItem, Link, Node, NodeColumn, Segment, Span};
pub(crate) use section::{Object, Section, with_section};
