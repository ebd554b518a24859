//! Local files, read with `pread` on the caller's thread.

use std::fs;
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;

use bytes::Bytes;
use paimon_scan_error::{Error, Kind, Result};
use paimon_scan_resources::{Counter, Reservation, Resources};
use rustix::buffer::spare_capacity;
use rustix::io::{pread, retry_on_intr};

use crate::Entry;
use crate::buffer::{allocate, charged};

pub(crate) struct LocalFile(fs::File);

impl LocalFile {
    /// Returns the file and its size.
    pub(crate) fn open(path: &str) -> Result<(Self, u64)> {
        // Looked at before it is opened, because opening a pipe blocks.
        let metadata = fs::metadata(path).map_err(translate)?;
        if !metadata.is_file() {
            return Err(Error::new(Kind::Io, "it is not a regular file"));
        }
        Ok((Self(fs::File::open(path).map_err(translate)?), metadata.len()))
    }

    /// Fills `room` with `head`, followed by the file's bytes from `offset` on.
    pub(crate) fn read(&self, head: &[u8], offset: u64, room: Reservation, resources: &Resources) -> Result<Bytes> {
        let mut data = allocate(&room)?;
        data.extend_from_slice(head);
        let _waiting = resources.time(Counter::WaitNanos);
        // The standard library reads only into memory that was zeroed first.
        while data.len() < room.bytes() {
            let position = offset + (data.len() - head.len()) as u64;
            let read = retry_on_intr(|| pread(&self.0, spare_capacity(&mut data), position));
            if read.map_err(|cause| translate(cause.into()))? == 0 {
                return Err(translate(ErrorKind::UnexpectedEof.into()));
            }
        }
        data.truncate(room.bytes());
        resources.add(Counter::Requests, 1);
        resources.add(Counter::BytesRead, (data.len() - head.len()) as u64);
        Ok(charged(data, room))
    }
}

pub(crate) fn exists(path: &str) -> Result<bool> {
    Ok(if_present(fs::metadata(path))?.is_some())
}

pub(crate) fn list(folder: &str) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for child in if_present(fs::read_dir(folder))?.into_iter().flatten() {
        let child = child.map_err(translate)?;
        // A writer may remove a file between the listing and this look at it.
        let Some(metadata) = if_present(fs::metadata(child.path()))? else { continue };
        entries.push(Entry {
            name: child.file_name().to_string_lossy().into_owned(),
            is_folder: metadata.is_dir(),
            size: if metadata.is_dir() { 0 } else { metadata.len() },
            modified_millis: metadata.mtime().saturating_mul(1000).saturating_add(metadata.mtime_nsec() / 1_000_000),
        });
    }
    Ok(entries)
}

fn if_present<T>(result: io::Result<T>) -> Result<Option<T>> {
    match result.map_err(translate) {
        Err(error) if error.kind() == Kind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

fn translate(error: io::Error) -> Error {
    match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => Error::new(Kind::NotFound, "it does not exist"),
        ErrorKind::PermissionDenied => Error::new(Kind::Denied, error),
        ErrorKind::UnexpectedEof => Error::corrupt("it was truncated while it was being read"),
        _ => Error::new(Kind::Io, error),
    }
}
