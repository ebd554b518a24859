//! The kinds of remote store. Each turns storage options into [`Connection`], and those into a [`Client`].

mod azure;
mod client;
mod gcs;
mod hdfs;
mod known;
mod named;
mod objects;
mod s3;
mod s3_client;
mod s3_identity;
mod s3_region;
mod s3_vendor;
mod sts;
#[cfg(test)]
mod tests;

pub(crate) use client::{Answer, Body, Client, Connection, Values};
pub(crate) use hdfs::Mounts;
use named::Named;
pub(crate) use objects::{BAD_CERTIFICATE, causes, http_options};
use paimon_scan_error::{Error, Result};

use crate::StorageOptions;

/// Picks out all that a client for a bucket depends on, with no request. Refuses options that it cannot honour.
pub(crate) type Configure = fn(authority: &str, &StorageOptions) -> Result<Connection>;

/// A new store is a file with a [`Configure`] function, and a line here.
pub(crate) const STORES: &[(&[&str], Configure)] = &[
    (&["s3", "s3a", "s3n"], s3::amazon),
    (&["oss"], s3::alibaba),
    (&["cosn", "cos"], s3::tencent),
    (&["obs"], s3::huawei),
    (&["gs"], gcs::configure),
    (&["abfs", "abfss", "wasb", "wasbs"], azure::configure),
    (&["hdfs"], hdfs::configure),
];

/// Refuses a scheme that Hadoop's options give to a file system other than the usual one, which may read elsewhere.
pub(crate) fn check_file_system(scheme: &str, options: &StorageOptions) -> Result<()> {
    let named = Named::new(options, &["fs."], &[]);
    match named.find(&[&format!("{scheme}.impl")]) {
        Some((key, class)) if !known::FILE_SYSTEMS.contains(&class) => {
            Err(Error::unsupported(format!("the file system {class}, which '{key}' names, is not supported")))
        }
        _ => Ok(()),
    }
}
