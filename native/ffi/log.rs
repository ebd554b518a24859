//! Queues `tracing` events until one of the host's threads takes them, and hands them at once to a C host's listener.

use std::collections::VecDeque;
use std::fmt::{self, Write};
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::sync::{Mutex, Once, PoisonError, RwLock};

use tracing::field::Field;
use tracing::span::{Attributes, Id, Record};
use tracing::subscriber::Interest;
use tracing::{Event, Level, Metadata, Subscriber};

const LEVELS: [Level; 5] = [Level::ERROR, Level::WARN, Level::INFO, Level::DEBUG, Level::TRACE];
/// Other crates, such as the HTTP client, may log a request's headers.
const TARGETS: [&str; 2] = ["paimon_scan", "object_store"];
const MAX_EVENTS: usize = 1024;

static KEPT_LEVELS: AtomicU8 = AtomicU8::new(0);
static QUEUE: Mutex<Queue> = Mutex::new(Queue { events: VecDeque::new(), dropped: 0 });

static LISTENED_LEVELS: AtomicU8 = AtomicU8::new(0);
static LISTENER: RwLock<Option<Listener>> = RwLock::new(None);

/// Is given an event's level, where 0 is the most severe, and its text.
pub type Listener = Box<dyn Fn(u8, &str) + Send + Sync>;

struct Queue {
    events: VecDeque<(u8, String)>,
    dropped: u64,
}

/// Both the subscriber and the panic hook belong to this library's own copy of Rust's runtime, not to the host's.
pub fn install() {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| {
        tracing::subscriber::set_global_default(Queueing).ok();
        // A panic is caught and becomes an error. The default hook would also write to the host's standard error.
        std::panic::set_hook(Box::new(|panic| tracing::warn!("{panic}")));
    });
}

/// Keeps events of this many levels, counted from the most severe.
pub fn keep_levels(count: u8) {
    KEPT_LEVELS.store(count, Relaxed);
}

/// Replaces the listener, once its running calls have ended. It hears this many levels, whatever the queue keeps.
pub fn listen(levels: u8, listener: Option<Listener>) {
    let mut current = LISTENER.write().unwrap_or_else(PoisonError::into_inner);
    LISTENED_LEVELS.store(if listener.is_some() { levels } else { 0 }, Relaxed);
    *current = listener;
}

/// The oldest event: its level, where 0 is the most severe, and its text.
pub fn take() -> Option<(u8, String)> {
    let mut queue = QUEUE.lock().unwrap_or_else(PoisonError::into_inner);
    match std::mem::take(&mut queue.dropped) {
        0 => queue.events.pop_front(),
        dropped => Some((rank(Level::WARN), format!("{dropped} log events were dropped"))),
    }
}

fn rank(level: Level) -> u8 {
    LEVELS.iter().take_while(|&&other| other != level).count() as u8
}

struct Queueing;

impl Subscriber for Queueing {
    /// The host may change its level at any time, so no answer is cached.
    fn register_callsite(&self, _: &'static Metadata<'static>) -> Interest {
        Interest::sometimes()
    }

    fn enabled(&self, metadata: &Metadata) -> bool {
        rank(*metadata.level()) < KEPT_LEVELS.load(Relaxed).max(LISTENED_LEVELS.load(Relaxed))
            && metadata.is_event()
            && TARGETS.iter().any(|target| metadata.target().starts_with(target))
    }

    fn event(&self, event: &Event) {
        let mut text = format!("{}:", event.metadata().target());
        event.record(&mut |field: &Field, value: &dyn fmt::Debug| {
            match field.name() {
                "message" => write!(text, " {value:?}"),
                name => write!(text, " {name}={value:?}"),
            }
            .ok();
        });
        let rank = rank(*event.metadata().level());
        if let Some(listener) = &*LISTENER.read().unwrap_or_else(PoisonError::into_inner)
            && rank < LISTENED_LEVELS.load(Relaxed)
        {
            listener(rank, &text);
        }
        if rank >= KEPT_LEVELS.load(Relaxed) {
            return;
        }
        let mut queue = QUEUE.lock().unwrap_or_else(PoisonError::into_inner);
        if queue.events.len() == MAX_EVENTS {
            queue.events.pop_front();
            queue.dropped += 1;
        }
        queue.events.push_back((rank, text));
    }

    // Spans are never enabled.
    fn new_span(&self, _: &Attributes) -> Id {
        Id::from_u64(1)
    }
    fn record(&self, _: &Id, _: &Record) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn enter(&self, _: &Id) {}
    fn exit(&self, _: &Id) {}
}
