//! One commit, as a snapshot or a tag file describes it.

use std::sync::Arc;

use paimon_scan_error::{Error, Result};
use serde_json::Value as Json;

#[derive(Clone, Debug)]
pub struct Snapshot {
    pub id: i64,
    pub schema_id: i64,
    pub time_millis: i64,
    json: Arc<Json>,
}

/// The manifest lists of a snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ListKind {
    Base,
    Delta,
    Changelog,
}

impl Snapshot {
    pub fn from_json(json: Json) -> Result<Snapshot> {
        let lacks = |key| Error::invalid(format!("the snapshot has no {key:?}"));
        let number = |key| json[key].as_i64().filter(|&number| key == "timeMillis" || (0..i64::MAX).contains(&number));
        let number = |key| number(key).ok_or_else(|| lacks(key));
        for key in ["baseManifestList", "deltaManifestList", "commitKind"] {
            json[key].as_str().ok_or_else(|| lacks(key))?;
        }
        let (id, schema_id, time_millis) = (number("id")?, number("schemaId")?, number("timeMillis")?);
        Ok(Snapshot { id, schema_id, time_millis, json: Arc::new(json) })
    }

    pub fn json(&self) -> &Json {
        &self.json
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.json[key].as_str()
    }

    pub fn number(&self, key: &str) -> Option<i64> {
        self.json[key].as_i64()
    }

    /// Ids are used again after a rollback, but the name of a manifest list never is.
    pub fn is_same_commit(&self, other: &Snapshot) -> bool {
        self.id == other.id && self.text("deltaManifestList") == other.text("deltaManifestList")
    }

    pub(crate) fn is_kind(&self, kind: &str) -> bool {
        self.text("commitKind") == Some(kind)
    }

    pub(crate) fn watermark(&self) -> Option<i64> {
        self.number("watermark").filter(|&watermark| watermark != i64::MIN)
    }

    /// The list's file name and, if it is recorded, its size.
    pub(crate) fn list(&self, kind: ListKind) -> Option<(&str, Option<u64>)> {
        let key = match kind {
            ListKind::Base => "baseManifestList",
            ListKind::Delta => "deltaManifestList",
            ListKind::Changelog => "changelogManifestList",
        };
        Some((self.text(key)?, self.json[format!("{key}Size")].as_u64()))
    }
}
