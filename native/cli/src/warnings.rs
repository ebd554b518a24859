//! What the user should know of a command that succeeds, on standard error.

use std::fmt;
use std::io::{self, Write};

use crate::secrets::without_secrets;
use crate::terminal::printable;

pub fn warn(text: impl fmt::Display) {
    // There is nowhere to report a failure of this.
    let _ = writeln!(io::stderr(), "paimon-scan: warning: {}", printable(&without_secrets(&text.to_string())));
}
