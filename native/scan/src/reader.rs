//! A parsed descriptor.

use std::sync::Arc;

use arrow::datatypes::SchemaRef;
use paimon_scan_error::{Context, Error, Result};
use paimon_scan_expr::HostRules;
use paimon_scan_io::StorageOptions;
use paimon_scan_table::descriptor::{Columns, Condition, Filter, FilterMode, FineTimestamps, TopN};
use paimon_scan_table::predicate::ColumnRef;
use paimon_scan_table::{Descriptor, Field, Split, special};

use crate::branch::{BranchReader, Counterparts};
use crate::cut::Cuttable;
use crate::dump::dump;
use crate::export::arrow_schema;
use crate::query::Query;
use crate::view::Presentation;
use crate::{Scan, ScanOptions, nanos, tasks};

/// A handle that any number of threads may open scans from.
#[derive(Clone)]
pub struct Reader(Arc<DescribedTable>);

pub(crate) struct DescribedTable {
    pub(crate) descriptor: Descriptor,
    /// As it came, for dumps.
    json: Box<[u8]>,
    pub(crate) rules: HostRules,
    pub(crate) view: Presentation,
    /// The output columns as the host gets them.
    columns: Vec<Field>,
    pub(crate) schema: SchemaRef,
    /// For scans that add no filter.
    pub(crate) queries: Arc<Queries>,
    pub(crate) top_n: Option<TopN>,
    pub(crate) main: BranchReader,
    pub(crate) fallback: Option<(BranchReader, Counterparts)>,
}

/// The query in the table's own types and, for a host that wants every digit of a timestamp, in nanoseconds.
pub(crate) struct Queries {
    pub(crate) declared: Query,
    pub(crate) in_nanos: Option<Query>,
}

impl Queries {
    fn and(
        &self,
        condition: &(Condition, FilterMode),
        columns: &Columns,
        check: impl FnOnce(&Filter) -> Result<()>,
    ) -> Result<Self> {
        let filter = Filter::bind(condition, &self.declared.all, columns)?;
        check(&filter)?;
        let in_nanos =
            self.in_nanos.as_ref().map(|query| Ok(query.and(nanos::bind(query, condition, &filter, columns)?)));
        Ok(Self { in_nanos: in_nanos.transpose()?, declared: self.declared.and(filter) })
    }
}

impl Reader {
    pub fn new(descriptor_json: &[u8]) -> Result<Reader> {
        let descriptor = Descriptor::parse(descriptor_json)?;
        let place = format!("table {}", descriptor.location);
        DescribedTable::new(descriptor, descriptor_json).map(|table| Reader(Arc::new(table))).within(|| place)
    }

    /// The schema of every batch.
    pub fn schema(&self) -> SchemaRef {
        self.0.schema.clone()
    }

    /// The Paimon field behind each column of a batch.
    pub fn columns(&self) -> &[Field] {
        &self.0.columns
    }

    /// Says whether a split can be read: an error of the kind `Unsupported` gives the reason why not. It reads no data
    /// file, only stored schemas that the descriptor lacks.
    pub fn check(&self, split: &[u8], storage: &StorageOptions) -> Result<()> {
        self.open(&[split], storage, ScanOptions::default()).map(drop)
    }

    /// A split as pieces of about `size` stored bytes, or as it is if it is no larger or cannot be cut.
    pub fn cut(&self, split: &[u8], size: u64) -> Result<Vec<Vec<u8>>> {
        tasks::cut(&self.0, split, size)
    }

    /// Splits and pieces in groups for so many threads, which share a budget. Read in order, they give the splits' rows.
    pub fn tasks(&self, splits: &[Vec<u8>], options: &ScanOptions) -> Result<Vec<Vec<Vec<u8>>>> {
        let Some(shares) = tasks::share_out(&self.0, splits, options)? else { return Ok(vec![splits.to_vec()]) };
        Ok(shares.into_iter().map(|share| share.into_iter().map(|(bytes, _)| bytes).collect()).collect())
    }

