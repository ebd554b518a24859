//! Opens the table that a name stands for, and plans reads of it.

use std::sync::Arc;

use paimon_scan_error::{Context, Kind, Result};
use paimon_scan_io::{FileIo, Host};
use paimon_scan_plan::Counts;
use paimon_scan_resources::Resources;
use paimon_scan_table::descriptor::Document;
use paimon_scan_table::{Descriptor, Split, SystemTable};

use crate::catalog::{self, Authorization, Served};
use crate::location::instead_of_table;
use crate::{Query, Read, Storage, TableRequest, pruning, read_options, zone};

/// A table at one snapshot. Later commits do not change what it plans.
pub struct QueryTable {
    table: paimon_scan_plan::OpenTable,
    description: Document,
    storage: Storage,
    /// `None` unless a REST catalog holds the table.
    served: Option<Served>,
}

/// All that workers need.
pub struct Plan {
    pub read: Read,
    pub splits: Vec<Vec<u8>>,
    pub storage: Storage,
    /// The one that is read, or the end of a range; `None` for an empty table.
    pub snapshot: Option<i64>,
    pub counts: Counts,
}

impl QueryTable {
    /// `name` is a folder, or with a catalog `database.table`. `$branch_NAME` and a system table's name may follow.
    /// This and every [`plan`](Self::plan) spend the `resources`. A `host` takes the place of a catalog's tokens.
    pub fn open(
        name: &str,
        settings: &TableRequest,
        storage: Storage,
        resources: Resources,
        host: Option<Arc<dyn Host>>,
    ) -> Result<Self> {
        let zone = zone::zone(settings.time_zone.as_deref(), storage.inherits)?;
        let catalog::Found { name, storage, served } =
            catalog::find(name, settings, storage.with_those_of(settings), &resources)?;
        let options = read_options::options(settings, name.branch.as_deref())?;
        let system_table = name.system_table.as_deref().map(str::parse::<SystemTable>).transpose();
        let system_table = system_table.map_err(|error| error.with_kind(Kind::Invalid))?;

        storage.warn_of_profile(&name.location);
        let io = FileIo::with_host(&storage.options(), resources, host.or_else(|| storage.host()));
        io.check(&name.location)?;
        let catalog = served.as_ref().map(|served| -> &dyn paimon_scan_plan::Catalog { served });
        let table = paimon_scan_plan::OpenTable::open_in(catalog, &io, &name.location, &options, &zone);
        let table = table.map_err(|error| match error.kind() {
            Kind::NotFound if served.is_none() => instead_of_table(&io, &name.location).unwrap_or(error),
            _ => error,
        })?;
        read_options::check_in_effect(&options, &table.schema().options)?;
        let description = Document {
            paimon_version: settings.paimon_version.clone(),
            system_table: system_table.map(|table| table.name().into()),
            ..table.descriptor()
        };
        Ok(Self { table, description, storage, served })
    }

    /// The descriptor of a read of all rows and columns.
    pub fn description(&self) -> &Document {
        &self.description
    }

    /// Checks a query and gives its columns, without planning it.
    pub fn read(&self, query: &Query) -> Result<Read> {
        Read::of(self.description.clone(), query, None)
    }

    pub fn plan(&self, query: &Query) -> Result<Plan> {
        let read = self.read(query)?;
        let descriptor = Descriptor::new(read.description().clone())?;
        let (splits, counts) = self.splits(&read, &descriptor).within(|| format!("table {}", descriptor.location))?;
        self.served.iter().try_for_each(Served::check_same_table)?;
        let snapshot = self.table.own().resolved.view.snapshot.as_ref().map(|snapshot| snapshot.id);
        Ok(Plan { read, splits, storage: self.storage.clone(), snapshot, counts })
    }

    fn splits(&self, read: &Read, descriptor: &Descriptor) -> Result<(Vec<Vec<u8>>, Counts)> {
        if let Some(name) = descriptor.system_table.filter(|name| name.is_metadata()) {
            Authorization::check_metadata(&self.table, name)?;
            return Ok((vec![paimon_scan_metadata::plan(&self.table, name)?.encode()?], Counts::default()));
        }
        let rules =
            self.served.as_ref().map(|served| Authorization::ask(served, &self.table, read)).transpose()?.flatten();
        let (filter, is_whole) = pruning::filter(descriptor);
        let plan = self.table.plan(&paimon_scan_plan::Query {
            filter: rules.as_ref().map(|rules| rules.safe_part(&filter)).unwrap_or(filter),
            limit: descriptor.limit.filter(|_| is_whole && rules.is_none()),
            read_optimized: descriptor.system_table == Some(SystemTable::ReadOptimized),
            ..Default::default()
        })?;
        let encode = |split: &Split| rules.as_ref().map_or_else(|| split.encode(), |rules| rules.encode(split));
        Ok((plan.splits.iter().map(encode).collect::<Result<_>>()?, plan.counts))
    }
}
