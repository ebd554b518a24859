//! One stored file as rows of the schema asked for.
//!
//! [`FileRead::plan`] matches the wanted columns to the file's own schema and refuses what cannot be read, with no
//! I/O. The result is a [`Source`](paimon_scan_table::Source) that opens the file on first use, prunes it by
//! statistics and indexes, drops deleted rows and casts the rest.

mod columns;
mod format;
mod packed;
mod plan;
mod reader;
mod settings;
mod stored;
mod window;

pub use format::may_exceed;
pub use plan::FileRead;
pub use settings::FileOptions;
pub use stored::{RowMeaning, StoredFile};
pub use window::{Constant, Selection, WindowCache};
