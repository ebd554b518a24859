//! A descriptor and its splits, from a table or from a saved plan.

use paimon_scan_error::{Error, Result};
use paimon_scan_io::StorageOptions;
use paimon_scan_plan::Counts;
use paimon_scan_scan::{Reader, ScanOptions};
use paimon_scan_table::Field;
use serde_json::{Map, Value as Json, json};

use crate::args::QueryArgs;
use crate::planning::Opened;
use crate::{columns, environment, saved, sql};

/// A descriptor's JSON.
#[derive(Clone)]
pub struct Description(pub Map<String, Json>);

impl Description {
    pub fn bytes(&self) -> Vec<u8> {
        format!("{:#}\n", Json::Object(self.0.clone())).into_bytes()
    }

    pub fn get(&self, key: &str) -> Option<&Json> {
        self.0.get(key).filter(|value| !value.is_null())
    }

    pub fn limit(&self) -> Option<u64> {
        self.get("limit").and_then(Json::as_u64)
    }

    /// A reader with this `output` layout in place of the descriptor's.
    pub fn reader(&self, output: Json) -> Result<Reader> {
        let mut changed = self.clone();
        changed.0.insert("output".into(), output);
        Reader::new(&changed.bytes())
    }

    /// The columns that a read returns.
    pub fn fields(&self) -> Result<Vec<Field>> {
        Ok(Reader::new(&self.bytes())?.columns().to_vec())
    }

    /// Adds the query's columns, filter and limit, and checks them.
    fn narrow(&mut self, query: &QueryArgs) -> Result<()> {
        let all = self.fields()?;
        if let Some(list) = &query.columns {
            self.0.insert("columns".into(), columns::selectors(list, &all)?);
        }
        if let Some(condition) = &query.condition {
            let added = sql::filter(condition, &all)?;
            let filter = self.get("filter").map_or(added.clone(), |old| json!({"op": "and", "args": [old, added]}));
            self.0.extend([("filter".into(), filter), ("filterMode".into(), "exact".into())]);
        }
        if let Some(limit) = query.limit {
            self.0.insert("limit".into(), self.limit().map_or(limit, |old| old.min(limit)).into());
        }
        self.fields().map(drop)
    }
}

pub struct Job {
    pub description: Description,
    pub splits: Vec<Vec<u8>>,
    pub storage: StorageOptions,
    /// The defaults, unless the plan is a host's dump of a scan.
    pub options: ScanOptions,
    /// What planning did, unless the plan was a saved one.
    pub planning: Option<Planning>,
}

pub struct Planning {
    pub snapshot: Option<i64>,
    pub counts: Counts,
}

impl Job {
    pub fn new(query: &QueryArgs) -> Result<Self> {
        let storage = environment::storage(&query.table)?;
        if let Some(path) = saved::descriptor_path(&query.table.table) {
            let mut description = saved::load_descriptor(&path, &query.table)?;
            // Its planner may have left out files that only other columns or other rows need.
            let is_narrowed = description.get("columns").is_some() || description.get("limit").is_some();
            if is_narrowed && (query.columns.is_some() || query.condition.is_some()) {
                return Err(Error::invalid(
                    "--columns and --where do not apply to a plan that was saved with columns or a limit; plan again",
                ));
            }
            description.narrow(query)?;
            return Ok(Self {
                description,
                splits: saved::load_splits(&path, &query.splits)?,
                storage,
                options: saved::load_options(&path)?,
                planning: None,
            });
        }
        if !query.splits.is_empty() {
            return Err(Error::invalid(format!("--split needs a saved plan, and {} is not one", query.table.table)));
        }
        let mut opened = Opened::new(&query.table, &storage)?;
        opened.description.narrow(query)?;
        let (splits, planning) = opened.plan()?;
        Ok(Self {
            description: opened.description,
            splits,
            storage,
            options: ScanOptions::default(),
            planning: Some(planning),
        })
    }
}
