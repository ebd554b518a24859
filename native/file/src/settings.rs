//! The table options that bear on reading one file.

use std::sync::Arc;

use paimon_scan_error::Result;
use paimon_scan_expr::HostRules;
use paimon_scan_table::{Schema, TypeKind};

#[derive(Clone)]
pub struct FileOptions {
    pub rules: HostRules,
    /// The schema that the table is read with.
    pub schema: Arc<Schema>,
    pub(crate) ignore_lost_files: bool,
    pub(crate) ignore_corrupt_files: bool,
    pub(crate) use_file_indexes: bool,
    pub snapshot_ordering: bool,
    /// The ids of columns whose BLOBs are returned as descriptors.
    pub(crate) blob_descriptors: Vec<i32>,
    /// The ids of columns that hold references to blobs of other tables, which are to be resolved.
    pub(crate) blob_views: Vec<i32>,
}

impl FileOptions {
    /// `blob_descriptors` are the ids of columns that the host wants as descriptors, whatever the options say.
    pub fn new(schema: &Arc<Schema>, rules: HostRules, blob_descriptors: &[i32]) -> Result<Self> {
        let options = &schema.options;
        let blob_descriptors = match options.blobs_as_descriptors.get()? {
            true => schema
                .fields
                .iter()
                .filter(|field| field.data_type.contains(&|kind| *kind == TypeKind::Blob))
                .map(|field| field.id)
                .collect(),
            false => blob_descriptors.to_vec(),
        };
        let mut blob_views: Vec<i32> =
            options.blob_view_fields.iter().filter_map(|name| Some(schema.field(name)?.id)).collect();
        if !options.resolve_blob_views.get()? {
            blob_views.retain(|id| !blob_descriptors.contains(id));
        }
        Ok(Self {
            rules,
            schema: schema.clone(),
            ignore_lost_files: options.ignore_lost_files.get()?,
            ignore_corrupt_files: options.ignore_corrupt_files.get()?,
            use_file_indexes: options.use_file_indexes.get()?,
            snapshot_ordering: options.snapshot_ordering.get()?,
            blob_descriptors,
            blob_views,
        })
    }
}
