//! A descriptor as its JSON spells it, for those who write one and those who read it.

use paimon_scan_error::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::{Condition, FilterMode, TopNDocument, VERSION, check_version, from_json, parse_limited};

/// `docs/descriptor.md` says what each key means. One that is `None` is not written, so an older library takes a
/// descriptor that uses nothing new.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Document {
    pub version: u64,
    pub location: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// A Paimon schema file, in which unknown keys are ignored as Paimon ignores them.
    pub schema: Object,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schemas: Option<Vec<Object>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fallback: Option<BranchDocument>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_zone: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub paimon_version: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub system_table: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub columns: Option<Vec<Json>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub case_sensitive: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blob_descriptors: Option<Vec<Json>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub filter: Option<Condition>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub filter_mode: Option<FilterMode>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub top_n: Option<TopNDocument>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<OutputDocument>,
}

type Object = serde_json::Map<String, Json>;

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct BranchDocument {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    pub schema: Object,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schemas: Option<Vec<Object>>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct OutputDocument {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub strings: Option<StringLayout>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timestamps: Option<FineTimestamps>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decimals: Option<DecimalLayout>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub maps: Option<MapLayout>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub row_kind: Option<bool>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum StringLayout {
    /// Offsets; text that is not UTF-8 is an error.
    #[default]
    Utf8,
    /// Offsets, and text is binary.
    Binary,
    /// Views into the decoded pages, for binaries too.
    Utf8View,
    BinaryView,
    /// As `Utf8` and `Binary`, with the top-level strings as dictionary arrays.
    Utf8Dictionary,
    BinaryDictionary,
}

/// How timestamps finer than microseconds are returned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FineTimestamps {
    #[default]
    Nanos,
    Micros,
    /// Milliseconds, and the nanoseconds within them.
    Struct,
    /// As `Struct` for every precision, with all the digits that a file holds.
    Exact,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum DecimalLayout {
    Decimal128,
    Narrow,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum MapLayout {
    Map,
    List,
}

impl Document {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let parsed =
            parse_limited(bytes).and_then(|json| check_version(&json, VERSION).and_then(|()| from_json(&json)));
        parsed.within(|| "descriptor")
    }

    /// Indented, as a file holds it.
    pub fn bytes(&self) -> Vec<u8> {
        format!("{:#}\n", serde_json::json!(self)).into_bytes()
    }
}
