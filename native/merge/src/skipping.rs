//! Keeps records out of a merge by a filter on its rows. Only two ways of doing so cannot bring an old version back:
//!
//! - The *weakest* run, whose records lose to those of all others, is filtered like an append table. A record of it
//!   is either the key's row or of no effect. When it ends, the next weakest takes its place.
//! - All runs seek past the keys of which no record passes, as the `scouts` tell.

use std::cmp::Ordering;
use std::sync::Arc;

use paimon_scan_error::Result;
use paimon_scan_resources::{Counter, Resources};
use paimon_scan_table::{Hints, Predicate, Source};

use crate::run::{Key, KeyColumns, Run, Stretch};
use crate::scouts::Scouts;

/// What a merge may use to read less. It passes filters to its runs as [hints](paimon_scan_table::Source::hint).
pub struct Skipping {
    /// Rows that fail it may be left out.
    pub filter: Arc<Predicate>,
    /// As [`MergePlan::weakest_first`](crate::MergePlan::weakest_first) gives.
    pub weakest_first: Vec<usize>,
    pub scouts: Option<Scouts>,
    /// Wraps the rounds in a stage that [keeps](Source::keep) their passing rows.
    pub sift: Stage,
}

type Stage = Box<dyn FnOnce(Box<dyn Source>) -> Box<dyn Source> + Send>;

pub(crate) struct Skipper {
    /// The filter that the merge began with, and that together with the latest hint.
    own_filter: Arc<Predicate>,
    filter: Arc<Predicate>,
    weakest_first: Vec<usize>,
    /// The number of the run that has been given the filter.
    thinned: Option<usize>,
    scouts: Option<Scouts>,
    /// Whether no row of the last round passed.
    pub was_barren: bool,
}

impl Skipper {
    pub fn new(filter: Arc<Predicate>, weakest_first: Vec<usize>, scouts: Option<Scouts>) -> Self {
        Self { own_filter: filter.clone(), filter, weakest_first, thinned: None, scouts, was_barren: false }
    }

    pub fn hint(&mut self, hints: &Hints, runs: &mut [Run], columns: &KeyColumns) {
        let Some(late) = &hints.filter else { return };
        self.filter = Arc::new(Predicate::all([&self.own_filter, late].map(|part| (**part).clone())));
        let is_key = |id| columns.fields.iter().any(|key| key.id == id && !key.data_type.kind.is_float());
        let of_keys = Arc::new(late.restricted_to(is_key));
        for run in runs {
            if self.thinned == Some(run.number) {
                run.thin(&self.filter);
            } else if !of_keys.is_true() {
                run.thin(&of_keys);
            }
        }
    }

    /// Moves the runs on from the round that had the `stretches`. It removes those that end.
    pub fn skip(
        &mut self,
        runs: &mut Vec<Run>,
        stretches: &[Stretch],
        columns: &KeyColumns,
        resources: &Resources,
    ) -> Result<()> {
        if self.filter.is_true() {
            return Ok(());
        }
        self.scouts.take_if(|_| runs.len() < 2 || resources.is_crowded());
        let was_barren = std::mem::take(&mut self.was_barren);
        let is_due = self.scouts.as_mut().is_some_and(|scouts| scouts.are_due(was_barren));
        let ends =
            stretches.iter().filter(|_| is_due).map(|stretch| runs[stretch.run].key(stretch.rows.end - 1, columns));
        let last_key = ends.collect::<Result<Vec<_>>>()?.into_iter().max_by(Key::compare);
        let thinned = self.thin_weakest(runs)?;
        if is_due && runs.len() > 1 {
            self.seek(runs, thinned, last_key.as_ref(), columns, resources)?;
        }
        Ok(())
    }

    /// Returns the place of the weakest run, which then has rows. The only run that is left beats none either.
    fn thin_weakest(&mut self, runs: &mut Vec<Run>) -> Result<Option<usize>> {
        loop {
            let place_of = |number: &usize| runs.iter().position(|run| run.number == *number);
            let Some(place) = (if runs.len() == 1 { Some(0) } else { self.weakest_first.iter().find_map(place_of) })
            else {
                return Ok(None);
            };
            let run = &mut runs[place];
            if self.thinned.replace(run.number) != Some(run.number) {
                run.thin(&self.filter);
            }
            run.refill()?;
            if run.remaining() > 0 {
                return Ok(Some(place));
            }
            runs.remove(place);
        }
    }

    /// A thinned run is its own scout.
    fn seek(
        &mut self,
        runs: &mut Vec<Run>,
        thinned: Option<usize>,
        last_key: Option<&Key>,
        columns: &KeyColumns,
        resources: &Resources,
    ) -> Result<()> {
        let Some(scouts) = &mut self.scouts else { return Ok(()) };
        let others: Vec<usize> = runs.iter().map(|run| run.number).filter(|run| Some(*run) != self.thinned).collect();
        // A scout meets values that the merge might never read. A fault that matters will be met again.
        let Ok(scouted) = scouts.next_key(&others, last_key, columns, resources) else {
            self.scouts = None;
            return Ok(());
        };
        let own = thinned.map(|place| &mut runs[place]).map(|run| run.key(run.position, columns)).transpose()?;
        let Some(key) = scouted.into_iter().chain(own).min_by(Key::compare) else {
            runs.clear();
            return Ok(());
        };
        let (before, mut windows) = (resources.count(Counter::RowsSoughtPast), 0);
        for run in runs.iter_mut().filter(|run| others.contains(&run.number)) {
            resources.add(Counter::RowsSoughtPast, run.seek(&key, Ordering::Less, columns)? as u64);
            windows += run.rows as u64;
        }
        runs.retain(|run| run.remaining() > 0);
        scouts.note_outcome(resources.count(Counter::RowsSoughtPast) - before > windows);
        Ok(())
    }
}
