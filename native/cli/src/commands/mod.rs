//! One file for each command.

mod count;
mod explain;
mod plan;
mod read;
mod schema;

pub use count::count;
pub use explain::explain;
pub use plan::plan;
pub use read::read;
pub use schema::schema;
