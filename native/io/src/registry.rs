//! From a path to the way that it is read, and the process's one cache of clients.

use std::sync::{Arc, Mutex};

use object_store::path::Path;
use once_cell::sync::OnceCell;
use paimon_scan_error::{Error, Kind, Result, secrets};
use paimon_scan_resources::Resources;

use crate::bucket::Bucket;
use crate::hosted::HostFiles;
use crate::remote::{Object, Remote};
use crate::stores::{Client, STORES, Settings};
use crate::tuning::Tuning;
use crate::{FileAccess, Host, StorageOptions, lock};

/// The client that was used longest ago is dropped beyond this number. Scans that use it keep it until they end.
const MAX_CLIENTS: usize = 32;

pub(crate) enum Location<'a> {
    Local(&'a str),
    Remote(Remote),
}

/// One scan's ways to its files.
pub(crate) struct Routes {
    pub(crate) options: StorageOptions,
    pub(crate) resources: Resources,
    host: Option<Arc<dyn Host>>,
    access: FileAccess,
    tuning: OnceCell<Tuning>,
    host_files: OnceCell<Arc<HostFiles>>,
    /// By scheme and authority, each with its store or the reason why none serves it.
    buckets: Mutex<Vec<(String, Result<Arc<Bucket>>)>>,
}

impl Routes {
    pub(crate) fn new(options: &StorageOptions, resources: Resources, host: Option<Arc<dyn Host>>) -> Self {
        let access = host.as_ref().map_or(FileAccess::Never, |host| host.file_access());
        let (tuning, host_files, buckets) = Default::default();
        Self { options: options.clone(), resources, host, access, tuning, host_files, buckets }
    }

    pub(crate) fn tuning(&self) -> Result<&Tuning> {
        self.tuning.get_or_try_init(|| Tuning::new(&self.options))
    }

    /// Sends no request, but may ask the host for credentials.
    pub(crate) fn locate<'a>(&self, path: &'a str) -> Result<Location<'a>> {
        let own = (self.access != FileAccess::Always).then(|| self.own(path));
        match (own, &self.host) {
            (Some(Err(error)), _) if error.kind() != Kind::Unsupported || self.access == FileAccess::Never => {
                Err(error)
            }
            (Some(Ok(location)), _) => Ok(location),
            (_, host) => {
                let host = host.clone().ok_or_else(|| Error::internal("there is no host"))?;
                let tuning = *self.tuning()?;
                let files = self.host_files.get_or_init(|| HostFiles::new(host, tuning, &self.resources));
                Ok(Location::Remote(Remote::Host(files.clone(), path.into())))
            }
        }
    }

    /// Paths are taken verbatim, never URL-decoded: the `%` of an escaped partition value is part of the name.
    fn own<'a>(&self, path: &'a str) -> Result<Location<'a>> {
        let Some((scheme, rest)) = split_scheme(path) else { return Ok(Location::Local(path)) };
        let (authority, key) = match rest.strip_prefix("//") {
            Some(rest) => rest.split_at(rest.find('/').unwrap_or(rest.len())),
            None => ("", rest),
        };
        if scheme.eq_ignore_ascii_case("file") {
            return match authority {
                "" | "localhost" => Ok(Location::Local(key)),
                _ => Err(Error::unsupported("a file URL cannot name a host; write file:///path")),
            };
        }
        if after_password(rest).is_some() {
            return Err(Error::unsupported("credentials in a path are not used; pass them as storage options"));
        }
        let root = &path[..path.len() - key.len()];
        let known = lock(&self.buckets).iter().find(|(known, _)| known == root).map(|(_, bucket)| bucket.clone());
        let bucket = known.unwrap_or_else(|| {
            let bucket = self.bucket(&scheme.to_ascii_lowercase(), authority, path);
            lock(&self.buckets).push((root.to_owned(), bucket.clone()));
            bucket
        })?;
        // Paimon's paths treat a doubled slash as one. `Path::from` would escape each `%` again.
        let segments: Vec<_> = key.split('/').filter(|segment| !segment.is_empty()).collect();
        let key = Path::parse(segments.join("/")).map_err(Error::unsupported)?;
        Ok(Location::Remote(Remote::Store(Object { bucket, key: Arc::new(key) })))
    }

    fn bucket(&self, scheme: &str, authority: &str, path: &str) -> Result<Arc<Bucket>> {
        let Some((_, configure)) = STORES.iter().find(|(schemes, _)| schemes.contains(&scheme)) else {
            let known: Vec<_> = STORES.iter().flat_map(|(schemes, _)| *schemes).copied().collect();
            let known = known.join(", ");
            return Err(Error::unsupported(format!("the scheme '{scheme}' has no store; there are file, {known}")));
        };
        let (options, authority, configure) = (self.options.clone(), authority.to_owned(), *configure);
        let settings = move |fresh: Option<&StorageOptions>| match fresh {
            Some(fresh) => configure(&authority, &options.overlaid(fresh)),
            None => configure(&authority, &options),
        };
        Bucket::new(path, Box::new(settings), self.host.clone(), *self.tuning()?, &self.resources).map(Arc::new)
    }
}

/// The path as errors may show it: without the `user:password@` that a URL can hold.
pub(crate) fn printable(path: &str) -> String {
    match split_scheme(path).and_then(|(scheme, rest)| Some((scheme, after_password(rest)?))) {
        Some((scheme, rest)) => format!("{scheme}://***@{rest}"),
        None => path.to_owned(),
    }
}

fn after_password(after_scheme: &str) -> Option<&str> {
    secrets::after_password(after_scheme.strip_prefix("//")?)
}

fn split_scheme(path: &str) -> Option<(&str, &str)> {
    let (scheme, rest) = path.split_once(':')?;
    let is_scheme = !scheme.is_empty() && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
    (is_scheme && rest.starts_with('/')).then_some((scheme, rest))
}

pub(crate) fn client(settings: &Settings) -> Result<Arc<dyn Client>> {
    /// The most recently used is last.
    static CLIENTS: Mutex<Vec<(Settings, Arc<dyn Client>)>> = Mutex::new(Vec::new());

    let mut clients = lock(&CLIENTS);
    let is_same = |known: &Settings| known.protocol == settings.protocol && known.values == settings.values;
    let client = match clients.iter().position(|(known, _)| is_same(known)) {
        Some(index) => clients.remove(index),
        None => {
            tracing::debug!("new {} client", settings.protocol);
            (settings.clone(), (settings.connect)(&settings.values)?)
        }
    };
    if clients.len() == MAX_CLIENTS {
        clients.remove(0);
    }
    let shared = client.1.clone();
    clients.push(client);
    Ok(shared)
}
