//! The string and date functions of Paimon's transforms.

use paimon_scan_error::{Error, Result};
use paimon_scan_table::literal::days_from_civil;
use paimon_scan_table::{TypeKind, Value};

use crate::calendar::{self, Civil};
use crate::cast::scalar::check_padding;
use crate::text::chars;

#[derive(Clone, Copy, PartialEq)]
pub enum Parameter {
    Text,
    Integer,
    Date,
}

/// The arguments of one call. Only `CONCAT_WS` sees NULLs, and not as its first.
pub struct Arguments<'a>(pub &'a [Value]);

pub struct Function {
    /// The last repeats, up to `counts.end()` arguments.
    pub parameters: &'static [Parameter],
    pub counts: std::ops::RangeInclusive<usize>,
    pub output: TypeKind,
    pub call: Call,
}

type Call = fn(Arguments) -> Result<Value>;

impl Arguments<'_> {
    fn text(&self, index: usize) -> &[u8] {
        self.0.get(index).and_then(Value::as_bytes).unwrap_or_default()
    }

    fn unicode(&self, index: usize) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(self.text(index))
    }

    fn int(&self, index: usize, absent: i32) -> Result<i32> {
        let value = self.0.get(index).and_then(Value::as_int).unwrap_or(absent.into());
        value.try_into().map_err(|_| Error::data("an argument is out of the range of INT"))
    }
}

/// The function of this name. `variant` is the side of `TRIM` or `PAD`.
pub fn named(name: &str, variant: &str) -> Option<Function> {
    use Parameter::{Date, Integer, Text};
    const MANY: usize = usize::MAX;
    let (parameters, counts, call): (&[Parameter], _, Call) = match (name, variant) {
        ("CONCAT", _) => (&[Text], 0..=MANY, |a| Ok(joined(a.0, b""))),
        ("CONCAT_WS", _) => (&[Text], 2..=MANY, |a| Ok(joined(&a.0[1..], a.text(0)))),
        ("UPPER", _) => (&[Text], 1..=1, |a| Ok(Value::text(a.unicode(0).to_uppercase()))),
        ("LOWER", _) => (&[Text], 1..=1, |a| Ok(Value::text(a.unicode(0).to_lowercase()))),
        ("SUBSTRING", _) => {
            (&[Text, Integer], 2..=3, |a| Ok(Value::Bytes(substring(a.text(0), a.int(1, 0)?, a.int(2, i32::MAX)?))))
        }
        ("TRIM", "BOTH") => (&[Text], 1..=2, |a| Ok(trim(&a, true, true))),
        ("TRIM", "LEADING") => (&[Text], 1..=2, |a| Ok(trim(&a, true, false))),
        ("TRIM", "TRAILING") => (&[Text], 1..=2, |a| Ok(trim(&a, false, true))),
        ("PAD", "LEFT") => (&[Text, Integer, Text], 3..=3, |a| pad(&a, true)),
        ("PAD", "RIGHT") => (&[Text, Integer, Text], 3..=3, |a| pad(&a, false)),
        ("OVERLAY", _) => (&[Text, Text, Integer], 3..=4, overlay),
        ("TRANSLATE", _) => (&[Text], 3..=3, translate),
        ("LENGTH", _) => (&[Text], 1..=1, |a| Ok(Value::Int(chars(a.text(0)).count() as i64))),
        ("BIT_LENGTH", _) => (&[Text], 1..=1, |a| Ok(Value::Int(((a.text(0).len() * 8) as i32).into()))),
        ("DATE_ADD", _) => {
            (&[Date, Integer], 2..=2, |a| Ok(Value::Int(a.int(0, 0)?.wrapping_add(a.int(1, 0)?).into())))
        }
        ("DATE_DIFF", _) => (&[Date], 2..=2, |a| Ok(Value::Int(a.int(0, 0)?.wrapping_sub(a.int(1, 0)?).into()))),
        ("DATE_TRUNC", _) => (&[Date, Text], 2..=2, truncate_date),
        _ => return None,
    };
    let output = match name {
        "LENGTH" | "BIT_LENGTH" | "DATE_DIFF" => TypeKind::Int,
        "DATE_ADD" | "DATE_TRUNC" => TypeKind::Date,
        _ => TypeKind::STRING,
    };
    Some(Function { parameters, counts, output, call })
}

