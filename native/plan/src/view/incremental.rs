//! The ends of an incremental range, which leaves out its start and takes in its end.

use paimon_scan_error::{Error, Result};
use paimon_scan_table::options::{ChangelogProducer, IncrementalMode};
use paimon_scan_table::{Options, Zone};

use super::{History, Incremental, SnapshotChoice, auto_tag, parse_time};
use crate::{Folder, Snapshot};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Delta,
    Changelog,
    Diff,
}

pub(super) fn to_auto_tag(folder: &Folder, options: &Options, name: &str) -> Result<SnapshotChoice> {
    Ok(auto_tag::ends(folder, options, name)?.map_or_else(SnapshotChoice::default, |(start, end)| diff(start, end)))
}

pub(super) fn between_times(
    history: &History,
    options: &Options,
    start: &str,
    end: &str,
    zone: &Zone,
) -> Result<SnapshotChoice> {
    let key = "incremental-between-timestamp";
    let (start, end) = match (start.parse(), end.parse()) {
        (Ok(start), Ok(end)) => (start, end),
        _ => (parse_time(start, key, zone)?, parse_time(end, key, zone)?),
    };
    between_millis(history, ordered(key, start, end)?, mode(options)?)
}

pub(super) fn between(history: &History, options: &Options, start: &str, end: &str) -> Result<SnapshotChoice> {
    let (key, mode) = ("incremental-between", mode(options)?);
    if let (Some(start), Some(end)) = (history.folder.tag(start)?, history.folder.tag(end)?) {
        let ids = ordered(key, start.id, end.id)?;
        if !options.incremental_tags_as_snapshots.get()? {
            return Ok(if start.id == end.id { SnapshotChoice::default() } else { diff(start, end) });
        }
        if mode == Mode::Diff {
            return Err(Error::invalid("incremental-between-tag-to-snapshot cannot be set with the scan mode diff"));
        }
        return between_ids(history, ids, mode);
    }
    let (Ok(start), Ok(end)) = (start.parse(), end.parse()) else {
        return Err(Error::invalid(format!(
            "the option {key} is \"{start},{end}\", which is neither two tags nor two snapshot ids"
        )));
    };
    between_ids(history, ordered(key, start, end)?, mode)
}

fn mode(options: &Options) -> Result<Mode> {
    Ok(match options.incremental_mode.get()? {
        IncrementalMode::Auto if options.changelog_producer.get()? == ChangelogProducer::None => Mode::Delta,
        IncrementalMode::Auto | IncrementalMode::Changelog => Mode::Changelog,
        IncrementalMode::Delta => Mode::Delta,
        IncrementalMode::Diff => Mode::Diff,
    })
}

fn ordered(key: &str, start: i64, end: i64) -> Result<(i64, i64)> {
    if start > end {
        Err(Error::invalid(format!("the range of {key} ends before it starts")))
    } else {
        Ok((start, end))
    }
}

fn diff(before: Snapshot, end: Snapshot) -> SnapshotChoice {
    SnapshotChoice { incremental: Some(Incremental::Diff { before }), ..SnapshotChoice::of(Some(end)) }
}

fn commits(after: i64, end: Snapshot, mode: Mode) -> SnapshotChoice {
    let range = if mode == Mode::Changelog { Incremental::Changelog { after } } else { Incremental::Delta { after } };
    SnapshotChoice { incremental: Some(range), ..SnapshotChoice::of(Some(end)) }
}

fn between_ids(history: &History, (start, end): (i64, i64), mode: Mode) -> Result<SnapshotChoice> {
    if start == end || history.latest.is_none() {
        return Ok(SnapshotChoice::default());
    }
    if mode == Mode::Diff {
        return Ok(diff(history.get(start)?, history.get(end)?));
    }
    history.get(start + 1)?;
    Ok(commits(start, history.get(end)?, mode))
}

fn between_millis(history: &History, (start, end): (i64, i64), mode: Mode) -> Result<SnapshotChoice> {
    let starts_in_time = history.latest.as_ref().is_some_and(|latest| start < end && start <= latest.time_millis);
    let (true, Some(last), Some(ids)) = (starts_in_time, history.at_or_before(end)?, history.ids()?) else {
        return Ok(SnapshotChoice::default());
    };
    Ok(match (history.at_or_before(start)?, mode) {
        (Some(before), Mode::Diff) => diff(before, last),
        // Before the very first commit there was nothing, so all that the end holds is new.
        (None, Mode::Diff) if *ids.start() == 1 => SnapshotChoice::of(Some(last)),
        (None, Mode::Diff) => diff(history.get(*ids.start())?, last),
        (before, _) => commits(before.map_or(ids.start() - 1, |before| before.id), last, mode),
    })
}
