//! The tables with a row for each data file, or for each of its indexes: `$files`, `$file_key_ranges`, `$file_indexes`.

use paimon_scan_error::{Context, Error, Result};
use paimon_scan_index::{IndexEntry, describe};
use paimon_scan_plan::manifest::Detail;
use paimon_scan_table::{Source, Value, paths};

use crate::Read;
use crate::listing::{ListedFile, list};
use crate::rows::{self, count, int, lazy, no_column, string};
use crate::stats_text::{self, Part};

/// Positions in `$files`.
const PARTITION: usize = 0;
const BUCKET: usize = 1;
const PATH: usize = 2;
const SCHEMA_ID: usize = 4;
const RECORD_COUNT: usize = 6;
const SIZE: usize = 7;
const MAX_KEY: usize = 9;
const FIRST_ROW_ID: usize = 18;

pub(crate) fn files(read: Read) -> Result<Box<dyn Source>> {
    let (files, own) = (list(&read, Detail::Statistics)?, read.clone());
    Ok(lazy(&read, files, move |file, column| cell(&own, file, column)))
}

pub(crate) fn key_ranges(read: Read) -> Result<Box<dyn Source>> {
    let (files, own) = (list(&read, Detail::Files)?, read.clone());
    Ok(lazy(&read, files, move |file, column| cell(&own, file, if column <= MAX_KEY { column } else { FIRST_ROW_ID })))
}

fn cell(read: &Read, file: &ListedFile, column: usize) -> Result<Value> {
    let meta = &file.meta;
    Ok(match column {
        PARTITION => read.partition_text(&file.partition)?,
        BUCKET => Value::Int(file.bucket.into()),
        PATH => Value::text(paths::data_file(&file.branch.bucket_path(&file.partition, file.bucket)?, meta)),
        3 => Value::text(format(&meta.name)),
        SCHEMA_ID => Value::Int(meta.schema_id),
        5 => Value::Int(meta.level.into()),
        RECORD_COUNT => count(meta.row_count),
        SIZE => count(meta.size),
        8 => stats_text::key(file, &meta.min_key)?,
        MAX_KEY => stats_text::key(file, &meta.max_key)?,
        10 => stats_text::values(read, file, Part::NullCounts)?,
        11 => stats_text::values(read, file, Part::Min)?,
        12 => stats_text::values(read, file, Part::Max)?,
        13 => Value::Int(meta.min_sequence_number),
        14 => Value::Int(meta.max_sequence_number),
        15 => int(meta.creation_time),
        16 => int(meta.delete_row_count),
        17 => string(meta.file_source.map(|source| if source == 0 { "APPEND" } else { "COMPACT" })),
        FIRST_ROW_ID => int(meta.first_row_id),
        19 => meta
            .write_columns
            .as_ref()
            .map_or(Value::Null, |names| Value::List(names.iter().map(Value::text).collect())),
        _ => return Err(no_column(column)),
    })
}

/// The last extension, or the one before it if the last is a compression's.
fn format(name: &str) -> &str {
    let stem =
        [".gz", ".bz2", ".deflate", ".snappy", ".lz4", ".zst"].iter().find_map(|suffix| name.strip_suffix(suffix));
    stem.unwrap_or(name).rsplit('.').next().unwrap_or(name)
}

pub(crate) fn indexes(read: Read) -> Result<Box<dyn Source>> {
    let own = read.clone();
    let rows = list(&read, Detail::Files)?.flat_map(move |file| match file.and_then(|file| index_rows(&own, &file)) {
        Ok(rows) => rows.into_iter().map(Ok).collect(),
        Err(error) => vec![Err(error)],
    });
    Ok(lazy(&read, rows, rows::cell))
}

fn index_rows(read: &Read, file: &ListedFile) -> Result<Vec<Vec<Value>>> {
    let names: Vec<_> = file.meta.extra_files.iter().filter(|name| name.ends_with(".index")).collect();
    let (entries, path, size) = match (&file.meta.embedded_index, &names[..]) {
        (Some(container), _) => (describe(container)?, None, container.len() as u64),
        (None, []) => return Ok(Vec::new()),
        (None, [name]) => {
            let path = paths::extra_file(&file.branch.bucket_path(&file.partition, file.bucket)?, &file.meta, name);
            let (entries, size) = stored_header(read, &path).within(|| format!("file {path}"))?;
            (entries, Some(path), size)
        }
        _ => return Err(Error::corrupt(format!("the file {} has more than one index file", file.meta.name))),
    };
    let of_file = [PARTITION, BUCKET, PATH, SIZE, RECORD_COUNT, SCHEMA_ID].map(|column| cell(read, file, column));
    let of_file: Vec<_> = of_file.into_iter().collect::<Result<_>>()?;
    let row = |entry: IndexEntry| {
        let of_index = [
            Value::text(entry.column),
            Value::text(entry.index_type),
            Value::text(if path.is_some() { "FILE" } else { "EMBEDDED" }),
            string(path.as_ref()),
            count(entry.size as u64),
            count(size),
            Value::Bool(entry.start.is_none()),
        ];
        [&of_file[..], &of_index].concat()
    };
    Ok(entries.into_iter().map(row).collect())
}

/// The indexes of a container and its size. Its header gives its own length in bytes 12 to 16.
fn stored_header(read: &Read, path: &str) -> Result<(Vec<IndexEntry>, u64)> {
    let file = read.folder().io.open(path, None)?;
    let length = file.read(12..16)?.iter().fold(0, |length, &byte| length << 8 | u64::from(byte));
    Ok((describe(&file.read(0..length.min(file.size()))?)?, file.size()))
}
