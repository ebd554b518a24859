//! The split of a metadata table for a planner that has only the table's folder.

use paimon_scan_error::{Error, Result};
use paimon_scan_plan::{Folder, OpenTable, Snapshot, if_found};
use paimon_scan_table::{BranchId, Split};
use serde_json::{Map, Value as Json, json};

use crate::kinds::Kind;
use crate::split::{VERSION, scan_json};

pub(crate) fn split(table: &OpenTable, kind: &Kind) -> Result<Split> {
    let (own, folder) = (table.own(), &table.own().branch.folder);
    let latest = own.resolved.latest.as_ref();
    let mut split = json!({"version": VERSION, "schemaId": own.newest_schema_id, "latest": latest.map(Snapshot::json)});
    split["schemaTime"] = schema_time(folder, own.newest_schema_id)?.into();
    for key in kind.needs.iter().filter_map(|keys| keys.split('|').next()) {
        split[key] = match key {
            "snapshot" => json!(own.resolved.travelled.as_ref().or(latest).map(Snapshot::json)),
            "scans" => {
                table.sides().iter().map(|side| scan_json(&side.branch.folder.branch, &side.resolved.view)).collect()
            }
            "tags" => json!(folder.names("tag")?),
            "branches" => json!(Folder { branch: BranchId::default(), ..folder.clone() }.names("branch")?),
            _ => consumers(folder)?.into(),
        };
    }
    Ok(Split::Metadata(split.to_string().into_bytes()))
}

/// Paimon takes 0 for a schema file from before it recorded the time.
pub(crate) fn schema_time(folder: &Folder, id: i64) -> Result<i64> {
    Ok(folder.schema_json(id)?["timeMillis"].as_i64().unwrap_or(0))
}

fn consumers(folder: &Folder) -> Result<Map<String, Json>> {
    let next = |json: Json| json["nextSnapshot"].as_i64().ok_or_else(|| Error::invalid("it has no \"nextSnapshot\""));
    let mut consumers = Map::new();
    for id in folder.names("consumer")? {
        let next = if_found(folder.parse(&folder.path(&format!("consumer/consumer-{id}")), next))?;
        consumers.extend(next.map(|next| (id, next.into())));
    }
    Ok(consumers)
}
