//! Paimon's predicate JSON, as a [`Predicate`] whose columns are transforms.

use std::collections::HashMap;

use paimon_scan_error::{Error, Result};
use paimon_scan_table::literal::Literal;
use paimon_scan_table::predicate::{ColumnRef, Op};
use paimon_scan_table::types::layout::NARROW_DECIMAL_DIGITS;
use paimon_scan_table::{DataType, Field, Predicate, TypeKind as K, Value, wire};
use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::transform::Transform;
use crate::HostRules;
use crate::text::{self, parse};

pub struct Conditions<'a> {
    pub fields: &'a [Field],
    pub rules: &'a HostRules,
    /// A predicate's column ids are positions in this.
    pub terms: Vec<Transform>,
}

fn malformed(error: serde_json::Error) -> Error {
    Error::invalid(format!("it is not Paimon's predicate JSON: {error}"))
}

impl Conditions<'_> {
    pub fn parse(&mut self, json: &str) -> Result<Predicate> {
        // This limits the depth. The walk below keeps the text of numbers, which 2.0 writes decimals as.
        wire::parse_json(json.as_bytes())?;
        self.predicate(json)
    }

    fn predicate(&mut self, json: &str) -> Result<Predicate> {
        let object: HashMap<String, &RawValue> = serde_json::from_str(json).map_err(malformed)?;
        let member = |key: &str| object.get(key).map_or("null", |raw| raw.get());
        let word = |key: &str| serde_json::from_str::<String>(member(key)).map_err(malformed);
        let list = |key: &str| {
            serde_json::from_str::<Option<Vec<&RawValue>>>(member(key))
                .map(Option::unwrap_or_default)
                .map_err(malformed)
        };
        match (word("kind")?.as_str(), word("function")?.as_str()) {
            ("COMPOUND", function @ ("AND" | "OR")) => {
                let children = list("children")?.into_iter().map(|child| self.predicate(child.get()));
                match children.collect::<Result<Vec<_>>>()? {
                    children if children.is_empty() => Err(Error::invalid(format!("an {function} has no children"))),
                    children if function == "AND" => Ok(Predicate::And(children)),
                    children => Ok(Predicate::Or(children)),
                }
            }
            ("LEAF", function) => {
                let term =
                    Transform::parse(&wire::parse_json(member("transform").as_bytes())?, self.fields, self.rules)?;
                let column = ColumnRef { path: vec![self.terms.len() as i32], data_type: term.output.clone() };
                self.terms.push(term);
                leaf(column, function, &list("literals")?)
            }
            (kind, function) => Err(Error::unsupported(format!("the predicate {kind} {function} is unknown"))),
        }
    }
}

fn leaf(column: ColumnRef, function: &str, literals: &[&RawValue]) -> Result<Predicate> {
    let test = |op: Op, literals: &[&RawValue]| {
        let data_type = column.literal_type(op)?;
        let literals = literals.iter().map(|raw| literal(raw.get(), data_type)).collect::<Result<_>>()?;
        Predicate::leaf(column.clone(), op, literals)
    };
    let positive = function.replacen("NOT_", "", 1);
    let predicate = match (positive.as_str(), literals) {
        ("TRUE", _) => Predicate::TRUE,
        ("FALSE", _) => Predicate::FALSE,
        ("IS_NULL", _) => test(Op::IsNull, &[])?,
        ("IS_NAN", _) => test(Op::IsNan, &[])?,
        ("EQUAL", [_]) | ("IN", _) => test(Op::In, literals)?,
        ("LESS_THAN", _) => test(Op::Lt, literals)?,
        ("LESS_OR_EQUAL", _) => test(Op::Le, literals)?,
        ("GREATER_THAN", _) => test(Op::Gt, literals)?,
        ("GREATER_OR_EQUAL", _) => test(Op::Ge, literals)?,
        ("BETWEEN", [low, high]) => {
            let both = Predicate::And(vec![test(Op::Ge, &[low])?, test(Op::Le, &[high])?]);
            // Unlike in SQL, a NULL end fails NOT BETWEEN even for a value beyond the other end.
            if both.leaves().iter().any(|leaf| leaf.literals.contains(&Value::Null)) {
                return Ok(Predicate::FALSE);
            }
            both
        }
        ("STARTS_WITH", _) => test(Op::StartsWith, literals)?,
        ("ENDS_WITH", _) => test(Op::EndsWith, literals)?,
        ("CONTAINS", _) => test(Op::Contains, literals)?,
        ("LIKE", _) => test(Op::Like, literals)?,
        ("ARRAY_CONTAINS", _) => test(Op::ArrayContains, literals)?,
        ("ARRAY_CONTAINS_ALL", _) => test(Op::ArrayContainsAll, literals)?,
        ("ARRAYS_OVERLAP", _) => test(Op::ArraysOverlap, literals)?,
        _ => {
            return Err(Error::unsupported(format!(
                "the function {function} of {} literals is unknown",
                literals.len()
            )));
        }
    };
    Ok(if positive == function { predicate } else { predicate.negate() })
}

