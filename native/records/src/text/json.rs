//! JSON lines, each an object. Fields go by name, and a scalar is parsed from its text whatever its JSON type.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use paimon_scan_decode::{Decoder, Request};
use paimon_scan_error::{Context, Error, Kind, Result};
use paimon_scan_expr::HostRules;
use paimon_scan_table::{DataType, TypeKind, Value};
use serde_json::value::RawValue;

use super::lines::Lines;
use super::members::Names;
use super::scalar::Scalar;
use super::{Format, rules};
use crate::chunks::stored_positions;
use crate::rows::RowBuilder;

/// Opens a file of JSON lines under the table's `json.*` options.
pub fn open_json(request: Request) -> Result<Box<dyn Decoder>> {
    let columns = request.columns.iter().zip(stored_positions(&request)).map(|(column, position)| {
        let name = position.map_or(&column.field.name, |i| &request.stored[i].name);
        let shape = Shape::new(&column.field.data_type, &rules(&request));
        Ok((name.clone(), shape.within(|| format!("column {name}"))?))
    });
    let json = Json {
        columns: Fields::new(columns.collect::<Result<_>>()?),
        lenient: request.options.json_ignore_parse_errors.get()?,
    };
    let delimiter = &request.options.json_line_delimiter;
    Ok(super::decoder(Lines::open(&request.file, delimiter, request.resources)?, json, &request))
}

enum Shape {
    Scalar(Scalar),
    Array(Box<Shape>),
    Vector(Box<Shape>, usize),
    Map(Scalar, Box<Shape>),
    Row(Fields),
}

struct Fields {
    names: Names,
    /// Each with the number of its name, which two may share.
    shapes: Vec<(usize, Shape)>,
}

impl Fields {
    fn new(fields: Vec<(String, Shape)>) -> Self {
        let mut names = Names::default();
        Self { shapes: fields.into_iter().map(|(name, shape)| (names.add(name), shape)).collect(), names }
    }
}

impl Shape {
    fn new(data_type: &DataType, rules: &HostRules) -> Result<Self> {
        let inner = |data_type| Self::new(data_type, rules).map(Box::new);
        Ok(match &data_type.kind {
            TypeKind::Array(element) => Self::Array(inner(element)?),
            TypeKind::Vector(element, length) => Self::Vector(inner(element)?, *length as usize),
            TypeKind::Map(key, value) => Self::Map(Scalar::new(key, rules)?, inner(value)?),
            TypeKind::Row(fields) => {
                let fields = fields.iter().map(|field| Ok((field.name.clone(), Self::new(&field.data_type, rules)?)));
                Self::Row(Fields::new(fields.collect::<Result<_>>()?))
            }
            _ => Self::Scalar(Scalar::new(data_type, rules)?),
        })
    }
}

struct Json {
    columns: Fields,
    /// Whether a malformed value is NULL and a malformed line is left out.
    lenient: bool,
}

impl Format for Json {
    fn parse(&self, line: &str, builder: &mut RowBuilder) -> Result<Option<Vec<Value>>> {
        builder.reserve(0, line.len())?;
        // Whatever follows the first value is ignored, and a line that is `null` holds no row.
        if let Ok(members) = self.columns.names.find(line) {
            let row = self.fields(&members, &self.columns, builder);
            return self.forgiven(row.map(Some), None);
        }
        let first = serde_json::Deserializer::from_str(line).into_iter::<&RawValue>().next();
        let row = match first {
            Some(Ok(json)) if json.get() == "null" => return Ok(None),
            Some(Ok(json)) => self.row(json.get(), &self.columns, builder).map(Some),
            Some(Err(error)) => Err(Error::data(format!("the JSON is malformed: {error}"))),
            None => Err(Error::data("it is empty")),
        };
        self.forgiven(row, None)
    }
}

impl Json {
    fn forgiven<T>(&self, result: Result<T>, instead: T) -> Result<T> {
        result.or_else(|error| if self.lenient && error.kind() == Kind::Data { Ok(instead) } else { Err(error) })
    }

    fn row(&self, json: &str, fields: &Fields, builder: &mut RowBuilder) -> Result<Vec<Value>> {
        check_start(json, '{')?;
        self.fields(&fields.names.find(json).map_err(unmatched)?, fields, builder)
    }

    fn fields(&self, members: &[Option<&RawValue>], fields: &Fields, builder: &mut RowBuilder) -> Result<Vec<Value>> {
        builder.reserve(fields.shapes.len(), 0)?;
        let mut values = Vec::with_capacity(fields.shapes.len());
        for (name, shape) in &fields.shapes {
            let value = members[*name].map_or(Ok(Value::Null), |json| self.value(json, shape, builder));
            values.push(value.within(|| format!("field {}", fields.names.get(*name)))?);
        }
        Ok(values)
    }

