//! The one way to a table's bytes, on local disk, in a remote store or behind the [`Host`].
//!
//! Start with [`FileIo`], a scan's view of the process-wide registry of stores. It opens a [`File`], which serves exact
//! ranges, and a [`RangeReader`] for ranges too long to hold. Every call blocks its caller, charges the bytes to the
//! scan's budget and ends when the scan is cancelled. Local files are read on the caller's thread, and remote ones on
//! one bounded pool. A scan that says which files it [expects](FileIo::expect) has them fetched ahead.

mod backup;
mod bucket;
mod buffer;
mod clients;
mod entry;
mod file;
mod host;
mod hosted;
mod local;
mod lock;
mod metadata;
mod options;
mod part;
mod pool;
mod prefetch;
mod reader;
mod registry;
mod remote;
mod retry;
mod service;
mod sink;
mod stores;
mod tuning;
mod upcoming;

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, Mutex};

pub use buffer::charged;
use bytes::Bytes;
pub use entry::Entry;
pub use file::{File, Opening};
pub use host::{ByteRange, Credentials, FileAccess, Host};
use lock::lock;
pub use options::StorageOptions;
use paimon_scan_error::{Context, Result};
use paimon_scan_resources::Resources;
pub use part::Part;
pub use reader::RangeReader;
use registry::{Location, Routes};
pub use service::{ServiceAnswer, ServiceRequest};
pub use upcoming::ExpectedFile;
use upcoming::Upcoming;

#[derive(Clone)]
pub struct FileIo {
    routes: Arc<Routes>,
    upcoming: Arc<Mutex<Upcoming>>,
}

impl FileIo {
    pub fn new(options: &StorageOptions, resources: Resources) -> Self {
        Self::with_host(options, resources, None)
    }

    pub fn with_host(options: &StorageOptions, resources: Resources, host: Option<Arc<dyn Host>>) -> Self {
        Self { routes: Arc::new(Routes::new(options, resources, host)), upcoming: Arc::default() }
    }

    pub fn resources(&self) -> &Resources {
        &self.routes.resources
    }

    /// Says, with no request to a store, whether `path` can be read with these options.
    pub fn check(&self, path: &str) -> Result<()> {
        self.routes.locate(path).map(drop).within(|| format!("path {path}"))
    }

    /// Says that a file will be opened, after `place` others of its run. Nothing is fetched until an expected file is
    /// opened. `None` for a local file, and if `opening` gives none.
    pub fn expect(
        &self,
        path: &str,
        size: u64,
        place: usize,
        opening: impl FnOnce() -> Option<Opening>,
    ) -> Option<ExpectedFile> {
        let Ok(Location::Remote(remote)) = self.routes.locate(path) else { return None };
        let depth = Some(remote.tuning().prefetch_files).filter(|&depth| depth > 0)?;
        let opening = opening()?;
        let file = File::open(path, Location::Remote(remote), Some(size), self.resources()).ok()?;
        Some(ExpectedFile::new(&self.upcoming, file, opening, place, depth))
    }

    /// Says that the files expected from now on are needed after those so far, as of a later split or section.
    pub fn expect_later(&self) {
        lock(&self.upcoming).next_stage();
    }

    /// Whether it would help to say which files come after those that are expected, `splits` ahead of the current one.
    pub fn wants_more_expected(&self, splits: usize) -> bool {
        let waiting = lock(&self.upcoming).waiting();
        waiting.is_some_and(|files| self.routes.tuning().is_ok_and(|tuning| files.max(splits) < tuning.prefetch_files))
    }

    /// Give `size` where the table records it: it saves a request, and a file of another size is reported as corrupt.
    /// A remote file of known size is not touched before its first read.
    pub fn open(&self, path: &str, size: Option<u64>) -> Result<File> {
        self.at("file", path, |location| File::open(path, location, size, self.resources()))
    }

    /// Sends no request.
    pub fn part(&self, path: &str, range: Range<u64>) -> Result<Part> {
        let location = self.routes.locate(path).within(|| format!("path {path}"))?;
        Ok(Part::new(path, location, range, self.resources()))
    }

    pub fn read_all(&self, path: &str) -> Result<Bytes> {
        self.at("file", path, |location| match location {
            Location::Local(_) => File::open(path, location, None, self.resources()).and_then(|f| f.read(0..f.size())),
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
        let location = self.resources().check_cancelled().and_then(|()| self.routes.locate(path));
        location.and_then(action).within(|| format!("{noun} {path}"))
    }
}

impl fmt::Debug for FileIo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("FileIo").field(&self.routes.options).finish()
    }
}
