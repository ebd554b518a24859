//! What to read for a merge, and how each output column follows from it.

use std::sync::Arc;

use paimon_scan_error::{Context, Error, Result};
use paimon_scan_resources::Resources;
use paimon_scan_table::options::{ChangelogProducer, SortOrder};
use paimon_scan_table::split::FileMeta;
use paimon_scan_table::split::sections::{key_range, sections};
use paimon_scan_table::types::layout::row_bytes;
use paimon_scan_table::types::{ById, find_field};
use paimon_scan_table::{Field, Options, Release, Schema, Source, WindowCaps, special};

use crate::engine::{Column, Engine, Role};
use crate::inputs::{EngineSettings, Inputs};
use crate::interleaved::Interleaved;
use crate::merged::{Merged, Plan};
use crate::round::Round;
use crate::rules::ReleaseRules;
use crate::run::KeyColumns;
use crate::skipping::{Skipper, Skipping};
use crate::windows::Windows;

/// However wide the rows are, shorter windows would cost more time than their memory is worth.
const LEAST_WINDOW_ROWS: usize = 64;

/// How to merge the files of a primary-key table into some columns. It is cheap to clone.
#[derive(Clone)]
pub struct MergePlan(pub(crate) Arc<Plan>, Runs);

#[derive(Clone, Copy, PartialEq)]
enum Runs {
    Stored,
    Interleaved,
}

impl MergePlan {
    /// Plans for the `wanted` columns: table columns, whose ROWs may be pruned, [`special::sequence_number`] and
    /// [`special::value_kind`]. Results that are retractions are dropped unless `keep_deletes`. Without `lookup_rule`,
    /// levels are ignored whatever the table's options say.
    pub fn new(
        schema: &Schema,
        release: Release,
        wanted: &[Field],
        keep_deletes: bool,
        lookup_rule: bool,
    ) -> Result<Self> {
        let (options, rules) = (&schema.options, ReleaseRules::of(release));
        let mut inputs = Inputs::default();
        schema.key_fields().iter().try_for_each(|key| inputs.add_ordering(key).map(drop))?;
        let keys = inputs.fields.len();
        if keys == 0 {
            return Err(Error::unsupported("the table has no primary key apart from its partition columns"));
        }
        let (sequence_number, kind) = (inputs.add(&special::sequence_number()), inputs.add(&special::value_kind()));
        let mut sequence_fields = Vec::new();
        for name in &options.sequence_fields {
            let field = find_field(&schema.fields, name, true).within(|| "sequence.field")?;
            // A partition column is the same in all the records of a split.
            if !schema.partition_keys.contains(&field.name) {
                sequence_fields.push(inputs.add_ordering(field)?);
            }
        }
        let descending = options.sequence_order.get()? == SortOrder::Descending;
        let engine = Engine::new(schema, wanted, &mut inputs)?;
        let by_level = lookup_rule && !engine.is_first_row() && compacts_by_lookup(options)?;
        let level = by_level.then(|| inputs.add(&special::level()));

        let (mut outputs, mut columns) = (Vec::new(), Vec::new());
        let (in_schema, in_wanted) = (ById::new(&schema.fields), ById::new(wanted));
        for field in wanted {
            let (role, whole) = match field.id {
                special::SEQUENCE_NUMBER_ID => (Role::SequenceNumber, field),
                special::VALUE_KIND_ID => (Role::Kind, field),
                id => {
                    let missing = || Error::invalid(format!("the table has no column {} with id {id}", field.name));
                    let whole = &schema.fields[in_schema.position(id).ok_or_else(missing)?];
                    (engine.role(schema, whole, rules).within(|| format!("column {}", whole.name))?, whole)
                }
            };
            let pruned_twice = in_wanted.positions(field.id).any(|other| wanted[other].data_type != field.data_type);
            let input = inputs.add(if role.looks_inside() || pruned_twice { whole } else { field });
            let output = field.with_type(inputs.fields[input].data_type.clone());
            columns.push(Column { input, layout: output.data_type.layout(), nullable: whole.data_type.nullable, role });
            outputs.push(output);
        }
        let settings =
            EngineSettings { keys, sequence_number, kind, level, sequence_fields, descending, keep_deletes, rules };
        Ok(Self(Arc::new(Plan { inputs: inputs.fields, outputs, columns, engine, settings }), Runs::Stored))
    }

    /// The columns that every run must give. The key comes first, and no id comes twice.
    pub fn inputs(&self) -> &[Field] {
        &self.0.inputs
    }

