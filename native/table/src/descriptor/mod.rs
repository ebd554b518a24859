//! The descriptor: all that a worker knows of a table and a query. `docs/descriptor.md` gives its JSON.
//!
//! A [`Document`] is that JSON as a serde type, and a [`Descriptor`] is a document that has been checked. A key that we
//! do not know is a refusal, since it could change rows.

mod columns;
mod document;
mod filter;
mod json;
mod top;

use std::sync::Arc;

pub use columns::Columns;
pub use document::{BranchDocument, DecimalLayout, Document, FineTimestamps, MapLayout, OutputDocument, StringLayout};
pub use filter::{Condition, Filter, FilterMode, Operator};
pub use json::{check_version, from_json, present};
use paimon_scan_error::secrets::after_password;
use paimon_scan_error::{Context, Error, Result};
use serde_json::Value as Json;
pub use top::{TopN, TopNDocument};

use crate::{BranchId, Release, Schema, SystemTable, Zone, wire};

pub const VERSION: u64 = 1;
/// The limit on a descriptor, and on the options of a scan.
pub const MOST_BYTES: usize = 64 << 20;

#[derive(Clone, Debug)]
pub struct Descriptor {
    pub location: String,
    pub branch: BranchDescriptor,
    /// The branch that splits marked as fallback belong to.
    pub fallback: Option<BranchDescriptor>,
    pub system_table: Option<SystemTable>,
    pub columns: Columns,
    /// The ids of the columns whose BLOBs are returned as descriptors, whatever the table's options say.
    pub blob_descriptors: Vec<i32>,
    /// Not yet bound, since only the reader knows a system table's columns.
    pub filter: Option<(Condition, FilterMode)>,
    pub limit: Option<u64>,
    pub top_n: Option<TopNDocument>,
    pub zone: Zone,
    pub release: Release,
    pub output: Output,
}

#[derive(Clone, Debug)]
pub struct BranchDescriptor {
    pub id: BranchId,
    /// The columns and options to read with.
    pub schema: Arc<Schema>,
    /// Stored schemas that files may name. Any other is read from the table's folder.
    pub stored_schemas: Vec<Arc<Schema>>,
}

/// The Arrow types that the host wants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Output {
    pub strings: StringLayout,
    pub fine_timestamps: FineTimestamps,
    /// DECIMAL up to precision 18 as `Decimal64`.
    pub narrow_decimals: bool,
    /// MAP and MULTISET as lists of entries, which may have NULL keys.
    pub maps_as_lists: bool,
    /// A last `Int8` column holds each row's kind.
    pub row_kind: bool,
}

impl Descriptor {
    pub fn parse(bytes: &[u8]) -> Result<Descriptor> {
        Self::new(Document::parse(bytes)?)
    }

    pub fn new(document: Document) -> Result<Descriptor> {
        Self::checked(document).within(|| "descriptor")
    }

    fn checked(document: Document) -> Result<Descriptor> {
        let Document { location, branch, schema, schemas, .. } = document;
        if location.trim().is_empty() {
            return Err(Error::invalid("\"location\" is empty"));
        }
        // Errors and logs name the location, so it must not hold a secret.
        if location.split_once("://").is_some_and(|(_, rest)| after_password(rest).is_some()) {
            return Err(Error::invalid("\"location\" holds a password; pass credentials as storage options"));
        }
        if document.limit.is_some() && document.top_n.is_some() {
            return Err(Error::invalid("\"limit\" takes the first rows and \"topN\" the best, so give only one"));
        }
        let output = document.output.unwrap_or_default();
        let branch = BranchDescriptor::new(BranchDocument { branch, schema, schemas })?;
        let columns = Columns::new(document.columns, document.case_sensitive.unwrap_or(true));
        let blob_columns =
            document.blob_descriptors.iter().flatten().map(|key| Ok(columns.find(key, &branch.schema.fields)?.id));
        Ok(Descriptor {
            location,
            blob_descriptors: blob_columns.collect::<Result<_>>().within(|| "\"blobDescriptors\"")?,
            branch,
            fallback: document.fallback.map(BranchDescriptor::new).transpose().within(|| "\"fallback\"")?,
            system_table: document.system_table.as_deref().map(str::parse).transpose()?,
            columns,
            filter: document.filter.map(|condition| (condition, document.filter_mode.unwrap_or_default())),
            limit: document.limit,
            top_n: document.top_n,
            zone: document.time_zone.as_deref().map(Zone::parse).transpose()?.unwrap_or_default(),
            release: document.paimon_version.as_deref().map(str::parse).transpose()?.unwrap_or_default(),
            output: Output {
                strings: output.strings.unwrap_or_default(),
                fine_timestamps: output.timestamps.unwrap_or_default(),
                narrow_decimals: output.decimals == Some(DecimalLayout::Narrow),
                maps_as_lists: output.maps == Some(MapLayout::List),
                row_kind: output.row_kind.unwrap_or(false),
            },
        })
    }
}

/// Parses JSON from the host, unless it is over [`MOST_BYTES`].
pub fn parse_limited(bytes: &[u8]) -> Result<Json> {
    if bytes.len() > MOST_BYTES {
        return Err(Error::invalid(format!("its {} bytes are over the limit of {MOST_BYTES}", bytes.len())));
    }
    wire::parse_json(bytes)
}

impl BranchDescriptor {
    fn new(document: BranchDocument) -> Result<BranchDescriptor> {
        let parse = |object| Schema::from_json(&Json::Object(object)).map(Arc::new).within(|| "schema");
        Ok(BranchDescriptor {
            id: BranchId::new(&document.branch.unwrap_or_default())?,
            schema: parse(document.schema)?,
            stored_schemas: document.schemas.into_iter().flatten().map(parse).collect::<Result<_>>()?,
        })
    }
}
