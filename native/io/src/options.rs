//! The storage options that travel beside a descriptor.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

/// Endpoints and credentials, in any spelling that a store knows. Keys under no store's prefix are ignored.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct StorageOptions(Arc<BTreeMap<String, String>>);

impl StorageOptions {
    /// Any value may be a secret.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value.as_str()))
    }

    /// With `newer` laid over them. If it holds credentials, all that we say of an identity goes: a key in a stronger
    /// spelling, a provider or a role would win over them.
    #[must_use]
    pub fn overlaid(&self, newer: &Self) -> Self {
        let replaces = newer.0.keys().any(|key| has_word(key, CREDENTIALS));
        let kept = self.iter().filter(|(key, _)| !(replaces && (has_word(key, CREDENTIALS) || has_word(key, CHOICES))));
        kept.chain(newer.iter()).map(|(key, value)| (key.to_owned(), value.to_owned())).collect()
    }

    pub(crate) fn with(&self, key: String, value: &str) -> Self {
        self.0.as_ref().clone().into_iter().chain([(key, value.to_owned())]).collect()
    }
}

const CREDENTIALS: &[&str] = &["access.key", "accesskey", "secret", "token", "account.key", "shared.key", ".sas."];
const CHOICES: &[&str] = &[
    "credentials.provider",
    "credential.provider",
    "security.provider",
    "oauth.provider",
    "auth.type",
    "role.arn",
    "anonymous",
    "skip.signature",
    "auth.null",
    "ambient.credentials",
    "default.behavior",
    "instance.profile",
];

fn has_word(key: &str, words: &[&str]) -> bool {
    let key = dotted(key) + ".";
    words.iter().any(|word| key.contains(word))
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
