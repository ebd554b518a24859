//! Takes a `DataSplit` out of the framing of Java's `ObjectOutputStream`, in which many engines ship it.
//!
//! The class writes none of its fields, which differ by release, but the bytes of `serialize` in block records.

use paimon_scan_error::{Error, Result};

use crate::wire::Input;

pub(super) const MAGIC: &[u8] = b"\xAC\xED\x00\x05";

const DATA_SPLIT: &str = "org.apache.paimon.table.source.DataSplit";

// The type codes of the Java Object Serialization Specification, section 6.4.
const NULL: u8 = 0x70;
const REFERENCE: u8 = 0x71;
const CLASS: u8 = 0x72;
const OBJECT: u8 = 0x73;
const STRING: u8 = 0x74;
const SHORT_BLOCK: u8 = 0x77;
const END_OF_BLOCKS: u8 = 0x78;
const LONG_BLOCK: u8 = 0x7A;
/// Serializable, with a `writeObject` method.
const WRITES_ITSELF: u8 = 0x03;

/// The bytes of `DataSplit.serialize`. `input` stands after the magic, and is left after the object.
pub(super) fn unframe(input: &mut Input) -> Result<Vec<u8>> {
    skip_class(input)?;
    let mut bytes = Vec::with_capacity(input.rest().len());
    loop {
        let length = match input.u8()? {
            SHORT_BLOCK => input.u8()?.into(),
            LONG_BLOCK => input.length()?,
            END_OF_BLOCKS => return Ok(bytes),
            code => return Err(unexpected(code)),
        };
        bytes.extend_from_slice(input.take(length)?);
    }
}

fn skip_class(input: &mut Input) -> Result<()> {
    let remedy = "pass the bytes of SplitSerializer, or those of ScanPlan";
    if input.array()? != [OBJECT, CLASS] {
        return Err(Error::unsupported(format!("the serialized Java object is no DataSplit; {remedy}")));
    }
    let name = input.utf()?;
    // An engine that shades Paimon puts its own package in front.
    if !name.strip_suffix(DATA_SPLIT).is_some_and(|prefix| prefix.is_empty() || prefix.ends_with('.')) {
        return Err(Error::unsupported(format!("a serialized Java object of the class {name} is not read; {remedy}")));
    }
    let _serial_version = input.i64()?;
    expect(input, WRITES_ITSELF)?;
    for _ in 0..input.array().map(u16::from_be_bytes)? {
        let is_object = matches!(input.u8()?, b'L' | b'[');
        let _field_name = input.utf()?;
        if is_object {
            match input.u8()? {
                STRING => drop(input.utf()?),
                REFERENCE => drop(input.i32()?),
                code => return Err(unexpected(code)),
            }
        }
    }
    // No annotation, and no serializable superclass.
    expect(input, END_OF_BLOCKS)?;
    expect(input, NULL)
}

fn expect(input: &mut Input, wanted: u8) -> Result<()> {
    let code = input.u8()?;
    if code == wanted { Ok(()) } else { Err(unexpected(code)) }
}

fn unexpected(code: u8) -> Error {
    Error::invalid(format!("its Java object framing has the unexpected code {code:#04x}"))
}
