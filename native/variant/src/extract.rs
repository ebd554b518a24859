//! What lies at paths of a VARIANT, cast as Java's `VariantGet` casts it.

use std::collections::HashMap;

use arrow::array::{Array, ArrayRef, AsArray};
use arrow::buffer::NullBuffer;
use paimon_scan_error::{Context, Error, Result};
use paimon_scan_expr::{Cast, HostRules, calendar, scalar_cast, text};
use paimon_scan_resources::{Reservation, Resources};
use paimon_scan_table::types::layout::struct_array;
use paimon_scan_table::types::{PathStep, VariantPath};
use paimon_scan_table::{DataType, Release, TypeKind as K, Value, Zone};

use crate::Builder;
use crate::binary::{Dictionary, Parts};
use crate::json::Json;
use crate::scalar::Scalar;

const WHAT: &str = "the values at a path of a VARIANT";

pub struct Extractor {
    /// Each with the rules of the host in its own zone.
    paths: Vec<(VariantPath, HostRules)>,
    host: HostRules,
    resources: Resources,
}

impl Extractor {
    pub fn new(paths: &[VariantPath], host: &HostRules, resources: &Resources) -> Result<Self> {
        let paths = paths.iter().map(|path| {
            if path.data_type.contains(&|kind| matches!(kind, K::Multiset(_) | K::Vector(..))) {
                return Err(Error::unsupported(format!("a VARIANT is not cast to {}", path.data_type.kind)));
            }
            Ok((path.clone(), HostRules { zone: Zone::parse(&path.zone)?, ..host.clone() }))
        });
        Ok(Self { paths: paths.collect::<Result<_>>()?, host: host.clone(), resources: resources.clone() })
    }

    /// A ROW for each VARIANT that is `present`.
    pub fn extract(&self, variants: &dyn Array, present: Option<&NullBuffer>) -> Result<ArrayRef> {
        let [metadata, values] = [0, 1].map(|part| variants.as_struct().column(part).as_binary_view());
        let columns = self.paths.iter().map(|(path, rules)| {
            let memory = self.resources.reserve(variants.len() * size_of::<Value>(), WHAT)?;
            let mut caster = Caster { extractor: self, path, rules, casts: HashMap::new(), last: None, memory };
            let found = (0..variants.len()).map(|row| match present {
                Some(present) if present.is_null(row) => Ok(Value::Null),
                _ if path.steps.is_empty() && path.data_type.kind == K::Variant => Value::at(variants, row),
                _ => caster.at_path(values.value(row), &Dictionary::new(metadata.value(row))?),
            });
            let found = found.collect::<Result<Vec<_>>>().within(|| format!("path {:?}", path.name))?;
            Value::to_array(&found, &path.data_type.layout())
        });
        struct_array(columns.collect::<Result<_>>()?, variants.nulls().cloned(), variants.len())
    }
}

struct Caster<'a> {
    extractor: &'a Extractor,
    path: &'a VariantPath,
    rules: &'a HostRules,
    /// By the two types; `None` where Paimon has no cast.
    casts: HashMap<(K, K), Option<Cast>>,
    /// The latest, which most rows need again.
    last: Option<((K, K), Option<Cast>)>,
    memory: Reservation,
}

