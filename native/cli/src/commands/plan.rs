//! `plan`: saves a descriptor and its splits.

use std::path::Path;

use paimon_scan_query::Plan;

use crate::args::QueryArgs;
use crate::failure::Outcome;
use crate::job::Job;
use crate::saved;
use crate::terminal::{counted, print};

pub fn plan(query: &QueryArgs, folder: &Path, split_size: Option<usize>) -> Outcome {
    let Plan { read, mut splits, .. } = Job::new(&query.rows, query.of_columns())?.plan;
    if let Some(size) = split_size {
        splits = read.cut(&splits, size)?;
    }
    saved::save(folder, read.descriptor()?, &splits)?;
    print([format!("Wrote a descriptor and {} to {}", counted(splits.len() as u64, "split"), folder.display())])
}
