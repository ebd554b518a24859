//! Table options, read as Paimon reads them.

use std::collections::BTreeMap;

use paimon_scan_error::{Error, Result};

/// Each getter takes an option's key followed by its deprecated keys; the first that is set wins.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options(pub BTreeMap<String, String>);

impl<K: Into<String>, V: Into<String>> FromIterator<(K, V)> for Options {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        Self(entries.into_iter().map(|(key, value)| (key.into(), value.into())).collect())
    }
}

impl Options {
    /// The text as stored.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    /// Whether a boolean option that is off by default is on.
    pub fn enabled(&self, key: &str) -> Result<bool> {
        Ok(self.boolean(&[key])?.unwrap_or(false))
    }

    pub fn boolean(&self, keys: &[&str]) -> Result<Option<bool>> {
        self.parsed(keys, "true or false", |text| text.to_ascii_lowercase().parse().ok())
    }

    pub fn integer(&self, keys: &[&str]) -> Result<Option<i64>> {
        self.parsed(keys, "an integer", |text| text.parse().ok())
    }

    /// A size such as `128 mb`.
    pub fn bytes(&self, keys: &[&str]) -> Result<Option<u64>> {
        self.parsed(keys, "a size such as 128 mb", |text| {
            let (digits, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
            let shift = match unit.trim().to_ascii_lowercase().as_str() {
                "" | "b" | "bytes" => 0,
                "k" | "kb" | "kib" | "kibibytes" => 10,
                "m" | "mb" | "mib" | "mebibytes" => 20,
                "g" | "gb" | "gib" | "gibibytes" => 30,
                "t" | "tb" | "tib" | "tebibytes" => 40,
                _ => return None,
            };
            digits.parse::<u64>().ok()?.checked_mul(1 << shift)
        })
    }

    /// One of `choices`, in any letter case. A word that we do not know is a refusal: a later release may define it.
    pub fn choice<T: Copy>(&self, keys: &[&str], choices: &[(&str, T)]) -> Result<Option<T>> {
        let Some((key, text)) = self.first(keys) else { return Ok(None) };
        let found = choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(text));
        found.map(|(_, choice)| Some(*choice)).ok_or_else(|| {
            let words: Vec<&str> = choices.iter().map(|(word, _)| *word).collect();
            Error::unsupported(format!("the option {key} is {text:?}, which is not one of {}", words.join(", ")))
        })
    }

    /// Names that commas separate, without the spaces around them.
    pub fn names(&self, key: &str) -> Vec<&str> {
        self.get(key).into_iter().flat_map(|text| text.split(',')).map(str::trim).filter(|n| !n.is_empty()).collect()
    }

    fn first<'a>(&'a self, keys: &[&'a str]) -> Option<(&'a str, &'a str)> {
        keys.iter().find_map(|key| Some((*key, self.get(key)?.trim())))
    }

    fn parsed<T>(&self, keys: &[&str], expected: &str, parse: impl Fn(&str) -> Option<T>) -> Result<Option<T>> {
        let Some((key, text)) = self.first(keys) else { return Ok(None) };
        parse(text).map(Some).ok_or_else(|| Error::invalid(format!("the option {key} is {text:?}, not {expected}")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_may_have_any_case_spaces_and_units() {
        let options: Options =
            [("old", " TRUE"), ("size", "128 Mb"), ("engine", "First-Row"), ("by", "a, b ,")].into_iter().collect();
        assert_eq!(options.boolean(&["new", "old"]), Ok(Some(true)));
        assert_eq!(options.bytes(&["size"]), Ok(Some(128 << 20)));
        assert_eq!(options.choice(&["engine"], &[("deduplicate", 0), ("first-row", 1)]), Ok(Some(1)));
        assert_eq!(options.names("by"), ["a", "b"]);
        assert_eq!(options.integer(&["absent"]), Ok(None));
    }

    #[test]
    fn a_bad_value_names_its_option() {
        let options: Options = [("flag", "yes"), ("size", "99999999999 tb")].into_iter().collect();
        assert!(options.enabled("flag").unwrap_err().to_string().contains("flag is \"yes\""));
        assert!(options.bytes(&["size"]).is_err());
    }
}
