//! The Paimon release whose rules a scan follows.

use std::fmt;
use std::str::FromStr;

use paimon_scan_error::{Error, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Release {
    V1_3,
    V1_4,
    V2_0,
    #[default]
    V2_1,
}

impl FromStr for Release {
    type Err = Error;

    /// Takes `2.1`, `2.1.1` or `2.1-SNAPSHOT`.
    fn from_str(text: &str) -> Result<Self> {
        let mut numbers = text.trim().split(['.', '-']).map(str::parse::<u32>);
        let (Some(Ok(major)), Some(Ok(minor))) = (numbers.next(), numbers.next()) else {
            return Err(Error::invalid(format!("{text:?} is not a Paimon release such as 2.1")));
        };
        match (major, minor) {
            (1, 3) => Ok(Self::V1_3),
            (1, 4) => Ok(Self::V1_4),
            (2, 0) => Ok(Self::V2_0),
            (2, 1) => Ok(Self::V2_1),
            _ => {
                Err(Error::unsupported(format!("the read rules of Paimon {text} are unknown; those of 1.3 to 2.1 are")))
            }
        }
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::V1_3 => "1.3",
            Self::V1_4 => "1.4",
            Self::V2_0 => "2.0",
            Self::V2_1 => "2.1",
        })
    }
}
