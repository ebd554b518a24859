//! A transform of Paimon's predicate JSON: a column, or one function of columns and literals.

use arrow::array::{ArrayRef, new_null_array};
use paimon_scan_error::{Error, Result};
use paimon_scan_table::{DataType, Field, TypeKind as K, Value};
use serde_json::Value as Json;

use super::function::{self, Arguments, Parameter};
use crate::HostRules;
use crate::calendar::{self, NANOS_PER_DAY};
use crate::cast::scalar;

pub struct Transform {
    pub output: DataType,
    inputs: Vec<Input>,
    body: Body,
}

enum Input {
    Column(i32),
    Literal(Value),
}

enum Body {
    Null,
    /// The first input as it is.
    Copy,
    /// The result is NULL if one of the first `strict` inputs is.
    Call {
        strict: usize,
        call: Call,
    },
}

type Call = Box<dyn Fn(&[Value]) -> Result<Value> + Send + Sync>;

/// The column of this name. A rule that has outlived its column must not be dropped, so that is a refusal.
pub fn column<'a>(fields: &'a [Field], name: &str) -> Result<&'a Field> {
    let found = fields.iter().find(|field| field.name == name);
    found.ok_or_else(|| Error::unsupported(format!("it names the column {name:?}, which the table does not have")))
}

fn resolve<'a>(reference: &Json, fields: &'a [Field]) -> Result<&'a Field> {
    let field = column(fields, reference["name"].as_str().ok_or_else(|| Error::invalid("a field has no name"))?)?;
    let (written, actual) = (DataType::from_json(&reference["type"])?.kind, &field.data_type.kind);
    let both = |test: fn(&K) -> bool| test(&written) && test(actual);
    if written == *actual || both(K::is_string) || both(K::is_integer) || both(K::is_nested) {
        return Ok(field);
    }
    Err(Error::unsupported(format!("it takes the column {:?} for {written}, but that is {actual}", field.name)))
}

impl Transform {
    pub fn parse(json: &Json, fields: &[Field], rules: &HostRules) -> Result<Transform> {
        let name = json["name"].as_str().ok_or_else(|| Error::invalid("a transform has no name"))?;
        let field = || resolve(&json["fieldRef"], fields);
        let of_field = |field: &Field, output: DataType, call: Call| {
            Ok(Self { output, inputs: vec![Input::Column(field.id)], body: Body::Call { strict: 1, call } })
        };
        match name {
            "NULL" => Ok(Self { output: K::Boolean.into(), inputs: Vec::new(), body: Body::Null }),
            "FIELD_REF" => field().map(|field| Self {
                output: field.data_type.clone(),
                inputs: vec![Input::Column(field.id)],
                body: Body::Copy,
            }),
            "NESTED_FIELD_REF" => {
                let field = field()?;
                let (mut output, mut path) = (&field.data_type, Vec::new());
                for name in json["path"].as_array().ok_or_else(|| Error::invalid("a nested field has no path"))? {
                    let inner = if let K::Row(inner) = &output.kind { &inner[..] } else { &[] };
                    let child = column(inner, name.as_str().unwrap_or_default())?;
                    path.extend(inner.iter().position(|other| other.name == child.name));
                    output = &child.data_type;
                }
                let descend = move |values: &[Value]| {
                    Ok(path.iter().try_fold(&values[0], |row, i| row.parts().get(*i)).cloned().unwrap_or(Value::Null))
                };
                of_field(field, output.clone(), Box::new(descend))
            }
            "CAST" => {
                let (field, output) = (field()?, DataType::from_json(&json["type"])?);
                let cast = scalar::resolve(&field.data_type, &output, rules)?;
                // The cast's own message would quote a value that the reader may not be allowed to see.
                let message = format!("a value of column {} cannot be cast to {}", field.name, output.kind);
                let call = move |values: &[Value]| {
                    cast(&values[0]).map_err(|error| Error::new(error.kind(), message.as_str()))
                };
                of_field(field, output, Box::new(call))
            }
            _ => {
                let Some(part) = function::date_part(name) else { return Self::call(name, json, fields) };
                let field = field()?;
                let call: Call = match field.data_type.kind {
                    K::Date => Box::new(move |v| Ok(Value::Int(part(v[0].as_wide().unwrap_or(0) * NANOS_PER_DAY)))),
                    K::Timestamp(digits) => Box::new(move |v| Ok(Value::Int(part(calendar::nanos_of(&v[0], digits)?)))),
                    _ => return Err(Error::invalid(format!("{name} takes a DATE or a TIMESTAMP"))),
                };
                of_field(field, K::Int.into(), call)
            }
        }
    }

