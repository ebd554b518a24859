//! A descriptor and its splits, from a table or from a saved plan.

use std::collections::BTreeMap;
use std::path::PathBuf;

use paimon_scan_error::{Error, Result};
use paimon_scan_query::{Plan, Query, QueryTable, Read, Storage, TableRequest};
use paimon_scan_resources::Resources;
use paimon_scan_scan::ScanOptions;
use paimon_scan_table::descriptor::Document;

use crate::args::{RowArgs, TableArgs};
use crate::saved;

/// What the first argument names.
pub enum Named {
    Table(Box<QueryTable>),
    Saved { path: PathBuf, description: Box<Document>, storage: Storage },
}

impl Named {
    pub fn open(args: &TableArgs) -> Result<Self> {
        let (settings, storage) = (settings(args)?, Storage::of_user(pairs(&args.storage, "--storage")?)?);
        let Some(path) = saved::descriptor_path(&args.table) else {
            let resources = Resources::new(args.memory.unwrap_or(ScanOptions::default().memory_bytes));
            return Ok(Self::Table(QueryTable::open(&args.table, &settings, storage, resources, None)?.into()));
        };
        if !settings.is_default() {
            return Err(Error::invalid(
                "a saved plan fixes its catalog, snapshot, branch, options, zone and release; plan again",
            ));
        }
        let (description, storage) = (saved::load_descriptor(&path)?, storage.with_those_of(&settings));
        storage.warn_of_profile(&description.location);
        Ok(Self::Saved { path, description: description.into(), storage })
    }

    pub fn description(&self) -> &Document {
        match self {
            Self::Table(table) => table.description(),
            Self::Saved { description, .. } => description,
        }
    }
}

fn settings(args: &TableArgs) -> Result<TableRequest> {
    Ok(TableRequest {
        warehouse: args.warehouse.clone(),
        catalog: pairs(&args.catalog, "--catalog")?,
        options: pairs(&args.options, "--option")?,
        snapshot: args.snapshot,
        tag: args.tag.clone(),
        time: args.time.clone(),
        branch: args.branch.clone(),
        time_zone: args.time_zone.clone(),
        paimon_version: args.paimon_version.clone(),
    })
}

/// No value is repeated in an error, since it may be a secret.
fn pairs(texts: &[String], flag: &str) -> Result<BTreeMap<String, String>> {
    let mut pairs = BTreeMap::new();
    for (number, text) in (1..).zip(texts) {
        let Some((key, value)) = text.split_once('=').filter(|(key, _)| !key.trim().is_empty()) else {
            return Err(Error::invalid(format!("{flag} number {number} is not of the form KEY=VALUE")));
        };
        if pairs.insert(key.trim().to_owned(), value.to_owned()).is_some_and(|earlier| earlier != value) {
            return Err(Error::invalid(format!("{flag} gives {:?} twice, with different values", key.trim())));
        }
    }
    Ok(pairs)
}

pub struct Job {
    pub plan: Plan,
    /// The defaults, unless the plan is a host's dump of a scan.
    pub options: ScanOptions,
    /// A saved plan does not say which snapshot it reads, or what was pruned.
    pub is_saved: bool,
}

impl Job {
    /// `query` holds what the command adds to the arguments that all commands share.
    pub fn new(args: &RowArgs, query: Query) -> Result<Self> {
        let query = Query { condition: args.condition.clone(), limit: args.limit, ..query };
        let (path, description, storage) = match Named::open(&args.table)? {
            Named::Table(table) if args.splits.is_empty() => {
                return Ok(Self { plan: table.plan(&query)?, options: ScanOptions::default(), is_saved: false });
            }
            Named::Table(_) => {
                return Err(Error::invalid(format!("--split needs a saved plan, and {} is not one", args.table.table)));
            }
            Named::Saved { path, description, storage } => (path, description, storage),
        };
        // Its planner may have left out files that only other columns or other rows need.
        let is_narrowed = description.columns.is_some() || description.limit.is_some();
        let names_columns = query.columns.as_ref().is_some_and(|names| !names.is_empty());
        if is_narrowed && (names_columns || query.condition.is_some() || query.order_by.is_some()) {
            return Err(Error::invalid(
                "--columns, --where and --order-by do not apply to a plan that was saved with columns or a limit; \
                 plan again",
            ));
        }
        let splits = saved::load_splits(&path, &args.splits)?;
        let read = Read::of(*description, &query, Some(&splits))?;
        let plan = Plan { read, splits, storage, snapshot: None, counts: Default::default() };
        Ok(Self { plan, options: saved::load_options(&path)?, is_saved: true })
    }
}
