//! The command line's grammar and help.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};
use paimon_scan_error::Error;
use paimon_scan_query::{Query, in_home, parse_size, split_list};

const EXAMPLES: &str = "Examples:
  paimon-scan read warehouse/shop.db/orders --limit 10
  paimon-scan read 'warehouse/shop.db/orders$snapshots'
  paimon-scan count shop.orders --catalog uri=https://catalog.example.com --warehouse lake
  paimon-scan schema s3://lake/shop.db/orders
  paimon-scan explain warehouse/shop.db/orders --where \"day = DATE '2025-01-31'\"";

const READ_EXAMPLES: &str = "Examples:
  paimon-scan read shop.db/orders --columns id,address.city --where \"total > 99.50 AND status <> 'open'\"
  paimon-scan read shop.db/orders --tag month-end --threads 4 --output orders.parquet
  paimon-scan read shop.orders --warehouse s3://lake --order-by 'total DESC' --limit 10
  paimon-scan read shop.db/orders --option incremental-between=3,7 --format jsonl
  paimon-scan read s3://lake/shop.db/orders --storage s3.endpoint=http://localhost:9000 --limit 10";

const COUNT_EXAMPLES: &str = "Examples:
  paimon-scan count shop.db/orders --where \"props['source'] = 'web'\"
  paimon-scan count shop.orders --warehouse s3://lake --tag month-end";

const PLAN_EXAMPLES: &str = "Examples:
  paimon-scan plan shop.db/orders --snapshot 7 --output orders-plan
  paimon-scan read orders-plan
  paimon-scan read orders-plan/descriptor.json --split orders-plan/split-1-of-4.bin";

const SCHEMA_EXAMPLES: &str = "Examples:
  paimon-scan schema shop.db/orders --snapshot 7
  paimon-scan schema 'shop.db/orders$files' --json";

const EXPLAIN_EXAMPLES: &str = "Examples:
  paimon-scan explain shop.db/orders --where 'id = 42'
  paimon-scan explain orders-plan";

/// Reads Apache Paimon tables from a folder, an object store or a REST catalog, with no JVM.
#[derive(Parser)]
#[command(name = "paimon-scan", version, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Print or save the rows of a table, or of a saved plan
    #[command(after_help = READ_EXAMPLES)]
    Read(ReadArgs),
    /// Print the number of rows
    #[command(after_help = COUNT_EXAMPLES)]
    Count {
        #[command(flatten)]
        rows: RowArgs,
        #[command(flatten)]
        work: WorkArgs,
    },
    /// Show a table's columns, keys and options
    #[command(after_help = SCHEMA_EXAMPLES)]
    Schema {
        #[command(flatten)]
        table: TableArgs,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Save a descriptor and splits, for `read` or for the library
    #[command(after_help = PLAN_EXAMPLES)]
    Plan {
        #[command(flatten)]
        query: QueryArgs,
        /// The folder to write into
        #[arg(short, long, value_name = "FOLDER", value_parser = path())]
        output: PathBuf,
        /// Cut larger splits into pieces of about this many stored bytes, such as 8MiB
        #[arg(long, value_name = "SIZE", value_parser = parse_size)]
        split_size: Option<usize>,
    },
    /// Show the splits of a read, what was pruned, and what cannot be read and why
    #[command(after_help = EXPLAIN_EXAMPLES)]
    Explain(QueryArgs),
}

#[derive(Args)]
pub struct TableArgs {
    /// A table's folder or URL, or DATABASE.TABLE in a catalog, with $NAME after it for a system table; or a saved plan
    pub table: String,
    /// The folder or URL that holds the databases, or the warehouse's name in a REST catalog
    #[arg(long, help_heading = "Catalog")]
    pub warehouse: Option<String>,
    /// Set a Paimon catalog option, such as uri=URL for a REST catalog. PAIMON_SCAN_CATALOG_TOKEN gives its token
    #[arg(long, value_name = "KEY=VALUE", help_heading = "Catalog")]
    pub catalog: Vec<String>,
    /// Read this snapshot
    #[arg(long, value_name = "ID", group = "moment", help_heading = "Version")]
    pub snapshot: Option<u64>,
    /// Read this tag
    #[arg(long, value_name = "NAME", group = "moment", help_heading = "Version")]
    pub tag: Option<String>,
    /// Read the last snapshot at or before a time: '2025-01-31 12:00:00', 2025-01-31T12:00:00Z or epoch milliseconds
    #[arg(long, group = "moment", help_heading = "Version")]
    pub time: Option<String>,
    /// Read this branch
    #[arg(long, value_name = "NAME", help_heading = "Version")]
    pub branch: Option<String>,
    /// Set a Paimon table option, such as incremental-between=3,7
    #[arg(long = "option", value_name = "KEY=VALUE", help_heading = "Settings")]
    pub options: Vec<String>,
    /// Set a storage option, such as s3.endpoint=URL. The AWS_* variables give the defaults
    #[arg(long, value_name = "KEY=VALUE", help_heading = "Settings")]
    pub storage: Vec<String>,
    /// The zone of --time and of times in --where, and the one that Paimon would run in [default: this machine's]
    #[arg(long, value_name = "ZONE", help_heading = "Settings")]
    pub time_zone: Option<String>,
    /// Merge rows by the rules of this Paimon release [default: 2.1]
    #[arg(long, value_name = "VERSION", help_heading = "Settings")]
    pub paimon_version: Option<String>,
    /// The memory that planning may use, and then all reading threads together [default: 1GiB, or a dump's]
    #[arg(long, value_name = "SIZE", value_parser = parse_size, help_heading = "Settings")]
    pub memory: Option<usize>,
}

