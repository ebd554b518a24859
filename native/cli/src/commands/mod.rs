//! One file for each command.

mod explain;
mod plan;
mod read;
mod schema;

pub use explain::explain;
pub use plan::plan;
pub use read::read;
pub use schema::schema;
