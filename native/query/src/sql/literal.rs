//! What a quoted literal of a condition means for its column.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use paimon_scan_table::{TypeKind as K, Zone};

/// Whether text that is said to be of the SQL type `stated` means the same in the column's type.
pub(super) fn keeps_meaning(stated: &str, text: &str, column: &K) -> bool {
    match stated.to_ascii_uppercase().as_str() {
        "DATE" => *column == K::Date || (column.timestamp_precision().is_some() && !text.contains(':')),
        "TIME" => matches!(column, K::Time(_)),
        "TIMESTAMP" | "DATETIME" | "TIMESTAMP_NTZ" | "TIMESTAMP WITHOUT TIME ZONE" => {
            column.timestamp_precision().is_some()
        }
        "TIMESTAMPTZ" | "TIMESTAMP_LTZ" | "TIMESTAMP WITH TIME ZONE" => matches!(column, K::TimestampLtz(_)),
        "FLOAT" | "REAL" => *column == K::Float,
        "DOUBLE" | "DOUBLE PRECISION" => *column == K::Double,
        "TINYINT" | "SMALLINT" | "INT" | "INTEGER" | "BIGINT" => column.is_integer() && text.parse::<i64>().is_ok(),
        "DECIMAL" | "NUMERIC" => matches!(column, K::Decimal { .. }),
        "STRING" | "VARCHAR" | "TEXT" => column.is_string(),
        "BOOLEAN" => *column == K::Boolean,
        _ => false,
    }
}

/// A wall clock in `zone` as the instant that a descriptor takes. `None` for text that has an offset or is no time.
pub(super) fn instant(text: &str, zone: &Zone) -> Option<String> {
    let wall: DateTime = text.parse().ok().filter(|_| text.parse::<Timestamp>().is_err())?;
    let seconds = wall.duration_since(DateTime::constant(1970, 1, 1, 0, 0, 0, 0)).as_secs();
    let offset = Offset::from_seconds(zone.offset_of_wall_clock(seconds)).ok()?;
    Some(format!("{}Z", wall.checked_sub(offset.duration_since(Offset::UTC)).ok()?))
}
