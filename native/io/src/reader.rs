//! Reads a file: an exact range, or a long one through a forward-only cursor.

use std::ops::Range;
use std::sync::Arc;

use bytes::{Buf, Bytes};
use paimon_scan_error::{Context, Error, Result};
use paimon_scan_resources::Counter;

use crate::File;
use crate::buffer::{FETCHED, allocate, charged, in_memory};
use crate::file::Content;
use crate::prefetch::Prefetch;
use crate::remote::Remote;

/// Read beyond what is needed, so that the next header and small pages cost no further request.
const MIN_AHEAD: u64 = 8 << 10;
const LOCAL_AHEAD: u64 = 32 << 10;

impl File {
    /// Blocks until exactly these bytes are here. They are charged to the budget until they are dropped.
    pub fn read(&self, range: Range<u64>) -> Result<Bytes> {
        self.read_range(self.stored(&range)).within(|| self.place())
    }

    /// As [`read`](Self::read), for a footer or an index, which later scans may get from the process's cache.
    pub fn read_metadata(&self, range: Range<u64>) -> Result<Bytes> {
        if let Some(bytes) = self.slot(self.stored(&range)).and_then(|slot| slot.get()) {
            self.resources().add(Counter::MetadataCacheHits, 1);
            return Ok(bytes);
        }
        let bytes = self.read(range.clone())?;
        // Looked up again, since the read may have renewed the credentials or gone to the host.
        self.slot(self.stored(&range)).into_iter().for_each(|slot| slot.put(&bytes));
        Ok(bytes)
    }

    pub fn reader(&self, range: Range<u64>) -> RangeReader {
        let range = self.stored(&range);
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
            Some(piece) if range.end <= piece.range.end => return self.bytes_of(&piece, range),
            Some(head) => return RangeReader::new(self.clone(), range.clone(), Some(head)).take(length),
            None => {}
        }
        self.read_now(range)
    }
}

/// Holds what was last asked for and at most two read-ahead windows, however long the range is.
pub struct RangeReader {
    file: File,
    /// What has not been taken or skipped.
    range: Range<u64>,
    /// The first bytes of `range`.
    buffer: Bytes,
    /// Of a remote file, the piece being read and the one after it.
    current: Option<Arc<Prefetch>>,
    ahead: Option<Arc<Prefetch>>,
}

impl RangeReader {
    fn new(file: File, range: Range<u64>, current: Option<Arc<Prefetch>>) -> Self {
        Self { file, range, buffer: Bytes::new(), current, ahead: None }
    }

    /// The offset in the file of the next byte.
    pub fn position(&self) -> u64 {
        self.range.start - self.file.start()
    }

    pub fn remaining(&self) -> u64 {
        self.range.end.saturating_sub(self.range.start)
    }

    /// The next bytes, without passing them: `at_least` or more, and fewer only at the end of the range.
    pub fn peek(&mut self, at_least: usize) -> Result<&[u8]> {
        let needed = at_least.min(in_memory(self.remaining()));
        if self.buffer.len() < needed {
            self.fill(needed).within(|| self.file.place())?;
        }
        Ok(&self.buffer)
    }

    /// Exactly the next `length` bytes.
    pub fn take(&mut self, length: usize) -> Result<Bytes> {
        if length as u64 > self.remaining() {
            let (position, remaining) = (self.position(), self.remaining());
            let fault =
                format!("it is truncated or damaged: {length} bytes are due at {position}, but {remaining} follow");
            return Err(Error::corrupt(fault).within(self.file.place()));
        }
        let bytes = self.peek(length).map(drop).map(|()| self.buffer.slice(..length))?;
        self.skip(length as u64);
        Ok(bytes)
    }

    /// Passes bytes without fetching them. It stops at the end of the range.
    pub fn skip(&mut self, length: u64) {
        self.range.start += length.min(self.remaining());
        if length < self.buffer.len() as u64 {
            self.buffer.advance(in_memory(length));
        } else {
            self.buffer = Bytes::new();
        }
        if self.range.is_empty() {
            (self.current, self.ahead) = (None, None);
        }
    }

