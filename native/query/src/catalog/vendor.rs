//! The storage tokens that a REST catalog gives out for a table.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use paimon_scan_error::{Error, Result};
use paimon_scan_io::{Credentials, FileIo, Host, StorageOptions};
use paimon_scan_resources::Resources;
use serde::{Deserialize, Serialize};

use super::rest::{Rest, texts};

/// A token with less time left is not handed out again. A scan asks five minutes before the end of its own.
const LEAST_LIFE: Duration = Duration::from_secs(600);

/// Its clones share one token.
#[derive(Clone, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Vendor {
    rest: Rest,
    database: String,
    table: String,
    #[serde(skip)]
    last: Arc<Mutex<Option<Credentials>>>,
}

impl Vendor {
    pub(super) fn new(rest: &Rest, database: &str, table: String) -> Self {
        Self { rest: rest.clone(), database: database.to_owned(), table, last: Arc::default() }
    }

    /// `refused` says that the store did not take the last one.
    pub(crate) fn token(&self, refused: bool) -> Result<Credentials> {
        let last = || self.last.lock().unwrap_or_else(PoisonError::into_inner);
        let lasts = |token: &Credentials| token.expires.is_none_or(|end| SystemTime::now() + LEAST_LIFE < end);
        if let Some(token) = last().clone().filter(|token| !refused && lasts(token)) {
            return Ok(token);
        }
        let io = FileIo::new(&StorageOptions::default(), Resources::new(0));
        let path = ["databases", &self.database, "tables", &self.table, "token"];
        let answer = self.rest.call(&io, &path, None).map_err(Error::from)?;
        let millis = answer["expiresAtMillis"].as_u64();
        let expires = millis.and_then(|millis| UNIX_EPOCH.checked_add(Duration::from_millis(millis)));
        Ok(last().insert(Credentials { options: texts(&answer["token"]).collect(), expires }).clone())
    }
}

impl Host for Vendor {
    fn credentials(&self, _path: &str, refused: bool) -> Result<Option<Credentials>> {
        self.token(refused).map(Some)
    }
}
