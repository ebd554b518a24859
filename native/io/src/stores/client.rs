//! What a store implements: how to connect to it, and the requests that it answers.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use futures::future::BoxFuture;
use futures::stream::BoxStream;
use object_store::path::Path;
use paimon_scan_error::Result;

use crate::Entry;
use crate::retry::Attempt;

/// Scans share a client when their protocols and values are equal. The values hold secrets, so there is no `Debug`.
#[derive(Clone)]
pub(crate) struct Connection {
    pub(crate) protocol: &'static str,
    pub(crate) values: Values,
    pub(crate) connect: fn(&Values) -> Result<Arc<dyn Client>>,
}

impl PartialEq for Connection {
    fn eq(&self, other: &Self) -> bool {
        self.protocol == other.protocol && self.values == other.values
    }
}

#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct Values(pub(super) BTreeMap<String, String>);

impl Values {
    pub(super) fn of(pairs: &[(&str, &str)]) -> Self {
        Self(pairs.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect())
    }

    /// `None` sets nothing.
    pub(super) fn set<'a>(&mut self, name: &str, value: impl Into<Option<&'a str>>) {
        self.0.extend(value.into().map(|value| (name.to_owned(), value.to_owned())));
    }

    pub(super) fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    /// Those that the client library takes as they are. The names of the others start with a colon.
    pub(super) fn for_library(&self) -> impl Iterator<Item = (&String, &String)> {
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
