//! Builds tables and sorted runs in memory, and reads them through the merge.

use paimon_scan_error::Result;
use paimon_scan_merge::MergePlan;
use paimon_scan_resources::Resources;
use paimon_scan_table::{Batches, DataType, Field, Release, Schema, Source, Value, WindowCaps, special};

#[derive(Clone, Debug)]
pub struct Record {
    pub values: Vec<Value>,
    pub sequence: i64,
    pub kind: i8,
    pub level: i32,
}

impl Record {
    pub fn new(sequence: i64, kind: i8, values: impl Into<Vec<Value>>) -> Self {
        Self { values: values.into(), sequence, kind, level: 0 }
    }

    pub fn retracts(&self) -> bool {
        matches!(self.kind, special::UPDATE_BEFORE | special::DELETE)
    }

    pub fn get(&self, field: &Field) -> Value {
        match field.id {
            special::SEQUENCE_NUMBER_ID => Value::Int(self.sequence),
            special::VALUE_KIND_ID => Value::Int(self.kind.into()),
            special::LEVEL_ID => Value::Int(self.level.into()),
            id => self.values[id as usize].clone(),
        }
    }
}

pub fn atomic(text: &str) -> DataType {
    DataType::parse_atomic(text).unwrap()
}

/// The first `keys` columns are the primary key, and ids are positions.
pub fn schema(columns: &[(&str, DataType)], keys: usize, options: &[(&str, &str)]) -> Schema {
    Schema {
        id: 0,
        fields: (0..).zip(columns).map(|(id, (name, data_type))| Field::new(id, *name, data_type.clone())).collect(),
        partition_keys: Vec::new(),
        primary_keys: columns[..keys].iter().map(|(name, _)| name.to_string()).collect(),
        options: options.iter().copied().collect(),
    }
}

/// Its windows are slices of whole columns.
pub fn source(records: &[Record], fields: &[Field], mut window_rows: impl FnMut() -> usize) -> Box<dyn Source> {
    let column = |field: &Field| {
        let values: Vec<Value> = records.iter().map(|record| record.get(field)).collect();
        Value::to_array(&values, &field.data_type.layout()).unwrap()
    };
    let columns: Vec<_> = fields.iter().map(column).collect();
    let (mut windows, mut start) = (Vec::new(), 0);
    while start < records.len() {
        let rows = window_rows().min(records.len() - start);
        windows.push((rows, columns.iter().map(|column| column.slice(start, rows)).collect()));
        start += rows;
    }
    Box::new(Batches::new(windows))
}

pub fn caps(rows: usize) -> WindowCaps {
    WindowCaps { rows, ..WindowCaps::default() }
}

pub fn drain(mut source: Box<dyn Source>, fields: &[Field], caps: WindowCaps) -> Result<Vec<Vec<Value>>> {
    let mut all = Vec::new();
    while let Some(rows) = source.advance()? {
        assert!((1..=caps.rows).contains(&rows));
        let mut window = vec![Vec::new(); rows];
        for (index, field) in fields.iter().enumerate() {
            let column = source.column(index)?;
            assert_eq!((column.len(), column.data_type()), (rows, &field.data_type.layout()));
            window.iter_mut().zip(Value::all(&column)?).for_each(|(row, value)| row.push(value));
        }
        all.extend(window);
    }
    Ok(all)
}

/// Every column of the table, with each record in a run of its own.
pub fn read(schema: &Schema, release: Release, records: &[Record]) -> Result<Vec<Vec<Value>>> {
    let plan = MergePlan::new(schema, release, &schema.fields, false, true)?;
    let runs = records.chunks(1).map(|run| source(run, plan.inputs(), || 1)).collect();
    drain(plan.merge(runs, caps(8), &Resources::new(usize::MAX))?, plan.outputs(), caps(8))
}
