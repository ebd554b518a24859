//! The table options that bear on reading one file.

use paimon_scan_error::Result;
use paimon_scan_expr::Rules;
use paimon_scan_table::{Options, Schema};

#[derive(Clone)]
pub struct Settings {
    pub rules: Rules,
    pub(crate) options: Options,
    pub(crate) ignore_lost_files: bool,
    pub(crate) ignore_corrupt_files: bool,
    pub(crate) use_file_indexes: bool,
    pub snapshot_ordering: bool,
    pub(crate) blobs_as_descriptors: bool,
    /// The ids of columns that hold references to blobs of other tables.
    pub(crate) blob_views: Vec<i32>,
}

impl Settings {
    /// From the schema that the table is read with.
    pub fn new(schema: &Schema, rules: Rules) -> Result<Self> {
        let options = &schema.options;
        let blob_views = options.names("blob-view-field").into_iter().filter_map(|name| schema.field(name));
        Ok(Self {
            rules,
            options: options.clone(),
            ignore_lost_files: options.enabled("scan.ignore-lost-files")?,
            ignore_corrupt_files: options.enabled("scan.ignore-corrupt-files")?,
            use_file_indexes: options.boolean(&["file-index.read.enabled"])?.unwrap_or(true),
            snapshot_ordering: options.enabled("sequence.snapshot-ordering")?,
            blobs_as_descriptors: options.enabled("blob-as-descriptor")?,
            blob_views: blob_views.map(|field| field.id).collect(),
        })
    }
}
