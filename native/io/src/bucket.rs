//! One scan's use of one bucket: its client, and the renewal of its credentials through the host.

use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, SystemTime};

use futures::future::BoxFuture;
use paimon_scan_error::{Context, Error, Kind, Result};
use paimon_scan_resources::{Counter, Resources};
use tokio::sync::Semaphore;

use crate::pool::{Pool, Request, check_process};
use crate::retry::{Attempt, retried};
use crate::stores::{Client, Connection};
use crate::tuning::Tuning;
use crate::{Host, StorageOptions, lock};

const RENEWAL_MARGIN: Duration = Duration::from_secs(300);
/// Keeps a host whose credentials are about to end from being asked before every request.
const LEAST_LEASE: Duration = Duration::from_millis(100);
/// How often one read makes the host renew credentials, if the store refuses each answer.
const MOST_RENEWALS: usize = 3;

/// When to renew credentials that were just issued: five minutes before their end, or halfway if that is later.
pub(crate) fn renewal_time(expires: SystemTime) -> SystemTime {
    let now = SystemTime::now();
    let life = expires.duration_since(now).unwrap_or_default();
    now.checked_add((life - RENEWAL_MARGIN.min(life / 2)).max(LEAST_LEASE)).unwrap_or(expires)
}

/// Settings from the scan's options, with the host's laid over them.
type Configure = Box<dyn Fn(Option<&StorageOptions>) -> Result<Connection> + Send + Sync>;

pub(crate) struct Bucket {
    pub(crate) tuning: Tuning,
    pub(crate) resources: Resources,
    /// The first one used, by which the host knows the bucket.
    path: String,
    configure: Configure,
    host: Option<Arc<dyn Host>>,
    lease: Mutex<Lease>,
    /// Keeps one scan from taking all of the pool's turns.
    turns: Arc<Semaphore>,
    process: u32,
    /// Why the host reads it instead, if the scan has one that does.
    given_up: OnceLock<Error>,
}

struct Lease {
    settings: Connection,
    /// Made at the first request.
    client: Option<Arc<dyn Client>>,
    expires: Option<SystemTime>,
    renewal: Option<SystemTime>,
    /// Counts the changes of the settings.
    number: u64,
    /// Whether the host, told of a refusal, had nothing else to give.
    is_last: bool,
}

impl Bucket {
    pub(crate) fn new(
        path: &str,
        configure: Configure,
        host: Option<Arc<dyn Host>>,
        tuning: Tuning,
        resources: &Resources,
    ) -> Result<Self> {
        let fresh = ask(host.as_deref(), path, false)?;
        let expires = fresh.as_ref().and_then(|fresh| fresh.expires);
        let settings = configure(fresh.as_ref().map(|fresh| &fresh.options))?;
        let shunned = Pool::running().and_then(|pool| pool.clients.why_shunned(&settings));
        let given_up = shunned.map_or_else(OnceLock::new, OnceLock::from);
        let renewal = expires.map(renewal_time);
        let lease = Mutex::new(Lease { settings, client: None, expires, renewal, number: 0, is_last: false });
        let turns = Arc::new(Semaphore::new(tuning.scan_requests));
        let (resources, path, process) = (resources.clone(), path.to_owned(), std::process::id());
        Ok(Self { tuning, resources, path, configure, host, lease, turns, process, given_up })
    }

    pub(crate) fn given_up(&self) -> Option<&Error> {
        self.given_up.get()
    }

    /// Leaves the bucket to the host, in later scans too.
    pub(crate) fn give_up(&self, reason: &Error) {
        if self.given_up.set(reason.clone()).is_ok()
            && let Some(pool) = Pool::running()
        {
            tracing::warn!(query = self.resources.query_id(), "the host takes over from the store's client: {reason}");
            pool.clients.shun(&lock(&self.lease).settings, reason);
        }
    }

    /// The client that a request would use now, unless the host reads the bucket.
    pub(crate) fn own_client(&self) -> Option<Arc<dyn Client>> {
        check_process(self.process).ok().filter(|()| self.given_up().is_none())?;
        Pool::get(&self.tuning).and_then(|pool| self.client(pool)).ok().map(|(client, _)| client)
    }

