//! A rolling upgrade, both ways: plans that earlier versions stored give the same rows today, and a plan from a later
//! version gives the right rows or is refused before any. The plans' paths are relative to this crate's folder.
#![cfg(test)]

use std::fs;

use arrow::ffi::FFI_ArrowSchema;
use arrow::util::display::{ArrayFormatter, FormatOptions};
use paimon_scan_error::{Kind, Result};
use paimon_scan_scan::{Reader, Scan, ScanOptions, StorageOptions};
use serde_json::{Value as Json, json};

const PLANS: &str = "../../tests/baselines/plans";
/// The keys whose value is one of a list that a later version may lengthen.
const CHOICES: &[&str] = &["op", "filterMode", "systemTable", "strings", "decimals", "timestamps", "maps", "type"];

struct Plan {
    recorded: Json,
    descriptor: Json,
    splits: Vec<Vec<u8>>,
}

fn plans() -> Vec<Plan> {
    let parse = |line| {
        let recorded: Json = serde_json::from_str(line).unwrap();
        let read = |name: &Json| fs::read(format!("{PLANS}/{}", name.as_str().unwrap())).unwrap();
        let splits = recorded["splits"].as_array().unwrap().iter().map(read).collect();
        Plan { descriptor: recorded["descriptor"].clone(), splits, recorded }
    };
    let text = fs::read_to_string(format!("{PLANS}/plans.jsonl")).unwrap();
    assert!(!text.is_empty());
    text.lines().map(parse).collect()
}

fn open(descriptor: &Json, splits: &[Vec<u8>]) -> Result<(Reader, Scan)> {
    let reader = Reader::new(descriptor.to_string().as_bytes())?;
    let scan = reader.open(splits, &StorageOptions::default(), ScanOptions::default())?;
    Ok((reader, scan))
}

/// Names and types as a host sees them, in the format strings of Arrow's C data interface.
fn columns(schema: &FFI_ArrowSchema) -> String {
    let column = |child: &FFI_ArrowSchema| {
        let inner = child.children().next().map(|_| format!("({})", columns(child))).unwrap_or_default();
        format!("{}:{}{inner}", child.name().unwrap(), child.format())
    };
    schema.children().map(column).collect::<Vec<_>>().join(",")
}

fn assert_reads_as_recorded(plan: &Plan, (reader, mut scan): (Reader, Scan), change: &str) {
    let options = FormatOptions::new().with_null("NULL");
    let mut rows = Vec::new();
    while let Some(batch) = scan.next_batch().unwrap() {
        for row in 0..batch.num_rows() {
            let cells = batch.columns().iter().map(|column| ArrayFormatter::try_new(column, &options).unwrap());
            rows.push(cells.map(|cell| cell.value(row).to_string()).collect::<Vec<_>>().join("|"));
        }
    }
    let name = &plan.recorded["name"];
    let schema = FFI_ArrowSchema::try_from(reader.schema().as_ref()).unwrap();
    assert_eq!(
        json!([columns(&schema), rows]),
        json!([plan.recorded["columns"], plan.recorded["rows"]]),
        "{name} {change}"
    );
}

/// `Unsupported` is the kind on which a host falls back to another reader.
fn assert_refused(descriptor: &Json, splits: &[Vec<u8>], change: &str) {
    let error = open(descriptor, splits).err().unwrap_or_else(|| panic!("{change} was accepted in {descriptor}"));
    assert_eq!(error.kind(), Kind::Unsupported, "{change}: {error}");
}

/// The JSON pointer of every value.
fn pointers(json: &Json, at: String) -> Vec<String> {
    let mut all: Vec<String> = match json {
        Json::Object(object) => object.iter().flat_map(|(key, value)| pointers(value, format!("{at}/{key}"))).collect(),
        Json::Array(array) => {
            array.iter().zip(0..).flat_map(|(value, i)| pointers(value, format!("{at}/{i}"))).collect()
        }
        _ => Vec::new(),
    };
    all.push(at);
    all
}

fn changed(plan: &Plan, pointer: &str, change: impl FnOnce(&mut Json)) -> Json {
    let mut descriptor = plan.descriptor.clone();
    change(descriptor.pointer_mut(pointer).unwrap());
    descriptor
}

#[test]
fn stored_plans_give_their_recorded_columns_and_rows() {
    for plan in plans() {
        assert_reads_as_recorded(&plan, open(&plan.descriptor, &plan.splits).unwrap(), "");
    }
}

#[test]
fn a_new_key_is_refused_anywhere_but_in_paimons_own_schema() {
    for plan in plans() {
        let objects = pointers(&plan.descriptor, String::new());
        for pointer in objects.iter().filter(|pointer| plan.descriptor.pointer(pointer).unwrap().is_object()) {
            let newer = changed(&plan, pointer, |object| object["later"] = json!("1"));
            if pointer.contains("/schema") {
                // Paimon ignores these too, and raises the schema's version for one that changes rows.
                assert_reads_as_recorded(&plan, open(&newer, &plan.splits).unwrap(), pointer);
            } else {
                assert_refused(&newer, &plan.splits, pointer);
            }
        }
    }
}

#[test]
fn a_new_version_operator_layout_or_type_is_refused() {
    for plan in plans() {
        for pointer in pointers(&plan.descriptor, String::new()) {
            let value = match pointer.rsplit('/').next().unwrap() {
                "version" => json!(99),
                "paimonVersion" => json!("99.0"),
                key if CHOICES.contains(&key) => json!("later"),
                _ => continue,
            };
            assert_refused(&changed(&plan, &pointer, |old| *old = value), &plan.splits, &pointer);
        }
    }
}

#[test]
fn a_new_merge_rule_is_refused() {
    let plan = &plans()[0];
    let engine = json!({"bucket": "1", "merge-engine": "later"});
    let function = json!({"bucket": "1", "merge-engine": "aggregation", "fields.total.aggregate-function": "later"});
    for options in [engine, function] {
        assert_refused(&changed(plan, "/schema/options", |old| *old = options), &plan.splits, "a merge rule");
    }
}

#[test]
fn a_new_kind_of_split_is_refused_before_the_rows_of_earlier_splits() {
    let plan = &plans()[0];
    // The last bytes of the envelope's version, the split's kind and the data split's version.
    for position in [11, 15, 27] {
        let mut splits = plan.splits.clone();
        splits.last_mut().unwrap()[position] = 99;
        assert_refused(&plan.descriptor, &splits, &format!("byte {position}"));
    }
}
