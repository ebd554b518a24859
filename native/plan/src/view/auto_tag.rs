//! Tags that Paimon creates once a period, and names after it.

use paimon_scan_error::{Error, Result};
use paimon_scan_table::Options;

use crate::time_format::TimeFormat;
use crate::{Folder, Snapshot};

/// The automatic tag before `name`, and that tag itself; `None` if either is missing.
pub(super) fn ends(folder: &Folder, options: &Options, name: &str) -> Result<Option<(Snapshot, Snapshot)>> {
    let pattern = pattern(options)?;
    let format = TimeFormat::new(pattern)?;
    // The name of a daily tag may go on after a space.
    let time = |name: &str| format.parse(if pattern.ends_with('d') { name.split(' ').next()? } else { name });
    let end_time = time(name)
        .ok_or_else(|| Error::invalid(format!("{name:?} is not the name of an automatic tag, which is {pattern}")))?;
    let names = folder.names("tag")?;
    let earlier = names.iter().filter_map(|name| Some((time(name).filter(|time| *time < end_time)?, name)));
    let Some((_, previous)) = earlier.max() else { return Ok(None) };
    Ok(folder.tag(previous)?.zip(folder.tag(name)?))
}

fn pattern(options: &Options) -> Result<&'static str> {
    if options.get("tag.creation-period-duration").is_some() {
        return Ok("yyyyMMddHHmm");
    }
    let dashed = ("yyyy-MM-dd", "yyyy-MM-dd HH");
    let spellings = [
        ("with_dashes", dashed),
        ("without_dashes", ("yyyyMMdd", "yyyyMMdd HH")),
        ("without_dashes_and_spaces", ("yyyyMMdd", "yyyyMMddHH")),
    ];
    let (daily, hourly) = options.choice(&["tag.period-formatter"], &spellings)?.unwrap_or(dashed);
    let periods = [("daily", daily), ("hourly", hourly), ("two-hours", dashed.1)];
    Ok(options.choice(&["tag.creation-period"], &periods)?.unwrap_or(daily))
}
