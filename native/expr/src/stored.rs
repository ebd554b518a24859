//! Predicates against what a data file stores: its own schema, and the statistics in its manifest entry.

use paimon_scan_table::predicate::{ColumnRef, Leaf, Op};
use paimon_scan_table::split::{FileMeta, Stats};
use paimon_scan_table::types::layout::nanos_per_unit;
use paimon_scan_table::{DataType, Field, Predicate, Schema, TypeKind as K, Value, special};

use crate::calendar::NANOS_PER_DAY;
use crate::cast::keeps_values;
use crate::filter::row::holds;
use crate::{Bounds, may_match};

/// A predicate in the types of `stored` that passes at least the rows that `predicate` passes after they are cast.
///
/// A table column whose id `stored` lacks is NULL. Nothing is assumed of a system column that it lacks.
pub fn for_stored(predicate: &Predicate, stored: &[Field]) -> Predicate {
    predicate.rewrite(&mut |leaf| {
        let mut fields = Some(stored);
        let mut found = None;
        for id in &leaf.column.path {
            let Some(siblings) = fields else { return Predicate::TRUE };
            let Some(field) = siblings.iter().find(|field| field.id == *id) else {
                let passes = *id >= special::KEY_ID_START || holds(leaf, &Value::Null);
                return if passes { Predicate::TRUE } else { Predicate::FALSE };
            };
            fields = if let K::Row(inner) = &field.data_type.kind { Some(inner) } else { None };
            found = Some(&field.data_type);
        }
        found.filter(|stored| means_the_same(leaf, stored)).map_or(Predicate::TRUE, |stored| {
            let column = ColumnRef { path: leaf.column.path.clone(), data_type: stored.clone() };
            Predicate::Leaf(Leaf { column, op: leaf.op, negated: leaf.negated, literals: leaf.literals.clone() })
        })
    })
}

fn means_the_same(leaf: &Leaf, stored: &DataType) -> bool {
    let read = &leaf.column.data_type;
    if leaf.op == Op::IsNull {
        // Only a cast to DECIMAL turns a value into NULL.
        return leaf.negated || stored.kind == read.kind || !matches!(read.kind, K::Decimal { .. });
    }
    let (from, to) = stored.element_type().zip(read.element_type()).unwrap_or((stored, read));
    let width = |data_type: &DataType| data_type.layout().primitive_width();
    keeps_values(&from.kind, &to.kind) || (from.kind.is_integer() && to.kind.is_integer() && width(from) <= width(to))
}

/// False only if, by its value and key statistics, no record of the file passes. The predicate is in today's types.
pub fn file_may_match(predicate: &Predicate, file: &FileMeta, file_schema: &Schema) -> bool {
    if predicate.is_true() {
        return true;
    }
    let predicate = for_stored(predicate, &file_schema.fields);
    let keys = file_schema.key_fields();
    let covered = file.value_stats_columns.as_ref().or(file.write_columns.as_ref());
    let of_values = |field: &Field| {
        let (position, count) = match covered {
            Some(names) => (names.iter().position(|name| *name == field.name)?, names.len()),
            None => (file_schema.fields.iter().position(|other| other.id == field.id)?, file_schema.fields.len()),
        };
        bounds(file.stats.values(), position, count, field, file, file_schema)
    };
    let of_keys = |field: &Field| {
        bounds(file.stats.keys(), keys.iter().position(|key| key.id == field.id)?, keys.len(), field, file, file_schema)
    };
    let passes = |lookup: &dyn Fn(&Field) -> Option<Bounds>| {
        may_match(&predicate, &mut |column| match column.path[..] {
            [id] => lookup(file_schema.field_by_id(id)?),
            _ => None,
        })
    };
    passes(&of_values) && (keys.is_empty() || passes(&of_keys))
}

fn bounds(
    stats: &Stats,
    position: usize,
    count: usize,
    field: &Field,
    file: &FileMeta,
    schema: &Schema,
) -> Option<Bounds> {
    let data_type = &field.data_type;
    if stats.min.arity() != count || stats.max.arity() != count || data_type.kind.is_nested() {
        return None;
    }
    let ends = (stats.min.get(position, data_type).ok()?, stats.max.get(position, data_type).ok()?);
    let (min, max) = match data_type.kind {
        // Releases have ordered binary values both as signed and as unsigned bytes.
        K::Binary(_) | K::VarBinary(_) | K::Blob | K::Geometry(_) | K::Geography(_) => None,
        _ if file.name.ends_with(".orc") => orc_ends(ends, &data_type.kind),
        // Paimon 1.3 leaves a whole row group out of the bounds if it holds NaN.
        K::Float | K::Double if file.name.ends_with(".parquet") && may_have_row_groups(file, schema) => None,
        _ => Some(ends),
    }
    .unwrap_or((Value::Null, Value::Null));
    let null_count = stats.null_counts.get(position).and_then(|count| u64::try_from((*count)?).ok());
    // The Parquet writer in Paimon Java counts NaN as the greatest value. Migrations and pypaimon, whose bounds may
    // leave it out, do not number their rows.
    let counts_nan = file.name.ends_with(".parquet") && file.sequence_span().is_some();
    Some(Bounds { min, max, null_count, rows: file.row_count, may_hold_nan: !counts_nan })
}

/// A Parquet writer starts a second row group when its pages, the open ones uncompressed, near the block size.
fn may_have_row_groups(file: &FileMeta, schema: &Schema) -> bool {
    const PAGE_BYTES: u64 = 1 << 20;
    let open_page = |field: &Field| match field.data_type.layout().primitive_width() {
        Some(width) => PAGE_BYTES.min(file.row_count.saturating_mul(width as u64)),
        None => PAGE_BYTES,
    };
    let held = schema.fields.iter().map(open_page).fold(file.size, u64::saturating_add);
    !schema.options.block_size.get().is_ok_and(|block| held < block.0 / 2)
}

/// What is left of bounds that Paimon took from an ORC writer.
fn orc_ends((min, max): (Value, Value), kind: &K) -> Option<(Value, Value)> {
    /// Before 1583 the writer's calendar is Julian.
    const FIRST_GREGORIAN_DAY: i128 = -141_349;
    let widened = |day: i128| {
        let moved = |bound: &Value, by: i128| match bound {
            Value::Int(count) => Some(Value::Int(count.checked_add(by as i64)?)),
            _ => Some(Value::Wide(bound.as_wide()?.checked_add(by)?)),
        };
        (min.as_wide()? > FIRST_GREGORIAN_DAY * day).then(|| moved(&min, -2 * day).zip(moved(&max, 2 * day)))?
    };
    let is_mangled = |bound: &Value| String::from_utf8_lossy(bound.as_bytes().unwrap_or_default()).contains('\u{FFFD}');
    match kind {
        // CHAR bounds are padded and its values are not. A NaN hides the numbers of its whole row group.
        K::Char(_) | K::Float | K::Double => None,
        K::VarChar(_) if is_mangled(&min) || is_mangled(&max) => None,
        K::Date if min.as_wide()? <= FIRST_GREGORIAN_DAY => None,
        // These went through the writer's time zone, and the values may go through the reader's.
        K::Timestamp(precision) | K::TimestampLtz(precision) => {
            widened(NANOS_PER_DAY / i128::from(nanos_per_unit(*precision)))
        }
        _ => Some((min, max)),
    }
}
