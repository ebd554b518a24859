//! What a catalog knows better than a table's folder does.

use paimon_scan_error::Result;
use paimon_scan_table::BranchId;
use serde_json::Value as Json;

use crate::{Folder, Snapshot};

/// Whoever opens a table with one must also ask it for authorization, where the table has `query-auth.enabled`.
pub trait Catalog {
    /// `None` if the table has no such branch.
    fn branch(&self, branch: &BranchId) -> Result<Option<Published>>;
}

pub struct Published {
    /// The newest, as a `schema-N` file holds it.
    pub schema: Json,
    pub latest: Latest,
}

pub enum Latest {
    /// The catalog does not keep track of the table's snapshots.
    OnStorage,
    /// Later snapshots may be on storage, and are not read.
    Snapshot(Option<Snapshot>),
}

impl Latest {
    pub(crate) fn find(&self, folder: &Folder) -> Result<Option<Snapshot>> {
        match self {
            Self::OnStorage => folder.latest(),
            Self::Snapshot(published) => Ok(published.clone()),
        }
    }
}
