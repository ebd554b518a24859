//! The table options and the zone that change how a file reads.

use paimon_scan_decode::Request;
use paimon_scan_error::Result;
use paimon_scan_table::{Release, Zone};

use crate::calendar::Calendars;
use crate::proto::Footer;

const PROLEPTIC_GREGORIAN: i32 = 2;

pub struct FileDialect {
    pub host_zone: Zone,
    /// Whether local-zoned timestamps are moved by the host's offset, undoing what a writer in the same zone did.
    pub legacy_local_zoned: bool,
    pub calendars: Calendars,
    pub case_sensitive: bool,
    /// How many levels of the file, from the top, are matched by position whatever their names.
    pub positional_levels: Option<i64>,
}

impl FileDialect {
    pub fn new(request: &Request, footer: &Footer) -> Result<Self> {
        let options = request.options;
        let written_proleptic = match footer.calendar {
            Some(calendar) => calendar == PROLEPTIC_GREGORIAN,
            None => options.orc_proleptic_by_default.get()?,
        };
        let read_proleptic = options.orc_proleptic.get()?;
        // Earlier releases ignore the option, so a table that has it may rely on names.
        let by_position = options.orc_by_position.get()? && request.release >= Release::V2_1;
        Ok(Self {
            host_zone: request.zone.clone(),
            legacy_local_zoned: options.orc_legacy_local_zoned.get()?,
            calendars: Calendars { written_proleptic, read_proleptic },
            case_sensitive: options.case_sensitive.get()?,
            positional_levels: by_position.then(|| options.orc_positional_levels.get()).transpose()?,
        })
    }
}