    fn call(name: &str, json: &Json, fields: &[Field]) -> Result<Transform> {
        let variant = json["trimFlag"].as_str().or(json["direction"].as_str()).unwrap_or_default();
        let function = function::named(name, variant).ok_or_else(|| {
            Error::unsupported(format!("the transform {} is unknown", [name, variant].join(" ").trim()))
        })?;
        let misfit = || Error::invalid(format!("the inputs of {name} are not of the number and types that it takes"));
        let inputs = json["inputs"].as_array().filter(|all| function.counts.contains(&all.len())).ok_or_else(misfit)?;
        let input = |(i, json): (usize, &Json)| {
            let parameter = function.parameters[i.min(function.parameters.len() - 1)];
            match (json, parameter) {
                (Json::Null, _) => Ok(Input::Literal(Value::Null)),
                (Json::String(text), Parameter::Text) => Ok(Input::Literal(Value::text(text))),
                (Json::Object(_), _) => {
                    let field = resolve(json, fields)?;
                    let fits = match parameter {
                        Parameter::Text => field.data_type.kind.is_string(),
                        Parameter::Integer => field.data_type.kind.is_integer(),
                        Parameter::Date => field.data_type.kind == K::Date,
                    };
                    fits.then_some(Input::Column(field.id)).ok_or_else(misfit)
                }
                (_, Parameter::Text) => Err(misfit()),
                _ => json.as_i64().map(|number| Input::Literal(Value::Int(number))).ok_or_else(misfit),
            }
        };
        let inputs = inputs.iter().enumerate().map(input).collect::<Result<Vec<_>>>()?;
        let strict = if name == "CONCAT_WS" { 1 } else { inputs.len() };
        let call = Box::new(move |values: &[Value]| (function.call)(Arguments(values)));
        Ok(Self { output: function.output.into(), inputs, body: Body::Call { strict, call } })
    }

    /// The ids of the columns that it reads.
    pub fn reads(&self) -> impl Iterator<Item = i32> {
        self.inputs.iter().filter_map(|input| if let Input::Column(id) = input { Some(*id) } else { None })
    }

    /// Makes this the mask of a column. Java puts the result in the column's place with no cast.
    pub fn into_mask_of(self, column: &Field) -> Result<Transform> {
        let (output, target) = (&self.output.kind, &column.data_type.kind);
        if matches!(self.body, Body::Null) || output == target || (output.is_string() && target.is_string()) {
            return Ok(Self { output: column.data_type.clone(), ..self });
        }
        Err(Error::unsupported(format!("it gives {output}, but the column is {target}")))
    }

    /// `column` gives `rows` values of the column with an id.
    pub fn evaluate(&self, rows: usize, column: &mut dyn FnMut(i32) -> Result<ArrayRef>) -> Result<ArrayRef> {
        let (strict, call) = match (&self.body, self.reads().next()) {
            (Body::Call { strict, call }, _) => (*strict, call),
            (Body::Copy, Some(id)) => return column(id),
            _ => return Ok(new_null_array(&self.output.layout(), rows)),
        };
        let (mut arguments, mut columns) = (vec![Value::Null; self.inputs.len()], Vec::new());
        for (i, input) in self.inputs.iter().enumerate() {
            match input {
                Input::Column(id) => columns.push((i, column(*id)?)),
                Input::Literal(value) => arguments[i] = value.clone(),
            }
        }
        let results = (0..rows).map(|row| {
            for (i, array) in &columns {
                arguments[*i] = Value::at(array, row)?;
            }
            if arguments[..strict].contains(&Value::Null) { Ok(Value::Null) } else { call(&arguments) }
        });
        Value::to_array(&results.collect::<Result<Vec<_>>>()?, &self.output.layout())
    }
}
