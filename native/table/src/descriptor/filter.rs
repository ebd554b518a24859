//! Filters as a descriptor, or the options of one scan, spell them.

use paimon_scan_error::{Context, Error, Result};
use serde_json::Value as Json;

use super::{Columns, Object};
use crate::literal::Literal;
use crate::predicate::{ColumnRef, Op};
use crate::types::near_match;
use crate::{Field, Predicate, TypeKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FilterMode {
    /// No row that fails the filter is returned.
    Exact,
    /// Rows that fail it may be returned: the host tests them again.
    Hint,
}

#[derive(Clone, Debug)]
pub struct Filter {
    pub predicate: Predicate,
    pub mode: FilterMode,
}

/// The name of each test, whether it is negated, and whether it takes `values` rather than `value`.
type Test = (&'static str, Op, bool, bool);

const TESTS: &[Test] = &[
    ("eq", Op::In, false, false),
    ("ne", Op::In, true, false),
    ("lt", Op::Lt, false, false),
    ("le", Op::Le, false, false),
    ("gt", Op::Gt, false, false),
    ("ge", Op::Ge, false, false),
    ("in", Op::In, false, true),
    ("not_in", Op::In, true, true),
    ("between", Op::Ge, false, true),
    ("is_null", Op::IsNull, false, false),
    ("is_not_null", Op::IsNull, true, false),
    ("is_nan", Op::IsNan, false, false),
    ("starts_with", Op::StartsWith, false, false),
    ("ends_with", Op::EndsWith, false, false),
    ("contains", Op::Contains, false, false),
    ("like", Op::Like, false, false),
    ("array_contains", Op::ArrayContains, false, false),
    ("array_contains_all", Op::ArrayContainsAll, false, true),
    ("arrays_overlap", Op::ArraysOverlap, false, true),
];

impl Filter {
    /// Takes the keys `filter` and `filterMode`.
    pub fn json_from_object(object: &mut Object) -> Result<Option<(Json, FilterMode)>> {
        let mode = object.choice("filterMode", &[("exact", FilterMode::Exact), ("hint", FilterMode::Hint)])?;
        Ok(object.json("filter").map(|json| (json.clone(), mode)))
    }

    /// Binds a filter to the columns of the table that is read.
    pub fn bind((json, mode): &(Json, FilterMode), fields: &[Field], columns: &Columns) -> Result<Filter> {
        Ok(Filter { predicate: parse(json, fields, columns).within(|| "filter")?, mode: *mode })
    }
}

fn parse(json: &Json, fields: &[Field], columns: &Columns) -> Result<Predicate> {
    let mut object = Object::new(json)?;
    let predicate = match object.required("op", Object::text)? {
        junction @ ("and" | "or" | "not") => {
            let args = object.required("args", Object::array)?.iter().map(|arg| parse(arg, fields, columns));
            let args = args.collect::<Result<Vec<_>>>()?;
            match junction {
                "and" => Predicate::all(args),
                "or" => Predicate::Or(args),
                _ if args.len() == 1 => Predicate::all(args).negate(),
                _ => return Err(Error::invalid("\"not\" takes one argument")),
            }
        }
        name => {
            // Before any other key: a later version's operator may take others, and must be a refusal all the same.
            let test = TESTS.iter().find(|test| test.0 == name).ok_or_else(|| {
                let hint = near_match(name, TESTS.iter().map(|test| test.0));
                Error::unsupported(format!("the operator {name:?} is unknown{hint}"))
            })?;
            let key = object.required("column", |object, key| Ok(object.json(key)))?;
            let column = column(key, fields, columns)?;
            leaf(test, column, json, &mut object).within(|| format!("column {key}"))?
        }
    };
    object.finish()?;
    Ok(predicate)
}

fn leaf(test: &Test, column: ColumnRef, json: &Json, object: &mut Object) -> Result<Predicate> {
    let &(name, op, negated, takes_list) = test;
    let literals = if takes_list {
        object.required("values", Object::array)?
    } else {
        object.json("value");
        json.get("value").map_or(&[][..], std::slice::from_ref)
    };
    if op == Op::In && !takes_list && literals.is_empty() {
        return Err(Error::invalid("\"value\" is missing"));
    }
    let literal_type = column.literal_type(op)?;
    let mut literals =
        literals.iter().map(|json| Literal::from_json(json, literal_type)).collect::<Result<Vec<_>>>()?;
    if name == "between" {
        if literals.len() != 2 {
            return Err(Error::invalid("\"between\" takes two values"));
        }
        let upper = Predicate::leaf(column.clone(), Op::Le, literals.split_off(1))?;
        return Ok(Predicate::all([Predicate::leaf(column, Op::Ge, literals)?, upper]));
    }
    let leaf = Predicate::leaf(column, op, literals)?;
    Ok(if negated { leaf.negate() } else { leaf })
}

/// A name, a field id, or an array of them that leads through ROWs.
fn column(key: &Json, fields: &[Field], columns: &Columns) -> Result<ColumnRef> {
    let steps = key.as_array().map_or(std::slice::from_ref(key), Vec::as_slice);
    let (first, rest) = steps.split_first().ok_or_else(|| Error::invalid("a column's path is empty"))?;
    let mut field = columns.find(first, fields)?;
    let mut path = vec![field.id];
    for step in rest {
        let TypeKind::Row(inner) = &field.data_type.kind else {
            return Err(Error::invalid(format!("the column {:?} is not a ROW, so it has no field {step}", field.name)));
        };
        field = columns.find(step, inner)?;
        path.push(field.id);
    }
    Ok(ColumnRef { path, data_type: field.data_type.clone() })
}