    fn fill(&mut self, needed: usize) -> Result<()> {
        let file = self.file.clone();
        file.check_range(&self.range)?;
        if let Some(whole) = file.whole()? {
            self.buffer = whole.slice(in_memory(self.range.start)..in_memory(self.range.end));
            return Ok(());
        }
        self.buffer = match file.content() {
            Content::Local(local, _) => {
                let length = |ahead: u64| in_memory((needed as u64).saturating_add(ahead).min(self.remaining()));
                // A short leftover is moved out, so that the page it trails is freed before the next is reserved.
                let (ample, least) = (length(LOCAL_AHEAD), length(MIN_AHEAD));
                if self.buffer.len() as u64 <= LOCAL_AHEAD {
                    self.buffer = Bytes::copy_from_slice(&self.buffer);
                }
                let resources = file.resources();
                let room = resources.reserve_spare(ample).map_or_else(|| resources.reserve(least, FETCHED), Ok)?;
                local.read(&self.buffer, self.range.start + self.buffer.len() as u64, room, resources)?
            }
            Content::Remote(object, _) => self.gather(object, needed)?,
        };
        Ok(())
    }

    /// The next `needed` bytes or more: a slice of one piece if possible, otherwise a copy of just those bytes.
    fn gather(&mut self, object: &Remote, needed: usize) -> Result<Bytes> {
        let Range { start, end } = self.range;
        let needed_end = start + needed as u64;
        // Bytes that must be copied anyway come a window at a time, so that a large page is not held twice.
        let window = self.file.window();
        let step_end = |offset: u64| needed_end.min(offset.saturating_add(window));
        let offset = start + self.buffer.len() as u64;
        let mut piece = self.piece_at(object, offset, if offset == start { needed_end } else { step_end(offset) })?;
        if piece.range.start <= start && needed_end <= piece.range.end {
            return self.file.bytes_of(&piece, start..end.min(piece.range.end));
        }
        let room = self.file.resources().reserve(needed, FETCHED)?;
        let mut data = allocate(&room)?;
        data.extend_from_slice(&self.buffer);
        loop {
            let part = start + data.len() as u64..needed_end.min(piece.range.end);
            data.extend_from_slice(&self.file.bytes_of(&piece, part)?);
            if data.len() == needed {
                return Ok(charged(data, room));
            }
            let offset = start + data.len() as u64;
            piece = self.piece_at(object, offset, step_end(offset))?;
        }
    }

    /// Makes current a piece that holds `offset`, and starts to fetch the one after it.
    fn piece_at(&mut self, object: &Remote, offset: u64, needed_end: u64) -> Result<Arc<Prefetch>> {
        let (file, end) = (&self.file, self.range.end);
        let holding =
            |piece: Option<Arc<Prefetch>>| piece.filter(|piece| piece.range.contains(&offset) && piece.is_kept());
        let known = holding(self.current.take()).or_else(|| holding(self.ahead.take()));
        let fetch_window = |start: u64, least_end: u64| {
            let window_end = start.saturating_add(file.window()).max(least_end).min(end);
            file.claim(&(start..end)).or_else(|| file.fetch_spare(start..window_end))
        };
        let piece = match known.or_else(|| fetch_window(offset, needed_end)) {
            Some(piece) => piece,
            None => {
                let least = offset..needed_end.saturating_add(MIN_AHEAD).min(end);
                let room = file.resources().reserve(in_memory(least.end - least.start), FETCHED)?;
                Prefetch::new(least.clone(), object.fetch(least, Some(file.stored_size()), room)?)
            }
        };
        if self.ahead.is_none() && piece.range.end < end {
            self.ahead = fetch_window(piece.range.end, 0);
        }
        Ok(self.current.insert(piece).clone())
    }
}
