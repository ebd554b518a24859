//! The row filters and column masks that a catalog attaches to a split.
//!
//! Filters see the stored values, and so does each mask. A rule that cannot be evaluated exactly is a refusal.

mod condition;
mod function;
mod transform;

use std::fmt;
use std::sync::Arc;

use arrow::array::{ArrayRef, BooleanArray};
use arrow::compute::{FilterBuilder, FilterPredicate};
use condition::Conditions;
use paimon_scan_error::{Context, Error, Result};
use paimon_scan_table::{Field, Predicate, Source, wire};
use transform::Transform;

use crate::{Evaluator, HostRules};

/// Parsed rules. Clones share them.
#[derive(Clone)]
pub struct AccessRules(Arc<Parsed>);

struct Parsed {
    /// Its columns are `terms`.
    filter: Evaluator,
    terms: Vec<Transform>,
    /// By the id of the masked column.
    masks: Vec<(i32, Transform)>,
    /// The columns that the rules read.
    inputs: Vec<Field>,
}

/// Rules can quote the very values that they hide.
impl fmt::Debug for AccessRules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AccessRules").finish_non_exhaustive()
    }
}

impl AccessRules {
    /// `masks` pairs column names with transforms, and `fields` are all the table's columns.
    pub fn parse(filters: &[String], masks: &[(String, String)], fields: &[Field], rules: &HostRules) -> Result<Self> {
        let mut conditions = Conditions { fields, rules, terms: Vec::new() };
        let predicates = filters.iter().map(|json| conditions.parse(json)).collect::<Result<_>>();
        let terms = conditions.terms;
        let columns: Vec<Field> = (0..).zip(&terms).map(|(id, term)| Field::new(id, "", term.output.clone())).collect();
        let filter =
            predicates.and_then(|all| Evaluator::new(&Predicate::And(all), &columns)).within(|| "row filter")?;

        let mask = |name: &str, json: &str| {
            let column = transform::column(fields, name)?;
            let mask = Transform::parse(&wire::parse_json(json.as_bytes())?, fields, rules)?;
            Ok((column.id, mask.into_mask_of(column)?))
        };
        let masks = masks.iter().map(|(name, json)| mask(name, json).within(|| format!("the mask of column {name}")));
        let masks: Vec<_> = masks.collect::<Result<_>>()?;

        let transforms = terms.iter().chain(masks.iter().map(|(_, mask)| mask));
        let read: Vec<i32> = transforms.flat_map(Transform::reads).collect();
        let inputs = fields.iter().filter(|field| read.contains(&field.id)).cloned().collect();
        Ok(Self(Arc::new(Parsed { filter, terms, masks, inputs })))
    }

    /// The columns that the source must hold, whole, whatever the query wants.
    pub fn needed_ids(&self) -> Vec<i32> {
        self.0.inputs.iter().map(|field| field.id).collect()
    }

    /// The permitted rows of `source`, whose columns are `fields`, with the same columns masked.
    pub fn apply(self, source: Box<dyn Source>, fields: &[Field]) -> Result<Box<dyn Source>> {
        let whole = self.0.inputs.iter().map(|field| (field.id, &field.data_type));
        for (id, data_type) in whole.chain(self.0.masks.iter().map(|(id, mask)| (*id, &mask.output))) {
            if let Some(pruned) = fields.iter().find(|field| field.id == id && field.data_type.kind != data_type.kind) {
                return Err(Error::unsupported(format!("access rules need the whole of column {}", pruned.name)));
            }
        }
        let ids = fields.iter().map(|field| field.id).collect();
        Ok(Box::new(Guarded {
            rules: self.0,
            stored: Stored { source, ids },
            rows: 0,
            kept: None,
            columns: Vec::new(),
        }))
    }
}

struct Stored {
    source: Box<dyn Source>,
    ids: Vec<i32>,
}

impl Stored {
    fn by_id(&mut self, id: i32) -> Result<ArrayRef> {
        let position = self.ids.iter().position(|other| *other == id);
        self.source.column(position.ok_or_else(|| Error::internal(format!("access rules need the column of id {id}")))?)
    }
}

/// The current window, as the columns that the filter tests.
struct Terms<'a> {
    terms: &'a [Transform],
    stored: &'a mut Stored,
    rows: usize,
}

impl Source for Terms<'_> {
    fn advance(&mut self) -> Result<Option<usize>> {
        Ok(None)
    }

    fn column(&mut self, index: usize) -> Result<ArrayRef> {
        self.terms[index].evaluate(self.rows, &mut |id| self.stored.by_id(id))
    }
}

struct Guarded {
    rules: Arc<Parsed>,
    stored: Stored,
    rows: usize,
    /// `None` if the whole window is permitted.
    kept: Option<FilterPredicate>,
    columns: Vec<Option<ArrayRef>>,
}

impl Source for Guarded {
    fn advance(&mut self) -> Result<Option<usize>> {
        self.columns = vec![None; self.stored.ids.len()];
        while let Some(rows) = self.stored.source.advance()? {
            let mut terms = Terms { terms: &self.rules.terms, stored: &mut self.stored, rows };
            let passed = self.rules.filter.select(rows, &mut terms).within(|| "row filter")?;
            self.rows = passed.count_set_bits();
            if self.rows > 0 {
                self.kept = (self.rows < rows).then(|| FilterBuilder::new(&BooleanArray::new(passed, None)).build());
                return Ok(Some(self.rows));
            }
        }
        Ok(None)
    }

    fn column(&mut self, index: usize) -> Result<ArrayRef> {
        let slot = self.columns.get_mut(index).ok_or_else(|| Error::internal(format!("there is no column {index}")))?;
        if let Some(array) = slot {
            return Ok(array.clone());
        }
        let id = self.stored.ids[index];
        let permitted = |array: ArrayRef| match &self.kept {
            Some(kept) => kept.filter(&array).map_err(Error::internal),
            None => Ok(array),
        };
        let array = match self.rules.masks.iter().find(|(masked, _)| *masked == id) {
            Some((_, mask)) => mask.evaluate(self.rows, &mut |id| permitted(self.stored.by_id(id)?))?,
            None => permitted(self.stored.source.column(index)?)?,
        };
        Ok(slot.insert(array).clone())
    }
}