    fn value(&self, json: &RawValue, shape: &Shape, builder: &mut RowBuilder) -> Result<Value> {
        let value = match (json.get(), shape) {
            ("null", _) => Ok(Value::Null),
            // The text that Java makes of a fraction gives the same double again.
            (json, Shape::Scalar(scalar)) if scalar.is_double() && is_fraction(json) => {
                json.parse().map(Value::Float).map_err(Error::internal)
            }
            (json, Shape::Scalar(scalar)) => scalar.parse(&text(json)?),
            (json, Shape::Array(element)) => self.elements(json, element, builder).map(Value::List),
            (json, Shape::Vector(element, length)) => self.elements(json, element, builder).and_then(|elements| {
                if elements.len() != *length || elements.iter().any(Value::is_null) {
                    return Err(Error::corrupt(format!("a vector does not hold {length} numbers")));
                }
                Ok(Value::List(elements))
            }),
            (json, Shape::Map(key, value)) => self.entries(json, key, value, builder).map(Value::List),
            (json, Shape::Row(fields)) => self.row(json, fields, builder).map(Value::Struct),
        };
        self.forgiven(value, Value::Null)
    }

    fn elements(&self, json: &str, element: &Shape, builder: &mut RowBuilder) -> Result<Vec<Value>> {
        open(json, '[', builder)?;
        let elements: Vec<&RawValue> = serde_json::from_str(json).map_err(unmatched)?;
        elements.into_iter().map(|json| self.value(json, element, builder)).collect()
    }

    fn entries(&self, json: &str, key: &Scalar, value: &Shape, builder: &mut RowBuilder) -> Result<Vec<Value>> {
        open(json, '{', builder)?;
        let members: BTreeMap<String, &RawValue> = serde_json::from_str(json).map_err(unmatched)?;
        let mut members = Vec::from_iter(members);
        builder.reserve(2 * members.len(), 0)?;
        // They are slices of the line, so their addresses give the order in which they were written.
        members.sort_by_key(|(_, json)| json.get().as_ptr());
        let (mut entries, mut places) = (Vec::new(), HashMap::new());
        for (name, json) in members {
            let key = self.forgiven(key.parse_key(&name), Value::Null)?;
            if !key.is_null() {
                let place = *places.entry(key.clone()).or_insert(entries.len());
                entries.resize(places.len(), Value::Null);
                entries[place] = Value::Struct(vec![key, self.value(json, value, builder)?]);
            }
        }
        Ok(entries)
    }
}

/// Checks that `json` is the kind of container that `bracket` opens, and reserves for as many parts as it can have.
fn open(json: &str, bracket: char, builder: &mut RowBuilder) -> Result<()> {
    check_start(json, bracket)?;
    // Each part takes a comma, and commas inside strings are not counted.
    let (mut commas, mut in_string, mut escaped) = (0, false, false);
    for byte in json.bytes() {
        commas += usize::from(byte == b',' && !in_string);
        in_string ^= byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
    }
    builder.reserve(commas + 1, 0)
}

fn check_start(json: &str, bracket: char) -> Result<()> {
    if json.starts_with(bracket) {
        Ok(())
    } else {
        Err(Error::data(format!("a JSON value does not start with {bracket}")))
    }
}

fn is_fraction(json: &str) -> bool {
    matches!(json.as_bytes(), [b'-' | b'0'..=b'9', rest @ ..] if rest.iter().any(|byte| matches!(byte, b'.' | b'e' | b'E')))
}

/// The text that Java takes from a JSON value: a fraction goes through a double, and a container has none.
fn text(json: &str) -> Result<Cow<'_, str>> {
    Ok(match json.as_bytes() {
        [b'"', ..] if !json.contains('\\') => json[1..json.len() - 1].into(),
        [b'"', ..] => serde_json::from_str::<String>(json).map_err(unmatched)?.into(),
        [b'[' | b'{', ..] => "".into(),
        b"-0" => "0".into(),
        _ if is_fraction(json) => paimon_scan_expr::text::double(json.parse().map_err(Error::internal)?).into(),
        _ => json.into(),
    })
}

/// The line's syntax has been checked, so what fails now is something that Java accepts, such as half a surrogate pair.
fn unmatched(error: serde_json::Error) -> Error {
    Error::unsupported(format!("the JSON is not read: {error}"))
}
