//! The process's one cache of clients.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use paimon_scan_error::{Error, Result};

use crate::lock;
use crate::stores::{Client, Connection};

/// The client that was used longest ago is dropped beyond this number. Scans that use it keep it until they end.
const MAX_CLIENTS: usize = 32;
/// For this long, scans with a host do not wait for a client to fail again. Engines open a scan for each split.
const SHUNNED_FOR: Duration = Duration::from_secs(600);

#[derive(Default)]
pub(crate) struct Clients {
    /// The most recently used is last.
    open: Mutex<Vec<(Connection, Arc<dyn Client>)>>,
    /// Those that failed where a host did not, the latest last.
    shunned: Mutex<Vec<(Connection, Instant, Error)>>,
}

impl Clients {
    pub(crate) fn get(&self, settings: &Connection) -> Result<Arc<dyn Client>> {
        let mut open = lock(&self.open);
        let client = match open.iter().position(|(known, _)| known == settings) {
            Some(index) => open.remove(index),
            None => {
                tracing::debug!("new {} client", settings.protocol);
                (settings.clone(), (settings.connect)(&settings.values)?)
            }
        };
        if open.len() == MAX_CLIENTS {
            open.remove(0);
        }
        let shared = client.1.clone();
        open.push(client);
        Ok(shared)
    }

    pub(crate) fn shun(&self, settings: &Connection, reason: &Error) {
        let mut shunned = lock(&self.shunned);
        shunned.retain(|(known, ..)| known != settings);
        if shunned.len() == MAX_CLIENTS {
            shunned.remove(0);
        }
        shunned.push((settings.clone(), Instant::now(), reason.clone()));
    }

    pub(crate) fn why_shunned(&self, settings: &Connection) -> Option<Error> {
        let shunned = lock(&self.shunned);
        let (.., reason) =
            shunned.iter().find(|(known, since, _)| known == settings && since.elapsed() < SHUNNED_FOR)?;
        Some(reason.clone())
    }
}
