//! Requests to an object store. Each is a bounded read that ends by itself, so no connection is held between batches.

use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use futures::TryStreamExt;
use object_store::path::Path;
use object_store::{GetOptions, GetResult, ObjectStore, ObjectStoreExt};
use paimon_scan_error::{Error, Kind, Result};
use paimon_scan_resources::{Counter, Reservation, Resources};

use crate::Entry;
use crate::buffer::{allocate, charged, in_memory};
use crate::file::{FETCHED, check_size};
use crate::pool::Request;

/// A key in a store: a file or a folder.
#[derive(Clone)]
pub(crate) struct Object {
    store: Arc<dyn ObjectStore>,
    key: Path,
    resources: Resources,
}

impl Object {
    pub(crate) fn new(store: Arc<dyn ObjectStore>, key: Path, resources: &Resources) -> Self {
        Self { store, key, resources: resources.clone() }
    }

    /// Starts to fetch `range`, which is not empty, of a file that must have `size` bytes.
    pub(crate) fn fetch(&self, range: Range<u64>, size: u64, room: Reservation) -> Result<Request<Bytes>> {
        let object = self.clone();
        Request::start(&self.resources, async move {
            let options = GetOptions { range: Some(range.into()), ..GetOptions::default() };
            let response = match object.store.get_opts(&object.key, options).await.map_err(translate) {
                Ok(response) => response,
                Err(error) if error.to_string().contains("status code: 416") => {
                    return Err(object.explain(error, size).await);
                }
                Err(error) => return Err(error),
            };
            check_size(response.meta.size, size)?;
            object.receive(response, room).await
        })
    }

    /// A store refuses a range that starts past the end, which is how a file that lost its tail shows.
    async fn explain(&self, refusal: Error, size: u64) -> Error {
        let found = self.store.head(&self.key).await.ok();
        found.and_then(|found| check_size(found.size, size).err()).unwrap_or(refusal)
    }

    async fn receive(&self, response: GetResult, room: Reservation) -> Result<Bytes> {
        let mut data = allocate(&room)?;
        let mut body = response.into_stream();
        while let Some(chunk) = body.try_next().await.map_err(translate)? {
            if chunk.len() > room.bytes() - data.len() {
                return Err(Error::new(Kind::Io, "the store sent more bytes than were asked for"));
            }
            data.extend_from_slice(&chunk);
            self.resources.add(Counter::BytesRead, chunk.len() as u64);
        }
        if data.len() < room.bytes() {
            return Err(Error::new(Kind::Io, format!("the store sent {} of {} bytes", data.len(), room.bytes())));
        }
        Ok(charged(data, room))
    }

    pub(crate) fn read_all(self) -> Result<Bytes> {
        run(&self.resources.clone(), async move {
            let response = self.store.get(&self.key).await.map_err(translate)?;
            let room = self.resources.reserve(in_memory(response.meta.size), FETCHED)?;
            self.receive(response, room).await
        })
    }

    pub(crate) fn size(&self) -> Result<u64> {
        let object = self.clone();
        run(&self.resources, async move { Ok(object.store.head(&object.key).await.map_err(translate)?.size) })
    }

    /// A store has no folders: one exists if a key lies below it.
    pub(crate) fn exists(self) -> Result<bool> {
        if !self.key.as_ref().is_empty() {
            match self.size() {
                Err(error) if error.kind() == Kind::NotFound => {}
                other => return other.map(|_| true),
            }
        }
        let mut below = self.store.list(Some(&self.key));
        run(&self.resources, async move { Ok(below.try_next().await.map_err(translate)?.is_some()) })
    }

    pub(crate) fn list(self) -> Result<Vec<Entry>> {
        run(&self.resources.clone(), async move {
            let listing = self.store.list_with_delimiter(Some(&self.key)).await.map_err(translate)?;
            let folders = listing.common_prefixes.iter().map(|key| (key, true, 0, 0));
            let files =
                listing.objects.iter().map(|o| (&o.location, false, o.size, o.last_modified.timestamp_millis()));
            // Hadoop marks a folder with an empty object, which is listed under the folder's own key.
            let children = folders.chain(files).filter(|(key, ..)| **key != self.key);
            let entries = children.filter_map(|(key, is_folder, size, modified_millis)| {
                Some(Entry { name: key.filename()?.to_owned(), is_folder, size, modified_millis })
            });
            Ok(entries.collect())
        })
    }
}

fn run<T: Send + 'static>(resources: &Resources, work: impl Future<Output = Result<T>> + Send + 'static) -> Result<T> {
    Request::start(resources, work)?.wait(resources)
}

fn translate(error: object_store::Error) -> Error {
    use object_store::Error::{NotFound, PermissionDenied, Unauthenticated};
    let cause = describe(&error);
    // A listing reports every status as a generic error.
    let refused = ["status code: 401", "status code: 403"].iter().any(|status| cause.contains(status));
    match error {
        NotFound { .. } if cause.contains("NoSuchBucket") => Error::new(Kind::NotFound, "its bucket does not exist"),
        NotFound { .. } => Error::new(Kind::NotFound, "it does not exist"),
        _ if refused || matches!(error, PermissionDenied { .. } | Unauthenticated { .. }) => {
            Error::new(Kind::Denied, format!("the store denied access; check the credentials: {cause}"))
        }
        _ => Error::new(Kind::Io, cause),
    }
}

/// The error and its root cause. Of a response's body only the error code is kept: a store that rejects a signature
/// echoes the request, with its key id and session token.
fn describe(error: &dyn std::error::Error) -> String {
    let mut text = error.to_string();
    if let Some(status) = text.find("status code: ").map(|at| at + "status code: ".len()) {
        let body = text.split_off(text[status..].find(':').map_or(text.len(), |at| status + at));
        let code = body.split_once("<Code>").and_then(|(_, rest)| rest.split_once("</Code>"));
        return code.map_or(text.clone(), |(code, _)| format!("{text} ({code})"));
    }
    let root = std::iter::successors(error.source(), |cause| cause.source()).last().map(ToString::to_string);
    root.filter(|root| !text.contains(root)).map_or(text.clone(), |root| format!("{text}: {root}"))
}
