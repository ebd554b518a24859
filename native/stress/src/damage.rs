//! Reads tables of every format after one of their files was truncated, or had a byte flipped.

use std::fs;

use fastrand::Rng;

use crate::Outcome;
use crate::process::{mebibytes, resident};
use crate::tables::{Planned, copy_tables, files_below, filter};
use crate::targets::while_changed;
use crate::trial::{BUDGET, attempt};

const METADATA_TABLES: [&str; 6] = ["files", "manifests", "snapshots", "schemas", "partitions", "table_indexes"];

pub fn run(cases: usize, seed: u64) -> Outcome {
    let (_copy, tables) = copy_tables("")?;
    let (rng, before) = (&mut Rng::with_seed(seed), resident("VmRSS")?);
    let (mut refused, mut unchanged, mut changed, mut faults, mut heap) = (0, 0, 0, 0, 0);
    for (number, table) in tables.iter().enumerate() {
        let planned = Planned::new(table, None)?;
        let expected = [planned.read(None)?, planned.read(Some(filter()))?];
        let is_metadata = |path: &_| ["manifest", "snapshot", "schema"].iter().any(|name| table.join(name) == *path);
        let (metadata, data): (Vec<_>, Vec<_>) =
            files_below(table)?.into_iter().partition(|path| path.parent().is_some_and(is_metadata));
        for case in (number..cases).step_by(tables.len()) {
            let in_metadata = rng.u8(..4) == 0;
            let path = rng.choice(if in_metadata { &metadata } else { &data }).ok_or("a table has no files")?;
            let original = fs::read(path)?;
            let (mut bytes, at, is_cut) = (original.clone(), rng.usize(..original.len()), rng.u8(..3) == 0);
            if is_cut {
                bytes.truncate(at);
            } else {
                bytes[at] ^= if rng.bool() { 1 << rng.u8(..8) } else { rng.u8(1..) };
            }
            let (is_filtered, hides_cut) = (rng.bool(), rng.bool());
            let view = rng.choice(METADATA_TABLES).filter(|_| in_metadata && rng.bool());
            let read = || {
                let planned = if in_metadata { Planned::new(table, view)? } else { planned.clone() };
                let planned = if hides_cut { planned.with_size(path, bytes.len()) } else { planned };
                let rows = planned.read((is_filtered && view.is_none()).then(filter))?;
                Ok(view.is_some() || rows == expected[usize::from(is_filtered)])
            };
            let fault = match attempt(|| while_changed(path, &bytes, &original, read)) {
                Err(fault) => fault,
                Ok(trial) if trial.result == Ok(false) && is_cut && !hides_cut => {
                    "a truncation changed the rows".into()
                }
                Ok(trial) => {
                    heap = heap.max(trial.heap);
                    *match trial.result {
                        Err(_) => &mut refused,
                        Ok(true) => &mut unchanged,
                        Ok(false) => &mut changed,
                    } += 1;
                    continue;
                }
            };
            eprintln!("case {case}, byte {at} of {}: {fault}", path.display());
            faults += 1;
        }
    }
    println!("{cases} cases: {refused} errors, {unchanged} read as before, {changed} read with other values");
    let [budget, heap, grown] = [BUDGET, heap, resident("VmHWM")? - before].map(mebibytes);
    println!("budget {budget}, most heap for a case {heap}, the process grew by {grown}");
    if faults == 0 { Ok(()) } else { Err(format!("{faults} cases brought out a fault").into()) }
}
