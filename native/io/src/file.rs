//! An open file, and what has been fetched of it. `reader.rs` has the ways to read it.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard};

use bytes::Bytes;
use once_cell::sync::OnceCell;
use paimon_scan_error::{Context, Error, Result};
use paimon_scan_resources::{Reservation, Resources};

use crate::buffer::{FETCHED, in_memory};
use crate::entry::check_size;
use crate::local::LocalFile;
use crate::lock;
use crate::metadata::Slot;
use crate::prefetch::{Hinted, Prefetch, coalesce};
use crate::registry::Location;
use crate::remote::Remote;

/// Files up to these sizes are fetched whole, if the budget has room to spare.
const SMALL_LOCAL: u64 = 64 << 10;
const SMALL_REMOTE: u64 = 1 << 20;

/// Clones share the open file and what was fetched ahead.
#[derive(Clone)]
pub struct File(Arc<Shared>, Part);

/// The stored bytes that a [`File`] shows. Public methods count from its start, and the others from the stored file's.
type Part = Range<u64>;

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
    Remote(Remote, OnceCell<Option<Arc<Prefetch>>>),
}

/// What a decoder reads first of a file that is too large to fetch whole.
#[derive(Clone, Copy, Debug)]
pub struct Opening {
    /// The bytes at the end that hold the footer. Zero for a format that is read from its start.
    pub tail_bytes: u64,
    /// Whether most of the file will be read, so that a file of a few megabytes is best fetched whole.
    pub reads_most: bool,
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
        Ok(Self(Arc::new(Shared { path, size, resources, content, hinted: Mutex::default() }), 0..size))
    }

    pub fn path(&self) -> &str {
        &self.0.path
    }

    pub fn size(&self) -> u64 {
        self.1.end - self.1.start
    }

    /// These bytes as a file of their own, for a file that is packed into another.
    pub fn slice(&self, range: Range<u64>) -> Result<Self> {
        let part = self.stored(&range);
        self.check_range(&part).within(|| self.place())?;
        Ok(Self(self.0.clone(), part))
    }

    /// A small file has none: it is fetched whole, footer or not.
    pub(crate) fn slot(&self, range: Range<u64>) -> Option<Slot> {
        let Content::Remote(Remote::Store(object), _) = &self.0.content else { return None };
        let client = (self.stored_size() > SMALL_REMOTE).then(|| object.bucket.own_client())??;
        Slot::new(&client, self.path(), self.stored_size(), range)
    }

    /// Says that these ranges will be read soon, each by one `read` or `reader`. A failure is left for that read.
    pub fn prefetch(&self, ranges: &[Range<u64>]) {
        let Content::Remote(remote, _) = &self.0.content else { return };
        if self.whole_piece(SMALL_REMOTE).is_some() {
            return;
        }
        let mut hinted = self.hinted();
        let valid = ranges.iter().filter(|range| range.start < range.end && range.end <= self.size());
        let wanted = valid.map(|range| self.stored(range)).filter(|range| !hinted.covers(range));
        let requests = coalesce(wanted.collect(), self.window(), remote.tuning().coalesce_gap);
        let Some((first, _)) = requests.first() else { return };
        hinted.advance(first.start);
        for (range, wanted_bytes) in requests {
            if let Some(piece) = self.fetch_spare(range) {
                hinted.add(piece, wanted_bytes);
            }
        }
    }

    /// Starts to fetch what a decoder reads first. Returns false if the budget has no room to spare for that.
    pub(crate) fn fetch_opening(&self, opening: Opening) -> bool {
        let size = self.stored_size();
        let small = if opening.reads_most { self.window() } else { SMALL_REMOTE.min(self.window()) };
        let first = match opening.tail_bytes {
            _ if size <= small => 0..size,
            0 => 0..self.window().min(size),
            tail => size.saturating_sub(tail)..size,
        };
        if size > small && self.slot(first.clone()).is_some_and(|slot| slot.get().is_some()) {
            return true;
        }
        let length = first.end - first.start;
        // Files that wait their turn leave most of the spare room to the read-ahead of those that are open.
        if self.resources().memory_used() as u64 + length > self.resources().memory_limit() as u64 / 4 {
            return false;
        }
        if size <= small {
            return size == 0 || self.whole_piece(small).is_some();
        }
        self.fetch_spare(first).map(|piece| self.hinted().add(piece, length)).is_some()
    }

    pub(crate) fn stored(&self, range: &Range<u64>) -> Range<u64> {
        range.start.saturating_add(self.1.start)..range.end.saturating_add(self.1.start)
    }

    pub(crate) fn start(&self) -> u64 {
        self.1.start
    }

    pub(crate) fn stored_size(&self) -> u64 {
        self.0.size
    }

    /// Waits for `part` of a fetch, or reads it now if the fetch was given up.
    pub(crate) fn bytes_of(&self, piece: &Prefetch, part: Range<u64>) -> Result<Bytes> {
        piece.slice(part.clone()).unwrap_or_else(|| self.read_now(part))
    }

    pub(crate) fn read_now(&self, range: Range<u64>) -> Result<Bytes> {
        if range.is_empty() {
            return Ok(Bytes::new());
        }
        let room = self.resources().reserve(in_memory(range.end - range.start), FETCHED)?;
        self.read_into(range, room)
    }

    fn read_into(&self, range: Range<u64>, room: Reservation) -> Result<Bytes> {
        match &self.0.content {
            Content::Local(file, _) => file.read(&[], range.start, room, self.resources()),
            Content::Remote(object, _) => object.fetch(range, Some(self.stored_size()), room)?.wait(),
        }
    }

    /// Every read passes here first.
    pub(crate) fn check_range(&self, range: &Range<u64>) -> Result<()> {
        if range.start > range.end || range.end > self.1.end {
            let (size, range) = (self.size(), range.start - self.start()..range.end - self.start());
            return Err(Error::corrupt(format!(
                "it is truncated or damaged: it has {size} bytes, and no bytes {range:?}"
            )));
        }
        self.resources().check_cancelled()
    }

    /// All the bytes of a small file.
    pub(crate) fn whole(&self) -> Result<Option<Bytes>> {
        let all = 0..self.stored_size();
        match &self.0.content {
            Content::Local(_, whole) => {
                let room = || (all.end <= SMALL_LOCAL).then(|| self.resources().reserve_spare(in_memory(all.end)))?;
                whole.get_or_try_init(|| room().map(|room| self.read_into(all.clone(), room)).transpose()).cloned()
            }
            Content::Remote(..) => self.whole_piece(SMALL_REMOTE).map(|piece| self.bytes_of(piece, all)).transpose(),
        }
    }

    /// The first call decides whether the file is fetched whole.
    fn whole_piece(&self, small: u64) -> Option<&Arc<Prefetch>> {
        let Content::Remote(_, whole) = &self.0.content else { return None };
        let size = self.stored_size();
        let piece = whole.get_or_init(|| (size <= small.min(self.window())).then(|| self.fetch_spare(0..size))?);
        piece.as_ref().filter(|piece| piece.is_kept())
    }

    /// Starts to fetch `range` of a remote file, if the budget has room to spare.
    pub(crate) fn fetch_spare(&self, range: Range<u64>) -> Option<Arc<Prefetch>> {
        let Content::Remote(object, _) = &self.0.content else { return None };
        let range = range.start..range.end.min(self.stored_size());
        let length = range.end.checked_sub(range.start).filter(|&length| length > 0)?;
        let room = self.resources().reserve_spare(in_memory(length))?;
        let piece = Prefetch::new(range.clone(), object.fetch(range, Some(self.stored_size()), room).ok()?);
        self.resources().offer_spare(Arc::<Prefetch>::downgrade(&piece));
        Some(piece)
    }

    pub(crate) fn claim(&self, range: &Range<u64>) -> Option<Arc<Prefetch>> {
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
        lock(&self.0.hinted)
    }
}

impl fmt::Debug for File {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.place())
    }
}
