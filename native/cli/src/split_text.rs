//! Splits in Base64, as backends log them.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use paimon_scan_table::Split;

/// One split, which may be wrapped over lines, or a split on each line. `None` for anything else, such as a split's own
/// bytes. Either alphabet will do, with or without padding and quotes.
pub fn decode(bytes: &[u8]) -> Option<Vec<Vec<u8>>> {
    let text = std::str::from_utf8(bytes).ok()?.trim_start_matches('\u{feff}');
    let lines: Vec<&str> = text.lines().map(|line| line.trim().trim_matches('"')).filter(|l| !l.is_empty()).collect();
    let split = |text: &str| {
        let standard = text.trim_end_matches('=').replace('-', "+").replace('_', "/");
        STANDARD_NO_PAD.decode(standard).ok().filter(|bytes| Split::decode(bytes).is_ok())
    };
    let each = || lines.iter().map(|line| split(line)).collect::<Option<Vec<_>>>().filter(|all| !all.is_empty());
    each().or_else(|| split(&lines.concat()).map(|whole| vec![whole]))
}
