//! Where each wanted column of a file comes from.

use std::ops::Range;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, Int8Array, Int64Array};
use arrow::buffer::BooleanBuffer;
use arrow::datatypes::{Int8Type, Int64Type};
use paimon_scan_decode::Column;
use paimon_scan_error::{Context, Error, Result};
use paimon_scan_expr::{Conversion, HostRules, needed_type};
use paimon_scan_table::types::ById;
use paimon_scan_table::{DataType, Field, TypeKind, Value, special};

use crate::{Constant, FileOptions, RowMeaning, StoredFile, may_exceed};

pub(crate) enum Origin {
    Constant(Constant),
    /// The row's position in the file.
    Position,
    /// A column of the decoder, and what is done with it.
    Decoded(usize, Step),
}

pub(crate) enum Step {
    Convert(Conversions),
    /// Blob descriptors, replaced by the bytes that they point to.
    ResolveBlobs(Conversions),
    /// A record's sequence number, which must be there.
    SequenceNumber,
    Kind,
    /// A row-tracking column. Where the file has no value, it is `base` plus `stride` times the position.
    Tracked {
        base: Option<i64>,
        stride: i64,
    },
}

/// The cast to today's type, and for a column that is read in nanoseconds, the change of unit after it.
pub(crate) struct Conversions(Conversion, Option<Conversion>);

impl Conversions {
    pub(crate) fn apply(&self, stored: ArrayRef) -> Result<ArrayRef> {
        let cast = self.0.apply(&stored)?;
        self.1.as_ref().map_or_else(|| Ok(cast.clone()), |unit| unit.apply(&cast))
    }
}

/// The origin of each wanted column, and the columns to decode for them.
pub(crate) struct Mapping {
    pub(crate) origins: Vec<Origin>,
    pub(crate) decoded: Vec<Column>,
}

pub(crate) struct Mapper<'a> {
    pub(crate) file: &'a StoredFile,
    pub(crate) physical: &'a [Field],
    pub(crate) records: RowMeaning,
    pub(crate) partition: &'a [(i32, Value)],
    pub(crate) settings: &'a FileOptions,
    /// Those of the settings, with the order of maps in this file's format.
    pub(crate) rules: HostRules,
}

