//! Reads splits one after another, on the calling thread.

use std::collections::VecDeque;
use std::sync::Arc;

use arrow::array::RecordBatch;
use paimon_scan_error::Result;
use paimon_scan_resources::{Counter, Resources};
use paimon_scan_table::Hints;

use crate::export::Batcher;
use crate::opened::{Numbered, Opened, SplitKind, SplitRows};
use crate::stages::Cursor;

pub(crate) struct Sequence {
    opened: Opened,
    waiting: VecDeque<Numbered>,
    /// The splits between the current one and those waiting. They are built early so that their files are fetched ahead.
    ready: VecDeque<Current>,
    current: Option<Current>,
    batcher: Batcher,
    /// The rows that the limit still allows.
    allowed: u64,
}

struct Current {
    cursor: Cursor,
    counts_toward_limit: bool,
    kind: SplitKind,
    /// Until its reading begins.
    split: Option<Numbered>,
}

impl Current {
    fn new(opened: &Opened, split: Numbered) -> Result<Self> {
        let SplitRows { rows, all_match, kind } = opened.rows(&split)?;
        Ok(Self { cursor: Cursor::new(rows), counts_toward_limit: all_match, kind, split: Some(split) })
    }
}

impl Sequence {
    /// Checks every split.
    pub(crate) fn new(opened: Opened, mut splits: VecDeque<Numbered>) -> Result<Self> {
        let current = splits.pop_front().map(|split| Current::new(&opened, split)).transpose()?;
        // The others' pipelines are built only to check them: kept, they would hold memory for every file of the list.
        splits.iter().try_for_each(|split| opened.rows(split).map(drop))?;
        let batcher = Batcher::new(opened.table().schema.clone(), opened.caps, opened.io.resources());
        let allowed = opened.table().descriptor.limit.unwrap_or(u64::MAX);
        Ok(Self { opened, waiting: splits, ready: VecDeque::new(), current, batcher, allowed })
    }

    fn resources(&self) -> &Resources {
        self.opened.io.resources()
    }

    pub(crate) fn next_batch(&mut self) -> Result<Option<RecordBatch>> {
        self.fill()?;
        if self.allowed == 0 {
            self.current = None;
            self.ready.clear();
            self.waiting.clear();
        }
        self.batcher.finish()
    }

    /// Under a limit the next splits may never be read, so the look-ahead grows only with the splits that were needed.
    fn look_ahead(&mut self) -> Result<()> {
        let io = &self.opened.io;
        let is_limited = self.allowed < u64::MAX / 2;
        let most = if is_limited { io.resources().count(Counter::Splits) } else { u64::MAX };
        while (self.current.is_none() && self.ready.is_empty())
            || ((self.ready.len() as u64) < most && io.wants_more_expected(self.ready.len()))
        {
            let Some(split) = self.waiting.pop_front() else { break };
            io.expect_later();
            self.ready.push_back(Current::new(&self.opened, split)?);
        }
        Ok(())
    }

    /// Splits that have not begun are planned again, as if the filters had always been there.
    fn apply_late_filters(&mut self) -> Result<()> {
        let unread = self.current.take_if(|current| current.split.is_some());
        for split in unread.into_iter().chain(self.ready.drain(..)).rev().filter_map(|unread| unread.split) {
            self.waiting.push_front(split);
        }
        if let Some(current) = &mut self.current {
            current.cursor.hint(&Hints { filter: Some(Arc::new(self.opened.late_test(current.kind)?)), floor: None });
        }
        Ok(())
    }

    fn fill(&mut self) -> Result<()> {
        while self.allowed > 0 && !self.batcher.has_enough() {
            self.resources().check_cancelled()?;
            if self.opened.take_late_filters() {
                self.apply_late_filters()?;
            }
            self.look_ahead()?;
            let Some(current) = &mut self.current else {
                let Some(next) = self.ready.pop_front() else { break };
                self.current = Some(next);
                continue;
            };
            current.split = None;
            let available = current.cursor.available()?;
            if available == 0 {
                self.current = None;
                self.resources().add(Counter::Splits, 1);
                continue;
            }
            let allowed = if current.counts_toward_limit { self.allowed } else { u64::MAX };
            match self.batcher.take_from(&mut current.cursor, allowed.min(available as u64) as usize)? {
                0 => break,
                taken if current.counts_toward_limit => self.allowed -= taken as u64,
                _ => {}
            }
        }
        Ok(())
    }
}
