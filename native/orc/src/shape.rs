//! Matches the Paimon types that are wanted with the columns of a file.

use arrow::datatypes::DataType as ArrowType;
use paimon_scan_decode::{Column, FileType, Format, Reading, Request};
use paimon_scan_error::{Context, Error, Result};
use paimon_scan_table::{DataType, Field, TypeKind, types::MAX_LENGTH};

use crate::cast::Cast;
use crate::proto::{Kind, Type};
use crate::settings::FileDialect;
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
        /// From what `form` gives to the wanted type.
        cast: Option<Cast>,
    },
}

#[derive(Debug)]
pub enum Form {
    Booleans,
    Bytes(ArrowType),
    Integers(ArrowType),
    Dates,
    Floats(ArrowType),
    Doubles,
    Decimals {
        scale: u8,
        layout: ArrowType,
        /// The precision, unless the file's type shows that every value fits it.
        checked: Option<u8>,
        /// Set if the file has plain integers, all of this scale.
        common_scale: Option<i64>,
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
    /// The value is the instant that Java's reader holds, before Paimon takes its wall clock.
    None,
}

impl Shape {
    /// This column and all that are read beneath it.
    pub fn visit(&self, action: &mut impl FnMut(u32, &Form)) {
        let Self::Stored { column, form, .. } = self else { return };
        action(*column, form);
        match form {
            Form::List(element) => element.visit(action),
            Form::Map(parts) | Form::Struct(parts) => parts.iter().for_each(|part| part.visit(action)),
            _ => {}
        }
    }
}

/// The columns in which Hive wraps the rows of a transactional table.
const ACID_COLUMNS: [&str; 6] = ["operation", "originalTransaction", "bucket", "rowId", "currentTransaction", "row"];

pub struct Binder<'a> {
    pub tail: &'a Tail,
    pub settings: &'a FileDialect,
    /// The file's columns in Paimon's order, each whole.
    stored: Vec<&'a Field>,
    /// Structs less deep than this are matched by position.
    positional_levels: i64,
}

impl<'a> Binder<'a> {
    pub fn new(tail: &'a Tail, settings: &'a FileDialect, request: &Request<'a>) -> Result<Self> {
        let (kind, root) = tail.column_type(0)?;
        if kind != Kind::Struct {
            return Err(Error::unsupported(format!("the ORC file holds {kind:?} values rather than rows")));
        }
        let names = &root.field_names;
        let is_acid = |names: &mut dyn Iterator<Item = &String>| {
            names.map(|name| name.to_lowercase()).eq(ACID_COLUMNS.map(str::to_lowercase))
        };
        if names.len() == ACID_COLUMNS.len()
            && is_acid(&mut names.iter())
            && !is_acid(&mut request.stored.iter().map(|field| &field.name))
        {
            return Err(Error::unsupported("the ORC file holds the events of a transactional Hive table"));
        }
        // Old Hive files, which a migrated table keeps, name their columns only by position. Where no name fits, Java
        // reads nothing but NULL.
        let is_numbered = |name: &String| name.strip_prefix("_col").is_some_and(|rest| rest.parse::<u32>().is_ok());
        let has_no_names =
            names.iter().all(is_numbered) && !request.stored.iter().any(|field| is_numbered(&field.name));
        let positional_levels = settings.positional_levels.unwrap_or(has_no_names.into());
        let is_held = |field: &&Field| !request.partition_keys.contains(&field.name) || names.contains(&field.name);
        Ok(Self { tail, settings, stored: request.stored.iter().filter(is_held).collect(), positional_levels })
    }

    /// The ORC column that serves a wanted one.
    pub fn wanted(&self, column: &Column) -> Result<Option<u32>> {
        match column.preferred.as_deref().map(|name| self.top_level(name)).transpose()?.flatten() {
            None => self.top_level(&column.field.name),
            found => Ok(found),
        }
    }

    /// The ORC column of a top-level name.
    pub fn top_level(&self, name: &str) -> Result<Option<u32>> {
        self.find(0, name, || self.stored.iter().position(|field| field.name == name), 0)
    }

