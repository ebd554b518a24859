//! The table options of a read. One that did nothing would leave the user with other rows than were meant.

use jiff::Timestamp;
use paimon_scan_error::{Error, Result};
use paimon_scan_table::Options;
use paimon_scan_table::options::{Commits, is_known, is_read, known_keys};
use paimon_scan_table::types::near_match;

use crate::{TableRequest, is_of_storage};

/// They describe how the files were written. Paimon refuses to change them for a read, too.
const OF_THE_FILES: &[&str] = &[
    "aggregation.remove-record-on-delete",
    "blob-descriptor-field",
    "blob-field",
    "blob-view-field",
    "bucket",
    "bucket-function.type",
    "bucket-key",
    "data-evolution.enabled",
    "data-file.path-directory",
    "deletion-vectors.enabled",
    "force-lookup",
    "index-file-in-data-file-dir",
    "merge-engine",
    "partial-update.remove-record-on-delete",
    "partial-update.remove-record-on-sequence-group",
    "partition",
    "pk-clustering-override",
    "primary-key",
    "query-auth.enabled",
    "row-tracking.enabled",
    "rowkind.field",
    "sequence.snapshot-ordering",
    "type",
];
/// The starts of those that only tune how Paimon reads. They are let through, since the rows are the same without.
const OF_PAIMONS_READER: &[&str] = &[
    "data-evolution.row-sidecar.max-select",
    "file-operation.thread-num",
    "file-reader-async-threshold",
    "local-sort.max-num-file-handles",
    "read.batch-size",
    "scan.manifest.parallelism",
    "sort-engine",
    "sort-spill-",
    "spill-compression",
];
/// They say how a range is read.
const OF_A_RANGE: [&str; 2] = ["incremental-between-scan-mode", "incremental-between-tag-to-snapshot"];

/// `branch` is one that the table's name gave.
pub(crate) fn options(settings: &TableRequest, branch: Option<&str>) -> Result<Options> {
    // Paimon would read the main branch, though this is more likely a shell variable that was not set.
    if settings.branch.as_ref().is_some_and(|name| name.trim().is_empty()) {
        return Err(Error::invalid("the branch's name is empty"));
    }
    let mut options = settings.options.clone();
    options.retain(|key, _| !is_of_storage(key));
    options.keys().try_for_each(|key| check(key))?;
    let instant = |time: &str| time.parse::<Timestamp>().ok().map(Timestamp::as_millisecond);
    let millis = settings.time.as_deref().map(str::trim).and_then(|time| time.parse().ok().or_else(|| instant(time)));
    for (key, value) in [
        ("scan.snapshot-id", settings.snapshot.map(|id| id.to_string())),
        ("scan.tag-name", settings.tag.clone()),
        ("scan.timestamp-millis", millis.map(|millis: i64| millis.to_string())),
        ("scan.timestamp", settings.time.clone().filter(|_| millis.is_none())),
        ("branch", settings.branch.clone()),
        ("branch", branch.map(str::to_owned)),
    ] {
        if let Some(value) = value
            && let Some(other) = options.insert(key.to_owned(), value.clone()).filter(|other| *other != value)
        {
            return Err(Error::invalid(format!("{key} is given both as {other:?} and as {value:?}")));
        }
    }
    Ok(options.into_iter().collect())
}

fn check(key: &str) -> Result<()> {
    if OF_THE_FILES.contains(&key) {
        return Err(Error::invalid(format!("the option {key} is the table's own, and cannot be set for a read")));
    }
    let is_of_a_column = key.starts_with("fields.") && is_known(key);
    if is_read(key) || is_of_a_column || OF_PAIMONS_READER.iter().any(|start| key.starts_with(start)) {
        return Ok(());
    }
    let meant = |key: &str| format!("; did you mean {key:?}?");
    let remedy = match key.to_ascii_lowercase().replace(['-', '_', '.'], "").trim_start_matches("scan") {
        "snapshotid" | "snapshot" => meant("scan.snapshot-id"),
        "versionasof" | "version" => meant("scan.version"),
        "tag" | "tagname" => meant("scan.tag-name"),
        "timestampasof" => meant("scan.timestamp"),
        "partitions" => "; give a condition on the partition columns".to_owned(),
        _ => near_match(key, known_keys().filter(|known| is_read(known))),
    };
    Err(Error::invalid(format!("the option {key:?} has no effect here{remedy}")))
}

/// Refuses a `given` option that means something only beside another, which is not among those `in_effect`.
pub(crate) fn check_in_effect(given: &Options, in_effect: &Options) -> Result<()> {
    let is_range =
        matches!(in_effect.commits()?, Commits::Between(..) | Commits::BetweenTimes(..) | Commits::ToAutoTag(_));
    match OF_A_RANGE.iter().find(|key| !is_range && given.entries().contains_key(**key)) {
        Some(key) => Err(Error::invalid(format!("the option {key} has no effect without incremental-between"))),
        None => Ok(()),
    }
}
