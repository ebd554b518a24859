//! Aggregate functions. Each folds one column of a round by running the engine's [`Step`]s over it.
//!
//! A new function is a file here and a line in [`FUNCTIONS`].

mod arithmetic;
mod boolean;
mod by_row;
mod choice;
mod collection;
mod extreme;
mod joined;
mod listagg;
mod sketch;
#[cfg(test)]
mod tests;
mod typed;

use arrow::array::{Array, ArrayRef};
use paimon_scan_error::{Error, Result};
use paimon_scan_resources::Resources;
use paimon_scan_table::options::ColumnOptions;
use paimon_scan_table::types::layout::own_bytes;
use paimon_scan_table::{Field, Options};

pub(crate) use self::choice::Choice;
use self::collection::{collect, merge_map, nested};
use crate::rules::ReleaseRules;

#[derive(Clone, Copy, PartialEq)]
enum Retraction {
    Defined,
    Fails,
}

type Build = fn(&Spec) -> Result<Function>;

const FUNCTIONS: &[(&str, Retraction, Build)] = &[
    ("sum", Retraction::Defined, arithmetic::sum),
    ("product", Retraction::Defined, arithmetic::product),
    ("min", Retraction::Fails, extreme::min),
    ("max", Retraction::Fails, extreme::max),
    ("last_value", Retraction::Defined, |_| Ok(Function::Chosen(Choice::Last))),
    ("last_non_null_value", Retraction::Defined, |_| Ok(Function::Chosen(Choice::LastNonNull))),
    ("first_value", Retraction::Fails, |_| Ok(Function::Chosen(Choice::First))),
    ("first_non_null_value", Retraction::Fails, |_| Ok(Function::Chosen(Choice::FirstNonNull))),
    ("first_not_null_value", Retraction::Fails, |_| Ok(Function::Chosen(Choice::FirstNonNull))),
    ("bool_and", Retraction::Fails, boolean::and),
    ("bool_or", Retraction::Fails, boolean::or),
    ("listagg", Retraction::Fails, listagg::listagg),
    ("collect", Retraction::Defined, collect::collect),
    ("merge_map", Retraction::Defined, merge_map::merge_map),
    ("merge_map_with_keytime", Retraction::Fails, merge_map::with_key_time),
    ("nested_update", Retraction::Defined, nested::update),
    ("nested_partial_update", Retraction::Fails, nested::partial_update),
    ("rbm32", Retraction::Fails, sketch::rbm32),
    ("rbm64", Retraction::Fails, sketch::rbm64),
    ("hll_sketch", Retraction::Fails, sketch::hll_sketch),
    ("theta_sketch", Retraction::Fails, sketch::theta_sketch),
];

/// The computed functions whose result is one of their inputs.
const PICKING: &[&str] = &["min", "max", "bool_and", "bool_or"];

/// What one record does to the value that a row holds, which begins as NULL.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Op {
    Add,
    /// The key's only record: its value stands untouched.
    Alone,
    /// An add that is older in its sequence group. The function's arguments are swapped.
    AddOlder,
    Retract,
    RetractOlder,
    /// The record's value replaces the one held, without the function.
    Restart,
    /// The restart by a retraction that is a key's first record. Functions see it as `Restart`.
    Seed,
    /// The value becomes NULL, without the function.
    Clear,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    pub record: u32,
    pub row: u32,
    pub op: Op,
}

pub(crate) enum Function {
    /// The result is one of the inputs, found without looking at values.
    Chosen(Choice),
    Computed(Box<dyn Compute>),
}

pub(crate) trait Compute: Send + Sync {
    /// The result for each of `rows`, from the `values` of all records.
    fn fold(&self, steps: &[Step], rows: usize, values: &ArrayRef, resources: &Resources) -> Result<ArrayRef>;

    /// The memory that folding takes, results included.
    fn working_bytes(&self, values: &dyn Array) -> usize {
        2 * own_bytes(values)
    }

    /// The memory that a result does not share with its inputs.
    fn result_bytes(&self, result: &dyn Array) -> usize {
        own_bytes(result)
    }
}

/// The function of one column.
pub(crate) struct Aggregate {
    pub function: Function,
    /// Whether each result is NULL or the value of one of its records.
    pub picks_an_input: bool,
    pub ignores_retractions: bool,
    /// The function's name, if it cannot retract.
    pub cannot_retract: Option<&'static str>,
}

/// The name of the function that the options give a column.
pub(crate) fn configured_name<'a>(options: &'a Options, field: &Field) -> Option<&'a str> {
    options.of_column(&field.name).aggregate_function.as_deref().or(options.default_aggregate_function.as_deref())
}

impl Aggregate {
    pub fn new(name: &str, field: &Field, options: &Options, rules: ReleaseRules) -> Result<Self> {
        let Some(&(name, retraction, build)) = FUNCTIONS.iter().find(|(known, ..)| *known == name) else {
            return Err(Error::unsupported(format!("the aggregate function {name:?} is unknown")));
        };
        let spec = Spec { name, field, options: options.of_column(&field.name), rules };
        let function = build(&spec)?;
        Ok(Self {
            picks_an_input: matches!(function, Function::Chosen(_)) || PICKING.contains(&name),
            function,
            ignores_retractions: spec.options.ignore_retract.get()?,
            cannot_retract: (retraction == Retraction::Fails).then_some(name),
        })
    }

    pub fn check_retracts(&self) -> Result<()> {
        let Some(name) = self.cannot_retract else { return Ok(()) };
        Err(Error::data(format!(
            "the aggregate function {name} does not support retraction; set fields.<column>.ignore-retract to pass over them"
        )))
    }
}

impl From<Choice> for Aggregate {
    fn from(choice: Choice) -> Self {
        Self {
            function: Function::Chosen(choice),
            picks_an_input: true,
            ignores_retractions: false,
            cannot_retract: None,
        }
    }
}

/// What a function is built from.
struct Spec<'a> {
    name: &'static str,
    field: &'a Field,
    options: &'a ColumnOptions,
    rules: ReleaseRules,
}

impl Spec<'_> {
    fn wrong_type(&self) -> Error {
        Error::unsupported(format!("the aggregate function {} does not take {}", self.name, self.field.data_type))
    }
}
