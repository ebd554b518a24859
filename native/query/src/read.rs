//! A query of a table as a descriptor, with what remains to be done to the rows of its scan.

use std::sync::Arc;

use arrow::array::RecordBatch;
use arrow::datatypes::{Schema as ArrowSchema, SchemaRef};
use paimon_scan_error::{Context, Error, Result};
use paimon_scan_resources::Resources;
use paimon_scan_scan::{Reader, Scan, ScanOptions};
use paimon_scan_table::descriptor::{Condition, Document, FilterMode, OutputDocument, from_json};
use paimon_scan_table::{Descriptor, Field, SystemTable, special};
use serde_json::json;

use crate::remainder::Stage;
use crate::{Query, Remainder, Storage, changes, columns, sql};

/// It is cheap to clone.
#[derive(Clone)]
pub struct Read {
    parts: Arc<(Document, Remainder)>,
    reader: Reader,
    is_of_changes: bool,
}

/// The batches of some splits.
pub struct Rows {
    scan: Scan,
    stage: Option<Stage>,
}

impl Read {
    /// Lays a query over a descriptor, and checks it. `saved` are its splits, if it was planned earlier.
    pub fn of(mut description: Document, query: &Query, saved: Option<&[Vec<u8>]>) -> Result<Self> {
        let descriptor = Descriptor::new(description.clone())?;
        // Changes are saved as a plan of the log, which must not lose the kinds when its columns are named.
        let may_lose_kinds = match descriptor.system_table {
            Some(SystemTable::AuditLog) => saved.is_some() && query.columns.is_some(),
            other => other.is_none(),
        };
        let is_of_changes = may_lose_kinds && changes::are_read(&descriptor, saved.unwrap_or_default());
        let shows_kinds = is_of_changes && query.row_kind != Some(false);
        if shows_kinds {
            changes::read_the_log(&mut description, &descriptor)?;
        }
        let mut all = Reader::new(&description.bytes())?.columns().to_vec();
        all.retain(|field| field.id != special::VALUE_KIND_ID);
        if let Some(names) = &query.columns {
            description.columns = Some(columns::selectors(names, &all)?);
        }
        if shows_kinds {
            changes::keep_the_kind(&mut description);
        }

        let mut remainder = Remainder::default();
        let typed = query.condition.as_deref().map(|text| {
            let pushed = remainder.take_tests_of_keys(sql::filter(text, &all, &descriptor.zone)?)?;
            from_json::<Condition>(&pushed)
        });
        for added in typed.transpose().within(|| "where")?.into_iter().chain(query.filter.clone()) {
            description.filter = Some(description.filter.take().into_iter().rfold(added, |added, old| old.and(added)));
            description.filter_mode = Some(FilterMode::Exact);
        }
        description.limit = description.limit.into_iter().chain(query.limit).min();
        if let Some(text) = &query.order_by {
            let limit = description.limit.ok_or_else(|| Error::invalid("an order needs a limit"))?;
            let order = sql::order(text, &all).within(|| "order by")?;
            description.top_n = remainder.take_order(order, limit)?;
        }
        if !remainder.is_empty() {
            remainder.limit = description.limit.take();
            let visible = description.columns.take().unwrap_or_else(|| all.iter().map(|f| json!(f.name)).collect());
            description.columns = Some(remainder.selectors().chain(visible).collect());
        }
        if let Some(given) = query.output {
            description.output = Some(laid_over(description.output.unwrap_or_default(), given));
        }
        Ok(Self { is_of_changes, ..Self::new(description, remainder)? })
    }

    /// From the [`description`](Self::description) and the [`remainder`](Self::remainder) of another.
    pub fn new(description: Document, remainder: Remainder) -> Result<Self> {
        let reader = Reader::new(&description.bytes())?;
        let read = Self { parts: Arc::new((description, remainder)), reader, is_of_changes: false };
        read.stage().map(|_| read)
    }

    /// The descriptor. It gives the query's rows only together with the remainder.
    pub fn description(&self) -> &Document {
        &self.parts.0
    }

    pub fn remainder(&self) -> &Remainder {
        &self.parts.1
    }

    /// The descriptor, for a worker that gets nothing else.
    pub fn descriptor(&self) -> Result<&Document> {
        if self.remainder().is_empty() {
            return Ok(self.description());
        }
        Err(Error::unsupported("a descriptor cannot hold an order, or a condition on a map's key; plan without it"))
    }

    /// Of the descriptor alone.
    pub fn reader(&self) -> &Reader {
        &self.reader
    }

    /// Whether it gives changes, whose kinds [`Query::row_kind`] decides on.
    pub fn is_of_changes(&self) -> bool {
        self.is_of_changes
    }

    /// Whether its splits can be read apart, which a limit on them all prevents.
    pub fn is_divisible(&self) -> bool {
        self.description().limit.is_none() && self.remainder().limit.is_none()
    }

    /// The Paimon field behind each column of a batch.
    pub fn columns(&self) -> &[Field] {
        &self.reader.columns()[self.remainder().operands()..]
    }

    pub fn schema(&self) -> SchemaRef {
        Arc::new(ArrowSchema::new(&self.reader.schema().fields()[self.remainder().operands()..]))
    }

    /// The splits, with each of more than `size` stored bytes cut into pieces.
    pub fn cut(&self, splits: &[Vec<u8>], size: usize) -> Result<Vec<Vec<u8>>> {
        Ok(splits.iter().map(|split| self.reader.cut(split, size as u64)).collect::<Result<Vec<_>>>()?.concat())
    }

    pub fn open(&self, splits: &[Vec<u8>], storage: &Storage, options: ScanOptions) -> Result<Rows> {
        let options = ScanOptions { host: options.host.or_else(|| storage.host()), ..options };
        Ok(Rows { stage: self.stage()?, scan: self.reader.open(splits, &storage.options(), options)? })
    }

    fn stage(&self) -> Result<Option<Stage>> {
        let stage =
            || Stage::new(self.remainder(), &Descriptor::new(self.description().clone())?, self.reader.columns());
        (!self.remainder().is_empty()).then(stage).transpose()
    }
}

fn laid_over(saved: OutputDocument, given: OutputDocument) -> OutputDocument {
    OutputDocument {
        strings: given.strings.or(saved.strings),
        timestamps: given.timestamps.or(saved.timestamps),
        decimals: given.decimals.or(saved.decimals),
        maps: given.maps.or(saved.maps),
        row_kind: given.row_kind.or(saved.row_kind),
    }
}

impl Rows {
    /// Cancels the read and gives its metrics.
    pub fn resources(&self) -> &Resources {
        self.scan.resources()
    }

    /// The next batch, which has at least one row; `None` at the end. Do not call it again after a failure.
    pub fn next_batch(&mut self) -> Result<Option<RecordBatch>> {
        match &mut self.stage {
            Some(stage) => stage.next_batch(&mut self.scan),
            None => self.scan.next_batch(),
        }
    }
}
