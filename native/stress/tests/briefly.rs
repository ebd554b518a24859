//! Each check in a short form.
#![cfg(test)]

use std::process::Command;

fn stress(arguments: &str) -> String {
    let output = Command::new(env!("CARGO_BIN_EXE_paimon-scan-stress")).args(arguments.split(' ')).output().unwrap();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{arguments}: {printed}");
    printed
}

#[test]
fn no_parser_has_a_fault_on_mutated_inputs() {
    for target in stress("targets").lines() {
        stress(&format!("fuzz {target} --runs 150"));
    }
}

#[test]
fn a_saved_input_is_replayed() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("type.0.by-name"), "DECIMAL(38, 10").unwrap();
    assert!(stress(&format!("replay {}", folder.path().display())).contains("is malformed"));
}

#[test]
fn damaged_files_crash_nothing_and_stay_within_the_budget() {
    stress("damage 600");
}

#[test]
fn a_thousand_overlapping_files_merge_in_stages_within_the_budget() {
    assert!(!stress("overlap 1000 100").contains("; 0 runs"));
}

#[test]
fn files_whose_pages_exceed_the_budget_are_evicted() {
    assert!(!stress("overlap 40 10000 --mebibytes 32").contains("; 0 runs"));
}

#[test]
fn a_file_that_is_listed_many_times_changes_no_row() {
    assert!(!stress("repeat tables/all.db/avro 100").contains("; 0 runs"));
}
