//! The `paimon-scan` binary: reads a table with no JVM.
//!
//! It is a host like any other. `job` turns the arguments into a descriptor and splits, by planning a table with
//! `paimon-scan-query` or by loading a saved plan (`saved`). Each command in `commands` then does one thing with that job.

mod args;
mod commands;
mod failure;
mod job;
mod output;
mod run;
mod saved;
mod secrets;
mod split_text;
mod terminal;
mod warnings;

use std::io::Write;
use std::process::ExitCode;

use args::{Cli, Command};
use clap::Parser;

fn main() -> ExitCode {
    // The library turns the panics that it catches into errors, which are reported once, below.
    std::panic::set_hook(Box::new(|_| {}));
    paimon_scan_query::warnings::install(warnings::warn);
    let command = match Cli::try_parse() {
        Ok(cli) => cli.command,
        Err(error) if error.use_stderr() => {
            // There is nowhere to report a failure of this.
            let _ = write!(std::io::stderr(), "{}", secrets::usage_error(error));
            return ExitCode::from(2);
        }
        Err(help) => help.exit(),
    };
    let outcome = failure::guarded(|| match &command {
        Command::Read(args) => commands::read(args),
        Command::Count { rows, work } => commands::count(rows, work),
        Command::Schema { table, json } => commands::schema(table, *json),
        Command::Plan { query, output, split_size } => commands::plan(query, output, *split_size),
        Command::Explain(query) => commands::explain(query),
    });
    outcome.map_or_else(|failure| failure.report().into(), |()| ExitCode::SUCCESS)
}