    /// The client and its lease's number.
    fn client(&self, pool: &Pool) -> Result<(Arc<dyn Client>, u64)> {
        let (mut lease, now) = (lock(&self.lease), SystemTime::now());
        if lease.renewal.is_some_and(|renewal| renewal <= now)
            && let Err(error) = self.renew(&mut lease, false)
        {
            let Some(expires) = lease.expires.filter(|&expires| now < expires) else { return Err(error) };
            tracing::warn!(query = self.resources.query_id(), "going on with credentials that end soon: {error}");
            lease.renewal = Some(renewal_time(expires));
        }
        let client = lease.client.clone().map_or_else(|| pool.clients.get(&lease.settings), Ok)?;
        Ok((lease.client.insert(client).clone(), lease.number))
    }

    fn renew(&self, lease: &mut Lease, refused: bool) -> Result<()> {
        let fresh = ask(self.host.as_deref(), &self.path, refused)?;
        let settings = fresh.as_ref().map(|fresh| (self.configure)(Some(&fresh.options))).transpose()?;
        lease.expires = fresh.and_then(|fresh| fresh.expires);
        lease.renewal = lease.expires.map(renewal_time);
        lease.is_last = refused;
        if let Some(settings) = settings.filter(|settings| settings.values != lease.settings.values) {
            (lease.settings, lease.client, lease.number, lease.is_last) = (settings, None, lease.number + 1, false);
            self.resources.add(Counter::CredentialRenewals, 1);
        }
        Ok(())
    }

    /// Whether there are newer credentials than the refused ones. Only the first of the refused reads asks the host.
    fn has_newer_than(&self, refused: u64) -> Result<bool> {
        let mut lease = lock(&self.lease);
        if lease.number == refused && !lease.is_last {
            self.renew(&mut lease, true)?;
        }
        Ok(lease.number != refused)
    }
}

fn ask(host: Option<&dyn Host>, path: &str, refused: bool) -> Result<Option<crate::Credentials>> {
    let answer = host.map_or(Ok(None), |host| host.credentials(path, refused));
    // Another kind could pass for a lost or damaged file, which a table may ask to skip.
    answer.map_err(|error| error.with_kind(Kind::Denied)).within(|| "the host gave no credentials")
}

type Work<T> = Arc<dyn Fn(Arc<dyn Client>) -> BoxFuture<'static, Attempt<T>> + Send + Sync>;

/// Work for a client. It is retried on the pool, and started again by its waiter if the credentials were refused.
pub(crate) struct Call<T> {
    bucket: Arc<Bucket>,
    work: Work<T>,
    request: Request<T>,
    lease: u64,
}

impl<T: Send + 'static> Call<T> {
    pub(crate) fn start(bucket: &Arc<Bucket>, work: Work<T>) -> Result<Self> {
        bucket.resources.check_cancelled()?;
        check_process(bucket.process)?;
        let pool = Pool::get(&bucket.tuning)?;
        let (client, lease) = bucket.client(pool)?;
        // The task holds neither the bucket nor the host, so no thread of ours is the one to release the host.
        let (tuning, resources, turns) = (bucket.tuning, bucket.resources.clone(), bucket.turns.clone());
        let attempt = work.clone();
        let request = pool.start(async move {
            let attempt = || async {
                let _turns = (turns.acquire().await, pool.turns.acquire().await);
                resources.check_cancelled()?;
                resources.add(Counter::Requests, 1);
                attempt(client.clone()).await
            };
            retried(&tuning, &resources, attempt).await
        });
        Ok(Self { bucket: bucket.clone(), work, request, lease })
    }

    pub(crate) fn wait(mut self) -> Result<T> {
        for _ in 0..MOST_RENEWALS {
            match self.request.wait(&self.bucket.resources) {
                Err(error) if error.kind() == Kind::Denied && self.bucket.has_newer_than(self.lease)? => {
                    self.bucket.resources.add(Counter::Retries, 1);
                    self = Self::start(&self.bucket, self.work.clone())?;
                }
                answer => return answer,
            }
        }
        self.request.wait(&self.bucket.resources)
    }
}
