//! Turns a host's JSON into a serde type, with errors that a host can act on.
//!
//! An unknown key or word is a refusal, since a later version may define it. Any other fault is invalid input, and its
//! error names the key and never repeats the value, which could be a secret.

use std::fmt;

use paimon_scan_error::{Error, Result};
use serde::de::value::{BorrowedStrDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeSeed, Expected, IntoDeserializer, MapAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value as Json;

use crate::types::near_match;

pub fn from_json<'a, T: Deserialize<'a>>(json: &'a Json) -> Result<T> {
    T::deserialize(Input(json)).map_err(|fault| fault.0)
}

/// Refuses a document whose `version` is not `known`, whatever else it holds.
pub fn check_version(json: &Json, known: u64) -> Result<()> {
    match json["version"].as_u64() {
        Some(other) if other != known => {
            Err(Error::unsupported(format!("version {other} is unknown; this library reads {known}")))
        }
        _ => Ok(()),
    }
}

/// For a key whose `null` differs from its absence.
pub fn present<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Json>, D::Error> {
    Json::deserialize(input).map(Some)
}

#[derive(Debug)]
struct Fault(Error);

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Fault {}

impl de::Error for Fault {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self(Error::invalid(message.to_string()))
    }

    fn invalid_type(_: Unexpected, expected: &dyn Expected) -> Self {
        Self::custom(match expected.to_string().as_str() {
            "u64" | "usize" => "it must be a whole number, 0 or more".to_owned(),
            "i32" | "i64" => "it must be a whole number in range".to_owned(),
            "a sequence" => "it must be an array".to_owned(),
            other => format!("it must be {other}"),
        })
    }

    fn invalid_value(found: Unexpected, expected: &dyn Expected) -> Self {
        Self::invalid_type(found, expected)
    }

    fn unknown_variant(word: &str, known: &'static [&'static str]) -> Self {
        let hint = near_match(word, known.iter().copied());
        Self(Error::unsupported(format!("it must be one of {}{hint}", known.join(", "))))
    }

    fn unknown_field(key: &str, known: &'static [&'static str]) -> Self {
        Self(Error::unsupported(format!("the key {key:?} is unknown{}", near_match(key, known.iter().copied()))))
    }

    fn missing_field(key: &'static str) -> Self {
        Self::custom(format!("{key:?} is missing"))
    }
}

#[derive(Clone, Copy)]
struct Input<'a>(&'a Json);

impl<'a> IntoDeserializer<'a, Fault> for Input<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'a> Deserializer<'a> for Input<'a> {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.0 {
            Json::Null => visitor.visit_unit(),
            Json::Bool(flag) => visitor.visit_bool(*flag),
            Json::Number(number) => match (number.as_u64(), number.as_i64()) {
                (Some(whole), _) => visitor.visit_u64(whole),
                (_, Some(whole)) => visitor.visit_i64(whole),
                _ => visitor.visit_f64(number.as_f64().unwrap_or_default()),
            },
            Json::String(text) => visitor.visit_borrowed_str(text),
            Json::Array(items) => visitor.visit_seq(SeqDeserializer::new(items.iter().map(Input))),
            Json::Object(entries) => visitor.visit_map(Entries { rest: entries.iter(), current: None }),
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        if self.0.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_struct<V: Visitor<'a>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Fault> {
        self.deserialize_map(visitor)
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        if self.0.is_object() {
            self.deserialize_any(visitor)
        } else {
            Err(de::Error::custom("a JSON object is expected"))
        }
    }

    fn deserialize_enum<V: Visitor<'a>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Fault> {
        let word = self.0.as_str().ok_or_else(|| de::Error::custom("it must be a string"))?;
        visitor.visit_enum(BorrowedStrDeserializer::new(word))
    }

    serde::forward_to_deserialize_any! {
        <W: Visitor<'a>>
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct newtype_struct seq
        tuple tuple_struct identifier ignored_any
    }
}

struct Entries<'a> {
    rest: serde_json::map::Iter<'a>,
    current: Option<(&'a String, &'a Json)>,
}

impl<'a> MapAccess<'a> for Entries<'a> {
    type Error = Fault;

    fn next_key_seed<K: DeserializeSeed<'a>>(&mut self, seed: K) -> Result<Option<K::Value>, Fault> {
        self.current = self.rest.next();
        self.current.map(|(key, _)| seed.deserialize(BorrowedStrDeserializer::new(key))).transpose()
    }

    fn next_value_seed<V: DeserializeSeed<'a>>(&mut self, seed: V) -> Result<V::Value, Fault> {
        let (key, value) = self.current.ok_or_else(|| Fault(Error::internal("a value was read before its key")))?;
        seed.deserialize(Input(value)).map_err(|fault| match value {
            Json::Null => de::Error::custom(format!("{key:?} is missing")),
            _ => Fault(fault.0.within(format_args!("{key:?}"))),
        })
    }
}
