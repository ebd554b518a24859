//! `schema`: a table's columns, keys and options.

use paimon_scan_error::Result;
use paimon_scan_scan::Reader;
use paimon_scan_table::descriptor::Document;
use paimon_scan_table::{Descriptor, Field, SystemTable};
use serde_json::{Value as Json, json};

use crate::args::TableArgs;
use crate::failure::Outcome;
use crate::job::Named;
use crate::terminal::{aligned, is_active, print};

pub fn schema(args: &TableArgs, as_json: bool) -> Outcome {
    let mut description = Named::open(args)?.description().clone();
    (description.columns, description.output) = (None, None);
    let descriptor = Descriptor::new(description.clone())?;
    let (table, columns) = (&descriptor.branch.schema, columns(&description, &descriptor)?);
    let is_plain = descriptor.system_table.is_none();

    if as_json {
        let column = |f: &Field| json!({"name": f.name, "type": f.data_type.to_string(), "comment": f.description});
        let mut schema = json!({"columns": columns.iter().map(column).collect::<Json>()});
        if is_plain {
            schema["primaryKeys"] = json!(table.primary_keys);
            schema["partitionKeys"] = json!(table.partition_keys);
            schema["options"] = table.options.known().map(|(key, value)| (key.as_str(), value.as_str())).collect();
        }
        // What `serde_json` leaves unescaped can only be inside a string.
        let escape = |c: char| if is_active(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() };
        return print(format!("{schema:#}").lines().map(|line| line.chars().map(escape).collect()));
    }

    let row = |f: &Field| [f.name.clone(), f.data_type.to_string(), f.description.clone().unwrap_or_default()];
    let mut lines = aligned(columns.iter().map(row));
    let keys = [("Primary key:", &table.primary_keys), ("Partitioned by:", &table.partition_keys)];
    let keys = keys.into_iter().filter(|(_, names)| !names.is_empty()).map(|(label, names)| (label, names.join(", ")));
    let labels = std::iter::once("Options:").chain(std::iter::repeat(""));
    let options = labels.zip(table.options.known()).map(|(label, (key, value))| (label, format!("{key} = {value}")));
    let facts = aligned(keys.chain(options).map(|(label, text)| [label.to_owned(), text]));
    if is_plain && !facts.is_empty() {
        lines.extend(std::iter::once(String::new()).chain(facts));
    }
    print(lines)
}

/// The declared columns where there are any, since they say more than their Arrow types do.
fn columns(description: &Document, descriptor: &Descriptor) -> Result<Vec<Field>> {
    let table = &descriptor.branch.schema;
    let Some(name) = descriptor.system_table else { return Ok(table.fields.clone()) };
    if let Some(fields) = paimon_scan_metadata::fields(name, descriptor.release) {
        return Ok(fields);
    }
    let declared =
        |field: Field| table.field(&field.name).filter(|_| name != SystemTable::Binlog).cloned().unwrap_or(field);
    Ok(Reader::new(&description.bytes())?.columns().iter().cloned().map(declared).collect())
}
