//! The storage options that travel beside a descriptor.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

/// Endpoints and credentials, in any spelling that a store knows. Keys that no store knows are ignored.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct StorageOptions(Arc<BTreeMap<String, String>>);

impl StorageOptions {
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value.as_str()))
    }

    /// With `newer` laid over them. If it holds credentials, ours go: in a stronger spelling they would win.
    pub(crate) fn overlaid(&self, newer: &Self) -> Self {
        let replaces = newer.0.keys().any(|key| is_credential(key));
        let kept = self.iter().filter(|(key, _)| !(replaces && is_credential(key)));
        kept.chain(newer.iter()).map(|(key, value)| (key.to_owned(), value.to_owned())).collect()
    }
}

fn is_credential(key: &str) -> bool {
    let key = dotted(key);
    ["access.key", "accesskey", "secret", "token", "account.key", "shared.key", ".sas."].iter().any(|w| key.contains(w))
}

/// A key in lower case, with dots for dashes and underscores.
pub(crate) fn dotted(key: &str) -> String {
    key.to_ascii_lowercase().replace(['-', '_'], ".")
}

impl FromIterator<(String, String)> for StorageOptions {
    fn from_iter<I: IntoIterator<Item = (String, String)>>(pairs: I) -> Self {
        Self(Arc::new(pairs.into_iter().collect()))
    }
}

/// Shows only the keys, since any value may be a secret.
impl fmt::Debug for StorageOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}
