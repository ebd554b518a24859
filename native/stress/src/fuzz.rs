//! A seeded mutation fuzzer. It needs no instrumented build: in place of coverage, an input is kept for further
//! mutation when it brings out an error message of a new shape.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::Path;
use std::time::Duration;

use fastrand::Rng;

use crate::mutate::mutate;
use crate::process::{CpuAllowance, mebibytes};
use crate::tables::files_below;
use crate::trial::attempt;
use crate::{Outcome, targets};

const MOST_KEPT: usize = 2000;
const LONGEST_INPUT: usize = 128 << 10;

/// A message without the names, paths and numbers that vary from input to input.
fn shape(message: &str) -> String {
    let unquoted: String = message.split('"').step_by(2).collect();
    unquoted.split(' ').filter(|word| word.bytes().all(|byte| byte.is_ascii_lowercase())).collect()
}

pub fn fuzz(name: &str, seconds: u32, most_runs: u64, seed: u64, findings: &Path) -> Outcome {
    let (findings, target) = (std::path::absolute(findings)?, targets::named(name)?);
    let (rng, mut time) = (&mut Rng::with_seed(seed), CpuAllowance::new(Duration::from_secs(seconds.into()))?);
    let mut kept: Vec<(usize, Vec<u8>)> = target.seeds.iter().cloned().enumerate().collect();
    for (origin, input) in &kept {
        attempt(|| (target.run)(*origin, input))?
            .result
            .map_err(|error| format!("seed {origin} is refused: {error}"))?;
    }
    let (mut shapes, mut faults) = (HashSet::new(), BTreeMap::new());
    let (mut runs, mut accepted, mut heap) = (0, 0, 0);
    while runs < most_runs && time.remains()? {
        runs += 1;
        let choices = if rng.bool() { target.seeds.len() } else { kept.len() };
        let (origin, mut input) = kept[rng.usize(..choices)].clone();
        for _ in 0..1 << rng.u8(..3) {
            // Most formats keep their metadata at the end.
            let from = if rng.u8(..3) == 0 { input.len() / 4 * 3 } else { 0 };
            let other = &kept[rng.usize(..kept.len())].1;
            mutate(rng, &mut input, from, other);
        }
        input.truncate(LONGEST_INPUT);
        match attempt(|| (target.run)(origin, &input)) {
            Ok(trial) => {
                heap = heap.max(trial.heap);
                accepted += u64::from(trial.result.is_ok());
                if trial.result.is_err_and(|error| kept.len() < MOST_KEPT && shapes.insert(shape(&error.to_string()))) {
                    kept.push((origin, input));
                }
            }
            Err(fault) => {
                let kind = if fault.starts_with("panicked") { fault.chars().take(60).collect() } else { shape(&fault) };
                if faults.insert(kind, runs).is_none() {
                    let path = findings.join(format!("{name}.{origin}.{seed}-{runs}"));
                    fs::create_dir_all(&findings).and_then(|()| fs::write(&path, &input))?;
                    eprintln!("{}: {fault}", path.display());
                }
            }
        }
    }
    println!("{name}: {runs} runs, {accepted} accepted, {} kinds of error, heap {}", shapes.len(), mebibytes(heap));
    if faults.is_empty() { Ok(()) } else { Err(format!("{name} has {} kinds of fault", faults.len()).into()) }
}

/// A file is named `TARGET.SEED_INPUT.ANYTHING`.
pub fn replay(findings: &Path) -> Outcome {
    let mut faults = 0;
    for path in files_below(&std::path::absolute(findings)?)? {
        let file_name = path.file_name().unwrap_or_default().to_string_lossy();
        let [name, origin, ..] = file_name.split('.').collect::<Vec<_>>()[..] else {
            return Err(format!("{file_name} is not named as a finding is").into());
        };
        let (target, origin, input) = (targets::named(name)?, origin.parse()?, fs::read(&path)?);
        match attempt(|| (target.run)(origin, &input)) {
            Ok(trial) => {
                println!("{file_name}: {}", trial.result.map_or_else(|error| error.to_string(), |()| "read".into()))
            }
            Err(fault) => {
                eprintln!("{file_name}: {fault}");
                faults += 1;
            }
        }
    }
    if faults == 0 { Ok(()) } else { Err(format!("{faults} inputs bring out a fault").into()) }
}