/// The part of a wall clock, in epoch nanoseconds, that has this name.
pub fn date_part(name: &str) -> Option<fn(i128) -> i64> {
    fn day(nanos: i128) -> i64 {
        calendar::split(nanos).0
    }
    fn day_of_year(day: i64) -> i64 {
        day - days_from_civil(Civil::of(day).year, 1, 1)
    }
    // An ISO week belongs to the year of its Thursday.
    fn thursday(nanos: i128) -> i64 {
        day(nanos) - since_monday(day(nanos)) + 3
    }
    Some(match name {
        "YEAR" => |t| Civil::of(day(t)).year,
        "QUARTER" => |t| (Civil::of(day(t)).month + 2) / 3,
        "MONTH" => |t| Civil::of(day(t)).month,
        "DAY" => |t| Civil::of(day(t)).day,
        "HOUR" => |t| calendar::split(t).1 / 3600,
        "MINUTE" => |t| calendar::split(t).1 / 60 % 60,
        "SECOND" => |t| calendar::split(t).1 % 60,
        "WEEKDAY" => |t| since_monday(day(t)),
        "ISO_DAY_OF_WEEK" => |t| since_monday(day(t)) + 1,
        "DAY_OF_WEEK" => |t| since_monday(day(t) + 1) + 1,
        "DAY_OF_YEAR" => |t| day_of_year(day(t)) + 1,
        "WEEK" => |t| day_of_year(thursday(t)) / 7 + 1,
        "YEAR_OF_WEEK" => |t| Civil::of(thursday(t)).year,
        _ => return None,
    })
}

fn since_monday(day: i64) -> i64 {
    (day + 3).rem_euclid(7)
}

fn joined(parts: &[Value], separator: &[u8]) -> Value {
    Value::Bytes(parts.iter().filter_map(Value::as_bytes).collect::<Vec<_>>().join(separator))
}

/// Positions count from 1, or from the end if they are negative.
fn substring(text: &[u8], position: i32, length: i32) -> Vec<u8> {
    let position = i64::from(position);
    let start = if position < 0 { chars(text).count() as i64 + position } else { (position - 1).max(0) };
    chars(text)
        .take((start + i64::from(length)).max(0) as usize)
        .skip(start.max(0) as usize)
        .flatten()
        .copied()
        .collect()
}

fn trim(arguments: &Arguments, leading: bool, trailing: bool) -> Value {
    let unwanted = if arguments.0.len() > 1 { arguments.text(1) } else { b" " };
    let is_kept = |c: &&[u8]| !chars(unwanted).any(|other| other == *c);
    let all: Vec<&[u8]> = chars(arguments.text(0)).collect();
    let start = if leading { all.iter().position(is_kept).unwrap_or(all.len()) } else { 0 };
    let end = if trailing { all.iter().rposition(is_kept).map_or(start, |last| last + 1) } else { all.len() };
    Value::Bytes(all[start..end].concat())
}

fn pad(arguments: &Arguments, left: bool) -> Result<Value> {
    let (text, length) = (arguments.text(0), arguments.int(1, 0)?);
    let missing = check_padding((length.max(0) as usize).saturating_sub(chars(text).count()))?;
    let padding = chars(arguments.text(2)).collect::<Vec<_>>().into_iter().cycle().take(missing).flatten().copied();
    let kept = substring(text, 1, length).into_iter();
    Ok(Value::Bytes(if left { padding.chain(kept).collect() } else { kept.chain(padding).collect() }))
}

fn overlay(arguments: Arguments) -> Result<Value> {
    let (text, replacement, position) = (arguments.text(0), arguments.text(1), arguments.int(2, 0)?);
    let length = Some(arguments.int(3, -1)?).filter(|length| *length >= 0).unwrap_or(chars(replacement).count() as i32);
    let (head, tail) =
        (substring(text, 1, position.wrapping_sub(1)), substring(text, position.wrapping_add(length), i32::MAX));
    Ok(Value::Bytes([&head, replacement, &tail].concat()))
}

fn translate(arguments: Arguments) -> Result<Value> {
    let (from, to) = (arguments.unicode(1), arguments.unicode(2));
    let replaced =
        |c| from.chars().position(|other| other == c).map_or(Some(c), |i| to.chars().nth(i).filter(|c| *c != '\0'));
    Ok(Value::text(arguments.unicode(0).chars().filter_map(replaced).collect::<String>()))
}

fn truncate_date(arguments: Arguments) -> Result<Value> {
    let day = i64::from(arguments.int(0, 0)?);
    let Civil { year, month, .. } = Civil::of(day);
    Ok(Value::Int(match arguments.unicode(1).to_uppercase().as_str() {
        "WEEK" => day - since_monday(day),
        "MON" | "MONTH" | "MM" => days_from_civil(year, month, 1),
        "QUARTER" => days_from_civil(year, (month - 1) / 3 * 3 + 1, 1),
        "YEAR" | "YYYY" | "YY" => days_from_civil(year, 1, 1),
        _ => return Ok(Value::Null),
    }))
}
