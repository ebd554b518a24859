//! The buffer that a remote read fills.

use std::sync::{Arc, Mutex};

use bytes::Bytes;
use paimon_scan_error::{Error, Result};
use paimon_scan_resources::Reservation;

use crate::buffer::{FETCHED, allocate, charged, in_memory};
use crate::lock;

#[derive(Default)]
pub(crate) enum Filling {
    /// The length is not known yet.
    #[default]
    Unsized,
    Open(Buffer),
    /// Taken, or no longer wanted.
    Closed,
}

pub(crate) struct Buffer {
    /// What has come so far.
    pub(crate) data: Vec<u8>,
    pub(crate) room: Reservation,
    /// Of the file that those bytes came from.
    pub(crate) version: Option<String>,
}

impl Buffer {
    pub(crate) fn new(room: Reservation) -> Result<Self> {
        Ok(Self { data: allocate(&room)?, room, version: None })
    }

    /// Expects no more than `bytes`, since the file ends there.
    pub(crate) fn cut_to(&mut self, bytes: u64) -> Result<()> {
        self.room.resize(in_memory(bytes).clamp(self.data.len(), self.room.bytes()), FETCHED)
    }

    pub(crate) fn missing(&self) -> usize {
        self.room.bytes() - self.data.len()
    }
}

/// The scan's end of a buffer. Dropping it frees the memory at once, even while a request is under way.
#[derive(Default)]
pub(crate) struct Sink(pub(crate) Arc<Mutex<Filling>>);

impl Sink {
    pub(crate) fn new(room: Reservation) -> Result<Self> {
        Ok(Self(Arc::new(Mutex::new(Filling::Open(Buffer::new(room)?)))))
    }

    pub(crate) fn is_full(&self) -> bool {
        matches!(&*lock(&self.0), Filling::Open(buffer) if buffer.missing() == 0)
    }

    pub(crate) fn finish(self) -> Result<Bytes> {
        match std::mem::replace(&mut *lock(&self.0), Filling::Closed) {
            Filling::Open(buffer) if buffer.missing() == 0 => Ok(charged(buffer.data, buffer.room)),
            _ => Err(Error::internal("a read ended without its bytes")),
        }
    }
}

impl Drop for Sink {
    fn drop(&mut self) {
        *lock(&self.0) = Filling::Closed;
    }
}
