//! `$snapshots`, and the tables of what points at snapshots: `$tags`, `$branches` and `$consumers`.

use paimon_scan_error::{Error, Result};
use paimon_scan_plan::{Folder, Snapshot, if_found};
use paimon_scan_table::literal::days_from_civil;
use paimon_scan_table::{Source, Value, paths};
use serde_json::Value as Json;

use crate::rows::{int, string, whole};
use crate::{Read, java_text};

pub(crate) fn snapshots(read: Read) -> Result<Box<dyn Source>> {
    let history = read.split.latest.as_ref().map(|latest| up_to(read.folder(), latest)).transpose()?;
    let row = |snapshot: Snapshot| {
        let (text, number) = (|key| string(snapshot.text(key)), |key| int(snapshot.number(key)));
        Ok(vec![
            Value::Int(snapshot.id),
            Value::Int(snapshot.schema_id),
            text("commitUser"),
            number("commitIdentifier"),
            text("commitKind"),
            read.wall_clock(Some(snapshot.time_millis)),
            text("baseManifestList"),
            text("deltaManifestList"),
            text("changelogManifestList"),
            number("totalRecordCount"),
            number("deltaRecordCount"),
            number("changelogRecordCount"),
            number("watermark"),
            number("nextRowId"),
            text("operation"),
            text("writerVersion"),
        ])
    };
    whole(&read, history.into_iter().flatten().map(row))
}

/// A snapshot may expire between the listing and its read.
fn up_to(folder: &Folder, latest: &Snapshot) -> Result<Vec<Snapshot>> {
    let ids = folder.ids("snapshot")?.into_iter().filter(|&id| id < latest.id);
    let mut history: Vec<_> = ids.filter_map(|id| if_found(folder.snapshot(id)).transpose()).collect::<Result<_>>()?;
    folder.check_history(latest, &history)?;
    history.push(latest.clone());
    Ok(history)
}

pub(crate) fn tags(read: Read) -> Result<Box<dyn Source>> {
    let mut rows = Vec::new();
    for name in &read.split.tags {
        let Some(tag) = read.folder().tag(name)?.filter(|tag| read.split.is_published(tag.id)) else { continue };
        let optional = |key, convert: fn(&Json) -> Option<Value>| match &tag.json()[key] {
            Json::Null => Ok(Value::Null),
            json => convert(json).ok_or_else(|| Error::corrupt(format!("tag {name}: its {key} is malformed"))),
        };
        rows.push(Ok(vec![
            Value::text(name),
            Value::Int(tag.id),
            Value::Int(tag.schema_id),
            read.wall_clock(Some(tag.time_millis)),
            int(tag.number("totalRecordCount")),
            optional("tagCreateTime", date_time)?,
            optional("tagTimeRetained", duration)?,
        ]));
    }
    whole(&read, rows)
}

/// Jackson writes `[year, month, day, hour, minute, second, nanosecond]`, without the last two where they are zero.
fn date_time(json: &Json) -> Option<Value> {
    let parts = json.as_array()?.iter().map(|part| i32::try_from(part.as_i64()?).ok().map(i64::from));
    let parts: Vec<i64> = parts.chain([Some(0); 2]).collect::<Option<_>>()?;
    let [year, month @ 1..=12, day, hour, minute, second, nanos, ..] = parts[..] else { return None };
    let seconds = days_from_civil(year, month, day) * 86_400 + hour * 3600 + minute * 60 + second;
    Some(Value::Int(seconds.checked_mul(1000)?.checked_add(nanos / 1_000_000)?))
}

/// Jackson writes seconds with a fraction. Paimon's options are no finer than microseconds in practice, and a double
/// holds those.
fn duration(json: &Json) -> Option<Value> {
    let micros = (json.as_f64().filter(|seconds| *seconds >= 0.0)? * 1e6).round() as u64;
    Some(Value::text(java_text::duration(micros / 1_000_000, (micros % 1_000_000) as u32 * 1000)))
}

pub(crate) fn branches(read: Read) -> Result<Box<dyn Source>> {
    let folders = read.folder().io.list(&paths::join(&read.folder().location, "branch"))?;
    let rows = folders.iter().filter_map(|folder| {
        let name = read.split.branches.iter().find(|name| folder.name.strip_prefix("branch-") == Some(name))?;
        Some(Ok(vec![Value::text(name), read.wall_clock(Some(folder.modified_millis))]))
    });
    whole(&read, rows)
}

pub(crate) fn consumers(read: Read) -> Result<Box<dyn Source>> {
    whole(&read, read.split.consumers.iter().map(|(id, next)| Ok(vec![Value::text(id), Value::Int(*next)])))
}
