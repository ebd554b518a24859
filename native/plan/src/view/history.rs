//! Searches among the snapshots of a branch, none of which looks above the one that was the latest at the start.

use std::cmp::Ordering;
use std::ops::RangeInclusive;

use paimon_scan_error::{Error, Result};

use crate::{Folder, Snapshot};

pub(super) struct History<'a> {
    pub folder: &'a Folder,
    pub latest: Option<Snapshot>,
}

impl<'a> History<'a> {
    pub fn new(folder: &'a Folder, latest: Option<Snapshot>) -> Self {
        Self { folder, latest }
    }

    /// The ids that have not expired.
    pub fn ids(&self) -> Result<Option<RangeInclusive<i64>>> {
        let Some(latest) = &self.latest else { return Ok(None) };
        Ok(Some(self.folder.earliest_id()?.map_or(latest.id, |id| id.min(latest.id))..=latest.id))
    }

    pub fn get(&self, id: i64) -> Result<Snapshot> {
        let known = match self.ids()? {
            Some(ids) if ids.contains(&id) => return self.folder.snapshot(id),
            Some(ids) => format!("snapshots {} to {}", ids.start(), ids.end()),
            None => "none".to_owned(),
        };
        Err(Error::invalid(format!("there is no snapshot {id}; the branch {} has {known}", self.folder.branch.name())))
    }

    pub fn last(&self, test: impl Fn(&Snapshot) -> bool) -> Result<Option<Snapshot>> {
        let snapshots = self.ids()?.into_iter().flatten().rev().map(|id| self.folder.snapshot(id));
        snapshots.into_iter().find(|snapshot| snapshot.as_ref().map_or(true, &test)).transpose()
    }

    /// Among commits of exactly that time, Paimon takes the first that its bisection meets, and so do we.
    pub fn at_or_before(&self, millis: i64) -> Result<Option<Snapshot>> {
        self.bisect(|snapshot| snapshot.time_millis.cmp(&millis))
    }

    /// The successor of the last commit before `millis`.
    pub fn first_after_one_before(&self, millis: i64) -> Result<Option<Snapshot>> {
        let before = self.bisect(|s| if s.time_millis < millis { Ordering::Less } else { Ordering::Greater })?;
        let has_successor = |before: &Snapshot| self.latest.as_ref().is_some_and(|latest| before.id < latest.id);
        before.filter(has_successor).map(|before| self.folder.snapshot(before.id + 1)).transpose()
    }

    pub fn at_or_after_watermark(&self, wanted: i64) -> Result<Snapshot> {
        let none = || Error::invalid(format!("no snapshot has a watermark at or after {wanted}"));
        let ids = self.ids()?.ok_or_else(none)?;
        let (first, watermark) = self.first_with_watermark(ids.clone())?.ok_or_else(none)?;
        if watermark >= wanted {
            return Ok(first);
        }
        let (mut low, mut high, mut found) = (first.id, *ids.end(), None);
        while low <= high {
            let middle = low + (high - low) / 2;
            match self.first_with_watermark((low..=middle).rev())? {
                Some((snapshot, watermark)) if watermark == wanted => return Ok(snapshot),
                Some((snapshot, watermark)) if watermark > wanted => (high, found) = (snapshot.id - 1, Some(snapshot)),
                _ => low = middle + 1,
            }
        }
        found.ok_or_else(none)
    }

    fn first_with_watermark(&self, ids: impl Iterator<Item = i64>) -> Result<Option<(Snapshot, i64)>> {
        for id in ids {
            let snapshot = self.folder.snapshot(id)?;
            if let Some(watermark) = snapshot.watermark() {
                return Ok(Some((snapshot, watermark)));
            }
        }
        Ok(None)
    }

    /// A snapshot that compares as equal, or else the last that is less.
    fn bisect(&self, compare: impl Fn(&Snapshot) -> Ordering) -> Result<Option<Snapshot>> {
        let Some((mut low, mut high)) = self.ids()?.map(RangeInclusive::into_inner) else { return Ok(None) };
        let mut found = None;
        while low <= high {
            let middle = self.folder.snapshot(low + (high - low) / 2)?;
            match compare(&middle) {
                Ordering::Equal => return Ok(Some(middle)),
                Ordering::Less => (low, found) = (middle.id + 1, Some(middle)),
                Ordering::Greater => high = middle.id - 1,
            }
        }
        Ok(found)
    }
}