    /// Checks every split, then reads them as one stream.
    pub fn open(&self, splits: &[impl AsRef<[u8]>], storage: &StorageOptions, options: ScanOptions) -> Result<Scan> {
        let table = &self.0;
        let scan = || {
            if let Some(parent) = &options.dump_folder {
                let folder = dump(parent, &table.json, splits, &options)?;
                tracing::info!(query = options.query_id.as_deref(), "a scan was dumped to {}", folder.display());
            }
            Scan::open(table, splits, storage, &options)
        };
        scan().within(|| table.place())
    }
}

impl DescribedTable {
    fn new(descriptor: Descriptor, json: &[u8]) -> Result<DescribedTable> {
        let rules = HostRules { zone: descriptor.zone.clone(), release: descriptor.release, ..HostRules::default() };
        let main = BranchReader::new(&descriptor.location, &descriptor.branch, &rules, &descriptor.blob_descriptors)?;
        let (view, visible) = Presentation::of(&descriptor)?;
        let hidden = view.hidden_columns(&main.schema)?;
        let mut output = descriptor.columns.resolve(&visible, &hidden)?;
        if descriptor.output.row_kind {
            output.push(special::value_kind());
        }
        let columns: Vec<Field> = output.iter().map(Field::extracted).collect();
        let declared = Query::new(output, [visible, hidden].concat());
        let top_n = descriptor.top_n.as_ref().map(|top| top.bind(&declared.all, &descriptor.columns)).transpose()?;
        let wants_digits = descriptor.output.fine_timestamps == FineTimestamps::Exact && view != Presentation::Metadata;
        let mut queries =
            Queries { in_nanos: wants_digits.then(|| nanos::in_nanos(&declared, &main.schema)).flatten(), declared };
        if let Some(filter) = &descriptor.filter {
            queries = queries.and(filter, &descriptor.columns, |_| Ok(()))?;
        }
        let fallback = descriptor.fallback.as_ref().filter(|_| view != Presentation::Metadata).map(|other| {
            let counterparts = Counterparts::new(&main.schema, &other.schema)?;
            let blob_descriptors: Vec<i32> =
                descriptor.blob_descriptors.iter().map(|id| counterparts.id(*id)).collect();
            Ok((BranchReader::new(&descriptor.location, other, &rules, &blob_descriptors)?, counterparts))
        });
        Ok(DescribedTable {
            schema: arrow_schema(&columns, descriptor.output),
            queries: Arc::new(queries),
            top_n,
            fallback: fallback.transpose()?,
            descriptor,
            json: json.into(),
            rules,
            view,
            columns,
            main,
        })
    }

    pub(crate) fn filtered(&self, queries: &Queries, added: &(Condition, FilterMode)) -> Result<Arc<Queries>> {
        queries.and(added, &self.descriptor.columns, |added| self.check_planned(added)).map(Arc::new)
    }

    /// Under data evolution, Paimon's planner leaves out files that hold no column that the query named.
    fn check_planned(&self, added: &Filter) -> Result<()> {
        let schema = &self.main.schema;
        let is_in_files = |id| schema.field_by_id(id).is_some_and(|f| !schema.partition_keys.contains(&f.name));
        let is_unplanned = |column: &ColumnRef| {
            is_in_files(column.path[0]) && column.positions(&self.queries.declared.needed).is_none()
        };
        if added.mode == FilterMode::Exact
            && self.view != Presentation::Metadata
            && schema.options.data_evolution.get()?
            && added.predicate.leaves().iter().any(|leaf| is_unplanned(&leaf.column))
        {
            return Err(Error::unsupported(
                "under data evolution, a scan's exact filter may test only columns that the descriptor reads or tests",
            ));
        }
        Ok(())
    }

    pub(crate) fn cuttable<'a>(&self, split: &'a Split) -> Option<Cuttable<'a>> {
        Cuttable::new(split, &self.main.schema, self.view.shows_retractions())
    }

    pub(crate) fn place(&self) -> String {
        format!("table {}", self.descriptor.location)
    }
}
