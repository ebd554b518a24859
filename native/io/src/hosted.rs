//! Reads through the host. They queue up, and the scan's thread hands them over together when it first waits for one.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, Once, Weak};

use bytes::Bytes;
use paimon_scan_error::{Error, Kind, Result};
use paimon_scan_resources::{Counter, Resources};

use crate::buffer::{FETCHED, in_memory};
use crate::sink::{Filling, Sink};
use crate::tuning::Tuning;
use crate::{ByteRange, Entry, Host, lock};

/// A call cannot be cancelled, so no more ranges join one that has this many bytes.
const MOST_CALL_BYTES: usize = 16 << 20;

pub(crate) struct HostFiles {
    host: Arc<dyn Host>,
    pub(crate) tuning: Tuning,
    pub(crate) resources: Resources,
    queue: Mutex<VecDeque<Wanted>>,
    /// Of the files that parts were read of.
    sizes: Mutex<HashMap<Arc<str>, u64>>,
    explained: Once,
}

#[derive(Clone)]
pub(crate) struct Wanted {
    path: Arc<str>,
    offset: u64,
    filling: Weak<Mutex<Filling>>,
}

impl HostFiles {
    pub(crate) fn new(host: Arc<dyn Host>, tuning: Tuning, resources: &Resources) -> Arc<Self> {
        let (queue, sizes) = Default::default();
        Arc::new(Self { host, tuning, resources: resources.clone(), queue, sizes, explained: Once::new() })
    }

    /// Tells the host why it reads, the first time that it does.
    pub(crate) fn explain(&self, reason: &Error) {
        self.explained.call_once(|| {
            tracing::debug!(query = self.resources.query_id(), "the host reads files, because {reason}");
            self.host.note_fallback(&reason.to_string());
        });
    }

    pub(crate) fn enqueue(&self, path: &Arc<str>, offset: u64, sink: &Sink) -> Wanted {
        let wanted = Wanted { path: path.clone(), offset, filling: Arc::downgrade(&sink.0) };
        if !sink.is_full() {
            lock(&self.queue).push_back(wanted.clone());
        }
        wanted
    }

    /// Shortens a read that may pass the end of its file, since a host reads exact ranges.
    pub(crate) fn cut_at_end(&self, path: &Arc<str>, offset: u64, sink: &Sink) -> Result<()> {
        let known = lock(&self.sizes).get(path).copied();
        let size = known.map_or_else(|| self.size(path), Ok)?;
        lock(&self.sizes).insert(path.clone(), size);
        match &mut *lock(&sink.0) {
            Filling::Open(buffer) => buffer.cut_to(size.saturating_sub(offset)),
            _ => Ok(()),
        }
    }

    pub(crate) fn read_all(&self, path: &Arc<str>) -> Result<Bytes> {
        let size = self.size(path)?;
        let sink = Sink::new(self.resources.reserve(in_memory(size), FETCHED)?)?;
        self.wait(&self.enqueue(path, 0, &sink), &sink)?;
        sink.finish()
    }

    pub(crate) fn wait(&self, wanted: &Wanted, sink: &Sink) -> Result<()> {
        let mut queue = lock(&self.queue);
        if sink.is_full() {
            return Ok(());
        }
        queue.retain(|other| other.filling.strong_count() > 0 && !other.filling.ptr_eq(&wanted.filling));
        let mut bytes = 0;
        let fits = |other: &&Wanted| {
            if let Some(Filling::Open(buffer)) = other.filling.upgrade().as_deref().map(lock).as_deref() {
                bytes += buffer.missing();
            }
            bytes <= MOST_CALL_BYTES
        };
        let others = queue.iter().take(self.tuning.scan_requests - 1).take_while(fits).count();
        let together: Vec<_> = [wanted.clone()].into_iter().chain(queue.drain(..others)).collect();
        match self.read(&together) {
            // The fault may be another file's.
            Err(_) if others > 0 => self.read(&together[..1]),
            result => result,
        }
    }

    fn read(&self, wanted: &[Wanted]) -> Result<()> {
        let live: Vec<_> = wanted.iter().filter_map(|wanted| Some((wanted, wanted.filling.upgrade()?))).collect();
        let mut locked: Vec<_> = live.iter().map(|(wanted, filling)| (wanted, lock(filling))).collect();
        let mut ranges = Vec::new();
        for (wanted, filling) in &mut locked {
            let Filling::Open(buffer) = &mut **filling else { continue };
            buffer.data.resize(buffer.room.bytes(), 0);
            ranges.push(ByteRange { path: &wanted.path, offset: wanted.offset, buffer: &mut buffer.data });
        }
        let (count, bytes) = (ranges.len(), ranges.iter().map(|range| range.buffer.len() as u64).sum());
        let result = self.call(count, |host| host.read(&mut ranges));
        for (_, filling) in &mut locked {
            if let (Err(_), Filling::Open(buffer)) = (&result, &mut **filling) {
                buffer.data.clear();
            }
        }
        result.map(|()| self.resources.add(Counter::BytesRead, bytes))
    }

    pub(crate) fn size(&self, path: &str) -> Result<u64> {
        self.call(1, |host| host.size(path))
    }

    pub(crate) fn list(&self, folder: &str) -> Result<Vec<Entry>> {
        match self.call(1, |host| host.list(folder)) {
            Err(error) if error.kind() == Kind::NotFound => Ok(Vec::new()),
            other => other,
        }
    }

    pub(crate) fn exists(&self, path: &str) -> Result<bool> {
        match self.size(path) {
            Err(error) if error.kind() == Kind::NotFound => match self.list(path) {
                Err(error) if error.kind() == Kind::Unsupported => Ok(false),
                children => Ok(!children?.is_empty()),
            },
            size => size.map(|_| true),
        }
    }

    fn call<T>(&self, requests: usize, call: impl FnOnce(&dyn Host) -> Result<T>) -> Result<T> {
        self.resources.check_cancelled()?;
        self.resources.add(Counter::Requests, requests as u64);
        self.resources.add(Counter::HostRequests, requests as u64);
        let _waiting = self.resources.time(Counter::WaitNanos);
        call(&*self.host)
    }
}
