//! The descriptor: all that a worker knows of a table and a query. `docs/descriptor.md` gives its JSON.
//!
//! A key that we do not know is a refusal, since it could change rows.

mod columns;
mod filter;
mod object;

use std::sync::Arc;

pub use columns::Columns;
pub use filter::{Filter, FilterMode};
pub use object::Object;
use paimon_scan_error::secrets::after_password;
use paimon_scan_error::{Context, Error, Result};
use serde_json::Value as Json;

use crate::{BranchId, Release, Schema, Zone, wire};

pub const VERSION: u64 = 1;
/// The limit on a descriptor, and on the options of a scan.
pub const MOST_BYTES: usize = 64 << 20;

#[derive(Clone, Debug)]
pub struct Descriptor {
    pub location: String,
    pub branch: Branch,
    /// The branch that splits marked as fallback belong to.
    pub fallback: Option<Branch>,
    /// Without its `$`, in lower case.
    pub system_table: Option<String>,
    pub columns: Columns,
    /// Still JSON, since only the reader knows a system table's columns.
    pub filter: Option<(Json, FilterMode)>,
    pub limit: Option<u64>,
    pub zone: Zone,
    pub release: Release,
    pub output: Output,
}

#[derive(Clone, Debug)]
pub struct Branch {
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StringLayout {
    /// Offsets; text that is not UTF-8 is an error.
    #[default]
    Utf8,
    /// Offsets, and text is binary.
    Binary,
    /// Views into the decoded pages, for binaries too.
    Utf8View,
    BinaryView,
}

/// How timestamps of precision 7 to 9 are returned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FineTimestamps {
    #[default]
    Nanos,
    Micros,
    /// Milliseconds, and the nanoseconds within them.
    Struct,
}

impl Descriptor {
    pub fn parse(bytes: &[u8]) -> Result<Descriptor> {
        Self::from_json(&parse_limited(bytes).within(|| "descriptor")?).within(|| "descriptor")
    }

    fn from_json(json: &Json) -> Result<Descriptor> {
        let mut object = Object::new(json)?;
        match object.required("version", Object::count)? {
            VERSION => {}
            other => {
                return Err(Error::unsupported(format!("version {other} is unknown; this library reads {VERSION}")));
            }
        }
        let location = object.required("location", Object::text)?;
        if location.trim().is_empty() {
            return Err(Error::invalid("\"location\" is empty"));
        }
        // Errors and logs name the location, so it must not hold a secret.
        if location.split_once("://").is_some_and(|(_, rest)| after_password(rest).is_some()) {
            return Err(Error::invalid("\"location\" holds a password; pass credentials as storage options"));
        }
        let descriptor = Descriptor {
            location: location.to_owned(),
            branch: Branch::from_object(&mut object)?,
            fallback: object.nested("fallback", Branch::from_object)?,
            system_table: object.text("systemTable")?.map(|name| name.trim_start_matches('$').to_ascii_lowercase()),
            columns: Columns::from_object(&mut object)?,
            filter: Filter::json_from_object(&mut object)?,
            limit: object.count("limit")?,
            zone: object.text("timeZone")?.map(Zone::parse).transpose()?.unwrap_or_default(),
            release: object.text("paimonVersion")?.map(str::parse).transpose()?.unwrap_or_default(),
            output: object.nested("output", Output::from_object)?.unwrap_or_default(),
        };
        object.finish()?;
        Ok(descriptor)
    }
}

/// Parses JSON from the host, unless it is over [`MOST_BYTES`].
pub fn parse_limited(bytes: &[u8]) -> Result<Json> {
    if bytes.len() > MOST_BYTES {
        return Err(Error::invalid(format!("its {} bytes are over the limit of {MOST_BYTES}", bytes.len())));
    }
    wire::parse_json(bytes)
}

impl Branch {
    fn from_object(object: &mut Object) -> Result<Branch> {
        let parse = |json| Schema::from_json(json).map(Arc::new).within(|| "schema");
        Ok(Branch {
            id: BranchId::new(object.text("branch")?.unwrap_or_default())?,
            schema: parse(object.required("schema", |object, key| Ok(object.json(key)))?)?,
            stored_schemas: object.array("schemas")?.unwrap_or_default().iter().map(parse).collect::<Result<_>>()?,
        })
    }
}

impl Output {
    fn from_object(object: &mut Object) -> Result<Output> {
        use FineTimestamps::{Micros, Nanos, Struct};
        use StringLayout::{Binary, BinaryView, Utf8, Utf8View};
        const STRINGS: &[(&str, StringLayout)] =
            &[("utf8", Utf8), ("binary", Binary), ("utf8-view", Utf8View), ("binary-view", BinaryView)];
        Ok(Output {
            strings: object.choice("strings", STRINGS)?,
            fine_timestamps: object
                .choice("timestamps", &[("nanos", Nanos), ("micros", Micros), ("struct", Struct)])?,
            narrow_decimals: object.choice("decimals", &[("decimal128", false), ("narrow", true)])?,
            maps_as_lists: object.choice("maps", &[("map", false), ("list", true)])?,
            row_kind: object.flag("rowKind")?.unwrap_or(false),
        })
    }
}
