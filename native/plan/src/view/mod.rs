//! Which commits a read sees: from the options of time travel and incremental reads to a [`View`].

mod auto_tag;
mod history;
mod incremental;

use history::History;
use paimon_scan_error::{Error, Result};
use paimon_scan_table::literal::Literal;
use paimon_scan_table::{Options, TypeKind, Zone};

use crate::{Folder, Snapshot};

/// What is read of one branch. It names no "latest", so it means the same whenever it is read.
#[derive(Clone, Debug, Default)]
pub struct View {
    /// The snapshot, or the end of the range. With none there are no rows.
    pub snapshot: Option<Snapshot>,
    pub incremental: Option<Incremental>,
    /// Only files created at or after these epoch milliseconds.
    pub created_since: Option<i64>,
}

#[derive(Clone, Debug)]
pub enum Incremental {
    /// The files that were appended after this snapshot id.
    Delta {
        after: i64,
    },
    Changelog {
        after: i64,
    },
    Diff {
        before: Snapshot,
    },
}

/// The outcome of a branch's options.
#[derive(Clone, Debug)]
pub struct Resolved {
    pub latest: Option<Snapshot>,
    /// The snapshot that time travel chose, whose schema the read takes.
    pub travelled: Option<Snapshot>,
    pub view: View,
}

const TRAVEL_KEYS: [&str; 6] =
    ["scan.snapshot-id", "scan.tag-name", "scan.timestamp-millis", "scan.timestamp", "scan.watermark", "scan.version"];
const FILE_CREATION_KEY: &str = "scan.file-creation-time-millis";
const CREATION_KEY: &str = "scan.creation-time-millis";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    /// Whatever the other options ask for.
    Default,
    Latest,
    Compacted,
    LatestDelta,
    /// One of these options must be set.
    Needs(&'static [&'static str]),
}

const MODES: [(&str, Mode); 13] = [
    ("default", Mode::Default),
    ("latest-full", Mode::Latest),
    ("full", Mode::Latest),
    ("latest", Mode::Latest),
    ("compacted-full", Mode::Compacted),
    ("latest-delta", Mode::LatestDelta),
    ("from-timestamp", Mode::Needs(&["scan.timestamp-millis", "scan.timestamp"])),
    ("from-snapshot", Mode::Needs(&["scan.snapshot-id", "scan.tag-name", "scan.watermark", "scan.version"])),
    ("from-snapshot-full", Mode::Needs(&["scan.snapshot-id"])),
    ("from-file-creation-time", Mode::Needs(&[FILE_CREATION_KEY])),
    ("from-creation-timestamp", Mode::Needs(&[CREATION_KEY])),
    ("incremental", Mode::Needs(&incremental::KEYS)),
    ("compacted", Mode::Compacted),
];

impl View {
    pub fn of(snapshot: Option<Snapshot>) -> Self {
        Self { snapshot, ..Self::default() }
    }
}

/// Looks up the branch's latest snapshot once, and resolves every option against it.
pub(crate) fn resolve(folder: &Folder, options: &Options, zone: &Zone) -> Result<Resolved> {
    let history = History::new(folder, folder.latest()?);
    let latest = history.latest.clone();
    let mut travelled = None;
    let view = match chosen(options)? {
        (Mode::Compacted, _) => View::of(compacted(&history, options)?),
        (Mode::LatestDelta, _) => {
            let incremental = latest.as_ref().map(|latest| Incremental::Delta { after: latest.id - 1 });
            View { incremental, ..View::of(latest.clone()) }
        }
        (_, None) => View::of(latest.clone()),
        (_, Some(key @ (FILE_CREATION_KEY | CREATION_KEY))) => {
            let millis = options.integer(&[key])?.unwrap_or_default();
            match if key == CREATION_KEY { history.first_after_one_before(millis)? } else { None } {
                Some(snapshot) => View::of(Some(snapshot)),
                None => View { created_since: Some(millis), ..View::of(latest.clone()) },
            }
        }
        (_, Some(key)) if TRAVEL_KEYS.contains(&key) => {
            travelled = Some(travel(&history, options, key, zone)?);
            View::of(travelled.clone())
        }
        (_, Some(key)) => incremental::resolve(&history, options, key, zone)?,
    };
    Ok(Resolved { latest, travelled, view })
}

