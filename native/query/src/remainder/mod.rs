//! What a descriptor cannot say: a test of a map's key, and an order. Both are done on the scan's batches, whose first
//! columns are the *operands* that they need.

mod best;
mod operand;

use arrow::array::{BooleanArray, RecordBatch};
use arrow::compute::filter_record_batch;
use best::Best;
use paimon_scan_error::{Error, Result};
use paimon_scan_expr::Evaluator;
use paimon_scan_scan::Scan;
use paimon_scan_table::descriptor::{Condition, TopNDocument, from_json};
use paimon_scan_table::{Batches, Descriptor, Field, Source};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::path::Path;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Remainder {
    operands: Vec<Path>,
    /// It names each operand by its text.
    filter: Option<Condition>,
    order: Vec<Order<usize>>,
    /// Of the rows that pass the filter.
    pub(crate) limit: Option<u64>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct Order<T> {
    pub column: T,
    pub descending: bool,
    pub nulls_first: bool,
}

impl<T> Order<T> {
    fn by<U>(&self, column: U) -> Order<U> {
        Order { column, descending: self.descending, nulls_first: self.nulls_first }
    }
}

fn tests_a_key(filter: &Json) -> bool {
    filter["column"].is_object() || filter["args"].as_array().is_some_and(|args| args.iter().any(tests_a_key))
}

impl Remainder {
    pub fn is_empty(&self) -> bool {
        self.operands.is_empty()
    }

    pub(crate) fn operands(&self) -> usize {
        self.operands.len()
    }

    pub(crate) fn selectors(&self) -> impl Iterator<Item = Json> {
        self.operands.iter().map(Path::selector)
    }

    /// Keeps the conjuncts that test a key, and returns the others.
    pub(crate) fn take_tests_of_keys(&mut self, filter: Json) -> Result<Json> {
        if !tests_a_key(&filter) {
            return Ok(filter);
        }
        let conjuncts = filter["args"].as_array().filter(|_| filter["op"] == "and").cloned();
        let (own, others): (Vec<_>, Vec<_>) = conjuncts.unwrap_or(vec![filter]).into_iter().partition(tests_a_key);
        let mut own = json!({"op": "and", "args": own});
        self.name_operands(&mut own)?;
        self.filter = Some(from_json(&own)?);
        Ok(json!({"op": "and", "args": others}))
    }

    fn name_operands(&mut self, filter: &mut Json) -> Result<()> {
        if let Some(column) = filter.get_mut("column") {
            let path = Path::of_filter(column)?;
            *column = json!(path.to_string());
            self.operand(path);
        }
        let args = filter.get_mut("args").and_then(Json::as_array_mut);
        args.into_iter().flatten().try_for_each(|arg| self.name_operands(arg))
    }

    /// Keeps an order, and returns what lets the scan pass over rows that cannot be among the best.
    pub(crate) fn take_order(&mut self, order: Vec<Order<Path>>, limit: u64) -> Result<Option<TopNDocument>> {
        self.order = order.iter().map(|key| key.by(self.operand(key.column.clone()))).collect();
        let Some(first) = order.first().filter(|first| first.column.depth() == 0 && self.filter.is_none()) else {
            return Ok(None);
        };
        // Of the later keys the scan only needs to know that there are some, so that it keeps ties.
        let keys = vec![first.by(first.column.in_filter()); order.len().min(2)];
        from_json(&json!({"orderBy": keys, "limit": limit})).map(Some)
    }

    fn operand(&mut self, path: Path) -> usize {
        self.operands.iter().position(|known| *known == path).unwrap_or_else(|| {
            self.operands.push(path);
            self.operands.len() - 1
        })
    }
}

/// A remainder at work on one scan.
pub(crate) struct Stage {
    /// Each with its depth in its column.
    operands: Vec<(Field, usize)>,
    test: Option<Evaluator>,
    best: Option<Best>,
    rows_left: u64,
}

impl Stage {
    pub(crate) fn new(remainder: &Remainder, descriptor: &Descriptor, columns: &[Field]) -> Result<Self> {
        let count = remainder.operands.len();
        if columns.len() < count || remainder.order.iter().any(|key| key.column >= count) {
            return Err(Error::invalid("the plan lacks a column that its order or its condition needs"));
        }
        let field = |((path, column), id): ((&Path, &Field), i32)| {
            Field::new(id, path.to_string(), operand::data_type(&column.data_type, path.depth()))
        };
        let fields: Vec<Field> = remainder.operands.iter().zip(columns).zip(0..).map(field).collect();
        let test = |filter: &Condition| Evaluator::new(&filter.bind(&fields, &descriptor.columns)?, &fields);
        let rows_left = remainder.limit.unwrap_or(u64::MAX);
        Ok(Self {
            test: remainder.filter.as_ref().map(test).transpose()?,
            best: (!remainder.order.is_empty()).then(|| Best::new(&remainder.order, rows_left)),
            operands: fields.into_iter().zip(remainder.operands.iter().map(Path::depth)).collect(),
            rows_left,
        })
    }

    pub(crate) fn next_batch(&mut self, scan: &mut Scan) -> Result<Option<RecordBatch>> {
        if self.rows_left == 0 {
            return Ok(None);
        }
        let batch = match self.best.take() {
            None => self.next_passing(scan)?,
            Some(mut best) => {
                while !best.is_closed()
                    && let Some(batch) = self.next_passing(scan)?
                {
                    best.add(batch, &self.operands, scan.resources())?;
                }
                self.best.insert(best).next_batch(&self.operands)?
            }
        };
        let Some(batch) = batch else { return Ok(None) };
        let rows = self.rows_left.min(batch.num_rows() as u64);
        self.rows_left -= rows;
        let visible: Vec<usize> = (self.operands.len()..batch.num_columns()).collect();
        batch.slice(0, rows as usize).project(&visible).map(Some).map_err(Error::internal)
    }

    fn next_passing(&self, scan: &mut Scan) -> Result<Option<RecordBatch>> {
        while let Some(batch) = scan.next_batch()? {
            let Some(test) = &self.test else { return Ok(Some(batch)) };
            let mut window = Batches::new([(batch.num_rows(), operand::values(&batch, &self.operands)?)]);
            window.advance()?;
            let passed = BooleanArray::new(test.select(batch.num_rows(), &mut window)?, None);
            if passed.true_count() > 0 {
                return filter_record_batch(&batch, &passed).map(Some).map_err(Error::internal);
            }
        }
        Ok(None)
    }
}