    /// The wanted columns in their order, but whole where the merge needs the whole value.
    pub fn outputs(&self) -> &[Field] {
        &self.0.outputs
    }

    /// Arranges files into sections that share no key, in key order. A section is its sorted runs, and a run is indexes
    /// into `files`, in the order to read them.
    pub fn sections(&self, files: &[&FileMeta]) -> Result<Vec<Vec<Vec<usize>>>> {
        let range = |file: &&FileMeta| match key_range(file, self.key_fields(), self.0.settings.rules.zeros_are_equal)?
        {
            (min, max) if min > max => {
                Err(Error::invalid(format!("file {}: its least key is above its greatest", file.name)))
            }
            range => Ok(range),
        };
        let ranges = files.iter().map(range).collect::<Result<Vec<_>>>()?;
        Ok(sections(&ranges).into_iter().map(|section| section.runs).collect())
    }

    /// Whether -0.0 and 0.0 are one key.
    pub fn zeros_are_equal(&self) -> bool {
        self.0.settings.rules.zeros_are_equal
    }

    /// `caps` for a merge of several runs, with no more rows than fit. A run's windows count only the columns of its
    /// own files, but a merged row takes room in each column that any file holds, by id, or that is computed.
    pub fn narrowed(&self, caps: WindowCaps, is_held: impl Fn(i32) -> bool) -> WindowCaps {
        let columns = self.0.columns.iter().zip(&self.0.outputs);
        let filled = columns.filter(|(column, field)| column.role.looks_inside() || is_held(field.id));
        let bytes: usize = filled.map(|(column, _)| row_bytes(&column.layout)).sum();
        WindowCaps { rows: caps.rows.min((caps.bytes / (2 * bytes).max(1)).max(LEAST_WINDOW_ROWS)), ..caps }
    }

    /// Merges the runs of one section into rows in key order. Of a single run, no key is read unless it is wanted.
    pub fn merge(
        &self,
        runs: Vec<Box<dyn Source>>,
        caps: WindowCaps,
        resources: &Resources,
    ) -> Result<Box<dyn Source>> {
        let merged = Merged::new(self.0.clone(), self.round(runs, caps, resources));
        Ok(Box::new(Windows::new(Box::new(merged), self.0.outputs.len(), caps, resources)))
    }

    /// As [`Self::merge`], but rows that fail a filter may be left out.
    pub fn merge_skipping(
        &self,
        runs: Vec<Box<dyn Source>>,
        skipping: Skipping,
        caps: WindowCaps,
        resources: &Resources,
    ) -> Box<dyn Source> {
        let mut round = self.round(runs, caps, resources);
        let Skipping { filter, weakest_first, scouts, sift } = skipping;
        round.skipper = Some(Skipper::new(filter, weakest_first, scouts));
        let merged = sift(Box::new(Merged::new(self.0.clone(), round)));
        Box::new(Windows::new(merged, self.0.outputs.len(), caps, resources))
    }

    /// Joins runs into one that has all their records, in the input columns. Merging such runs of neighbours, in their
    /// order and by the plan [for them](Self::for_interleaved_runs), gives the rows of merging the originals.
    pub fn interleave(&self, runs: Vec<Box<dyn Source>>, caps: WindowCaps, resources: &Resources) -> Box<dyn Source> {
        let layouts = self.0.inputs.iter().map(|field| field.data_type.layout()).collect();
        Box::new(Interleaved::new(self.round(runs, caps, resources), layouts, caps))
    }

    /// The same plan, for runs that [`Self::interleave`] made. Their windows may have been joined, but not cut.
    #[must_use]
    pub fn for_interleaved_runs(&self) -> Self {
        Self(self.0.clone(), Runs::Interleaved)
    }

    fn round(&self, runs: Vec<Box<dyn Source>>, caps: WindowCaps, resources: &Resources) -> Round {
        let keys = KeyColumns { fields: self.key_fields().into(), zeros_are_equal: self.zeros_are_equal() };
        let mut round = Round::new(runs, keys, caps, resources);
        round.keys_repeat = self.1 == Runs::Interleaved;
        if self.0.columns.iter().any(Column::folds_large_values) {
            round.pace.start_slowly();
        }
        round
    }

    /// The first of the inputs.
    pub fn key_fields(&self) -> &[Field] {
        &self.0.inputs[..self.0.settings.keys]
    }
}

fn compacts_by_lookup(options: &Options) -> Result<bool> {
    Ok(options.changelog_producer.get()? == ChangelogProducer::Lookup
        || options.deletion_vectors.get()?
        || options.force_lookup.get()?)
}
