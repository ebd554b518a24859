use paimon_scan_error::{Kind, Result};
use paimon_scan_expr::{AccessRules, HostRules};
use paimon_scan_table::{Batches, Field, Value};
use serde_json::{Value as Json, json};

use crate::{type_of, value};

const COLUMNS: [(&str, &str, [&str; 2]); 5] = [
    ("n", "INT", ["1", "2"]),
    ("s", "STRING", [" añb ", "NULL"]),
    ("d", "DATE", ["2021-01-03", "2022-01-08"]),
    ("m", "DECIMAL(30, 20)", ["1.00000000000000000001", "1"]),
    ("t", "TIMESTAMP_LTZ(3)", ["1970-01-01T00:00:01.5Z", "NULL"]),
];

fn column(index: usize) -> Json {
    json!({"index": 9, "name": COLUMNS[index].0, "type": COLUMNS[index].1})
}

fn read(filters: &[String], masks: &[(String, String)], index: usize) -> Result<Vec<Value>> {
    let fields: Vec<Field> =
        (0..).zip(COLUMNS).map(|(id, (name, text, _))| Field::new(id, name, type_of(text))).collect();
    let arrays = COLUMNS.map(|(_, text, values)| {
        Value::to_array(&values.map(|v| value(v, &type_of(text))), &type_of(text).layout()).unwrap()
    });
    let rules = AccessRules::parse(filters, masks, &fields, &HostRules::default())?;
    let mut source = rules.apply(Box::new(Batches::new([(2, arrays.to_vec())])), &fields)?;
    source.advance()?.map_or(Ok(Vec::new()), |_| Value::all(&source.column(index)?))
}

fn filter(index: usize, function: &str, literals: &str) -> String {
    let transform = json!({"name": "FIELD_REF", "fieldRef": column(index)});
    format!(r#"{{"kind":"LEAF","transform":{transform},"function":"{function}","literals":{literals}}}"#)
}

#[test]
fn filters_take_the_literals_of_both_releases() {
    for (index, function, literals, expected) in [
        (0, "NOT_IN", "[1]", &[2][..]),
        (0, "NOT_BETWEEN", "[2, null]", &[]),
        (1, "IS_NOT_NULL", "[]", &[1]),
        (2, "EQUAL", r#"["2022-01-08"]"#, &[2]),
        (2, "EQUAL", "[[2022,1,8]]", &[2]),
        (3, "EQUAL", "[1.00000000000000000001]", &[1]),
        (4, "GREATER_OR_EQUAL", "[1.500000000]", &[1]),
    ] {
        let expected = expected.iter().map(|n| Value::Int(*n)).collect();
        assert_eq!(read(&[filter(index, function, literals)], &[], 0), Ok(expected), "{function} {literals}");
    }
}

#[test]
fn masks_replace_values_after_the_filter_has_seen_them() {
    for (index, mask, expected) in [
        (1, json!({"name": "NULL"}), "NULL"),
        (1, json!({"name": "CONCAT", "inputs": ["***"]}), "***"),
        (1, json!({"name": "CONCAT_WS", "inputs": ["-", "x", null, column(1)]}), "x- añb "),
        (1, json!({"name": "UPPER", "inputs": [column(1)]}), " AÑB "),
        (1, json!({"name": "SUBSTRING", "inputs": [column(1), -3, 2]}), "ñb"),
        (1, json!({"name": "TRIM", "inputs": [column(1), " b"], "trimFlag": "TRAILING"}), " añ"),
        (1, json!({"name": "PAD", "inputs": [column(1), 8, "xy"], "direction": "LEFT"}), "xyx añb "),
        (1, json!({"name": "OVERLAY", "inputs": [column(1), "**", 2]}), " **b "),
        (1, json!({"name": "TRANSLATE", "inputs": [column(1), "ñ ", "n"]}), "anb"),
        (1, json!({"name": "CAST", "fieldRef": column(2), "type": "VARCHAR(4)"}), "2021"),
        (0, json!({"name": "WEEK", "fieldRef": column(2)}), "53"),
        (0, json!({"name": "DAY_OF_WEEK", "fieldRef": column(2)}), "1"),
        (2, json!({"name": "DATE_TRUNC", "inputs": [column(2), "week"]}), "2020-12-28"),
    ] {
        let masks = [(COLUMNS[index].0.to_owned(), mask.to_string())];
        let masked = read(&[filter(1, "CONTAINS", r#"["ñ"]"#)], &masks, index);
        assert_eq!(masked, Ok(vec![value(expected, &type_of(COLUMNS[index].1))]), "{mask}");
    }
}

#[test]
fn rules_that_cannot_be_followed_are_refused_by_name() {
    let mask = |name: &str, json: Json| read(&[], &[(name.to_owned(), json.to_string())], 0);
    for (result, word) in [
        (mask("s", json!({"name": "SHA256", "inputs": []})), "SHA256"),
        (mask("gone", json!({"name": "NULL"})), "gone"),
        (mask("n", json!({"name": "CONCAT", "inputs": ["*"]})), "STRING"),
        (read(&[filter(1, "SOUNDS_LIKE", "[]")], &[], 0), "SOUNDS_LIKE"),
    ] {
        let error = result.unwrap_err();
        assert!(error.kind() == Kind::Unsupported && error.to_string().contains(word), "{error}");
    }
}
