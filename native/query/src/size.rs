//! Sizes as people write them.

use paimon_scan_error::{Error, Result};
use paimon_scan_table::options::Size;

/// Takes Paimon's units, in which `1GB` is `1GiB`, and also a fraction.
pub fn parse_size(text: &str) -> Result<usize> {
    let text = text.trim();
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
    let bytes = number.parse::<f64>().ok().zip(Size::from_text(&format!("1{unit}"))).map(|(n, unit)| n * unit.0 as f64);
    let bytes = bytes.filter(|bytes| (1.0..usize::MAX as f64).contains(bytes));
    bytes.map(|bytes| bytes as usize).ok_or_else(|| Error::invalid("expected a size such as 64MiB"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_may_have_a_fraction_and_any_of_paimons_units() {
        for (text, bytes) in [("1.5GB", 3 << 29), (" 64 MiB", 64 << 20), (".5k", 512), ("100", 100)] {
            assert_eq!(parse_size(text), Ok(bytes), "{text}");
        }
        assert!(["", "0", "0.5", "1,5GB", "1.2.3m", "-1g", "99999999999tb"].iter().all(|t| parse_size(t).is_err()));
    }
}
