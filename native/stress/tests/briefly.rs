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
fn no_parser_has_a_fault_on_changed_inputs_or_on_those_that_fuzzing_found() {
    let mut random = fastrand::Rng::with_seed(1);
    for target in stress("targets").lines() {
        let folder = tempfile::tempdir().unwrap();
        stress(&format!("corpus {target} {}", folder.path().display()));
        let seeds = folder.path().read_dir().unwrap().count();
        let mut inputs = Vec::new();
        for case in 0..100 {
            let mut input = std::fs::read(folder.path().join(format!("seed-{}", case % seeds))).unwrap();
            let at = random.usize(1..input.len());
            input[at] = random.u8(..);
            inputs.push(folder.path().join(case.to_string()));
            std::fs::write(&inputs[case], input).unwrap();
        }
        let found = std::fs::read_dir(format!("fuzz/found/{target}")).into_iter().flatten();
        inputs.extend(found.map(|entry| entry.unwrap().path()));
        let paths: Vec<_> = inputs.iter().map(|path| path.display().to_string()).collect();
        stress(&format!("replay {target} {}", paths.join(" ")));
    }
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
