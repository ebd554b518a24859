//! An open file and its ranged reads.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use once_cell::sync::OnceCell;
use paimon_scan_error::{Context, Error, Result};
use paimon_scan_resources::{Reservation, Resources};

use crate::RangeReader;
use crate::buffer::in_memory;
use crate::local::LocalFile;
use crate::prefetch::{Hinted, Piece, coalesce};
use crate::registry::Location;
use crate::remote::Object;

/// What the budget is told that read bytes are.
pub(crate) const FETCHED: &str = "reading from the file";
/// Files up to these sizes are fetched whole, if the budget has room to spare.
const SMALL_LOCAL: u64 = 64 << 10;
const SMALL_REMOTE: u64 = 1 << 20;

/// Clones share the open file and what was fetched ahead.
#[derive(Clone)]
pub struct File(Arc<Shared>);

struct Shared {
    path: String,
    size: u64,
    resources: Resources,
    content: Content,
    hinted: Mutex<Hinted>,
}

pub(crate) enum Content {
    /// With the bytes of a small file, from its first read on.
    Local(LocalFile, OnceCell<Option<Bytes>>),
    /// With the request for the whole of a small file, from its first read or hint on.
    Remote(Object, OnceCell<Option<Arc<Piece>>>),
}

/// A file whose size is not the recorded one has lost rows, or is another file.
pub(crate) fn check_size(found: u64, recorded: u64) -> Result<()> {
    if found == recorded {
        return Ok(());
    }
    let fault = if found < recorded { "truncated" } else { "too long" };
    Err(Error::corrupt(format!("it is {fault}: it has {found} bytes, but {recorded} were written")))
}

impl File {
    pub(crate) fn open(path: &str, location: Location, size: Option<u64>, resources: &Resources) -> Result<Self> {
        let (size, content) = match location {
            Location::Local(local) => {
                let (file, found) = LocalFile::open(local)?;
                check_size(found, size.unwrap_or(found))?;
                (found, Content::Local(file, OnceCell::new()))
            }
            Location::Remote(object) => {
                (size.map_or_else(|| object.size(), Ok)?, Content::Remote(object, OnceCell::new()))
            }
        };
        let (path, resources) = (path.to_owned(), resources.clone());
        Ok(Self(Arc::new(Shared { path, size, resources, content, hinted: Mutex::default() })))
    }

    pub fn path(&self) -> &str {
        &self.0.path
    }

    pub fn size(&self) -> u64 {
        self.0.size
    }

    /// Blocks until exactly these bytes are here. They are charged to the budget until they are dropped.
    pub fn read(&self, range: Range<u64>) -> Result<Bytes> {
        self.read_range(range).within(|| self.place())
    }

    /// Says that these ranges will be read soon, each by one `read` or `reader`. A failure is left for that read.
    pub fn prefetch(&self, ranges: &[Range<u64>]) {
        if matches!(self.0.content, Content::Local(..)) || self.whole_piece().is_some() {
            return;
        }
        let mut hinted = self.hinted();
        let valid = ranges.iter().filter(|range| range.start < range.end && range.end <= self.size());
        let requests = coalesce(valid.filter(|range| !hinted.covers(range)).cloned().collect(), self.window());
        let Some((first, _)) = requests.first() else { return };
        hinted.advance(first.start);
        for (range, wanted_bytes) in requests {
            if let Some(piece) = self.fetch_spare(range) {
                hinted.add(piece, wanted_bytes);
            }
        }
    }

    pub fn reader(&self, range: Range<u64>) -> RangeReader {
        let head = if range.is_empty() { None } else { self.claim(&range) };
        RangeReader::new(self.clone(), range, head)
    }

    fn read_range(&self, range: Range<u64>) -> Result<Bytes> {
        self.check_range(&range)?;
        if range.is_empty() {
            return Ok(Bytes::new());
        }
        if let Some(whole) = self.whole()? {
            return Ok(whole.slice(in_memory(range.start)..in_memory(range.end)));
        }
        let length = in_memory(range.end - range.start);
        match self.claim(&range) {
            Some(piece) if range.end <= piece.range.end => return piece.slice(range, self.resources()),
            Some(head) => return RangeReader::new(self.clone(), range.clone(), Some(head)).take(length),
            None => {}
        }
        let room = self.resources().reserve(length, FETCHED)?;
        self.read_into(range, room)
    }

    fn read_into(&self, range: Range<u64>, room: Reservation) -> Result<Bytes> {
        match &self.0.content {
            Content::Local(file, _) => file.read(&[], range.start, room, self.resources()),
            Content::Remote(object, _) => object.fetch(range, self.size(), room)?.wait(self.resources()),
        }
    }

    /// Every read passes here first.
    pub(crate) fn check_range(&self, range: &Range<u64>) -> Result<()> {
        if range.start > range.end || range.end > self.size() {
            let size = self.size();
            return Err(Error::corrupt(format!(
                "it is truncated or damaged: it has {size} bytes, and no bytes {range:?}"
            )));
        }
        self.resources().check_cancelled()
    }

    /// All the bytes of a small file.
    pub(crate) fn whole(&self) -> Result<Option<Bytes>> {
        let all = 0..self.size();
        match &self.0.content {
            Content::Local(_, whole) => {
                let room = || (all.end <= SMALL_LOCAL).then(|| self.resources().reserve_spare(in_memory(all.end)))?;
                whole.get_or_try_init(|| room().map(|room| self.read_into(all.clone(), room)).transpose()).cloned()
            }
            Content::Remote(..) => self.whole_piece().map(|piece| piece.slice(all, self.resources())).transpose(),
        }
    }

    fn whole_piece(&self) -> Option<&Arc<Piece>> {
        let Content::Remote(_, whole) = &self.0.content else { return None };
        let small = self.size() <= SMALL_REMOTE.min(self.window());
        whole.get_or_init(|| small.then(|| self.fetch_spare(0..self.size()))?).as_ref()
    }

    /// Starts to fetch `range` of a remote file, if the budget has room to spare.
    pub(crate) fn fetch_spare(&self, range: Range<u64>) -> Option<Arc<Piece>> {
        let Content::Remote(object, _) = &self.0.content else { return None };
        let length = range.end.checked_sub(range.start).filter(|&length| length > 0)?;
        let room = self.resources().reserve_spare(in_memory(length))?;
        Some(Piece::new(range.clone(), object.fetch(range, self.size(), room).ok()?))
    }

    pub(crate) fn claim(&self, range: &Range<u64>) -> Option<Arc<Piece>> {
        self.hinted().claim(range)
    }

    /// The most that one request fetches ahead of need. A merge reads many ranges at once, so it is a small share.
    pub(crate) fn window(&self) -> u64 {
        (self.resources().memory_limit() as u64 / 128).clamp(64 << 10, 4 << 20)
    }

    pub(crate) fn content(&self) -> &Content {
        &self.0.content
    }

    pub(crate) fn resources(&self) -> &Resources {
        &self.0.resources
    }

    pub(crate) fn place(&self) -> String {
        format!("file {}", self.path())
    }

    fn hinted(&self) -> MutexGuard<'_, Hinted> {
        self.0.hinted.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for File {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.place())
    }
}
