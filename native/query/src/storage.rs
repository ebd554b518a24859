//! The endpoints and credentials of a read: those that were given, the environment's, and a catalog's tokens.

use std::collections::BTreeMap;
use std::sync::Arc;

use paimon_scan_error::{Error, Result};
use paimon_scan_io::{Host, StorageOptions};
use paimon_scan_table::options::is_known;
use serde::{Deserialize, Serialize};

use crate::TableRequest;
use crate::catalog::Vendor;

const PLACE_VARIABLES: &[&str] = &[
    "AWS_ENDPOINT_URL_S3",
    "AWS_ENDPOINT_URL_STS",
    "AWS_ENDPOINT_URL",
    "AWS_REGION",
    "AWS_DEFAULT_REGION",
    "HADOOP_CONF_DIR",
];
const CREDENTIAL_VARIABLES: &[&str] = &[
    "AWS_ACCESS_KEY_ID",
    "AWS_SECRET_ACCESS_KEY",
    "AWS_SESSION_TOKEN",
    "AZURE_STORAGE_ACCOUNT_KEY",
    "AZURE_STORAGE_KEY",
    "AZURE_STORAGE_SAS_TOKEN",
    "GOOGLE_APPLICATION_CREDENTIALS",
];
/// They count only together: without a token, a role is not one that Amazon's clients would assume.
const WEB_IDENTITY_VARIABLES: &[&str] = &["AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_ROLE_ARN", "AWS_ROLE_SESSION_NAME"];
/// The first word of every storage option.
const STORAGE_WORDS: &[&str] = &[
    "s3", "s3a", "fs", "hadoop", "hdfs", "aws", "use", "oss", "aliyun", "cos", "cosn", "tencent", "obs", "azure", "gs",
    "gcs", "gcp", "google", "dfs", "io", "ipc", "security", "kerberos",
];

/// Paimon's users give storage keys among their other options. They must not reach a saved descriptor.
pub fn is_of_storage(key: &str) -> bool {
    let first = key.split_once(['.', '_', '-']).map(|(first, _)| first);
    first.is_some_and(|first| STORAGE_WORDS.iter().any(|word| word.eq_ignore_ascii_case(first)))
}

/// Its serialized form holds the secrets that were given, and none of the environment's.
#[derive(Clone, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Storage {
    given: BTreeMap<String, String>,
    /// Whether the process's environment gives the defaults.
    pub(crate) inherits: bool,
    pub(crate) vendor: Option<Vendor>,
}

impl Storage {
    /// For a program that is told everything by its caller.
    pub fn of_host(options: &StorageOptions) -> Self {
        Self { given: owned(options), inherits: false, vendor: None }
    }

    /// For a person, whose environment gives the defaults, and who is told of a key that no store would look at.
    pub fn of_user(given: BTreeMap<String, String>) -> Result<Self> {
        match given.keys().find(|key| !is_of_storage(key)) {
            Some(key) if is_known(key) => {
                Err(Error::invalid(format!("{key:?} is no storage option, but a table option")))
            }
            Some(key) => Err(Error::invalid(format!(
                "{key:?} is no storage option: those start with a store's name, as s3.endpoint does"
            ))),
            None => Ok(Self { given, inherits: true, vendor: None }),
        }
    }

    /// With the storage options that are among the settings' other options.
    #[must_use]
    pub fn with_those_of(self, settings: &TableRequest) -> Self {
        let own = settings.catalog.iter().chain(&settings.options).filter(|(key, _)| is_of_storage(key));
        let own = own.map(|(key, value)| (key.clone(), value.clone()));
        Self { given: own.chain(self.given).collect(), ..self }
    }

    /// With those that a catalog's server gave as the defaults.
    pub(crate) fn over(self, catalog: &BTreeMap<String, String>) -> Self {
        let defaults: StorageOptions = catalog.clone().into_iter().filter(|(key, _)| is_of_storage(key)).collect();
        Self { given: owned(&defaults.overlaid(&self.given.into_iter().collect())), ..self }
    }

    /// What a scan is opened with, together with [`host`](Self::host).
    pub fn options(&self) -> StorageOptions {
        let names = self.variables();
        let inherited = names.iter().filter_map(|name| Some((name.to_string(), std::env::var(name).ok()?)));
        inherited.chain(self.given.clone()).collect()
    }

    /// Gives and renews the tokens that the table's catalog vends.
    pub fn host(&self) -> Option<Arc<dyn Host>> {
        self.vendor.clone().map(|vendor| -> Arc<dyn Host> { Arc::new(vendor) })
    }

    /// For a worker that has no [`host`](Self::host): the options, with a token that is not about to expire.
    pub fn with_token(&self) -> Result<StorageOptions> {
        let token = self.vendor.as_ref().map(|vendor| vendor.token(false)).transpose()?;
        Ok(self.options().overlaid(&token.map(|token| token.options).unwrap_or_default()))
    }

    /// Says so if the user seems to count on credentials that are never read.
    pub fn warn_of_profile(&self, location: &str) {
        let is_on_s3 = location.starts_with("s3") && location.contains("://");
        if is_on_s3 && self.inherits && self.vendor.is_none() && std::env::var_os("AWS_PROFILE").is_some() {
            tracing::warn!(
                "AWS_PROFILE is not read; set its credentials with `aws configure export-credentials --format env`"
            );
        }
    }

    fn variables(&self) -> Vec<&'static str> {
        // Credentials come whole from one place: a variable's session token would spoil a key that was given.
        let is_key = |key: &str| ["access.key", "account.key", "sas.token"].iter().any(|word| key.contains(word));
        let has_key = self.given.keys().any(|key| is_key(&key.to_ascii_lowercase().replace(['-', '_'], ".")));
        let has_token = std::env::var_os(WEB_IDENTITY_VARIABLES[0]).is_some();
        let credentials = CREDENTIAL_VARIABLES.iter().chain(WEB_IDENTITY_VARIABLES.iter().filter(|_| has_token));
        PLACE_VARIABLES.iter().chain(credentials.filter(|_| !has_key)).filter(|_| self.inherits).copied().collect()
    }
}

fn owned(options: &StorageOptions) -> BTreeMap<String, String> {
    options.iter().map(|(key, value)| (key.to_owned(), value.to_owned())).collect()
}
