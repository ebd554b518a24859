//! The kinds of remote store. Each turns storage options into [`Settings`], and those into a [`Client`].

mod azure;
mod gcs;
mod hdfs;
mod known;
mod named;
mod objects;
mod s3;
mod s3_identity;
mod s3_region;
mod sts;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use futures::future::BoxFuture;
use futures::stream::BoxStream;
pub(crate) use hdfs::Mounts;
use named::Named;
use object_store::path::Path;
pub(crate) use objects::{BAD_CERTIFICATE, causes, http_options};
use paimon_scan_error::{Error, Result};

use crate::retry::Attempt;
use crate::{Entry, StorageOptions};

/// Picks out all that a client for a bucket depends on, with no request. Refuses options that it cannot honour.
pub(crate) type Configure = fn(authority: &str, &StorageOptions) -> Result<Settings>;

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

/// Scans share a client when their protocols and values are equal. The values hold secrets, so there is no `Debug`.
#[derive(Clone)]
pub(crate) struct Settings {
    pub(crate) protocol: &'static str,
    pub(crate) values: Values,
    pub(crate) connect: fn(&Values) -> Result<Arc<dyn Client>>,
}

impl PartialEq for Settings {
    fn eq(&self, other: &Self) -> bool {
        self.protocol == other.protocol && self.values == other.values
    }
}

#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct Values(BTreeMap<String, String>);

impl Values {
    fn of(pairs: &[(&str, &str)]) -> Self {
        Self(pairs.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect())
    }

    /// `None` sets nothing.
    fn set<'a>(&mut self, name: &str, value: impl Into<Option<&'a str>>) {
        self.0.extend(value.into().map(|value| (name.to_owned(), value.to_owned())));
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    /// Those that the client library takes as they are. The names of the others start with a colon.
    fn for_library(&self) -> impl Iterator<Item = (&String, &String)> {
        self.0.iter().filter(|(name, _)| !name.starts_with(':'))
    }
}

pub(crate) type Answer<'a, T> = BoxFuture<'a, Attempt<T>>;

/// Each call is one attempt: retries and time-outs are the caller's.
pub(crate) trait Client: Send + Sync {
    /// A range that is not empty, or the whole file.
    fn read<'a>(&'a self, key: &'a Path, range: Option<Range<u64>>) -> Answer<'a, Body>;

    fn size<'a>(&'a self, key: &'a Path) -> Answer<'a, u64>;

    /// Whether it is a file or a folder.
    fn exists<'a>(&'a self, key: &'a Path) -> Answer<'a, bool>;

    /// Empty if there is no such folder.
    fn list<'a>(&'a self, key: &'a Path) -> Answer<'a, Vec<Entry>>;
}

pub(crate) struct Body {
    pub(crate) file_size: u64,
    /// Changes when the file is replaced.
    pub(crate) version: Option<String>,
    /// They may stop short if the range passes the end of the file.
    pub(crate) chunks: BoxStream<'static, Attempt<Bytes>>,
}