/// The id that stands, in another branch, for a commit made at `millis`.
pub(crate) fn id_at(folder: &Folder, millis: i64) -> Result<i64> {
    Ok(History::new(folder, folder.latest()?).at_or_before(millis)?.map_or(1, |snapshot| snapshot.id))
}

/// The scan mode, and the one option that chooses what is read.
fn chosen(options: &Options) -> Result<(Mode, Option<&'static str>)> {
    let keys = TRAVEL_KEYS.into_iter().chain([FILE_CREATION_KEY, CREATION_KEY]).chain(incremental::KEYS);
    let mut set = keys.filter(|key| options.get(key).is_some());
    let key = set.next();
    if let (Some(first), Some(second)) = (key, set.next()) {
        return Err(Error::invalid(format!("the options {first} and {second} cannot both be set")));
    }
    let mode = options.choice(&["scan.mode", "log.scan"], &MODES)?.unwrap_or(Mode::Default);
    match (mode, key) {
        (Mode::Needs(keys), _) if !key.is_some_and(|key| keys.contains(&key)) => {
            Err(Error::invalid(format!("this scan.mode needs the option {}", keys.join(" or "))))
        }
        (Mode::Latest | Mode::Compacted | Mode::LatestDelta, Some(key)) => {
            Err(Error::invalid(format!("the option {key} cannot be set with this scan.mode")))
        }
        _ => Ok((mode, key)),
    }
}

fn travel(history: &History, options: &Options, key: &str, zone: &Zone) -> Result<Snapshot> {
    let text = options.get(key).unwrap_or_default();
    let number = || options.integer(&[key]).map(Option::unwrap_or_default);
    let at_time = |millis| {
        let none = || Error::invalid(format!("no snapshot was committed at or before {key} = {text}"));
        history.at_or_before(millis)?.ok_or_else(none)
    };
    match key {
        "scan.snapshot-id" => history.get(number()?),
        "scan.tag-name" => history.folder.existing_tag(text),
        "scan.timestamp-millis" => at_time(number()?),
        "scan.timestamp" => at_time(parse_time(text, key, zone)?),
        "scan.watermark" => history.at_or_after_watermark(number()?),
        _ => match (history.folder.tag(text)?, text.strip_prefix("watermark-").map(str::parse), text.parse()) {
            (Some(tag), ..) => Ok(tag),
            (_, Some(Ok(watermark)), _) => history.at_or_after_watermark(watermark),
            (_, _, Ok(id)) => history.get(id),
            _ => history.folder.existing_tag(text),
        },
    }
}

fn compacted(history: &History, options: &Options) -> Result<Option<Snapshot>> {
    let every = options.integer(&["full-compaction.delta-commits"])?.unwrap_or(1);
    let is_full = |identifier: i64| identifier == i64::MAX || identifier.checked_rem(every) == Some(0);
    let found = history.last(|s| s.is_kind("COMPACT") && is_full(s.number("commitIdentifier").unwrap_or_default()))?;
    Ok(found.or_else(|| history.latest.clone()))
}

/// The epoch milliseconds of a date and time in `zone`.
fn parse_time(text: &str, key: &str, zone: &Zone) -> Result<i64> {
    let parsed = Literal::parse(text.trim(), &TypeKind::Timestamp(3).into()).ok();
    let wall =
        parsed.and_then(|(Literal::Exact(value) | Literal::JustAbove(value))| value.as_int()).ok_or_else(|| {
            Error::invalid(format!("the option {key} holds {text:?}, not a time such as 2024-01-31 12:00:00"))
        })?;
    Ok(wall.saturating_sub(i64::from(zone.offset_of_wall_clock(wall.div_euclid(1000))) * 1000))
}
