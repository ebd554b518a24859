//! What the stores that speak HTTP share: an `object_store` client as a [`Client`], and its errors as ours.

use std::error::Error as StdError;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use futures::{StreamExt, TryStreamExt, stream};
use object_store::client::HttpError;
use object_store::path::Path;
use object_store::{ClientOptions, GetOptions, ObjectStore, ObjectStoreExt, RetryConfig};
use paimon_scan_error::{Error, Kind, Result};

use super::{Answer, Body, Client};
use crate::Entry;
use crate::retry::Fault;

const IDLE_CONNECTIONS: usize = 64;
const STATUS: &str = "status code: ";
/// No later attempt would be shown another certificate.
pub(crate) const BAD_CERTIFICATE: &str = "invalid peer certificate";

/// `urls` are all that the client may call.
pub(crate) fn http_options<'a>(urls: impl IntoIterator<Item = &'a str>) -> ClientOptions {
    // It fails only when a provider is already installed.
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds with only a C compiler")]
    rustls::crypto::ring::default_provider().install_default().ok();
    let plain: Vec<bool> = urls.into_iter().map(|url| url.starts_with("http://")).collect();
    ClientOptions::new()
        .with_allow_http(plain.contains(&true))
        // A host with no certificates could otherwise not even use plain HTTP.
        .with_no_system_certificates(!plain.contains(&false))
        // A large range may take long; only a stall is a failure.
        .with_timeout_disabled()
        .with_pool_idle_timeout(Duration::from_secs(15))
        .with_pool_max_idle_per_host(IDLE_CONNECTIONS)
}

/// Retries are ours, so that they are counted and are the same for every store.
pub(super) fn no_retries() -> RetryConfig {
    RetryConfig { max_retries: 0, ..RetryConfig::default() }
}

pub(super) fn client(built: object_store::Result<impl ObjectStore>) -> Result<Arc<dyn Client>> {
    let store = built.map_err(|error| Error::unsupported(format!("the store's client cannot be made: {error}")))?;
    Ok(Arc::new(Objects(Box::new(store))))
}

struct Objects(Box<dyn ObjectStore>);

impl Client for Objects {
    fn read<'a>(&'a self, key: &'a Path, range: Option<Range<u64>>) -> Answer<'a, Body> {
        Box::pin(async move {
            let options = GetOptions { range: range.map(Into::into), ..GetOptions::default() };
            match self.0.get_opts(key, options).await {
                Ok(response) => Ok(Body {
                    file_size: response.meta.size,
                    version: response.meta.e_tag.clone(),
                    chunks: response.into_stream().map_err(translate).boxed(),
                }),
                // The range starts past the end, which is how a file that lost its tail shows.
                Err(error) if status(&error.to_string()) == Some(416) => {
                    Ok(Body { file_size: self.size(key).await?, version: None, chunks: stream::empty().boxed() })
                }
                Err(error) => Err(translate(error)),
            }
        })
    }

    fn size<'a>(&'a self, key: &'a Path) -> Answer<'a, u64> {
        Box::pin(async move { Ok(self.0.head(key).await.map_err(translate)?.size) })
    }

    /// A store has no folders: one exists if a key lies below it.
    fn exists<'a>(&'a self, key: &'a Path) -> Answer<'a, bool> {
        Box::pin(async move {
            if !key.as_ref().is_empty() {
                match self.size(key).await {
                    Err(Fault::Lasting(error)) if error.kind() == Kind::NotFound => {}
                    other => return other.map(|_| true),
                }
            }
            Ok(self.0.list(Some(key)).try_next().await.map_err(translate)?.is_some())
        })
    }

