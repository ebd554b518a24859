//! The storage options `io.*`, which are the same for every store.

use std::ops::RangeInclusive;
use std::time::Duration;

use paimon_scan_error::{Error, Result};

use crate::StorageOptions;
use crate::options::dotted;

#[derive(Clone, Copy)]
pub(crate) struct Tuning {
    pub(crate) pool_threads: usize,
    pub(crate) pool_requests: usize,
    pub(crate) scan_requests: usize,
    pub(crate) coalesce_gap: u64,
    pub(crate) prefetch_files: usize,
    pub(crate) retries: usize,
    pub(crate) retry_delay: Duration,
    pub(crate) stall: Duration,
}

impl Tuning {
    pub(crate) fn new(options: &StorageOptions) -> Result<Self> {
        let number = |names: &[&str], range: RangeInclusive<usize>, default| {
            let given = names.iter().find_map(|name| options.iter().find(|(key, _)| dotted(key) == *name));
            let Some((key, value)) = given else { return Ok(default) };
            value.trim().parse().ok().filter(|number| range.contains(number)).ok_or_else(|| {
                let (least, most) = range.into_inner();
                Error::invalid(format!("the storage option '{key}' must be a number from {least} to {most}"))
            })
        };
        let millis = |name, least, default| {
            number(&[name], least..=3_600_000, default).map(|millis| Duration::from_millis(millis as u64))
        };
        Ok(Self {
            // Zero stands for the number of cores.
            pool_threads: number(&["io.pool.threads"], 1..=256, 0)?,
            pool_requests: number(&["io.pool.requests"], 1..=65_536, 256)?,
            scan_requests: number(&["io.scan.requests"], 1..=65_536, 64)?,
            // Fetching a gap this wide takes less time than one more request.
            coalesce_gap: number(&["io.coalesce.gap.bytes"], 0..=1 << 30, 128 << 10)? as u64,
            prefetch_files: number(&["io.prefetch.files"], 0..=4096, 64)?,
            retries: number(&["io.retries", "s3.retry.limit", "fs.s3a.retry.limit"], 0..=1000, 7)?,
            retry_delay: millis("io.retry.delay.ms", 0, 100)?,
            stall: millis("io.stall.timeout.ms", 1, 30_000)?,
        })
    }
}
