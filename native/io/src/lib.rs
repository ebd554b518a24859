//! The one way to a table's bytes, on local disk or in an object store.
//!
//! Start with [`FileIo`], a scan's view of the process-wide registry of stores. It opens a [`File`], which serves exact
//! ranges, and a [`RangeReader`] for ranges too long to hold. Every call blocks its caller, charges the bytes to the
//! scan's budget and ends when the scan is cancelled. Local files are read on the caller's thread, and remote ones on
//! one bounded pool.

mod buffer;
mod file;
mod host;
mod local;
mod options;
mod pool;
mod prefetch;
mod reader;
mod registry;
mod remote;
mod s3;

pub use buffer::charged;
use bytes::Bytes;
pub use file::File;
pub use host::{ByteRange, Credentials, FileAccess, Host};
pub use options::StorageOptions;
use paimon_scan_error::{Context, Result};
use paimon_scan_resources::Resources;
pub use reader::RangeReader;
use registry::{Location, printable};

#[derive(Clone, Debug)]
pub struct FileIo {
    options: StorageOptions,
    resources: Resources,
}

/// A direct child of a folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub name: String,
    pub is_folder: bool,
    pub size: u64,
    /// Zero for a folder in an object store.
    pub modified_millis: i64,
}

impl FileIo {
    pub fn new(options: &StorageOptions, resources: Resources) -> Self {
        Self { options: options.clone(), resources }
    }

    pub fn resources(&self) -> &Resources {
        &self.resources
    }

    /// Says, with no I/O, whether there is a store for `path` that can honour the options.
    pub fn check(&self, path: &str) -> Result<()> {
        registry::check(path, &self.options).within(|| format!("path {}", printable(path)))
    }

    /// Give `size` where the table records it: it saves a request, and a file of another size is reported as corrupt.
    /// A remote file of known size is not touched before its first read.
    pub fn open(&self, path: &str, size: Option<u64>) -> Result<File> {
        self.at("file", path, |location| File::open(path, location, size, &self.resources))
    }

    pub fn read_all(&self, path: &str) -> Result<Bytes> {
        self.at("file", path, |location| match location {
            Location::Local(_) => File::open(path, location, None, &self.resources).and_then(|f| f.read(0..f.size())),
            Location::Remote(object) => object.read_all(),
        })
    }

    /// Whether `path` is a file or a folder.
    pub fn exists(&self, path: &str) -> Result<bool> {
        self.at("path", path, |location| match location {
            Location::Local(path) => local::exists(path),
            Location::Remote(object) => object.exists(),
        })
    }

    /// The direct children by name; none if there is no such folder.
    pub fn list(&self, folder: &str) -> Result<Vec<Entry>> {
        let mut entries = self.at("folder", folder, |location| match location {
            Location::Local(path) => local::list(path),
            Location::Remote(object) => object.list(),
        })?;
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(entries)
    }

    fn at<T>(&self, noun: &str, path: &str, action: impl FnOnce(Location) -> Result<T>) -> Result<T> {
        let location = registry::locate(path, &self.options, &self.resources);
        location.and_then(action).within(|| format!("{noun} {}", printable(path)))
    }
}