/// 2.1 writes dates, times and decimals as strings. 2.0 writes `[2022,1,8]`, epoch seconds and plain numbers.
fn literal(raw: &str, data_type: &DataType) -> Result<Literal> {
    let misfit = || Error::unsupported(format!("a literal is not a value of type {}", data_type.kind));
    let json: Json = serde_json::from_str(raw).map_err(malformed)?;
    let text = match (&json, &data_type.kind) {
        (Json::Null, _) => return Ok(Literal::Exact(Value::Null)),
        (_, K::Binary(_) | K::VarBinary(_) | K::Blob | K::Geometry(_) | K::Geography(_)) => return Err(misfit()),
        (Json::String(text), _) => text.clone(),
        (Json::Array(parts), kind) => {
            let parts = parts.iter().map(Json::as_i64).collect::<Option<Vec<_>>>().ok_or_else(misfit)?;
            let clock = |from: usize| {
                let [hour, minute, second, nanos] = [0, 1, 2, 3].map(|i| parts.get(from + i).copied().unwrap_or(0));
                format!("{hour}:{minute}:{second}.{nanos:09}")
            };
            match (kind, &parts[..]) {
                (K::Date, [year, month, day]) => format!("{year}-{month}-{day}"),
                (K::Time(_), [_, _, ..]) => clock(0),
                (K::Timestamp(_), [year, month, day, _, _, ..]) => format!("{year}-{month}-{day}T{}", clock(3)),
                _ => return Err(misfit()),
            }
        }
        (Json::Number(_), K::TimestampLtz(_)) => {
            text::iso_timestamp(parse::decimal(raw, 27, 9).flatten().ok_or_else(misfit)?)
        }
        (Json::Object(_), _) => return Err(misfit()),
        _ => raw.to_owned(),
    };
    if let K::Decimal { precision, scale } = data_type.kind {
        return Ok(Literal::Exact(match parse::decimal(&text, precision, scale).ok_or_else(misfit)? {
            None => Value::Null,
            Some(unscaled) if precision <= NARROW_DECIMAL_DIGITS => Value::Int(unscaled as i64),
            Some(unscaled) => Value::Wide(unscaled),
        }));
    }
    match (Literal::parse(&text, data_type).map_err(|_| misfit())?, &data_type.kind) {
        (Literal::JustAbove(millis), K::Time(_)) => Ok(Literal::Exact(millis)),
        // Java would cut such a number down to the column's type, which cannot be what the rule means.
        (Literal::JustAbove(_), kind) if kind.is_integer() => Err(misfit()),
        (Literal::Exact(value), _) if value.repeat(1, &data_type.layout()).is_err() => Err(misfit()),
        (literal, _) => Ok(literal),
    }
}
