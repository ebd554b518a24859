//! Paimon's data types.

mod blank;
mod by_id;
mod extraction;
pub mod layout;
mod nanos;
mod parse;

use std::fmt;
use std::sync::Arc;

mod views;
pub use blank::{blank, is_blank};
pub use by_id::ById;
pub use extraction::{Extraction, PathStep, VariantPath};
use paimon_scan_error::{Error, Result};
pub use views::trusted_views;

/// The length of `STRING` and `BYTES`.
pub const MAX_LENGTH: u32 = i32::MAX as u32;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DataType {
    pub kind: TypeKind,
    /// As declared. Files can hold NULL where it is false, for instance in a retraction.
    pub nullable: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Boolean,
    TinyInt,
    SmallInt,
    Int,
    BigInt,
    Float,
    Double,
    Decimal {
        precision: u8,
        scale: u8,
    },
    Char(u32),
    VarChar(u32),
    Binary(u32),
    VarBinary(u32),
    Date,
    /// With its precision, as are the two timestamps.
    Time(u8),
    Timestamp(u8),
    TimestampLtz(u8),
    Variant,
    Blob,
    /// With the text between its parentheses, as is `Geography`.
    Geometry(String),
    Geography(String),
    Array(Box<DataType>),
    Vector(Box<DataType>, u32),
    Multiset(Box<DataType>),
    Map(Box<DataType>, Box<DataType>),
    Row(Vec<Field>),
}

/// A column, or a field of a row. Ids are unique across nesting and survive renames.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub id: i32,
    pub name: String,
    pub data_type: DataType,
    pub description: Option<String>,
    /// Set only in the columns that a host asks for.
    pub extraction: Option<Arc<Extraction>>,
}

impl Field {
    pub fn new(id: i32, name: impl Into<String>, data_type: impl Into<DataType>) -> Self {
        Self { id, name: name.into(), data_type: data_type.into(), description: None, extraction: None }
    }

    #[must_use]
    pub fn with_type(&self, data_type: DataType) -> Self {
        Self {
            id: self.id,
            name: self.name.clone(),
            data_type,
            description: self.description.clone(),
            extraction: self.extraction.clone(),
        }
    }
}

impl From<TypeKind> for DataType {
    fn from(kind: TypeKind) -> Self {
        Self { kind, nullable: true }
    }
}

impl TypeKind {
    pub const STRING: Self = Self::VarChar(MAX_LENGTH);
    pub const BYTES: Self = Self::VarBinary(MAX_LENGTH);

    pub fn is_string(&self) -> bool {
        matches!(self, Self::Char(_) | Self::VarChar(_))
    }

    pub fn is_integer(&self) -> bool {
        matches!(self, Self::TinyInt | Self::SmallInt | Self::Int | Self::BigInt)
    }

    pub fn is_float(&self) -> bool {
        matches!(self, Self::Float | Self::Double)
    }

    /// Whether values have parts, and so no order.
    pub fn is_nested(&self) -> bool {
        matches!(
            self,
            Self::Array(_) | Self::Vector(..) | Self::Multiset(_) | Self::Map(..) | Self::Row(_) | Self::Variant
        )
    }
}

impl DataType {
    #[must_use]
    pub fn not_null(self) -> Self {
        Self { nullable: false, ..self }
    }

    /// The key and value types of a MAP, or the element and count types of a MULTISET.
    pub fn entry_types(&self) -> Option<(&DataType, &DataType)> {
        static COUNT: DataType = DataType { kind: TypeKind::Int, nullable: false };
        match &self.kind {
            TypeKind::Map(key, value) => Some((key, value)),
            TypeKind::Multiset(element) => Some((element, &COUNT)),
            _ => None,
        }
    }

    /// The element type of an ARRAY or a VECTOR.
    pub fn element_type(&self) -> Option<&DataType> {
        match &self.kind {
            TypeKind::Array(element) | TypeKind::Vector(element, _) => Some(element),
            _ => None,
        }
    }

    /// Whether this type, or any type inside it, passes `test`.
    pub fn contains(&self, test: &impl Fn(&TypeKind) -> bool) -> bool {
        test(&self.kind)
            || match &self.kind {
                TypeKind::Array(inner) | TypeKind::Vector(inner, _) | TypeKind::Multiset(inner) => inner.contains(test),
                TypeKind::Map(key, value) => key.contains(test) || value.contains(test),
                TypeKind::Row(fields) => fields.iter().any(|field| field.data_type.contains(test)),
                _ => false,
            }
    }
}

