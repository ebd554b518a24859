//! The text of one value. A `Data` error is text that Java calls malformed, which a table may choose to pass over.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use paimon_scan_error::{Error, Result};
use paimon_scan_expr::{Cast, HostRules, scalar_cast};
use paimon_scan_table::{DataType, TypeKind as K, Value};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub struct Scalar {
    kind: K,
    /// From STRING, for the types that the text formats have no rule of their own for.
    cast: Cast,
}

impl Scalar {
    pub fn new(data_type: &DataType, rules: &HostRules) -> Result<Self> {
        if data_type.kind.is_nested() {
            return Err(Error::unsupported(format!("{} is not read from text", data_type.kind)));
        }
        Ok(Self { kind: data_type.kind.clone(), cast: scalar_cast(&K::STRING.into(), data_type, rules)? })
    }

    pub fn is_double(&self) -> bool {
        self.kind == K::Double
    }

    pub fn parse(&self, text: &str) -> Result<Value> {
        let plain = || text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'-' | b'E'));
        let value = match &self.kind {
            K::Char(_) | K::VarChar(_) => Some(Value::text(text)),
            K::Binary(_) | K::VarBinary(_) if text.ends_with('=') && !text.len().is_multiple_of(4) => None,
            K::Binary(_) | K::VarBinary(_) => BASE64.decode(text).ok().map(Value::Bytes),
            K::Boolean => text.to_ascii_lowercase().parse().ok().map(Value::Bool),
            // Java reads the digits of every script, and floats in hexadecimal.
            kind if !text.is_ascii() && text.chars().any(|c| !c.is_ascii() && c.is_numeric())
                || kind.is_float() && text.contains(['p', 'P']) && text.contains(['x', 'X']) =>
            {
                return Err(Error::unsupported(format!(
                    "a {kind} in hexadecimal or in digits outside ASCII is not read"
                )));
            }
            K::TinyInt => text.parse::<i8>().ok().map(|value| Value::Int(value.into())),
            K::SmallInt => text.parse::<i16>().ok().map(|value| Value::Int(value.into())),
            K::Int => text.parse::<i32>().ok().map(|value| Value::Int(value.into())),
            K::BigInt => text.parse().ok().map(Value::Int),
            K::Float if plain() => text.parse::<f32>().ok().map(|value| Value::Float(value.into())),
            K::Double if plain() => text.parse().ok().map(Value::Float),
            _ => return self.cast(text),
        };
        value.ok_or_else(|| {
            Error::data(format!("the text {:?} is not a {}", String::from_iter(text.chars().take(100)), self.kind))
        })
    }

    /// A map's key differs from a value in that a binary one is not Base64.
    pub fn parse_key(&self, text: &str) -> Result<Value> {
        if matches!(self.kind, K::Binary(_) | K::VarBinary(_)) { self.cast(text) } else { self.parse(text) }
    }

    fn cast(&self, text: &str) -> Result<Value> {
        (self.cast)(&Value::text(text))
    }
}
