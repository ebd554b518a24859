//! The folders of partitions.

use paimon_scan_error::{Context, Result};
use paimon_scan_table::{BinaryRow, Schema};

use crate::{HostRules, text};

/// A partition's folder below the table's data folder, such as `dt=19000/city=a%2Fb`. It has no slash at either end,
/// and is empty for a table without partitions.
pub fn partition_path(schema: &Schema, partition: &BinaryRow, rules: &HostRules) -> Result<String> {
    let fields = schema.partition_fields();
    if fields.is_empty() {
        return Ok(String::new());
    }
    let legacy = schema.options.legacy_partition_names.get()?;
    let default_name = &schema.options.default_partition_name;
    let folders = fields.iter().zip(partition.values(&fields)?).map(|(field, value)| {
        let name =
            if legacy { text::internal(&value, &field.data_type) } else { text::of(&value, &field.data_type, rules) };
        let name = name.within(|| format!("the folder of partition column {}", field.name))?;
        let name = if value.is_null() || text::is_blank(&name) { default_name } else { &name };
        Ok(format!("{}={}", escape(&field.name), escape(name)))
    });
    Ok(folders.collect::<Result<Vec<_>>>()?.join("/"))
}

fn escape(name: &str) -> String {
    let is_special = |c: char| c.is_ascii_control() || "\"#%'*/:=?\\{}[]^".contains(c);
    name.chars().map(|c| if is_special(c) { format!("%{:02X}", c as u8) } else { c.into() }).collect()
}
