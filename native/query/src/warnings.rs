//! What a person should know of a read that succeeds, such as a file that the table's options let it pass over.

use std::fmt;

use tracing::field::Field;
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Level, Metadata, Subscriber};

/// Gives the library's warnings to `show`, on whichever thread they arise. Only the first call in a process counts.
pub fn install(show: fn(String)) {
    tracing::subscriber::set_global_default(Warnings(show)).ok();
}

struct Warnings(fn(String));

impl Subscriber for Warnings {
    /// Other crates may log a request's headers.
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.is_event() && *metadata.level() <= Level::WARN && metadata.target().starts_with("paimon_scan")
    }

    fn event(&self, event: &Event) {
        event.record(&mut |field: &Field, value: &dyn fmt::Debug| {
            if field.name() == "message" {
                self.0(format!("{value:?}"));
            }
        });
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
