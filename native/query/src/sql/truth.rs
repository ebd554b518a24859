//! `IS TRUE` and `IS FALSE`, which unlike other tests are never unknown.

use paimon_scan_error::{Error, Result};
use serde_json::{Value as Json, json};

/// A filter that is true where `filter` is `wanted`, and false everywhere else.
pub(super) fn is(filter: &Json, wanted: bool) -> Result<Json> {
    let args = filter["args"].as_array().map_or(&[][..], Vec::as_slice);
    let test = if wanted { filter.clone() } else { json!({"op": "not", "args": [filter]}) };
    let has_null = filter.get("value").is_some_and(Json::is_null)
        || filter["values"].as_array().is_some_and(|values| values.contains(&Json::Null));
    match (filter["op"].as_str().unwrap_or_default(), args) {
        ("not", [inner]) => is(inner, !wanted),
        (op @ ("and" | "or"), _) => {
            let args = args.iter().map(|arg| is(arg, wanted)).collect::<Result<Vec<_>>>()?;
            Ok(json!({"op": if (op == "and") == wanted { "and" } else { "or" }, "args": args}))
        }
        ("is_null" | "is_not_null", _) => Ok(test),
        _ if has_null => Err(Error::invalid("IS TRUE and IS FALSE do not take a comparison with NULL")),
        _ => Ok(json!({"op": "and", "args": [{"op": "is_not_null", "column": filter["column"]}, test]})),
    }
}
