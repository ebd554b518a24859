//! A JSON object from the host, whose every key must be understood.

use paimon_scan_error::{Context, Error, Result};
use serde_json::{Map, Value as Json};

use crate::types::near_match;

/// A key whose value is `null` counts as absent. Errors never repeat a value, which could be a secret.
pub struct Object<'a> {
    entries: &'a Map<String, Json>,
    asked: Vec<&'static str>,
}

impl<'a> Object<'a> {
    pub fn new(json: &'a Json) -> Result<Self> {
        let entries = json.as_object().ok_or_else(|| Error::invalid("a JSON object is expected"))?;
        Ok(Self { entries, asked: Vec::new() })
    }

    pub fn json(&mut self, key: &'static str) -> Option<&'a Json> {
        self.asked.push(key);
        self.entries.get(key).filter(|json| !json.is_null())
    }

    pub fn text(&mut self, key: &'static str) -> Result<Option<&'a str>> {
        self.typed(key, "a string", Json::as_str)
    }

    pub fn flag(&mut self, key: &'static str) -> Result<Option<bool>> {
        self.typed(key, "true or false", Json::as_bool)
    }

    pub fn count(&mut self, key: &'static str) -> Result<Option<u64>> {
        self.typed(key, "a whole number, 0 or more", Json::as_u64)
    }

    pub fn array(&mut self, key: &'static str) -> Result<Option<&'a [Json]>> {
        self.typed(key, "an array", |json| json.as_array().map(Vec::as_slice))
    }

    /// One of `choices`; the first is the default.
    pub fn choice<T: Copy>(&mut self, key: &'static str, choices: &[(&str, T)]) -> Result<T> {
        let word = self.text(key)?;
        choices.iter().find(|(name, _)| word.is_none_or(|word| word == *name)).map(|(_, choice)| *choice).ok_or_else(
            || {
                let names: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
                Error::unsupported(format!("{key:?} must be one of {}", names.join(", ")))
            },
        )
    }

    pub fn nested<T>(&mut self, key: &'static str, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        let whole = |json| {
            let mut inner = Self::new(json)?;
            let value = parse(&mut inner)?;
            inner.finish().map(|()| value)
        };
        self.json(key).map(whole).transpose().within(|| format!("{key:?}"))
    }

    pub fn required<T>(
        &mut self,
        key: &'static str,
        get: impl FnOnce(&mut Self, &'static str) -> Result<Option<T>>,
    ) -> Result<T> {
        get(self, key)?.ok_or_else(|| Error::invalid(format!("{key:?} is missing")))
    }

    /// Refuses any key that nobody asked for.
    pub fn finish(self) -> Result<()> {
        match self.entries.keys().find(|key| !self.asked.contains(&key.as_str())) {
            Some(key) => Err(Error::unsupported(format!("the key {key:?} is unknown{}", near_match(key, self.asked)))),
            None => Ok(()),
        }
    }

    fn typed<T>(
        &mut self,
        key: &'static str,
        what: &str,
        get: impl FnOnce(&'a Json) -> Option<T>,
    ) -> Result<Option<T>> {
        self.json(key)
            .map(|json| get(json).ok_or_else(|| Error::invalid(format!("{key:?} must be {what}"))))
            .transpose()
    }
}
