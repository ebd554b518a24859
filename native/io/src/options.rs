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
