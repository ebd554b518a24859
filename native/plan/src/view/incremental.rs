//! The ends of an incremental range, which leaves out its start and takes in its end.

use paimon_scan_error::{Error, Result};
use paimon_scan_table::{Options, Zone};

use super::{History, Incremental, View, auto_tag, parse_time};
use crate::Snapshot;

const BETWEEN: &str = "incremental-between";
const BETWEEN_TIMES: &str = "incremental-between-timestamp";
const TO_AUTO_TAG: &str = "incremental-to-auto-tag";
pub(super) const KEYS: [&str; 3] = [BETWEEN, BETWEEN_TIMES, TO_AUTO_TAG];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Delta,
    Changelog,
    Diff,
}

pub(super) fn resolve(history: &History, options: &Options, key: &str, zone: &Zone) -> Result<View> {
    let text = options.get(key).unwrap_or_default();
    if key == TO_AUTO_TAG {
        return Ok(auto_tag::ends(history.folder, options, text)?.map_or_else(View::default, |(a, b)| diff(a, b)));
    }
    let Some((start, end)) = text.split_once(',').filter(|(_, end)| !end.contains(',')) else {
        return Err(Error::invalid(format!("the option {key} is {text:?}, not START,END")));
    };
    let mode = mode(options)?;
    if key == BETWEEN_TIMES {
        let (start, end) = match (start.parse(), end.parse()) {
            (Ok(start), Ok(end)) => (start, end),
            _ => (parse_time(start, key, zone)?, parse_time(end, key, zone)?),
        };
        return between_times(history, ordered(key, start, end)?, mode);
    }
    if let (Some(start), Some(end)) = (history.folder.tag(start)?, history.folder.tag(end)?) {
        let ids = ordered(key, start.id, end.id)?;
        if !options.enabled("incremental-between-tag-to-snapshot")? {
            return Ok(if start.id == end.id { View::default() } else { diff(start, end) });
        }
        if mode == Mode::Diff {
            return Err(Error::invalid("incremental-between-tag-to-snapshot cannot be set with the scan mode diff"));
        }
        return between_ids(history, ids, mode);
    }
    let (Ok(start), Ok(end)) = (start.parse(), end.parse()) else {
        return Err(Error::invalid(format!(
            "the option {key} is {text:?}, which is neither two tags nor two snapshot ids"
        )));
    };
    between_ids(history, ordered(key, start, end)?, mode)
}

fn mode(options: &Options) -> Result<Mode> {
    let has_changelog = options.get("changelog-producer").is_some_and(|name| !name.trim().eq_ignore_ascii_case("none"));
    let auto = if has_changelog { Mode::Changelog } else { Mode::Delta };
    let modes = [("auto", auto), ("delta", Mode::Delta), ("changelog", Mode::Changelog), ("diff", Mode::Diff)];
    Ok(options.choice(&["incremental-between-scan-mode"], &modes)?.unwrap_or(auto))
}

fn ordered(key: &str, start: i64, end: i64) -> Result<(i64, i64)> {
    if start > end {
        Err(Error::invalid(format!("the range of {key} ends before it starts")))
    } else {
        Ok((start, end))
    }
}

fn diff(before: Snapshot, end: Snapshot) -> View {
    View { incremental: Some(Incremental::Diff { before }), ..View::of(Some(end)) }
}

fn commits(after: i64, end: Snapshot, mode: Mode) -> View {
    let range = if mode == Mode::Changelog { Incremental::Changelog { after } } else { Incremental::Delta { after } };
    View { incremental: Some(range), ..View::of(Some(end)) }
}

fn between_ids(history: &History, (start, end): (i64, i64), mode: Mode) -> Result<View> {
    if start == end || history.latest.is_none() {
        return Ok(View::default());
    }
    if mode == Mode::Diff {
        return Ok(diff(history.get(start)?, history.get(end)?));
    }
    history.get(start + 1)?;
    Ok(commits(start, history.get(end)?, mode))
}

fn between_times(history: &History, (start, end): (i64, i64), mode: Mode) -> Result<View> {
    let starts_in_time = history.latest.as_ref().is_some_and(|latest| start < end && start <= latest.time_millis);
    let (true, Some(last), Some(ids)) = (starts_in_time, history.at_or_before(end)?, history.ids()?) else {
        return Ok(View::default());
    };
    Ok(match (history.at_or_before(start)?, mode) {
        (Some(before), Mode::Diff) => diff(before, last),
        // Before the very first commit there was nothing, so all that the end holds is new.
        (None, Mode::Diff) if *ids.start() == 1 => View::of(Some(last)),
        (None, Mode::Diff) => diff(history.get(*ids.start())?, last),
        (before, _) => commits(before.map_or(ids.start() - 1, |before| before.id), last, mode),
    })
}
