//! Requests for what is not on local disk. Each is bounded and ends by itself, so no connection is held between batches.

use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bytes::Bytes;
use futures::TryStreamExt;
use object_store::path::Path;
use paimon_scan_error::{Error, Kind, Result};
use paimon_scan_resources::{Counter, Reservation, Resources};

use crate::backup::Backup;
use crate::bucket::{Bucket, Call};
use crate::buffer::{FETCHED, in_memory};
use crate::entry::check_size;
use crate::hosted::{HostFiles, Wanted};
use crate::retry::{Attempt, Fault, unless_stalled};
use crate::sink::{Buffer, Filling, Sink};
use crate::stores::{Answer, Body, Client};
use crate::tuning::Tuning;
use crate::{Entry, lock};

/// A listing is many requests whose progress we do not see, so it may take this many times as long as a stall.
const LISTING_STALLS: u32 = 10;

/// A file or a folder.
#[derive(Clone)]
pub(crate) enum Remote {
    Store(Object),
    Host(Arc<HostFiles>, Arc<str>),
}

#[derive(Clone)]
pub(crate) struct Object {
    pub(crate) bucket: Arc<Bucket>,
    pub(crate) key: Arc<Path>,
    pub(crate) backup: Option<Backup>,
}

/// Bytes on their way. Dropping it abandons them.
pub(crate) struct Transfer(Sink, Carrier);

/// The offset of some bytes, and the size of their file if that is known.
type Place = (u64, Option<u64>);

fn enqueue(files: &HostFiles, path: &Arc<str>, (offset, size): Place, sink: &Sink) -> Result<Wanted> {
    if size.is_none() {
        files.cut_at_end(path, offset, sink)?;
    }
    Ok(files.enqueue(path, offset, sink))
}

enum Carrier {
    Pool(Result<Call<()>>, Object, Place),
    Host(Arc<HostFiles>, Wanted),
}

impl Transfer {
    pub(crate) fn wait(self) -> Result<Bytes> {
        let Self(sink, carrier) = self;
        match carrier {
            Carrier::Pool(call, object, place) => object.or_host(call.and_then(Call::wait), |files, path| {
                files.wait(&enqueue(files, path, place, &sink)?, &sink)
            })?,
            Carrier::Host(files, wanted) => files.wait(&wanted, &sink)?,
        }
        sink.finish()
    }
}

impl Remote {
    pub(crate) fn tuning(&self) -> &Tuning {
        match self {
            Self::Store(object) => &object.bucket.tuning,
            Self::Host(files, _) => &files.tuning,
        }
    }

    /// Starts to fetch `range`, which is not empty, of a file that must have `size` bytes. With no size, the bytes end
    /// where the file does.
    pub(crate) fn fetch(&self, range: Range<u64>, size: Option<u64>, room: Reservation) -> Result<Transfer> {
        let (sink, place) = (Sink::new(room)?, (range.start, size));
        let carrier = match self.now() {
            Self::Store(object) => Carrier::Pool(object.download(Some(place), &sink), object, place),
            Self::Host(files, path) => Carrier::Host(files.clone(), enqueue(&files, &path, place, &sink)?),
        };
        Ok(Transfer(sink, carrier))
    }

    pub(crate) fn read_all(&self) -> Result<Bytes> {
        let whole = |object: &Object| {
            let sink = Sink::default();
            object.download(None, &sink)?.wait()?;
            sink.finish()
        };
        self.either(whole, HostFiles::read_all)
    }

    pub(crate) fn size(&self) -> Result<u64> {
        self.either(|object| object.ask(1, |client, key| client.size(key)), |files, path| files.size(path))
    }

    pub(crate) fn exists(&self) -> Result<bool> {
        self.either(|object| object.ask(2, |client, key| client.exists(key)), |files, path| files.exists(path))
    }

    pub(crate) fn list(&self) -> Result<Vec<Entry>> {
        self.either(|object| object.ask(LISTING_STALLS, |client, key| client.list(key)), |files, path| files.list(path))
    }

    /// The host's, if the bucket has been given up since the file was located.
    fn now(&self) -> Self {
        if let Self::Store(Object { bucket, backup: Some(backup), .. }) = self
            && let Some(reason) = bucket.given_up()
        {
            backup.files.explain(reason);
            return Self::Host(backup.files.clone(), backup.path.clone());
        }
        self.clone()
    }

    fn either<T>(
        &self,
        of_store: impl FnOnce(&Object) -> Result<T>,
        of_host: impl FnOnce(&HostFiles, &Arc<str>) -> Result<T>,
    ) -> Result<T> {
        match self.now() {
            Self::Store(object) => object.or_host(of_store(&object), of_host),
            Self::Host(files, path) => of_host(&files, &path),
        }
    }
}

type Question<T> = for<'a> fn(&'a dyn Client, &'a Path) -> Answer<'a, T>;

