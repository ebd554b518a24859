//! Prints the median milliseconds, the splits and the files of planning a table again and again, for
//! `benchmarks/planning`. Arguments: `TABLE ROUNDS [COLUMN=VALUE]`.

use std::time::Instant;

use paimon_scan_io::{FileIo, StorageOptions};
use paimon_scan_plan::{OpenTable, Query};
use paimon_scan_resources::Resources;
use paimon_scan_table::literal::Literal;
use paimon_scan_table::predicate::{ColumnRef, Op};
use paimon_scan_table::types::find_field;
use paimon_scan_table::{Options, Predicate, Split, Zone};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [location, rounds, equality @ ..] = &arguments[..] else {
        return Err("give TABLE ROUNDS [COLUMN=VALUE]".into());
    };
    let io = FileIo::new(&StorageOptions::default(), Resources::new(1 << 30));
    let (mut times, mut splits, mut files) = (Vec::new(), 0, 0);
    for _ in 0..rounds.parse::<usize>()?.max(1) {
        let start = Instant::now();
        let table = OpenTable::open(&io, location, &Options::default(), &Zone::default())?;
        let mut query = Query::default();
        if let Some((name, value)) = equality.first().and_then(|text| text.split_once('=')) {
            let field = find_field(&table.schema().fields, name, true)?;
            let literal = Literal::parse(value, &field.data_type)?;
            query.filter = Predicate::leaf(ColumnRef::top_level(field), Op::In, vec![literal])?;
        }
        let plan = table.plan(&query)?;
        times.push(start.elapsed());
        splits = plan.splits.len();
        files = plan.splits.iter().map(|split| if let Split::Data(data) = split { data.files.len() } else { 0 }).sum();
    }
    times.sort();
    println!("{:.1} {splits} {files}", times[times.len() / 2].as_secs_f64() * 1000.0);
    Ok(())
}