    /// The ORC column of a field of a struct at `depth`, all of whose fields in the table are `siblings`.
    pub fn child(&self, parent: u32, field: &Field, siblings: &[Field], depth: i64) -> Result<Option<u32>> {
        self.find(parent, &field.name, || siblings.iter().position(|sibling| sibling.name == field.name), depth)
    }

    fn find(&self, parent: u32, name: &str, position: impl Fn() -> Option<usize>, depth: i64) -> Result<Option<u32>> {
        let (_, parent) = self.tail.column_type(parent)?;
        if parent.field_names.len() != parent.subtypes.len() {
            return Err(Error::corrupt("an ORC struct has not one name for each field"));
        }
        let fits = |stored: &String| {
            if self.settings.case_sensitive { stored == name } else { stored.to_lowercase() == name.to_lowercase() }
        };
        // Of two fields with one name, Java takes the later.
        let position =
            if depth < self.positional_levels { position() } else { parent.field_names.iter().rposition(fits) };
        Ok(position.and_then(|position| parent.subtypes.get(position).copied()))
    }

    /// The shape of a top-level column.
    pub fn column(&self, column: Option<u32>, field: &Field) -> Result<Shape> {
        let whole = self.stored.iter().find(|whole| whole.name == field.name);
        self.field(column, field, whole.copied(), 1)
    }

    fn field(&self, column: Option<u32>, field: &Field, whole: Option<&Field>, depth: i64) -> Result<Shape> {
        let Some(column) = column else { return Ok(Shape::Absent(field.data_type.layout())) };
        self.shape(column, &field.data_type, whole.map(|whole| &whole.data_type), depth)
            .within(|| format!("column {:?}", field.name))
    }

    /// `whole` is `wanted` before its ROWs were pruned. A position counts among all fields, whichever are read.
    pub fn shape(&self, column: u32, wanted: &DataType, whole: Option<&DataType>, depth: i64) -> Result<Shape> {
        let (kind, stored) = self.tail.column_type(column)?;
        let refusal = || Error::unsupported(format!("an ORC {kind:?} cannot be read as {}", wanted.kind));
        let form = match (&wanted.kind, kind, stored.subtypes.as_slice()) {
            (TypeKind::Array(element) | TypeKind::Vector(element, _), Kind::List, &[child]) => {
                Form::List(Box::new(self.shape(child, element, whole.and_then(DataType::element_type), depth + 1)?))
            }
            (_, Kind::Map, &[keys, values]) => {
                let ((key, value), whole) =
                    (wanted.entry_types().ok_or_else(refusal)?, whole.and_then(DataType::entry_types).unzip());
                Form::Map(vec![
                    self.shape(keys, key, whole.0, depth + 1)?,
                    self.shape(values, value, whole.1, depth + 1)?,
                ])
            }
            (TypeKind::Row(fields), Kind::Struct, _) => {
                let siblings = if let Some(TypeKind::Row(all)) = whole.map(|whole| &whole.kind) { all } else { fields };
                let part = |field: &Field| {
                    let whole = siblings.iter().find(|sibling| sibling.name == field.name);
                    self.field(self.child(column, field, siblings, depth)?, field, whole, depth + 1)
                };
                Form::Struct(fields.iter().map(part).collect::<Result<_>>()?)
            }
            (nested, ..) if nested.is_nested() => return Err(refusal()),
            _ => {
                let file_type = file_type(kind, stored);
                if file_type.under(&wanted.kind, Format::Orc).ok_or_else(refusal)? == Reading::OrcCast {
                    let (form, cast) = self.cast(kind, stored, file_type, wanted);
                    return Ok(Shape::Stored { column, form, cast: Some(cast) });
                }
                self.scalar(kind, stored, wanted)
            }
        };
        Ok(Shape::Stored { column, form, cast: None })
    }