impl Caster<'_> {
    fn at_path(&mut self, mut value: &[u8], dictionary: &Dictionary) -> Result<Value> {
        for step in &self.path.steps {
            let next = match (step, Parts::of(value)?) {
                (PathStep::Key(key), Parts::Object(members)) => members.member(key.as_bytes(), dictionary)?,
                (PathStep::Index(index), Parts::Array(elements)) if *index < elements.length => {
                    Some(elements.value(*index)?)
                }
                _ => None,
            };
            let Some(next) = next else { return Ok(Value::Null) };
            value = next;
        }
        self.cast(value, dictionary, &self.path.data_type)
    }

    fn cast(&mut self, value: &[u8], dictionary: &Dictionary, to: &DataType) -> Result<Value> {
        let is_string = |data_type: &DataType| data_type.kind == K::STRING && data_type.nullable;
        let cast = match (Parts::of(value)?, &to.kind) {
            (_, K::Variant) => {
                let mut builder = Builder::new(&self.extractor.resources);
                builder.copy(value, dictionary, 0)?;
                let parts = builder.finish();
                self.memory.grow(2 * parts.iter().map(|part| part.len()).sum::<usize>(), WHAT)?;
                Some(Value::Struct(parts.map(|part| Value::Bytes(part.to_vec())).into()))
            }
            (Parts::Scalar(bytes), _) => match Scalar::of(bytes)? {
                Scalar::Null => Some(Value::Null),
                Scalar::Uuid(text) => is_string(to).then(|| Value::text(text)),
                Scalar::Typed(kind, value) => self.scalar(kind, value, &to.kind),
            },
            (Parts::Object(members), K::Row(fields)) => {
                self.memory.grow(fields.len() * size_of::<Value>(), WHAT)?;
                let parts = fields.iter().map(|field| match members.member(field.name.as_bytes(), dictionary)? {
                    Some(member) => self.cast(member, dictionary, &field.data_type),
                    None => Ok(Value::Null),
                });
                Some(Value::Struct(parts.collect::<Result<_>>()?))
            }
            (Parts::Object(members), K::Map(key, item)) if is_string(key) => {
                let entries = (0..members.length).map(|index| {
                    let key = dictionary.key(members.id(index)?)?;
                    self.memory.grow(3 * size_of::<Value>() + 2 * key.len(), WHAT)?;
                    Ok(Value::Struct(vec![
                        Value::Bytes(key.to_vec()),
                        self.cast(members.value(index)?, dictionary, item)?,
                    ]))
                });
                Some(Value::List(entries.collect::<Result<_>>()?))
            }
            (Parts::Array(elements), K::Array(element)) => {
                self.memory.grow(elements.length * size_of::<Value>(), WHAT)?;
                let parts = (0..elements.length).map(|index| self.cast(elements.value(index)?, dictionary, element));
                Some(Value::List(parts.collect::<Result<_>>()?))
            }
            _ if is_string(to) => Some(Value::text(self.json(value, dictionary)?)),
            _ => None,
        };
        match cast {
            Some(Value::Bytes(bytes)) => self.memory.grow(2 * bytes.len(), WHAT).map(|()| Value::Bytes(bytes)),
            Some(value) => Ok(value),
            None if self.path.fails => {
                let shown: String = self.json(value, dictionary)?.chars().take(100).collect();
                Err(Error::data(format!("the VARIANT {shown} cannot be cast to {}", to.kind)))
            }
            None => Ok(Value::Null),
        }
    }

    fn json(&mut self, value: &[u8], dictionary: &Dictionary) -> Result<String> {
        let memory = &mut self.extractor.resources.empty_reservation();
        Json { dictionary, zone: &self.rules.zone, memory }.of(value)
    }

    /// `None` if the cast is invalid.
    fn scalar(&mut self, from: K, value: Value, to: &K) -> Option<Value> {
        if from == *to {
            return Some(value);
        }
        // Before 2.1 a number that does not fit wraps, and the path's zone has no effect.
        let is_checked = self.rules.release >= Release::V2_1;
        if is_checked && to.is_integer() && !fits(&value, &from, to) {
            return None;
        }
        if let (true, Some(_), true) = (is_checked, from.timestamp_precision(), to.is_string()) {
            let nanos = i128::from(value.as_int()?) * 1000;
            let wall_clock =
                if from == K::TimestampLtz(6) { calendar::wall_clock(nanos, &self.rules.zone) } else { nanos };
            return Some(Value::text(text::timestamp(wall_clock, 0)));
        }
        if self.last.as_ref().is_none_or(|((last_from, last_to), _)| *last_from != from || last_to != to) {
            let key = (from, to.clone());
            let cast = self.casts.remove(&key).unwrap_or_else(|| {
                let in_own_zone = matches!(
                    key,
                    (K::TimestampLtz(_), K::Timestamp(_) | K::Date)
                        | (K::Timestamp(_) | K::Date | K::VarChar(_), K::TimestampLtz(_))
                );
                let rules = if is_checked && in_own_zone { self.rules } else { &self.extractor.host };
                scalar_cast(&key.0.clone().into(), &to.clone().into(), rules).ok()
            });
            self.casts.extend(self.last.replace((key, cast)));
        }
        self.last.as_ref()?.1.as_ref()?(&value).ok().filter(|cast| !cast.is_null() || !is_checked)
    }
}

/// Whether the whole part of a number lies in the range of an integer type.
fn fits(value: &Value, from: &K, to: &K) -> bool {
    let whole = match (from, value) {
        (_, Value::Float(number)) if !number.is_finite() => return false,
        (_, Value::Float(number)) => *number as i128,
        (K::Decimal { scale, .. }, _) => value.as_wide().unwrap_or(0) / 10i128.pow((*scale).into()),
        (K::BigInt, Value::Int(number)) => (*number).into(),
        _ => return true,
    };
    let bits = DataType::from(to.clone()).layout().primitive_width().unwrap_or(8) * 8;
    (-1 << (bits - 1)..1 << (bits - 1)).contains(&whole)
}
