//! Which commits a read sees: from the options of time travel and incremental reads to a [`SnapshotChoice`].

mod auto_tag;
mod history;
mod incremental;

use history::History;
use paimon_scan_error::{Error, Result};
use paimon_scan_table::literal::Literal;
use paimon_scan_table::options::{Commits, Travel};
use paimon_scan_table::{Options, TypeKind, Zone};

use crate::{Folder, Latest, Snapshot};

/// What is read of one branch. It names no "latest", so it means the same whenever it is read.
#[derive(Clone, Debug, Default)]
pub struct SnapshotChoice {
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
    pub view: SnapshotChoice,
}

impl SnapshotChoice {
    pub fn of(snapshot: Option<Snapshot>) -> Self {
        Self { snapshot, ..Self::default() }
    }
}

/// Looks up the branch's latest snapshot once, and resolves every option against it.
pub(crate) fn resolve(folder: &Folder, newest: &Latest, options: &Options, zone: &Zone) -> Result<Resolved> {
    let history = History::new(folder, newest.find(folder)?);
    let latest = history.latest.clone();
    let mut travelled = None;
    let since = |millis| SnapshotChoice { created_since: Some(millis), ..SnapshotChoice::of(latest.clone()) };
    let view = match options.commits()? {
        Commits::Latest => SnapshotChoice::of(latest.clone()),
        Commits::Compacted => SnapshotChoice::of(compacted(&history, options)?),
        Commits::LatestDelta => {
            let incremental = latest.as_ref().map(|latest| Incremental::Delta { after: latest.id - 1 });
            SnapshotChoice { incremental, ..SnapshotChoice::of(latest.clone()) }
        }
        Commits::FilesSince(millis) => since(millis),
        Commits::CreatedSince(millis) => match history.first_after_one_before(millis)? {
            None => since(millis),
            first => SnapshotChoice::of(first),
        },
        Commits::Travel(to) => {
            travelled = Some(travel(&history, to, zone)?);
            SnapshotChoice::of(travelled.clone())
        }
        Commits::Between(start, end) => incremental::between(&history, options, &start, &end)?,
        Commits::BetweenTimes(start, end) => incremental::between_times(&history, options, &start, &end, zone)?,
        Commits::ToAutoTag(name) => incremental::to_auto_tag(folder, options, &name)?,
    };
    // A tag names its snapshot without the history.
    if let (Latest::Snapshot(_), Some(chosen)) = (newest, &view.snapshot)
        && latest.as_ref().is_none_or(|latest| chosen.id > latest.id)
    {
        return Err(Error::invalid(format!("the catalog has not published snapshot {}", chosen.id)));
    }
    Ok(Resolved { latest, travelled, view })
}

/// The id that stands, in another branch, for a commit made at `millis`.
pub(crate) fn id_at(folder: &Folder, newest: &Latest, millis: i64) -> Result<i64> {
    Ok(History::new(folder, newest.find(folder)?).at_or_before(millis)?.map_or(1, |snapshot| snapshot.id))
}

fn travel(history: &History, to: Travel, zone: &Zone) -> Result<Snapshot> {
    let at_time = |millis, asked: String| {
        let none = || Error::invalid(format!("no snapshot was committed at or before {asked}"));
        history.at_or_before(millis)?.ok_or_else(none)
    };
    match to {
        Travel::Snapshot(id) => history.get(id),
        Travel::Tag(name) => history.folder.existing_tag(&name),
        Travel::Millis(millis) => at_time(millis, format!("scan.timestamp-millis = {millis}")),
        Travel::Time(text) => at_time(parse_time(&text, "scan.timestamp", zone)?, format!("scan.timestamp = {text}")),
        Travel::Watermark(watermark) => history.at_or_after_watermark(watermark),
        Travel::Version(text) => {
            match (history.folder.tag(&text)?, text.strip_prefix("watermark-").map(str::parse), text.parse()) {
                (Some(tag), ..) => Ok(tag),
                (_, Some(Ok(watermark)), _) => history.at_or_after_watermark(watermark),
                (_, _, Ok(id)) => history.get(id),
                _ => history.folder.existing_tag(&text),
            }
        }
    }
}

fn compacted(history: &History, options: &Options) -> Result<Option<Snapshot>> {
    let every = options.full_compaction_commits.get()?;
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
