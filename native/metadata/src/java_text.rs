//! Text that system tables take from Java's own classes: Jackson's JSON, `Duration`, and the order of maps.

use serde_json::Value as Json;

/// As Jackson prints with no spaces.
pub(crate) fn flat_json(json: &Json) -> String {
    write_json(json, None)
}

/// As Jackson's default pretty printer prints: objects over several lines, arrays on one.
pub(crate) fn pretty_json(json: &Json) -> String {
    write_json(json, Some(0))
}

fn write_json(json: &Json, depth: Option<usize>) -> String {
    let line = |depth: Option<usize>| depth.map_or_else(String::new, |depth| format!("\n{}", "  ".repeat(depth)));
    let space = if depth.is_some() { " " } else { "" };
    match json {
        Json::String(text) => quoted(text),
        Json::Array(items) if items.is_empty() => format!("[{space}]"),
        Json::Object(entries) if entries.is_empty() => format!("{{{space}}}"),
        Json::Array(items) => {
            let items: Vec<_> = items.iter().map(|item| format!("{space}{}", write_json(item, depth))).collect();
            format!("[{}{space}]", items.join(","))
        }
        Json::Object(entries) => {
            let inner = depth.map(|depth| depth + 1);
            let entry = |(key, value): (&String, _)| {
                format!("{}{}{space}:{space}{}", line(inner), quoted(key), write_json(value, inner))
            };
            format!("{{{}{}}}", entries.iter().map(entry).collect::<Vec<_>>().join(","), line(depth))
        }
        other => other.to_string(),
    }
}

fn quoted(text: &str) -> String {
    let mut out = String::from('"');
    for letter in text.chars() {
        match "\"\\\x08\t\n\x0C\r".find(letter) {
            Some(index) => out.extend(['\\', char::from(b"\"\\btnfr"[index])]),
            None if letter < ' ' => out.push_str(&format!("\\u{:04X}", u32::from(letter))),
            None => out.push(letter),
        }
    }
    out + "\""
}

/// Sorts entries, given in the order in which they were put, into the order of a new `HashMap`.
pub(crate) fn sort_as_hash_map<T>(entries: &mut [(String, T)]) {
    let slots = (entries.len() * 4).div_ceil(3).next_power_of_two().max(16) as u32;
    entries.sort_by_cached_key(|(key, _)| {
        let hash = key.encode_utf16().fold(0u32, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into()));
        (hash ^ hash >> 16) & (slots - 1)
    });
}

/// As a `TreeMap` of strings orders its keys.
pub(crate) fn string_order(a: &str, b: &str) -> std::cmp::Ordering {
    a.encode_utf16().cmp(b.encode_utf16())
}

/// `PT36H0.5S`, for a duration that is not negative.
pub(crate) fn duration(seconds: u64, nanos: u32) -> String {
    let mut text = "PT".to_owned();
    for (count, unit) in [(seconds / 3600, 'H'), (seconds / 60 % 60, 'M')].into_iter().filter(|(count, _)| *count > 0) {
        text += &format!("{count}{unit}");
    }
    if text == "PT" || (seconds % 60, nanos) != (0, 0) {
        text += format!("{}.{nanos:09}", seconds % 60).trim_end_matches('0').trim_end_matches('.');
        text.push('S');
    }
    text
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn json_has_jacksons_spaces_and_escapes() {
        let value = json!({"a": {"b": [1, "\u{1f}\n\"é"], "c": {}}});
        assert_eq!(flat_json(&value), r#"{"a":{"b":[1,"\u001F\n\"é"],"c":{}}}"#);
        assert_eq!(
            pretty_json(&value),
            "{\n  \"a\" : {\n    \"b\" : [ 1, \"\\u001F\\n\\\"é\" ],\n    \"c\" : { }\n  }\n}"
        );
    }

    #[test]
    fn durations_print_as_in_java() {
        let texts =
            [(0, 0), (10, 0), (86_400, 0), (3_660, 500_000_000)].map(|(seconds, nanos)| duration(seconds, nanos));
        assert_eq!(texts, ["PT0S", "PT10S", "PT24H", "PT1H1M0.5S"]);
    }

    #[test]
    fn keys_that_share_a_slot_keep_their_order() {
        let mut entries = ["q", "b", "a", "p"].map(|key| (key.to_owned(), ()));
        sort_as_hash_map(&mut entries);
        assert_eq!(entries.map(|(key, ())| key), ["p", "q", "a", "b"]);
    }
}