    /// For a type that holds the file's values as they are.
    fn scalar(&self, kind: Kind, stored: &Type, wanted: &DataType) -> Form {
        match (&wanted.kind, kind) {
            (_, Kind::Boolean) => Form::Booleans,
            (_, Kind::Byte) => Form::Bytes(wanted.layout()),
            (_, Kind::Short | Kind::Int | Kind::Long) => Form::Integers(wanted.layout()),
            (_, Kind::Date) => Form::Dates,
            (_, Kind::Float) => Form::Floats(wanted.layout()),
            (_, Kind::Double) => Form::Doubles,
            (&TypeKind::Decimal { precision, scale }, _) => {
                let is_same = (stored.precision, stored.scale.unwrap_or(0)) == (Some(precision.into()), scale.into());
                let is_short = self.tail.is_pre_2 && stored.precision.is_some_and(|digits| digits <= 18);
                let common_scale = is_short.then(|| stored.scale.unwrap_or(0).into());
                Form::Decimals {
                    scale,
                    layout: wanted.layout(),
                    checked: (!is_same).then_some(precision),
                    common_scale,
                }
            }
            // Paimon takes the host's wall clock of what ORC's reader holds, unless the table wants a true instant.
            (&(TypeKind::Timestamp(precision) | TypeKind::TimestampLtz(precision)), _) => {
                let is_instant = matches!(wanted.kind, TypeKind::TimestampLtz(_)) && !self.settings.legacy_local_zoned;
                let (stored, clock) = match (kind, is_instant) {
                    (Kind::Timestamp, false) => (Stored::InWriterZone, Clock::AsStored),
                    (Kind::Timestamp, true) => (Stored::InWriterZone, Clock::None),
                    (_, false) => (Stored::InUtc, Clock::Host),
                    (_, true) => (Stored::InUtc, Clock::AsStored),
                };
                Form::Timestamps { precision, stored, clock }
            }
            (&(TypeKind::Char(length) | TypeKind::VarChar(length)), _) => {
                let length = length.min(stored.maximum_length.filter(|_| kind != Kind::String).unwrap_or(MAX_LENGTH));
                let trailing_spaces = kind == Kind::Char || matches!(wanted.kind, TypeKind::Char(_));
                Form::Strings(Trim { characters: length as usize, trailing_spaces })
            }
            _ => Form::Strings(Trim::NONE),
        }
    }

    /// The file's values in a type of their own, and the cast from that.
    fn cast(&self, kind: Kind, stored: &Type, file_type: FileType, wanted: &DataType) -> (Form, Cast) {
        let own: DataType = match file_type {
            FileType::Boolean => TypeKind::Boolean,
            FileType::Integer { .. } => TypeKind::BigInt,
            FileType::Float | FileType::Double => TypeKind::Double,
            FileType::Decimal { scale, .. } => TypeKind::Decimal { precision: 38, scale },
            FileType::Text => TypeKind::STRING,
            FileType::Date => TypeKind::Date,
            FileType::Timestamp if kind == Kind::Timestamp => TypeKind::Timestamp(9),
            FileType::Timestamp => TypeKind::TimestampLtz(9),
            _ => TypeKind::BYTES,
        }
        .into();
        let form = match self.scalar(kind, stored, &own) {
            Form::Timestamps { precision, stored, .. } => Form::Timestamps { precision, stored, clock: Clock::None },
            other => other,
        };
        (form, Cast::new(own.kind, wanted.clone(), self.settings))
    }
}

fn file_type(kind: Kind, stored: &Type) -> FileType {
    /// Enough for the decimals of Hive 0.11, each of which has a scale of its own.
    const UNSTATED_SCALE: u32 = 18;
    let integer = |bits| FileType::Integer { bits, signed: true, is_plain: false };
    match kind {
        Kind::Boolean => FileType::Boolean,
        Kind::Byte => integer(8),
        Kind::Short => integer(16),
        Kind::Int => integer(32),
        Kind::Long => integer(64),
        Kind::Float => FileType::Float,
        Kind::Double => FileType::Double,
        Kind::Decimal => {
            let scale = stored.scale.unwrap_or(if stored.precision.is_some() { 0 } else { UNSTATED_SCALE });
            FileType::Decimal { precision: stored.precision.unwrap_or(38).min(38) as u8, scale: scale.min(38) as u8 }
        }
        Kind::String | Kind::Varchar | Kind::Char => FileType::Text,
        Kind::Binary => FileType::Bytes,
        Kind::Date => FileType::Date,
        Kind::Timestamp | Kind::TimestampInstant => FileType::Timestamp,
        Kind::List | Kind::Map | Kind::Struct | Kind::Union => FileType::Other,
    }
}
