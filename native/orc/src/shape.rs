//! Matches the Paimon types that are wanted with the columns of a file.

use arrow::datatypes::DataType as ArrowType;
use paimon_scan_decode::Column;
use paimon_scan_error::{Context, Error, Result};
use paimon_scan_table::{DataType, Field, TypeKind, types::MAX_LENGTH};

use crate::proto::Kind;
use crate::settings::Settings;
use crate::tail::Tail;
use crate::values::strings::Trim;

/// How to read one value of a wanted type.
#[derive(Debug)]
pub enum Shape {
    /// The file lacks it, so it is NULL in this layout.
    Absent(ArrowType),
    Stored {
        column: u32,
        form: Form,
    },
}

#[derive(Debug)]
pub enum Form {
    Booleans,
    Bytes(ArrowType),
    Integers(ArrowType),
    Dates,
    Floats,
    Doubles,
    Decimals {
        scale: u8,
        layout: ArrowType,
    },
    Timestamps {
        precision: u8,
        stored: Stored,
        clock: Clock,
    },
    Strings(Trim),
    List(Box<Shape>),
    /// The key and the value.
    Map(Vec<Shape>),
    Struct(Vec<Shape>),
}

/// What a file's timestamps count from.
#[derive(Clone, Copy, Debug)]
pub enum Stored {
    InWriterZone,
    InUtc,
}

/// The zone whose wall clock Java returns as the value.
#[derive(Clone, Copy, Debug)]
pub enum Clock {
    AsStored,
    Host,
}

impl Shape {
    /// This column and all that are read beneath it.
    pub fn visit(&self, action: &mut impl FnMut(u32, &Form)) {
        let Self::Stored { column, form } = self else { return };
        action(*column, form);
        match form {
            Form::List(element) => element.visit(action),
            Form::Map(parts) | Form::Struct(parts) => parts.iter().for_each(|part| part.visit(action)),
            _ => {}
        }
    }
}

pub struct Binder<'a> {
    pub tail: &'a Tail,
    pub settings: &'a Settings,
    /// The file's columns in Paimon's order.
    pub stored: &'a [Field],
}

impl Binder<'_> {
    /// The ORC column that serves a wanted one.
    pub fn wanted(&self, column: &Column) -> Result<Option<u32>> {
        match column.preferred.as_deref().map(|name| self.top_level(name)).transpose()?.flatten() {
            None => self.top_level(&column.field.name),
            found => Ok(found),
        }
    }

    /// The ORC column of a top-level name.
    pub fn top_level(&self, name: &str) -> Result<Option<u32>> {
        let (kind, root) = self.tail.column_type(0)?;
        if kind != Kind::Struct {
            return Err(Error::unsupported(format!("the ORC file holds {kind:?} values rather than rows")));
        }
        // Old Hive files, which a migrated table keeps, name their columns only by position.
        let is_numbered = |name: &String| name.strip_prefix("_col").is_some_and(|rest| rest.parse::<u32>().is_ok());
        if self.settings.by_position || root.field_names.iter().all(is_numbered) {
            let position = self.stored.iter().position(|field| field.name == name);
            return Ok(position.and_then(|position| root.subtypes.get(position).copied()));
        }
        self.child(0, name)
    }

    /// The ORC column of a struct's field.
    pub fn child(&self, parent: u32, name: &str) -> Result<Option<u32>> {
        let (_, parent) = self.tail.column_type(parent)?;
        if parent.field_names.len() != parent.subtypes.len() {
            return Err(Error::corrupt("an ORC struct has not one name for each field"));
        }
        let fits = |stored: &String| {
            if self.settings.case_sensitive { stored == name } else { stored.to_lowercase() == name.to_lowercase() }
        };
        Ok(parent.field_names.iter().position(fits).map(|position| parent.subtypes[position]))
    }

    pub fn field(&self, column: Option<u32>, field: &Field) -> Result<Shape> {
        match column {
            Some(column) => self.shape(column, &field.data_type).within(|| format!("column {:?}", field.name)),
            None => Ok(Shape::Absent(field.data_type.layout())),
        }
    }

    pub fn shape(&self, column: u32, wanted: &DataType) -> Result<Shape> {
        use {Kind as Orc, TypeKind as Paimon};
        let (kind, stored) = self.tail.column_type(column)?;
        let form = match (&wanted.kind, kind, stored.subtypes.as_slice()) {
            (Paimon::Boolean, Orc::Boolean, _) => Form::Booleans,
            (paimon, Orc::Byte, _) if paimon.is_integer() => Form::Bytes(wanted.layout()),
            (Paimon::SmallInt, Orc::Short, _)
            | (Paimon::Int | Paimon::Time(_), Orc::Short | Orc::Int, _)
            | (Paimon::BigInt, Orc::Short | Orc::Int | Orc::Long, _) => Form::Integers(wanted.layout()),
            (Paimon::Date, Orc::Date, _) => Form::Dates,
            (Paimon::Float, Orc::Float, _) => Form::Floats,
            (Paimon::Double, Orc::Double, _) => Form::Doubles,
            (&Paimon::Decimal { scale, .. }, Orc::Decimal, _) => Form::Decimals { scale, layout: wanted.layout() },
            // In Java the table's type, and not the file's, says what a timestamp counts from.
            (&Paimon::Timestamp(precision), Orc::Timestamp | Orc::TimestampInstant, _) => {
                Form::Timestamps { precision, stored: Stored::InWriterZone, clock: Clock::AsStored }
            }
            (&Paimon::TimestampLtz(precision), Orc::Timestamp | Orc::TimestampInstant, _) => {
                let clock = if self.settings.legacy_local_zoned { Clock::Host } else { Clock::AsStored };
                Form::Timestamps { precision, stored: Stored::InUtc, clock }
            }
            (&(Paimon::Char(length) | Paimon::VarChar(length)), Orc::String | Orc::Varchar | Orc::Char, _) => {
                let length = length.min(stored.maximum_length.filter(|_| kind != Orc::String).unwrap_or(MAX_LENGTH));
                let trailing_spaces = kind == Orc::Char || matches!(wanted.kind, Paimon::Char(_));
                Form::Strings(Trim { characters: length as usize, trailing_spaces })
            }
            (Paimon::Binary(_) | Paimon::VarBinary(_) | Paimon::Blob, Orc::Binary | Orc::String, _) => {
                Form::Strings(Trim::NONE)
            }
            (Paimon::Array(element) | Paimon::Vector(element, _), Orc::List, &[child]) => {
                Form::List(Box::new(self.shape(child, element)?))
            }
            (_, Orc::Map, &[keys, values]) if wanted.entry_types().is_some() => {
                let parts = wanted.entry_types().into_iter().flat_map(|(key, value)| [(keys, key), (values, value)]);
                Form::Map(parts.map(|(column, part)| self.shape(column, part)).collect::<Result<_>>()?)
            }
            (Paimon::Row(fields), Orc::Struct, _) => {
                let parts = fields.iter().map(|field| self.field(self.child(column, &field.name)?, field));
                Form::Struct(parts.collect::<Result<_>>()?)
            }
            (paimon, ..) => return Err(Error::unsupported(format!("an ORC {kind:?} cannot be read as {paimon}"))),
        };
        Ok(Shape::Stored { column, form })
    }
}
