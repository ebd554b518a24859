//! What every metadata table is read with.

use std::sync::Arc;

use paimon_scan_error::Result;
use paimon_scan_expr::{HostRules, text};
use paimon_scan_plan::{Folder, OpenBranch, Selection, SnapshotChoice, as_damage};
use paimon_scan_table::{BinaryRow, BranchId, Field, Schema, Value};

use crate::split::MetadataSplit;

#[derive(Clone)]
pub(crate) struct Read {
    pub fields: Vec<Field>,
    /// The table's own.
    pub branch: Arc<OpenBranch>,
    pub split: Arc<MetadataSplit>,
    pub rules: HostRules,
}

/// One of the split's `scans`.
#[derive(Clone)]
pub(crate) struct Scan {
    pub branch: Arc<OpenBranch>,
    pub view: SnapshotChoice,
    pub selection: Selection,
}

impl Read {
    pub fn folder(&self) -> &Folder {
        &self.branch.folder
    }

    /// The scans that have a snapshot.
    pub fn scans(&self) -> Result<Vec<Scan>> {
        let only_partitions = self.split.partitions.clone().map(Arc::new);
        let mut scans = Vec::new();
        for (id, view) in &self.split.scans {
            let Some(snapshot) = &view.snapshot else { continue };
            let is_own = *id == self.folder().branch;
            let branch = if is_own { self.branch.clone() } else { self.other_branch(id, snapshot.schema_id)? };
            let selection =
                Selection { only_partitions: only_partitions.clone(), ..Selection::of_scan(&branch, view)? };
            scans.push(Scan { branch, view: view.clone(), selection });
        }
        Ok(scans)
    }

    /// Only its partition columns and its layout matter, so the schema of the pinned snapshot serves.
    fn other_branch(&self, id: &BranchId, schema_id: i64) -> Result<Arc<OpenBranch>> {
        let folder = Folder { branch: id.clone(), ..self.folder().clone() };
        let mut schema = Schema::from_json(&folder.schema_json(schema_id)?).map_err(as_damage)?;
        if let Some(bucket) = self.branch.schema.options.scan_bucket.get()? {
            schema.options = schema.options.with([("scan.bucket", bucket.to_string())]);
        }
        Ok(Arc::new(OpenBranch::new(folder, Arc::new(schema), &self.rules.zone)))
    }

    /// The TIMESTAMP that epoch milliseconds are in the host's zone.
    pub fn wall_clock(&self, millis: Option<i64>) -> Value {
        let offset = |millis: i64| i64::from(self.rules.zone.offset_at(millis.div_euclid(1000))) * 1000;
        millis.map_or(Value::Null, |millis| Value::Int(millis.saturating_add(offset(millis))))
    }

    /// `{1, a}`.
    pub fn partition_text(&self, partition: &BinaryRow) -> Result<Value> {
        let fields = self.branch.schema.partition_fields();
        let values = partition.values(&fields).map_err(as_damage)?;
        let parts = values.iter().zip(&fields).map(|(value, field)| text::of(value, &field.data_type, &self.rules));
        Ok(Value::text(format!("{{{}}}", parts.collect::<Result<Vec<_>>>()?.join(", "))))
    }
}
