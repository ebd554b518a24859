//! Checks that take a process of their own, because they measure it: fuzzing, damaged files, and merges far beyond the
//! budget. `docs/robustness.md` and `docs/memory.md` give the commands; the tests run each briefly.

mod damage;
mod fuzz;
mod mutate;
mod overlap;
mod process;
mod tables;
mod targets;
mod trial;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

/// A check that failed, or could not be set up.
type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

#[derive(Parser)]
enum Command {
    /// Print the names of the fuzz targets
    Targets,
    /// Feed mutated inputs to one parser, until either limit is reached
    Fuzz {
        target: String,
        /// Of CPU time
        #[arg(long, default_value_t = 600)]
        seconds: u32,
        #[arg(long, default_value_t = u64::MAX)]
        runs: u64,
        #[arg(long, default_value_t = 1)]
        seed: u64,
        /// Where to save the inputs that fail
        #[arg(long, default_value = "target/findings")]
        findings: PathBuf,
    },
    /// Run the saved inputs of a folder again
    Replay { findings: PathBuf },
    /// Read tables after truncating a file, or flipping one of its bytes
    Damage {
        cases: usize,
        #[arg(long, default_value_t = 1)]
        seed: u64,
    },
    /// Write overlapping files, and merge them within a budget
    Overlap {
        files: i64,
        rows: i64,
        #[arg(long, default_value_t = 64)]
        mebibytes: usize,
    },
    /// Merge a deduplicate table within a budget, with each of its files listed several times
    Repeat {
        table: String,
        times: usize,
        #[arg(long, default_value_t = 64)]
        mebibytes: usize,
    },
    #[command(hide = true)]
    WriteOverlap { folder: PathBuf, files: i64, rows: i64 },
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Targets => {
            targets::ALL.iter().for_each(|(name, _)| println!("{name}"));
            Ok(())
        }
        Command::Fuzz { target, seconds, runs, seed, findings } => fuzz::fuzz(&target, seconds, runs, seed, &findings),
        Command::Replay { findings } => fuzz::replay(&findings),
        Command::Damage { cases, seed } => damage::run(cases, seed),
        Command::Overlap { files, rows, mebibytes } => overlap::written(files, rows, mebibytes << 20),
        Command::Repeat { table, times, mebibytes } => overlap::repeated(&table, times, mebibytes << 20),
        Command::WriteOverlap { folder, files, rows } => overlap::write(&folder, files, rows),
    };
    outcome.map_err(|failure| eprintln!("FAILED: {failure}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
