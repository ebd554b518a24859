//! Windows in the internal layout to batches in the host's.

mod arrays;
mod batcher;
mod dictionary;
mod pack;
mod schema;
mod size;

pub(crate) use batcher::Batcher;
pub(crate) use schema::arrow_schema;