    fn list<'a>(&'a self, key: &'a Path) -> Answer<'a, Vec<Entry>> {
        Box::pin(async move {
            let listing = self.0.list_with_delimiter(Some(key)).await.map_err(translate)?;
            let folders = listing.common_prefixes.iter().map(|key| (key, true, 0, 0));
            let files =
                listing.objects.iter().map(|o| (&o.location, false, o.size, o.last_modified.timestamp_millis()));
            // Hadoop marks a folder with an empty object, under the folder's own key or, in Azure, beside it.
            let files = files.filter(|(file, _, size, _)| *size > 0 || !listing.common_prefixes.contains(file));
            let children = folders.chain(files).filter(|(child, ..)| *child != key);
            let entries = children.filter_map(|(key, is_folder, size, modified_millis)| {
                Some(Entry { name: key.filename()?.to_owned(), is_folder, size, modified_millis })
            });
            Ok(entries.collect())
        })
    }
}

pub(crate) fn causes<'a>(error: &'a (dyn StdError + 'static)) -> impl Iterator<Item = &'a (dyn StdError + 'static)> {
    std::iter::successors(Some(error), |&cause| cause.source())
}

/// The library keeps the type that holds the status to itself.
fn status(message: &str) -> Option<u16> {
    message.split_once(STATUS)?.1.get(..3)?.parse().ok()
}

/// The text of the first such element of an XML document.
pub(super) fn element<'a>(xml: &'a str, name: &str) -> Option<&'a str> {
    Some(xml.split_once(&format!("<{name}>"))?.1.split_once('<')?.0.trim())
}

fn translate(error: object_store::Error) -> Fault {
    if let Some(ours) = causes(&error).find_map(|cause| cause.downcast_ref::<Fault>()) {
        return ours.clone();
    }
    let text = error.to_string();
    if let Some((status, (request, body))) = status(&text).zip(text.split_once(STATUS)) {
        let request = request.split_once("Error performing ").map_or("the store", |(_, request)| request);
        return answered(request.split(" in ").next().unwrap_or(request), status, body);
    }
    let root = causes(&error).last().map(ToString::to_string).filter(|root| !text.contains(root));
    let cause = without_queries(&root.map_or(text.clone(), |root| format!("{text}: {root}")));
    match error {
        object_store::Error::NotFound { .. } => Error::new(Kind::NotFound, "it does not exist").into(),
        _ if cause.contains(BAD_CERTIFICATE) => Error::new(Kind::Io, cause).into(),
        _ if causes(&error).any(|cause| cause.is::<HttpError>()) => Fault::Passing(Error::new(Kind::Io, cause)),
        _ => Error::new(Kind::Io, cause).into(),
    }
}

/// Of a response's body only the error code is kept: a store that rejects a signature echoes the request, with its key
/// id and session token.
pub(super) fn answered(request: &str, status: u16, body: &str) -> Fault {
    let code = element(body, "Code").filter(|code| code.len() < 64 && code.chars().all(char::is_alphanumeric));
    let detail = code.map(|code| format!(" ({code})")).unwrap_or_default();
    let cause = format!("{} was answered with status {status}{detail}", without_queries(request));
    // S3 answers an expired token with 400, and a HEAD with no body to say so.
    let of_token = code.map_or(request.starts_with("HEAD"), |code| code.contains("Token"));
    match status {
        404 if matches!(code, Some("NoSuchBucket" | "ContainerNotFound")) => {
            Error::new(Kind::NotFound, "its bucket does not exist").into()
        }
        // A token service that is not found must not pass for a lost file.
        404 if !request.starts_with("POST") && !request.contains("169.254.") => {
            Error::new(Kind::NotFound, "it does not exist").into()
        }
        400 | 401 | 403 if status != 400 || of_token => {
            Error::new(Kind::Denied, format!("access was denied; check the credentials: {cause}")).into()
        }
        _ if matches!(status, 408 | 429 | 500..) || matches!(code, Some("RequestTimeout" | "Throttling")) => {
            Fault::Passing(Error::new(Kind::Io, cause))
        }
        _ => Error::new(Kind::Io, cause).into(),
    }
}

/// A URL's query may hold a signature.
fn without_queries(text: &str) -> String {
    let words = text.split(' ').map(|word| word.split_once('?').filter(|_| word.contains("://")).map_or(word, |w| w.0));
    words.collect::<Vec<_>>().join(" ")
}
