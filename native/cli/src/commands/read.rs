//! `read`: writes a job's rows in the format that was asked for.

use paimon_scan_error::{Error, Result};
use paimon_scan_query::Query;
use paimon_scan_table::descriptor::{OutputDocument, from_json};
use serde_json::json;

use crate::args::{Format, ReadArgs};
use crate::failure::Outcome;
use crate::job::Job;
use crate::output::{Arrow, ArrowFile, Csv, Destination, Formulas, Json, Jsonl, Parquet, TextTable};
use crate::run::Run;
use crate::warnings::warn;

const MOST_ROW_GROUP_BYTES: usize = 128 << 20;

pub fn read(args: &ReadArgs) -> Outcome {
    let format = args.format()?;
    let is_text = !matches!(format, Format::Arrow | Format::Parquet);
    if args.escape_formulas.is_some() && format != Format::Csv {
        return Err(Error::invalid("--escape-formulas applies only to --format csv").into());
    }
    // The program at the other end of a pipe is promised the columns that it asked for, as in Paimon's own read.
    let row_kind = args.row_kind.unwrap_or(format != Format::Arrow || args.names_a_file());
    let query = Query {
        order_by: args.order_by.clone(),
        row_kind: Some(row_kind),
        output: Some(layout(args, is_text)?),
        ..args.query.of_columns()
    };
    let job = Job::new(&args.query.rows, query)?;
    let read = job.plan.read.clone();
    match (args.row_kind, read.is_of_changes()) {
        (Some(_), false) => {
            return Err(Error::invalid(
                "--row-kind applies only to an incremental read of a primary-key table, and not to its $audit_log",
            )
            .into());
        }
        (None, true) if !row_kind => {
            warn("these rows are changes, and deletes look like other rows or are left out; pass --row-kind");
        }
        _ => {}
    }

    let (destination, stream) = Destination::open(args.output.as_deref())?;
    let on_terminal = destination.is_terminal;
    if on_terminal && !is_text {
        return Err(Error::invalid("Arrow and Parquet are not written to a terminal; use --output or a pipe").into());
    }
    // Rows on a terminal show progress by themselves, and a bar would tear them.
    let run = Run::new(job, &args.query.rows.table, &args.work, !args.work.quiet && !on_terminal)?;
    let (fields, schema) = (read.columns().to_vec(), read.schema());
    let row_group_bytes = MOST_ROW_GROUP_BYTES.min(run.options.memory_bytes / 4);
    let formulas = if args.escape_formulas == Some(false) { Formulas::Keep } else { Formulas::Escape };
    destination.commit(match format {
        Format::Table => run.write(TextTable(fields), stream),
        Format::Json => run.write(Json(fields), stream),
        Format::Jsonl => run.write(Jsonl(fields), stream),
        Format::Csv => run.write(Csv::new(fields, formulas, on_terminal), stream),
        Format::Arrow if args.names_an_arrow_file() => run.write(ArrowFile(schema), stream),
        Format::Arrow => run.write(Arrow(schema), stream),
        Format::Parquet => run.write(Parquet { schema, row_group_bytes }, stream),
    }?)
}

/// The descriptor's `output`. Text is made from the layout that can hold every value.
fn layout(args: &ReadArgs, is_text: bool) -> Result<OutputDocument> {
    from_json(&match is_text {
        true => json!({"strings": "binary", "maps": "list", "timestamps": "exact", "decimals": "decimal128"}),
        false => json!({"strings": args.strings, "maps": args.maps, "timestamps": args.timestamps}),
    })
}
