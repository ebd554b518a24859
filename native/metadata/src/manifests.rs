//! The tables that show the files which a snapshot names: `$manifests`, `$table_indexes` and `$statistics`.

use paimon_scan_error::Result;
use paimon_scan_plan::ListKind::{Base, Changelog, Delta};
use paimon_scan_plan::manifest::{DeletionRange, GlobalIndex, IndexFile, Manifest, read_index_manifest, read_lists};
use paimon_scan_table::{Source, Value};

use crate::Read;
use crate::java_text::pretty_json;
use crate::rows::{count, int, string, whole};

pub(crate) fn manifests(read: Read) -> Result<Box<dyn Source>> {
    let Some(snapshot) = &read.split.snapshot else { return whole(&read, []) };
    let row = |manifest: Manifest| {
        Ok(vec![
            Value::text(manifest.name),
            count(manifest.size),
            count(manifest.added_files),
            count(manifest.deleted_files),
            Value::Int(manifest.schema_id),
            read.partition_text(&manifest.partition_stats.min)?,
            read.partition_text(&manifest.partition_stats.max)?,
            int(manifest.min_row_id),
            int(manifest.max_row_id),
        ])
    };
    whole(&read, read_lists(&read.branch, snapshot, &[Base, Delta, Changelog])?.into_iter().map(row))
}

pub(crate) fn table_indexes(read: Read) -> Result<Box<dyn Source>> {
    let Some(snapshot) = &read.split.snapshot else { return whole(&read, []) };
    let range = |range: DeletionRange| {
        let cardinality = range.cardinality.map_or(Value::Null, count);
        Value::Struct(vec![Value::text(range.data_file), count(range.offset), count(range.length), cardinality])
    };
    let names = |index: &GlobalIndex| {
        let name = |id: &i64| Some(read.branch.schema.field_by_id((*id).try_into().ok()?)?.name.as_str());
        Some(
            [&index.field_id]
                .into_iter()
                .chain(&index.extra_field_ids)
                .map(name)
                .collect::<Option<Vec<_>>>()?
                .join(","),
        )
    };
    let row = |file: IndexFile| {
        let global = file.global.as_ref();
        Ok(vec![
            read.partition_text(&file.partition)?,
            Value::Int(file.bucket.into()),
            Value::text(file.index_type),
            Value::text(file.name),
            Value::Int(file.size),
            Value::Int(file.row_count),
            file.deletions.map_or(Value::Null, |ranges| Value::List(ranges.into_iter().map(range).collect())),
            int(global.map(|index| index.first_row_id)),
            int(global.map(|index| index.last_row_id)),
            int(global.map(|index| index.field_id)),
            string(global.and_then(names)),
        ])
    };
    whole(&read, read_index_manifest(&read.branch, snapshot)?.into_iter().map(row))
}

pub(crate) fn statistics(read: Read) -> Result<Box<dyn Source>> {
    let row = |name| {
        read.folder().parse(&read.folder().shared_path("statistics", name), |json| {
            let numbers =
                ["snapshotId", "schemaId", "mergedRecordCount", "mergedRecordSize"].map(|key| int(json[key].as_i64()));
            Ok([&numbers[..], &[Value::text(pretty_json(&json["colStats"]))]].concat())
        })
    };
    whole(&read, read.split.snapshot.as_ref().and_then(|snapshot| snapshot.text("statistics")).map(row))
}
