//! A file's keys and statistics as Java prints the objects that hold them.

use paimon_scan_error::Result;
use paimon_scan_expr::{Conversion, text};
use paimon_scan_file::StoredFile;
use paimon_scan_plan::as_damage;
use paimon_scan_table::split::DataFile;
use paimon_scan_table::{BinaryRow, DataType, Field, Value};

use crate::Read;
use crate::java_text::string_order;
use crate::listing::ListedFile;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Part {
    NullCounts,
    Min,
    Max,
}

/// Java prints where a byte array lies in its heap. We print the bytes.
fn object(value: &Value, data_type: &DataType) -> Result<String> {
    match value {
        Value::Bytes(bytes) if !data_type.kind.is_string() => Ok(hex::encode(bytes)),
        _ => text::internal(value, data_type),
    }
}

/// `[1, a]`, or NULL for a file with no keys.
pub(crate) fn key(file: &ListedFile, row: &BinaryRow) -> Result<Value> {
    if row.arity() == 0 {
        return Ok(Value::Null);
    }
    let schema = file.branch.stored_schema(file.meta.schema_id)?;
    let fields = match schema.options.clustering_override.get()? {
        true => schema.options.clustering_columns.iter().filter_map(|name| schema.field(name)).cloned().collect(),
        false => schema.key_fields(),
    };
    let values = row.values(&fields).map_err(as_damage)?;
    let parts = values.iter().zip(&fields).map(|(value, field)| object(value, &field.data_type));
    Ok(Value::text(format!("[{}]", parts.collect::<Result<Vec<_>>>()?.join(", "))))
}

/// `{a=1, b=null}` over the table's columns. One that the file lacks is all NULL.
pub(crate) fn values(read: &Read, file: &ListedFile, part: Part) -> Result<Value> {
    let (meta, schema) = (&file.meta, file.branch.stored_schema(file.meta.schema_id)?);
    let held: Vec<Field> = match &meta.write_columns {
        // Paimon passes over a path into a ROW.
        Some(names) => names.iter().filter_map(|name| schema.field(name)).cloned().collect(),
        None => StoredFile { file: DataFile::default(), bucket_path: "".into(), schema, number: 0 }.held_columns()?,
    };
    let entry = |field: &Field| {
        let Some(index) = held.iter().position(|old| old.id == field.id) else {
            return Ok(if part == Part::NullCounts { meta.row_count.to_string() } else { "null".to_owned() });
        };
        let (stored_type, stats) = (&held[index].data_type, meta.stats.values());
        let position = match &meta.value_stats_columns {
            Some(names) => names.iter().position(|name| *name == held[index].name),
            None => Some(index),
        };
        let Some(position) = position.filter(|&position| position < stats.min.arity()) else {
            return Ok("null".to_owned());
        };
        let row = match part {
            Part::Min => &stats.min,
            Part::Max => &stats.max,
            Part::NullCounts => {
                return Ok(stats
                    .null_counts
                    .get(position)
                    .copied()
                    .flatten()
                    .map_or("null".to_owned(), |n| n.to_string()));
            }
        };
        let mut value = row.get(position, stored_type).map_err(as_damage)?;
        if !value.is_null() && stored_type.kind != field.data_type.kind {
            let conversion = Conversion::new(stored_type, &field.data_type, &read.rules)?;
            value = Value::at(&conversion.apply(&value.repeat(1, &stored_type.layout())?)?, 0)?;
        }
        object(&value, &field.data_type)
    };
    let mut fields: Vec<&Field> = read.branch.schema.fields.iter().collect();
    fields.sort_by(|a, b| string_order(&a.name, &b.name));
    let entries = fields.into_iter().map(|field| Ok(format!("{}={}", field.name, entry(field)?)));
    Ok(Value::text(format!("{{{}}}", entries.collect::<Result<Vec<_>>>()?.join(", "))))
}
