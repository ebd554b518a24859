//! Predicates on single values. This is the definition that the vectorised kernels and the pruning must agree with.

use paimon_scan_error::Result;
use paimon_scan_table::predicate::{Leaf, Op};
use paimon_scan_table::{Field, Predicate, Value};

use super::like::Pattern;

/// Whether a row passes. A column that `fields` lacks is NULL, and a malformed LIKE pattern matches nothing.
pub fn matches_row(predicate: &Predicate, fields: &[Field], values: &[Value]) -> bool {
    match predicate {
        Predicate::And(parts) => parts.iter().all(|part| matches_row(part, fields, values)),
        Predicate::Or(parts) => parts.iter().any(|part| matches_row(part, fields, values)),
        Predicate::Leaf(leaf) => {
            let value = leaf.column.positions(fields).and_then(|path| {
                let (first, rest) = path.split_first()?;
                rest.iter().try_fold(values.get(*first)?, |value, i| value.parts().get(*i))
            });
            holds(leaf, value.unwrap_or(&Value::Null))
        }
    }
}

/// Whether a NULL literal makes the leaf unknown or false for every value.
pub fn never_holds(leaf: &Leaf) -> bool {
    match leaf.op {
        // NULL sorts first.
        Op::In => leaf.negated && leaf.literals.first().is_some_and(Value::is_null),
        Op::ArraysOverlap => leaf.negated && leaf.literals.contains(&Value::Null),
        _ => leaf.literals.contains(&Value::Null),
    }
}

/// The pattern of a test on strings.
pub fn pattern(leaf: &Leaf) -> Result<Pattern> {
    let text = leaf.literals.first().and_then(Value::as_bytes).unwrap_or_default();
    match leaf.op {
        Op::StartsWith => Ok(Pattern::of_pieces(&[text, b""])),
        Op::EndsWith => Ok(Pattern::of_pieces(&[b"", text])),
        Op::Contains => Ok(Pattern::of_pieces(&[b"", text, b""])),
        _ => Pattern::parse(text),
    }
}

pub fn holds(leaf: &Leaf, value: &Value) -> bool {
    if leaf.op != Op::IsNull && (value.is_null() || never_holds(leaf)) {
        return false;
    }
    let mut literals = leaf.literals.iter();
    let is_element = |literal: &Value| !literal.is_null() && value.parts().contains(literal);
    let found = match leaf.op {
        Op::IsNull => value.is_null(),
        Op::IsNan => value.as_float().is_some_and(f64::is_nan),
        Op::In => leaf.literals.binary_search(value).is_ok(),
        Op::Lt => literals.all(|literal| value < literal),
        Op::Le => literals.all(|literal| value <= literal),
        Op::Gt => literals.all(|literal| value > literal),
        Op::Ge => literals.all(|literal| value >= literal),
        Op::StartsWith | Op::EndsWith | Op::Contains | Op::Like => match (pattern(leaf), value.as_bytes()) {
            (Ok(pattern), Some(text)) => pattern.matches(text),
            _ => return false,
        },
        Op::ArrayContains | Op::ArrayContainsAll => literals.all(is_element),
        Op::ArraysOverlap => literals.any(is_element),
    };
    found != leaf.negated
}
