//! The table that a descriptor names: the data table itself, or a system table over it.

mod binlog;

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, BinaryViewArray};
use arrow::datatypes::Int8Type;
use paimon_scan_error::{Error, Result};
use paimon_scan_file::Constant;
use paimon_scan_table::types::ById;
use paimon_scan_table::{DataType, Descriptor, Field, Predicate, Schema, SystemTable, TypeKind, Value, special};

use crate::query::include;
use crate::stages::{Pick, Projection, Rows};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Presentation {
    /// The table, and `$ro`, which differs only in its splits.
    Table,
    RowTracking,
    AuditLog,
    Binlog,
    Metadata,
}

impl Presentation {
    /// The view and the columns that it shows.
    pub(crate) fn of(descriptor: &Descriptor) -> Result<(Presentation, Vec<Field>)> {
        let schema = &descriptor.branch.schema;
        let columns = schema.fields.iter().cloned();
        let log_columns = || -> Result<Vec<Field>> {
            let with_sequence = schema.options.logs_show_sequence_number.get()?;
            Ok([special::row_kind()].into_iter().chain(with_sequence.then(special::sequence_number)).collect())
        };
        Ok(match descriptor.system_table {
            None | Some(SystemTable::ReadOptimized) => (Presentation::Table, columns.collect()),
            Some(SystemTable::RowTracking) => match tracking_columns(schema)? {
                none if none.is_empty() => return Err(Error::invalid("$row_tracking needs row-tracking.enabled")),
                tracking => (Presentation::RowTracking, columns.chain(tracking).collect()),
            },
            Some(SystemTable::AuditLog) => {
                (Presentation::AuditLog, log_columns()?.into_iter().chain(columns).collect())
            }
            Some(SystemTable::Binlog) => {
                let as_array = |field: Field| {
                    let element = DataType { nullable: true, ..field.data_type.clone() };
                    field.with_type(TypeKind::Array(Box::new(element)).into())
                };
                (Presentation::Binlog, log_columns()?.into_iter().chain(columns.map(as_array)).collect())
            }
            Some(name) => {
                let fields = paimon_scan_metadata::fields(name, descriptor.release);
                let unknown =
                    || Error::unsupported(format!("Paimon {} has no system table {name}", descriptor.release));
                (Presentation::Metadata, fields.ok_or_else(unknown)?)
            }
        })
    }

    /// Columns that are returned only when they are asked for by name.
    pub(crate) fn hidden_columns(self, schema: &Schema) -> Result<Vec<Field>> {
        let mut hidden = if self == Presentation::Table { tracking_columns(schema)? } else { Vec::new() };
        if self != Presentation::Metadata {
            hidden.extend(special::places().map(|field| named_apart(field, schema)));
        }
        Ok(hidden)
    }

    pub(crate) fn shows_retractions(self) -> bool {
        matches!(self, Presentation::AuditLog | Presentation::Binlog)
    }

    /// The data table's columns from which `shown` is made.
    pub(crate) fn data_columns(self, shown: &[Field]) -> Vec<Field> {
        if !self.shows_retractions() {
            return shown.to_vec();
        }
        let mut columns = vec![special::value_kind()];
        for field in shown.iter().filter(|field| field.id != special::ROW_KIND_ID) {
            let element = field.data_type.element_type().filter(|_| self == Presentation::Binlog);
            include(&mut columns, &field.with_type(element.unwrap_or(&field.data_type).clone()));
        }
        columns
    }

    /// What a filter on the view implies of the data table's rows.
    pub(crate) fn data_filter(self, filter: &Predicate) -> Predicate {
        filter.restricted_to(|id| self != Presentation::Binlog && id < special::KEY_ID_START)
    }

    /// Makes `shown` from rows whose columns are its [`data_columns`](Self::data_columns).
    pub(crate) fn apply(self, rows: Rows, shown: &[Field], is_streaming: bool) -> Result<Rows> {
        if !self.shows_retractions() {
            return Ok(rows);
        }
        let data = self.data_columns(shown);
        let rows = if self == Presentation::Binlog { binlog::pack(rows, &data, is_streaming) } else { rows };
        let ids = ById::new(&data);
        let picks = shown.iter().map(|field| match field.id {
            special::ROW_KIND_ID => Ok(Pick::Mapped(0, kind_names)),
            // A log's own rows are all inserts.
            special::VALUE_KIND_ID => {
                Ok(Pick::Constant(Constant::new(Value::Int(special::INSERT.into()), &field.data_type)))
            }
            id => Pick::by_id(ids.position(id).map_or(field, |position| &data[position]), &data, &ids, &[]),
        });
        Ok(Projection::over(rows, picks.collect::<Result<_>>()?))
    }
}

/// A table that was made from a query of such a column has one of its name, which must keep its meaning.
fn named_apart(mut field: Field, schema: &Schema) -> Field {
    while schema.fields.iter().any(|own| own.name.eq_ignore_ascii_case(&field.name)) {
        field.name.push('_');
    }
    field
}

fn tracking_columns(schema: &Schema) -> Result<Vec<Field>> {
    let tracked = schema.options.row_tracking.get()? && !schema.has_primary_key();
    Ok(if tracked { vec![special::row_id(), special::sequence_number()] } else { Vec::new() })
}

fn kind_names(kinds: &ArrayRef) -> Result<ArrayRef> {
    let names = kinds.as_primitive::<Int8Type>().values().iter().map(|&kind| special::ROW_KINDS[kind as usize & 3]);
    Ok(Arc::new(BinaryViewArray::from_iter_values(names)))
}
