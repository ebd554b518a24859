//! The time zone that a JVM would have on this machine.

use std::fs;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use paimon_scan_error::{Error, Result};
use paimon_scan_table::Zone;
use tracing::warn;

const LOCAL_TIME: &str = "/etc/localtime";

/// The one that is named, or else the machine's if it `inherits`, or else UTC.
pub(crate) fn zone(name: Option<&str>, inherits: bool) -> Result<Zone> {
    if let Some(name) = name {
        return Zone::parse(name).map_err(Error::invalid);
    }
    if !inherits {
        return Ok(Zone::default());
    }
    let setting = std::env::var("TZ").unwrap_or_else(|_| LOCAL_TIME.to_owned());
    let setting = setting.trim_start_matches(':');
    Ok(by_name(setting).or_else(|| by_offset(setting)).unwrap_or_default())
}

fn by_name(setting: &str) -> Option<Zone> {
    let linked = fs::read_link(setting).ok().and_then(|target| Some(target.to_str()?.to_owned()));
    let stated = (setting == LOCAL_TIME).then(|| fs::read_to_string("/etc/timezone").ok()).flatten();
    [Some(setting.to_owned()), linked, stated].into_iter().flatten().find_map(|text| {
        let name = text.trim().rsplit("zoneinfo/").next()?.trim_start_matches("posix/");
        // POSIX counts an offset westwards, the reverse of Java.
        let is_posix = ["GMT+", "GMT-", "UTC+", "UTC-"].iter().any(|start| name.starts_with(start));
        Zone::parse(name).ok().filter(|_| !is_posix)
    })
}

/// Like a JVM, takes today's offset of rules that have no name.
fn by_offset(setting: &str) -> Option<Zone> {
    let from_file = || TimeZone::tzif(setting, &fs::read(setting).ok()?).ok();
    let Some(rules) = TimeZone::posix(setting).ok().or_else(from_file) else {
        if !["", LOCAL_TIME].contains(&setting) {
            warn!("TZ={setting} is no time zone, so UTC is used; name the zone");
        }
        return None;
    };
    let seconds = rules.to_offset(Timestamp::now()).seconds();
    let (sign, minutes) = (if seconds < 0 { '-' } else { '+' }, seconds.abs() / 60);
    let name = format!("GMT{sign}{:02}:{:02}", minutes / 60, minutes % 60);
    if rules.following(Timestamp::MIN).next().is_some() {
        warn!("the time zone {setting} has no name, so today's offset {name} is used; name the zone");
    }
    Zone::parse(&name).ok().filter(|_| seconds != 0)
}
