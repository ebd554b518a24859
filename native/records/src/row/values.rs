//! One row of a `row` file: a bitmap of NULLs, then each value that is not NULL.

use paimon_scan_error::{Error, Result};
use paimon_scan_table::types::layout::{NARROW_DECIMAL_DIGITS, nanos_per_unit};
use paimon_scan_table::{DataType, Field, TypeKind as K, Value};

use crate::cursor::{Cursor, unscaled};
use crate::maps;
use crate::rows::RowBuilder;

pub struct Values<'a> {
    pub input: Cursor<'a>,
    /// Charged for each collection before it is made.
    pub builder: &'a mut RowBuilder,
}

impl Values<'_> {
    /// The first `count` fields of a row.
    pub fn row(&mut self, fields: &[Field], count: usize) -> Result<Vec<Value>> {
        self.nullable(fields.len(), fields.iter().take(count).map(|field| &field.data_type))
    }

    fn nullable<'t>(&mut self, bits: usize, types: impl ExactSizeIterator<Item = &'t DataType>) -> Result<Vec<Value>> {
        let nulls = self.input.take(bits.div_ceil(8))?;
        self.builder.reserve(types.len(), 0)?;
        let value = |(i, data_type): (usize, _)| match nulls[i / 8] >> (i % 8) & 1 {
            0 => self.value(data_type),
            _ => Ok(Value::Null),
        };
        types.enumerate().map(value).collect()
    }

    fn elements(&mut self, element: &DataType) -> Result<Vec<Value>> {
        let count = self.input.varint()? as usize;
        self.nullable(count, std::iter::repeat_n(element, count))
    }

    fn bytes(&mut self) -> Result<Value> {
        Ok(Value::Bytes(self.input.sized()?.to_vec()))
    }

    fn value(&mut self, data_type: &DataType) -> Result<Value> {
        let input = &mut self.input;
        if let Some((key, value)) = data_type.entry_types() {
            let (keys, values) = (self.elements(key)?, self.elements(value)?);
            if keys.len() != values.len() {
                return Err(Error::corrupt("a map has unequal numbers of keys and values"));
            }
            return Ok(Value::List(maps::entries(keys, values, key)));
        }
        Ok(match &data_type.kind {
            K::Boolean => Value::Bool(input.u8()? != 0),
            K::TinyInt => Value::Int(i8::from_le_bytes(input.array()?).into()),
            K::SmallInt => Value::Int(i16::from_le_bytes(input.array()?).into()),
            K::Int | K::Date | K::Time(_) => Value::Int(i32::from_le_bytes(input.array()?).into()),
            K::BigInt | K::Decimal { precision: 0..=NARROW_DECIMAL_DIGITS, .. } => Value::Int(input.i64()?),
            K::Decimal { precision, .. } => unscaled(input.sized()?, *precision)?.map_or(Value::Null, Value::Wide),
            K::Float => Value::Float(f32::from_le_bytes(input.array()?).into()),
            K::Double => Value::Float(f64::from_le_bytes(input.array()?)),
            K::Timestamp(0..=3) | K::TimestampLtz(0..=3) => Value::Int(input.i64()?),
            K::Timestamp(precision) | K::TimestampLtz(precision) => {
                let nanos = i128::from(input.i64()?) * 1_000_000 + i128::from(input.varint()?);
                match nanos_per_unit(*precision) {
                    1 => Value::Wide(nanos),
                    unit => Value::Int(i64::try_from(nanos.div_euclid(unit.into())).map_err(|_| {
                        Error::data(format!("a stored timestamp does not fit the precision {precision}"))
                    })?),
                }
            }
            K::Char(_) | K::VarChar(_) | K::Binary(_) | K::VarBinary(_) | K::Blob => self.bytes()?,
            K::Variant => {
                let (value, metadata) = (self.bytes()?, self.bytes()?);
                Value::Struct(vec![metadata, value])
            }
            K::Array(element) => Value::List(self.elements(element)?),
            K::Vector(element, length) => {
                if input.varint()? != u64::from(*length) {
                    return Err(Error::corrupt(format!("a vector does not have {length} elements")));
                }
                self.builder.reserve(*length as usize, 0)?;
                Value::List((0..*length).map(|_| self.value(element)).collect::<Result<_>>()?)
            }
            K::Row(fields) => Value::Struct(self.row(fields, fields.len())?),
            other => return Err(Error::unsupported(format!("{other} is not read from row files"))),
        })
    }
}

/// A stored value with only the wanted fields of its ROWs, in the wanted order.
pub fn project(value: &Value, stored: &DataType, wanted: &DataType) -> Value {
    if value.is_null() || stored == wanted {
        return value.clone();
    }
    let parts = value.parts();
    if let (K::Row(stored), K::Row(wanted)) = (&stored.kind, &wanted.kind) {
        let part = |field: &Field| {
            let found = stored.iter().zip(parts).find(|(held, _)| held.name == field.name);
            found.map_or(Value::Null, |(held, part)| project(part, &held.data_type, &field.data_type))
        };
        Value::Struct(wanted.iter().map(part).collect())
    } else if let Some((stored, wanted)) = stored.element_type().zip(wanted.element_type()) {
        Value::List(parts.iter().map(|element| project(element, stored, wanted)).collect())
    } else if let Some((stored, wanted)) = stored.entry_types().zip(wanted.entry_types()) {
        let types = [(stored.0, wanted.0), (stored.1, wanted.1)];
        let entry = |entry: &Value| entry.parts().iter().zip(types).map(|(part, (s, w))| project(part, s, w)).collect();
        Value::List(parts.iter().map(|pair| Value::Struct(entry(pair))).collect())
    } else {
        value.clone()
    }
}
