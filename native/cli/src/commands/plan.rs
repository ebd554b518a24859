//! `plan`: saves a descriptor and its splits.

use std::path::Path;

use crate::args::QueryArgs;
use crate::failure::Outcome;
use crate::job::Job;
use crate::saved;
use crate::terminal::{counted, print};

pub fn plan(query: &QueryArgs, folder: &Path) -> Outcome {
    let job = Job::new(query)?;
    saved::save(folder, &job.description, &job.splits)?;
    print([format!("Wrote a descriptor and {} to {}", counted(job.splits.len() as u64, "split"), folder.display())])
}