impl Object {
    fn or_host<T>(&self, ours: Result<T>, ask: impl FnOnce(&HostFiles, &Arc<str>) -> Result<T>) -> Result<T> {
        match (ours, &self.backup) {
            (Err(error), Some(backup)) => backup.take_over(&self.bucket, error, || ask(&backup.files, &backup.path)),
            (ours, _) => ours,
        }
    }

    fn ask<T: Send + 'static>(&self, stalls: u32, question: Question<T>) -> Result<T> {
        let (key, limit) = (self.key.clone(), self.bucket.tuning.stall * stalls);
        let work = move |client: Arc<dyn Client>| -> Answer<'static, T> {
            let key = key.clone();
            Box::pin(async move { unless_stalled(limit, question(&*client, &key)).await })
        };
        Call::start(&self.bucket, Arc::new(work))?.wait()
    }

    fn download(&self, part: Option<Place>, sink: &Sink) -> Result<Call<()>> {
        let Bucket { tuning, resources, .. } = &*self.bucket;
        let (key, filling, resources) = (self.key.clone(), sink.0.clone(), resources.clone());
        let download = Arc::new(Download { key, part, filling, stall: tuning.stall, resources });
        let work = move |client: Arc<dyn Client>| -> Answer<'static, ()> {
            let download = download.clone();
            Box::pin(async move { download.resume(&*client).await })
        };
        Call::start(&self.bucket, Arc::new(work))
    }
}

struct Download {
    key: Arc<Path>,
    /// `None` for a whole file of unknown size.
    part: Option<Place>,
    filling: Arc<Mutex<Filling>>,
    stall: Duration,
    resources: Resources,
}

fn abandoned() -> Fault {
    Error::new(Kind::Cancelled, "the read was abandoned").into()
}

impl Download {
    /// Asks for the bytes that earlier attempts did not bring.
    async fn resume(&self, client: &dyn Client) -> Attempt<()> {
        let start = self.part.map_or(0, |(start, _)| start);
        let rest = match &*lock(&self.filling) {
            Filling::Unsized => None,
            Filling::Open(buffer) => Some(start + buffer.data.len() as u64..start + buffer.room.bytes() as u64),
            Filling::Closed => return Err(abandoned()),
        };
        if rest.as_ref().is_some_and(Range::is_empty) {
            return Ok(());
        }
        let mut body = unless_stalled(self.stall, client.read(&self.key, rest)).await?;
        let mut missing = self.accept(&body)?;
        let mut has_advanced = false;
        // Reading on to the body's end lets the connection be used again.
        let error = loop {
            match unless_stalled(self.stall, body.chunks.try_next()).await {
                Ok(Some(chunk)) => {
                    missing = self.append(&chunk)?;
                    has_advanced |= !chunk.is_empty();
                }
                _ if missing == 0 => return Ok(()),
                Ok(None) => break Error::new(Kind::Io, format!("the store's answer lacks {missing} bytes")),
                Err(Fault::Passing(error) | Fault::Interrupted(error)) => break error,
                Err(lasting) => return Err(lasting),
            }
        };
        Err(if has_advanced { Fault::Interrupted(error) } else { Fault::Passing(error) })
    }

    /// Checks that an answer is of the file expected, and returns how many bytes it must bring.
    fn accept(&self, body: &Body) -> Attempt<usize> {
        let is_unsized = matches!(*lock(&self.filling), Filling::Unsized);
        let room = is_unsized.then(|| self.resources.reserve(in_memory(body.file_size), FETCHED)).transpose()?;
        let mut filling = lock(&self.filling);
        if let (Filling::Unsized, Some(room)) = (&*filling, room) {
            *filling = Filling::Open(Buffer::new(room)?);
        }
        let Filling::Open(buffer) = &mut *filling else { return Err(abandoned()) };
        match self.part {
            None => check_size(body.file_size, buffer.room.bytes() as u64)?,
            Some((_, Some(size))) => check_size(body.file_size, size)?,
            Some((start, None)) => buffer.cut_to(body.file_size.saturating_sub(start))?,
        }
        if !buffer.data.is_empty() && buffer.version != body.version {
            return Err(Error::new(Kind::Io, "it was replaced while it was being read").into());
        }
        buffer.version.clone_from(&body.version);
        Ok(buffer.missing())
    }

    fn append(&self, chunk: &[u8]) -> Attempt<usize> {
        let mut filling = lock(&self.filling);
        let Filling::Open(buffer) = &mut *filling else { return Err(abandoned()) };
        if chunk.len() > buffer.missing() {
            return Err(Error::new(Kind::Io, "the store sent more bytes than were asked for").into());
        }
        buffer.data.extend_from_slice(chunk);
        self.resources.add(Counter::BytesRead, chunk.len() as u64);
        Ok(buffer.missing())
    }
}
