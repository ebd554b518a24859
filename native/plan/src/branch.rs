//! One branch of a table, with the schema and the options that it is read with.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use paimon_scan_error::{Context, Result};
use paimon_scan_expr::{HostRules, partition_path};
use paimon_scan_table::{BinaryRow, Schema, Zone, paths};

use crate::Folder;

#[derive(Debug)]
pub struct OpenBranch {
    pub folder: Folder,
    /// With the caller's options laid over the stored ones.
    pub schema: Arc<Schema>,
    pub zone: Zone,
    stored: Mutex<HashMap<i64, Arc<Schema>>>,
}

impl OpenBranch {
    pub fn new(folder: Folder, schema: Arc<Schema>, zone: &Zone) -> Self {
        Self { folder, schema, zone: zone.clone(), stored: Mutex::default() }
    }

    /// A schema as its file has it.
    pub fn stored_schema(&self, id: i64) -> Result<Arc<Schema>> {
        let mut stored = self.stored.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(schema) = stored.get(&id) {
            return Ok(schema.clone());
        }
        let path = paths::schema_file(&self.folder.location, &self.folder.branch, id);
        let schema = self.folder.parse(&path, |json| Schema::from_json(&json)).within(|| format!("schema {id}"))?;
        Ok(stored.entry(id).or_insert(Arc::new(schema)).clone())
    }

    /// The instant of a wall clock in the branch's zone, both in milliseconds.
    pub fn instant_of(&self, wall_clock: i64) -> i64 {
        wall_clock.saturating_sub(i64::from(self.zone.offset_of_wall_clock(wall_clock.div_euclid(1000))) * 1000)
    }

    pub fn bucket_path(&self, partition: &BinaryRow, bucket: i32) -> Result<String> {
        let rules = HostRules { zone: self.zone.clone(), ..HostRules::default() };
        let folders = partition_path(&self.schema, partition, &rules).map_err(crate::as_damage)?;
        Ok(paths::bucket_folder(&self.folder.location, &self.schema.options, &folders, bucket))
    }

    pub fn has_deletion_vectors(&self) -> Result<bool> {
        self.schema.options.deletion_vectors.get()
    }

    pub(crate) fn has_data_evolution(&self) -> Result<bool> {
        Ok(!self.schema.has_primary_key() && self.schema.options.data_evolution.get()?)
    }

    pub(crate) fn bucket_option(&self) -> Result<i64> {
        self.schema.options.bucket.get()
    }
}