impl Mapper<'_> {
    pub(crate) fn map(&self, wanted: &[Field]) -> Result<Mapping> {
        let (mut decoded, by_id) = (Vec::new(), ById::new(self.physical));
        let origins =
            wanted.iter().map(|f| self.origin(f, &by_id, &mut decoded).within(|| format!("column {:?}", f.name)));
        Ok(Mapping { origins: origins.collect::<Result<_>>()?, decoded })
    }

    fn origin(&self, wanted: &Field, by_id: &ById, decoded: &mut Vec<Column>) -> Result<Origin> {
        let meta = &self.file.file.meta;
        let constant = |value| Ok(Origin::Constant(Constant::new(value, &wanted.data_type)));
        let mut decode = |field, preferred, step| {
            decoded.push(Column { field, preferred });
            Ok(Origin::Decoded(decoded.len() - 1, step))
        };
        if let Some((_, value)) = self.partition.iter().find(|(id, _)| *id == wanted.id) {
            return constant(value.clone());
        }
        match (wanted.id, self.records) {
            (special::LEVEL_ID, _) => constant(Value::Int(meta.level.into())),
            (special::FILE_PATH_ID, _) => constant(Value::Bytes(self.file.path().into_bytes())),
            (special::FILE_NUMBER_ID, _) => constant(Value::Int(self.file.number as i64)),
            (special::ROW_INDEX_ID, _) => Ok(Origin::Position),
            (special::VALUE_KIND_ID, RowMeaning::Rows) => constant(Value::Int(special::INSERT.into())),
            (special::VALUE_KIND_ID, _) => decode(special::value_kind(), None, Step::Kind),
            (special::ROW_ID_ID, _) => {
                decode(special::row_id(), None, Step::Tracked { base: meta.first_row_id, stride: 1 })
            }
            (special::SEQUENCE_NUMBER_ID, _) if !self.file.schema.has_primary_key() => {
                let step = Step::Tracked { base: Some(meta.max_sequence_number), stride: 0 };
                decode(special::sequence_number(), None, step)
            }
            // Under snapshot ordering, a writer's file is stamped with its snapshot's id only when it is committed.
            (special::SEQUENCE_NUMBER_ID, _) => match meta.file_source {
                None if self.settings.snapshot_ordering => {
                    Err(Error::data("sequence.snapshot-ordering needs files that record their source"))
                }
                Some(0) if self.settings.snapshot_ordering => constant(Value::Int(meta.min_sequence_number)),
                _ => decode(special::sequence_number(), None, Step::SequenceNumber),
            },
            (id, _) => {
                let Some(stored) = by_id.position(id).map(|position| &self.physical[position]) else {
                    return constant(Value::Null);
                };
                if self.settings.blob_views.contains(&id) {
                    return Err(Error::unsupported("blob views are not read: resolving them needs a catalog"));
                }
                let (decoded_type, conversion) =
                    self.conversions(needed_type(&stored.data_type, &wanted.data_type), wanted)?;
                let decoded_type = self.with_digits_for_text(&decoded_type, &wanted.data_type);
                let field = stored.with_type(decoded_type).with_extraction(wanted.extraction.clone());
                let holds_descriptors =
                    !self.file.is_blob_file() && field.data_type.contains(&|k| *k == TypeKind::Blob);
                let step = if holds_descriptors && !self.settings.blob_descriptors.contains(&id) {
                    Step::ResolveBlobs(conversion)
                } else {
                    Step::Convert(conversion)
                };
                // Some releases write NULL into the value copy of a key column.
                let preferred = self.file.schema.primary_keys.contains(&stored.name).then(|| special::key(stored).name);
                decode(field, preferred, step)
            }
        }
    }

    /// A timestamp's text has all the digits that the file holds, and at least those of its precision.
    fn with_digits_for_text(&self, decoded: &DataType, wanted: &DataType) -> DataType {
        decoded.map_timestamps(wanted, &|decoded, wanted| match decoded.timestamp_precision() {
            Some(precision) if wanted.is_string() && may_exceed(&self.file.file.meta.name, precision) => {
                decoded.with_timestamp_precision(9)
            }
            _ => decoded.clone(),
        })
    }

    /// The type to decode a stored one as, and the way from there to the wanted one. Where the wanted type has room for
    /// digits that the file may hold beyond its own, and no cast would cut them, they are decoded.
    fn conversions(&self, stored: DataType, wanted: &Field) -> Result<(DataType, Conversions)> {
        let (rules, to) = (&self.rules, &wanted.data_type);
        let declared = to.has_timestamp(|precision| precision > 6).then(|| self.settings.schema.field_by_id(wanted.id));
        let Some(declared) = declared.flatten() else {
            return Ok((stored.clone(), Conversions(Conversion::new(&stored, to, rules)?, None)));
        };
        let precision = |kind: &TypeKind| kind.timestamp_precision();
        let declared = to.map_timestamps(&declared.data_type, &|_, declared| declared.clone());
        let uncut =
            declared.map_timestamps(&stored, &|declared, stored| match (precision(declared), precision(stored)) {
                (Some(to @ ..=6), Some(from)) if from <= to => declared.with_timestamp_precision(9),
                _ => declared.clone(),
            });
        let cast =
            uncut.map_timestamps(to, &|uncut, to| if precision(to) > Some(6) { uncut.clone() } else { to.clone() });
        let decoded = stored.map_timestamps(&cast, &|stored, cast| match (precision(stored), precision(cast)) {
            (Some(from), Some(to @ 7..)) if may_exceed(&self.file.file.meta.name, from) => {
                stored.with_timestamp_precision(to)
            }
            _ => stored.clone(),
        });
        let conversions =
            Conversions(Conversion::new(&decoded, &cast, rules)?, Some(Conversion::between_forms(&cast, to)?));
        Ok((decoded, conversions))
    }
}

pub(crate) fn positions(window: &Range<u64>) -> ArrayRef {
    Arc::new(Int64Array::from_iter_values(window.start as i64..window.end as i64))
}

pub(crate) fn tracked(stored: &ArrayRef, positions: Range<u64>, base: Option<i64>, stride: i64) -> ArrayRef {
    let Some(base) = base.filter(|_| stored.null_count() > 0) else { return stored.clone() };
    let values = stored.as_primitive::<Int64Type>().iter().zip(positions);
    Arc::new(Int64Array::from_iter_values(values.map(|(id, row)| id.unwrap_or(base.wrapping_add(stride * row as i64)))))
}

/// Checks stored row kinds, and makes a delete of each row that is not `live`.
pub(crate) fn kinds(stored: ArrayRef, live: Option<&BooleanBuffer>) -> Result<ArrayRef> {
    let kinds = stored.as_primitive::<Int8Type>().values();
    if stored.null_count() > 0 || kinds.iter().fold(0, |bits, kind| bits | kind) & !3 != 0 {
        return Err(Error::corrupt("a record's row kind is missing or unknown"));
    }
    let Some(live) = live else { return Ok(stored) };
    let exposed = kinds.iter().zip(live).map(|(&kind, live)| if live { kind } else { special::DELETE });
    Ok(Arc::new(Int8Array::from_iter_values(exposed)))
}
