//! What a host asks for. `docs/embedding.md` gives the JSON of both parts.

use std::collections::BTreeMap;

use paimon_scan_table::descriptor::{Condition, OutputDocument};
use serde::Deserialize;

/// Where a table is found, and which version of it is read. Its maps may hold secrets.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct TableRequest {
    /// Short for the catalog option of this name.
    pub warehouse: Option<String>,
    /// Paimon's catalog options. With any, the table's name is `database.table`.
    pub catalog: BTreeMap<String, String>,
    /// Paimon's table options.
    pub options: BTreeMap<String, String>,
    pub snapshot: Option<u64>,
    pub tag: Option<String>,
    /// A date and time, or epoch milliseconds.
    pub time: Option<String>,
    pub branch: Option<String>,
    pub time_zone: Option<String>,
    pub paimon_version: Option<String>,
}

impl TableRequest {
    /// Whether they hold nothing but storage options.
    pub fn is_default(&self) -> bool {
        let texts = [&self.warehouse, &self.tag, &self.time, &self.branch, &self.time_zone, &self.paimon_version];
        self.snapshot.is_none()
            && texts.iter().all(|text| text.is_none())
            && self.options.keys().chain(self.catalog.keys()).all(|key| crate::is_of_storage(key))
    }
}

/// The rows and columns that are wanted.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Query {
    /// Each is a name, `*`, a path such as `address.city`, or a map's key such as `props['src']`.
    pub columns: Option<Vec<String>>,
    /// SQL.
    #[serde(rename = "where")]
    pub condition: Option<String>,
    /// Applied as well as the SQL.
    pub filter: Option<Condition>,
    /// SQL. It needs a limit.
    pub order_by: Option<String>,
    pub limit: Option<u64>,
    /// With `false`, changes come as in Paimon's own read, which does not tell deletes from other rows.
    pub row_kind: Option<bool>,
    pub output: Option<OutputDocument>,
}
