//! The process's one registry: from a path and options to a store.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use object_store::ObjectStore;
use object_store::path::Path;
use paimon_scan_error::{Error, Result};
use paimon_scan_resources::Resources;

use crate::remote::Object;
use crate::{StorageOptions, s3};

/// Every kind of object store. A new one is a file that defines a [`Store`], and its name here.
const STORES: &[Store] = &[s3::STORE];

/// The client that was used longest ago is dropped beyond this number. Scans that use it keep it until they end.
const MAX_CLIENTS: usize = 32;

pub(crate) struct Store {
    pub(crate) schemes: &'static [&'static str],
    /// Picks out all that a client for a bucket depends on, with no I/O. Refuses options that it cannot honour.
    pub(crate) configure: fn(bucket: &str, &StorageOptions) -> Result<Settings>,
    pub(crate) connect: fn(&Settings) -> Result<Arc<dyn ObjectStore>>,
}

/// Scans share a client when these are equal. They hold secrets, so they have no `Debug`.
#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct Settings(pub(crate) BTreeMap<&'static str, String>);

pub(crate) enum Location<'a> {
    Local(&'a str),
    Remote(Object),
}

enum Address<'a> {
    Local(&'a str),
    Remote { store: &'static Store, settings: Settings, key: Path },
}

pub(crate) fn check(path: &str, options: &StorageOptions) -> Result<()> {
    parse(path, options).map(drop)
}

pub(crate) fn locate<'a>(path: &'a str, options: &StorageOptions, resources: &Resources) -> Result<Location<'a>> {
    resources.check_cancelled()?;
    Ok(match parse(path, options)? {
        Address::Local(path) => Location::Local(path),
        Address::Remote { store, settings, key } => {
            Location::Remote(Object::new(client(store, settings)?, key, resources))
        }
    })
}

/// The path as errors may show it: without the `user:password@` that a URL can hold.
pub(crate) fn printable(path: &str) -> String {
    match split_scheme(path).and_then(|(scheme, rest)| Some((scheme, after_password(rest)?))) {
        Some((scheme, rest)) => format!("{scheme}://***@{rest}"),
        None => path.to_owned(),
    }
}

/// A secret key may hold slashes, so a password runs from a colon before the first slash to the next `@`.
fn after_password(after_scheme: &str) -> Option<&str> {
    let (user, password) = after_scheme.strip_prefix("//")?.split_once(':')?;
    password.split_once('@').filter(|_| !user.contains('/')).map(|(_, rest)| rest)
}

fn split_scheme(path: &str) -> Option<(&str, &str)> {
    let (scheme, rest) = path.split_once(':')?;
    let is_scheme = !scheme.is_empty() && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
    (is_scheme && rest.starts_with('/')).then_some((scheme, rest))
}

/// Paths are taken verbatim, never URL-decoded: the `%` of an escaped partition value is part of the name.
fn parse<'a>(path: &'a str, options: &StorageOptions) -> Result<Address<'a>> {
    let Some((scheme, rest)) = split_scheme(path) else { return Ok(Address::Local(path)) };
    let (authority, key) = match rest.strip_prefix("//") {
        Some(rest) => rest.split_at(rest.find('/').unwrap_or(rest.len())),
        None => ("", rest),
    };
    let scheme = scheme.to_ascii_lowercase();
    if scheme == "file" {
        return match authority {
            "" | "localhost" => Ok(Address::Local(key)),
            _ => Err(Error::unsupported("a file URL cannot name a host; write file:///path")),
        };
    }
    let Some(store) = STORES.iter().find(|store| store.schemes.contains(&scheme.as_str())) else {
        let known: Vec<_> = STORES.iter().flat_map(|store| store.schemes).copied().collect();
        return Err(Error::unsupported(format!(
            "the scheme '{scheme}' has no store; there are file, {}",
            known.join(", ")
        )));
    };
    if after_password(rest).is_some() {
        return Err(Error::unsupported("credentials in a path are not used; pass them as storage options"));
    }
    // Paimon's paths treat a doubled slash as one. `Path::from` would escape each `%` again.
    let segments: Vec<_> = key.split('/').filter(|segment| !segment.is_empty()).collect();
    let key = Path::parse(segments.join("/")).map_err(Error::unsupported)?;
    Ok(Address::Remote { store, settings: (store.configure)(authority, options)?, key })
}

fn client(store: &'static Store, settings: Settings) -> Result<Arc<dyn ObjectStore>> {
    type Client = (&'static [&'static str], Settings, Arc<dyn ObjectStore>);
    /// The most recently used is last.
    static CLIENTS: Mutex<Vec<Client>> = Mutex::new(Vec::new());

    let mut clients = CLIENTS.lock().unwrap_or_else(PoisonError::into_inner);
    let client = match clients.iter().position(|(schemes, known, _)| *schemes == store.schemes && *known == settings) {
        Some(index) => clients.remove(index).2,
        None => (store.connect)(&settings)?,
    };
    if clients.len() == MAX_CLIENTS {
        clients.remove(0);
    }
    clients.push((store.schemes, settings, client.clone()));
    Ok(client)
}
