//! `count`: the number of rows that `read` would give.

use paimon_scan_query::Query;

use crate::args::{RowArgs, WorkArgs};
use crate::failure::Outcome;
use crate::job::Job;
use crate::output::{Count, Destination};
use crate::run::Run;

pub fn count(rows: &RowArgs, work: &WorkArgs) -> Outcome {
    let job = Job::new(rows, Query { columns: Some(Vec::new()), ..Query::default() })?;
    let (destination, stream) = Destination::open(None)?;
    destination.commit(Run::new(job, &rows.table, work, !work.quiet)?.write(Count, stream)?)
}
