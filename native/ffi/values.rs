//! Java's strings, arrays and fields as Rust's values, for the JNI entry points and the calls to a host.

use jni::objects::{JByteArray, JObject, JObjectArray, JString};
use jni::strings::JNIStr;
use jni::{Env, jni_sig};
use paimon_scan_scan::StorageOptions;

use crate::guard::Failure;

pub type ByteArrays<'local> = JObjectArray<'local, JByteArray<'local>>;
pub type Strings<'local> = JObjectArray<'local, JString<'local>>;

/// Copies them, since a JVM may hold up its collector while an array is lent, and what we do with one can block.
pub fn byte_arrays(env: &mut Env, arrays: &ByteArrays) -> Result<Vec<Vec<u8>>, Failure> {
    let count = arrays.len(env)?;
    let copy = |index| {
        let array = arrays.get_element(env, index)?;
        let bytes = env.convert_byte_array(&array)?;
        env.delete_local_ref(array);
        Ok(bytes)
    };
    (0..count).map(copy).collect()
}

/// From the result of `Native.keysAndValues`.
pub fn storage_options(env: &mut Env, keys_and_values: &Strings) -> Result<StorageOptions, Failure> {
    let pairs = keys_and_values.len(env)? / 2;
    let mut text = |index| -> Result<String, Failure> {
        let string = keys_and_values.get_element(env, index)?;
        let text = string.try_to_string(env)?;
        env.delete_local_ref(string);
        Ok(text)
    };
    (0..pairs).map(|pair| Ok((text(2 * pair)?, text(2 * pair + 1)?))).collect()
}

/// The text of a `String`; `None` for null.
pub fn string(env: &Env, object: JObject) -> Result<Option<String>, Failure> {
    if object.is_null() {
        return Ok(None);
    }
    let string = env.cast_local::<JString>(object)?;
    let text = string.try_to_string(env)?;
    env.delete_local_ref(string);
    Ok(Some(text))
}

pub fn string_field(env: &mut Env, object: &JObject, name: &JNIStr) -> Result<Option<String>, Failure> {
    let value = env.get_field(object, name, jni_sig!("Ljava/lang/String;"))?.l()?;
    string(env, value)
}

pub fn long_field(env: &mut Env, object: &JObject, name: &JNIStr) -> Result<i64, Failure> {
    Ok(env.get_field(object, name, jni_sig!("J"))?.j()?)
}

pub fn boolean_field(env: &mut Env, object: &JObject, name: &JNIStr) -> Result<bool, Failure> {
    Ok(env.get_field(object, name, jni_sig!("Z"))?.z()?)
}
