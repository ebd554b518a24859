//! Values that a scan must not show, or must not trust.

use paimon_scan_error::Kind;
use serde_json::{Value as Json, json};

use crate::table::{Table, inserts, pairs};

fn only_key_1(table: &mut Table) -> [Vec<u8>; 1] {
    let file = table.write(&[(1, 0, "7".into()), (2, 0, "a secret of another tenant".into())]);
    let key = json!({"name": "FIELD_REF", "fieldRef": {"index": 0, "name": "k", "type": "BIGINT NOT NULL"}});
    let rule = json!({"kind": "LEAF", "transform": key, "function": "EQUAL", "literals": [1]});
    let inner = table.split(&[file]);
    let text = rule.to_string();
    // Kind 5 wraps an envelope, then gives one filter and no masks.
    let head = [&b"SPLIT_V1"[..], &1i32.to_be_bytes(), &5i32.to_be_bytes(), &inner].concat();
    [[&head[..], &[1, 1], &1i32.to_be_bytes(), &(text.len() as i32).to_be_bytes(), text.as_bytes(), &[0]].concat()]
}

#[test]
fn a_row_filter_hides_rows_from_batches_and_from_errors() {
    let mut table = Table::new(false);
    let splits = only_key_1(&mut table);
    assert_eq!(pairs(table.open(json!({}), &splits, json!({})).unwrap()), [(1, "7".to_owned())]);

    let as_views = table.open(json!({"output": {"strings": "utf8-view"}}), &splits, json!({}));
    assert_eq!(as_views.err().unwrap().kind(), Kind::Unsupported);

    let stored = table.descriptor(json!({}))["schema"].clone();
    let mut altered = stored.clone();
    (altered["id"], altered["fields"][1]["type"]) = (json!(1), json!("INT"));
    let mut scan = table.open(json!({"schema": altered, "schemas": [stored]}), &splits, json!({})).unwrap();
    let error = scan.next_batch().unwrap_err();
    assert_eq!((error.kind(), error.to_string().contains("secret")), (Kind::Data, false), "{error}");
}

#[test]
fn under_data_evolution_a_scan_cannot_test_a_column_that_was_not_planned() {
    let mut table = Table::new(false);
    let mut file = table.write(&inserts(0..3, "a"));
    file.meta.first_row_id = Some(0);
    let mut schema = table.descriptor(json!({}))["schema"].clone();
    schema["options"] = json!({"data-evolution.enabled": "true", "row-tracking.enabled": "true"});
    let open = |planned: Json, column: &str| {
        let query = json!({"schema": schema, "columns": ["k", "v"], "filter": planned});
        let options = json!({"filter": {"op": "eq", "column": column, "value": 0}});
        table.open(query, &[table.split(std::slice::from_ref(&file))], options)
    };
    assert_eq!(pairs(open(Json::Null, "k").unwrap()).len(), 1);
    assert_eq!(pairs(open(json!({"op": "is_not_null", "column": "V"}), "V").unwrap()).len(), 1);
    assert_eq!(open(Json::Null, "V").err().unwrap().kind(), Kind::Unsupported);
}