/// Finds a field by name. Without regard to case, a name that fits several fields is an error.
pub fn find_field<'a>(fields: &'a [Field], name: &str, case_sensitive: bool) -> Result<&'a Field> {
    let folded = name.to_lowercase();
    let fits = |field: &&Field| if case_sensitive { field.name == name } else { field.name.to_lowercase() == folded };
    let mut found = fields.iter().filter(fits);
    match (found.next(), found.next()) {
        (Some(field), None) => Ok(field),
        (Some(a), Some(b)) => {
            Err(Error::invalid(format!("the column name {name:?} is ambiguous: it fits {:?} and {:?}", a.name, b.name)))
        }
        _ => {
            let hint = near_match(name, fields.iter().map(|field| field.name.as_str()));
            Err(Error::invalid(format!("there is no column {name:?}{hint}")))
        }
    }
}

/// `; did you mean "x"?` for the candidate nearest to a mistyped name, or nothing if none is near.
pub fn near_match<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    const LONGEST_COMPARED: usize = 256;
    let name = name.to_lowercase();
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().max(name.len()) <= LONGEST_COMPARED)
        .map(|candidate| (strsim::osa_distance(&name, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= name.chars().count().div_ceil(3))
        .min_by_key(|(distance, _)| *distance)
        .map_or_else(String::new, |(_, candidate)| format!("; did you mean {candidate:?}?"))
}

/// Paimon's SQL spelling.
impl fmt::Display for DataType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.kind, if self.nullable { "" } else { " NOT NULL" })
    }
}

impl fmt::Display for TypeKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Boolean => f.write_str("BOOLEAN"),
            Self::TinyInt => f.write_str("TINYINT"),
            Self::SmallInt => f.write_str("SMALLINT"),
            Self::Int => f.write_str("INT"),
            Self::BigInt => f.write_str("BIGINT"),
            Self::Float => f.write_str("FLOAT"),
            Self::Double => f.write_str("DOUBLE"),
            Self::Decimal { precision, scale } => write!(f, "DECIMAL({precision}, {scale})"),
            Self::Char(length) => write!(f, "CHAR({length})"),
            Self::VarChar(MAX_LENGTH) => f.write_str("STRING"),
            Self::VarChar(length) => write!(f, "VARCHAR({length})"),
            Self::Binary(length) => write!(f, "BINARY({length})"),
            Self::VarBinary(MAX_LENGTH) => f.write_str("BYTES"),
            Self::VarBinary(length) => write!(f, "VARBINARY({length})"),
            Self::Date => f.write_str("DATE"),
            Self::Time(precision) => write!(f, "TIME({precision})"),
            Self::Timestamp(precision) => write!(f, "TIMESTAMP({precision})"),
            Self::TimestampLtz(precision) => write!(f, "TIMESTAMP({precision}) WITH LOCAL TIME ZONE"),
            Self::Variant => f.write_str("VARIANT"),
            Self::Blob => f.write_str("BLOB"),
            Self::Geometry(parameters) => write!(f, "GEOMETRY({parameters})"),
            Self::Geography(parameters) => write!(f, "GEOGRAPHY({parameters})"),
            Self::Array(element) => write!(f, "ARRAY<{element}>"),
            Self::Vector(element, length) => write!(f, "VECTOR<{element}, {length}>"),
            Self::Multiset(element) => write!(f, "MULTISET<{element}>"),
            Self::Map(key, value) => write!(f, "MAP<{key}, {value}>"),
            Self::Row(fields) => {
                f.write_str("ROW<")?;
                for (i, field) in fields.iter().enumerate() {
                    let comma = if i == 0 { "" } else { ", " };
                    write!(f, "{comma}`{}` {}", field.name.replace('`', "``"), field.data_type)?;
                    if let Some(description) = field.description.as_ref().filter(|text| !text.is_empty()) {
                        write!(f, " COMMENT '{}'", description.replace('\'', "''"))?;
                    }
                }
                f.write_str(">")
            }
        }
    }
}