#[derive(Args)]
pub struct QueryArgs {
    /// The columns to read, such as id,address.city,props['source']
    #[arg(short, long, value_name = "NAMES")]
    pub columns: Option<String>,
    #[command(flatten)]
    pub rows: RowArgs,
}

impl QueryArgs {
    pub fn of_columns(&self) -> Query {
        Query { columns: self.columns.as_deref().map(split_list), ..Query::default() }
    }
}

#[derive(Args)]
pub struct RowArgs {
    /// Keep the rows that pass a SQL condition
    #[arg(short = 'w', long = "where", value_name = "SQL", allow_hyphen_values = true)]
    pub condition: Option<String>,
    /// Stop after this many rows
    #[arg(short = 'n', long, value_name = "ROWS")]
    pub limit: Option<u64>,
    #[command(flatten)]
    pub table: TableArgs,
    /// Take only this split of a saved plan: a file of its bytes or of Base64, or the Base64 itself
    #[arg(long = "split", value_name = "FILE", value_parser = path(), help_heading = "Settings")]
    pub splits: Vec<PathBuf>,
}

#[derive(Args)]
pub struct WorkArgs {
    /// Read on this many threads. The order of rows stays the same [default: this machine's cores]
    #[arg(long, value_name = "COUNT", help_heading = "Settings")]
    pub threads: Option<NonZeroUsize>,
    /// Where merges that exceed --memory spill [default: the system's temporary folder]
    #[arg(long, value_name = "FOLDER", value_parser = path(), help_heading = "Settings")]
    pub spill_folder: Option<PathBuf>,
    /// Show no progress bar
    #[arg(short, long, help_heading = "Settings")]
    pub quiet: bool,
}

#[derive(Args)]
pub struct ReadArgs {
    /// Give the first rows in this order, such as 'total DESC, id'. It needs --limit
    #[arg(long, value_name = "SQL", requires = "limit")]
    pub order_by: Option<String>,
    #[command(flatten)]
    pub query: QueryArgs,
    #[command(flatten)]
    pub work: WorkArgs,
    /// How to write the rows [default: by the extension of --output, else table]
    #[arg(short, long, help_heading = "Output")]
    pub format: Option<Format>,
    /// Write to a file, which appears only when it is complete
    #[arg(short, long, value_name = "FILE", value_parser = path(), help_heading = "Output")]
    pub output: Option<PathBuf>,
    /// In CSV, put ' before text that a spreadsheet would run as a formula [default: true]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(help_heading = "Output")]
    pub escape_formulas: Option<bool>,
    /// In Arrow and Parquet, the type of timestamps finer than microseconds
    #[arg(long, value_parser = ["nanos", "micros", "struct", "exact"], help_heading = "Output")]
    pub timestamps: Option<String>,
    /// In Arrow and Parquet, the type of strings; binary also holds text that is not UTF-8
    #[arg(long, value_parser = ["utf8", "binary"], help_heading = "Output")]
    pub strings: Option<String>,
    /// In Arrow and Parquet, the type of maps; list also holds NULL keys
    #[arg(long, value_parser = ["map", "list"], help_heading = "Output")]
    pub maps: Option<String>,
    /// Put each change's kind in a first column, rowkind [default: true, except for Arrow on standard output]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(help_heading = "Output")]
    pub row_kind: Option<bool>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Table,
    Json,
    #[value(alias = "ndjson")]
    Jsonl,
    Csv,
    Arrow,
    Parquet,
}

impl ReadArgs {
    fn extension(&self) -> Option<String> {
        self.output.as_ref().and_then(|path| path.extension()?.to_str()).map(str::to_ascii_lowercase)
    }

    pub fn format(&self) -> Result<Format, Error> {
        self.format.map(Ok).unwrap_or_else(|| match self.extension().as_deref() {
            Some("json") => Ok(Format::Json),
            Some("jsonl" | "ndjson") => Ok(Format::Jsonl),
            Some("csv") => Ok(Format::Csv),
            Some("arrow" | "arrows" | "feather") => Ok(Format::Arrow),
            Some("parquet" | "pq") => Ok(Format::Parquet),
            None | Some("txt") => Ok(Format::Table),
            Some(other) => Err(Error::invalid(format!(
                "no format is written as .{other}; use .csv, .json, .jsonl, .parquet, .arrow or .txt, or pass --format"
            ))),
        })
    }

    pub fn names_a_file(&self) -> bool {
        self.output.as_ref().is_some_and(|path| path.as_os_str() != "-")
    }

    /// Whether the output's name promises Arrow's file form, and not a stream.
    pub fn names_an_arrow_file(&self) -> bool {
        matches!(self.extension().as_deref(), Some("arrow" | "feather"))
    }
}

/// A path on this machine.
fn path() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().map(|path| in_home(&path))
}
