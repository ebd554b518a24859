//! The command line of the checks in this crate.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use paimon_scan_stress::{Outcome, damage, fuzz, overlap};

#[derive(Parser)]
enum Command {
    /// Print the names of the fuzz targets
    Targets,
    /// Write the sound inputs of a fuzz target
    Corpus { target: String, folder: PathBuf },
    /// Feed saved inputs to a fuzz target
    Replay { target: String, inputs: Vec<PathBuf> },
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
            fuzz::names().for_each(|name| println!("{name}"));
            Ok(())
        }
        Command::Corpus { target, folder } => corpus(&target, folder),
        Command::Replay { target, inputs } => replay(&target, &inputs),
        Command::Damage { cases, seed } => damage::run(cases, seed),
        Command::Overlap { files, rows, mebibytes } => overlap::written(files, rows, mebibytes << 20),
        Command::Repeat { table, times, mebibytes } => overlap::repeated(&table, times, mebibytes << 20),
        Command::WriteOverlap { folder, files, rows } => overlap::write(&folder, files, rows),
    };
    outcome.map_err(|failure| eprintln!("FAILED: {failure}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

// A target may change the working folder, so paths are used up before it is made.

fn corpus(target: &str, folder: PathBuf) -> Outcome {
    let folder = std::path::absolute(folder)?;
    fuzz::Parser::named(target)?.write_corpus(&folder)
}

fn replay(target: &str, paths: &[PathBuf]) -> Outcome {
    let inputs = paths.iter().map(std::fs::read).collect::<Result<Vec<_>, _>>()?;
    let parser = fuzz::Parser::named(target)?;
    for (path, input) in paths.iter().zip(inputs) {
        parser.feed(&input).map_err(|fault| format!("{}: {fault}", path.display()))?;
    }
    Ok(())
}
