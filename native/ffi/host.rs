//! A scan's calls to its Java host, through the static methods of `dev.paimonscan.internal.HostCalls`.
//!
//! They are made only inside a native method, on its thread. Java finds the host, so no reference is kept here.

use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use jni::objects::{JByteArray, JClass, JObject, JObjectArray};
use jni::strings::JNIStr;
use jni::sys::{jint, jlong};
use jni::{Env, JValue, JavaVM, jni_sig, jni_str};
use paimon_scan_error::{Error, Kind, Result};
use paimon_scan_scan::{ByteRange, Credentials, Entry, FileAccess, Host};

use crate::guard::Failure;
use crate::values::{self, Strings, boolean_field, long_field, string_field};

/// The constants of `ScanHost.FileAccess`.
const ACCESSES: [(&JNIStr, FileAccess); 3] = [
    (jni_str!("AS_FALLBACK"), FileAccess::AsFallback),
    (jni_str!("ALWAYS"), FileAccess::Always),
    (jni_str!("NEVER"), FileAccess::Never),
];

/// What a host's exceptions mean. Any other is a failure of its store.
const EXCEPTIONS: [(&JNIStr, Kind); 4] = [
    (jni_str!("java/io/FileNotFoundException"), Kind::NotFound),
    (jni_str!("java/nio/file/NoSuchFileException"), Kind::NotFound),
    (jni_str!("java/nio/file/AccessDeniedException"), Kind::Denied),
    (jni_str!("java/lang/UnsupportedOperationException"), Kind::Unsupported),
];

/// No call holds more JNI references at a time.
const REFERENCES: usize = 16;

struct JavaHost {
    vm: JavaVM,
    access: FileAccess,
}

/// `access` is the host's `ScanHost.FileAccess`, or null if the scan has no host.
pub fn of_java(env: &mut Env, access: &JObject) -> Result<Option<Arc<dyn Host>>, Failure> {
    if access.is_null() {
        return Ok(None);
    }
    let class = env.get_object_class(access)?;
    for (name, meaning) in ACCESSES {
        let constant = env.get_static_field(&class, name, jni_sig!("Ldev/paimonscan/ScanHost$FileAccess;"))?.l()?;
        if env.is_same_object(access, constant)? {
            return Ok(Some(Arc::new(JavaHost { vm: env.get_java_vm()?, access: meaning })));
        }
    }
    Err(Error::internal("the host's kind of file access is unknown").into())
}

impl JavaHost {
    /// Runs `call` with the class `HostCalls`, and turns an exception of the host into an error.
    fn ask<T>(&self, call: impl FnOnce(&mut Env, &JClass) -> Result<T, Failure>) -> Result<T> {
        let exchange = |env: &mut Env| {
            let calls = env.find_class(jni_str!("dev/paimonscan/internal/HostCalls"))?;
            call(env, &calls).or_else(|failure| Err(take_exception(env, &calls)?.map_or(failure, Failure)))
        };
        // The scan may go on after a failure, so none may stay pending, such as an `OutOfMemoryError`.
        let cleared = |env: &mut Env| exchange(env).inspect_err(|_| env.exception_clear());
        self.vm.with_local_frame(REFERENCES, cleared).map_err(|failure| failure.0)
    }
}

fn take_exception(env: &mut Env, calls: &JClass) -> Result<Option<Error>, Failure> {
    let Some(thrown) = env.exception_occurred() else { return Ok(None) };
    env.exception_clear();
    let signature = jni_sig!("(Ljava/lang/Throwable;)Ljava/lang/String;");
    let text = env.call_static_method(calls, jni_str!("failed"), signature, &[JValue::Object(&thrown)])?.l()?;
    let message = format!("the host failed: {}", values::string(env, text)?.unwrap_or_default());
    for (name, kind) in EXCEPTIONS {
        let class = env.find_class(name)?;
        if env.is_instance_of(&thrown, class)? {
            return Ok(Some(Error::new(kind, message)));
        }
    }
    Ok(Some(Error::new(Kind::Io, message)))
}

fn size(answer: jlong) -> Result<u64> {
    answer.try_into().map_err(|_| Error::invalid(format!("the host answered {answer} for a size")))
}

impl Host for JavaHost {
    fn file_access(&self) -> FileAccess {
        self.access
    }

    fn credentials(&self, path: &str, refused: bool) -> Result<Option<Credentials>> {
        self.ask(|env, calls| {
            let path = env.new_string(path)?;
            let signature = jni_sig!("(Ljava/lang/String;Z)Ldev/paimonscan/ScanHost$Credentials;");
            let arguments = [JValue::Object(&path), JValue::Bool(refused)];
            let fresh = env.call_static_method(calls, jni_str!("credentials"), signature, &arguments)?.l()?;
            if fresh.is_null() {
                return Ok(None);
            }
            let signature = jni_sig!("(Ldev/paimonscan/ScanHost$Credentials;)[Ljava/lang/String;");
            let options = env.call_static_method(calls, jni_str!("options"), signature, &[JValue::Object(&fresh)])?;
            let options = env.cast_local::<Strings>(options.l()?)?;
            let millis = u64::try_from(long_field(env, &fresh, jni_str!("expiresMillis"))?).ok().filter(|it| *it > 0);
            Ok(Some(Credentials {
                options: values::storage_options(env, &options)?,
                expires: millis.and_then(|millis| UNIX_EPOCH.checked_add(Duration::from_millis(millis))),
            }))
        })
    }

    fn read(&self, ranges: &mut [ByteRange]) -> Result<()> {
        self.ask(|env, calls| {
            let class = env.find_class(jni_str!("dev/paimonscan/ScanHost$Range"))?;
            let asked = env.new_object_array(ranges.len() as jint, &class, JObject::null())?;
            for (index, range) in ranges.iter().enumerate() {
                let java = java_range(env, &class, range)?;
                asked.set_element(env, index, &java)?;
                env.delete_local_ref(java);
            }
            let signature = jni_sig!("([Ldev/paimonscan/ScanHost$Range;)V");
            env.call_static_method(calls, jni_str!("read"), signature, &[JValue::Object(&asked)])?;
            for (index, range) in ranges.iter_mut().enumerate() {
                let java = asked.get_element(env, index)?;
                copy_out(env, &java, range.buffer)?;
                env.delete_local_ref(java);
            }
            Ok(())
        })
    }

    fn note_fallback(&self, reason: &str) {
        let note = |env: &mut Env, calls: &JClass| {
            let reason = env.new_string(reason)?;
            let signature = jni_sig!("(Ljava/lang/String;)V");
            Ok(env.call_static_method(calls, jni_str!("noteFallback"), signature, &[JValue::Object(&reason)])?.v()?)
        };
        // A host that fails to count can still read.
        self.ask(note).ok();
    }

    fn size(&self, path: &str) -> Result<u64> {
        self.ask(|env, calls| {
            let path = env.new_string(path)?;
            let signature = jni_sig!("(Ljava/lang/String;)J");
            Ok(size(env.call_static_method(calls, jni_str!("size"), signature, &[JValue::Object(&path)])?.j()?)?)
        })
    }

    fn list(&self, folder: &str) -> Result<Vec<Entry>> {
        self.ask(|env, calls| {
            let folder = env.new_string(folder)?;
            let signature = jni_sig!("(Ljava/lang/String;)[Ldev/paimonscan/ScanHost$Entry;");
            let children = env.call_static_method(calls, jni_str!("list"), signature, &[JValue::Object(&folder)])?;
            let children = env.cast_local::<JObjectArray>(children.l()?)?;
            (0..children.len(env)?).map(|index| entry(env, &children, index)).collect()
        })
    }
}

fn java_range<'local>(env: &mut Env<'local>, class: &JClass, range: &ByteRange) -> Result<JObject<'local>, Failure> {
    let (Ok(offset), Ok(length)) = (range.offset.try_into(), range.buffer.len().try_into()) else {
        let (offset, length) = (range.offset, range.buffer.len());
        return Err(Error::new(Kind::Io, format!("a Java host cannot read {length} bytes at {offset}")).into());
    };
    let path = env.new_string(range.path)?;
    let arguments = [JValue::Object(&path), JValue::Long(offset), JValue::Int(length)];
    let java = env.new_object(class, jni_sig!("(Ljava/lang/String;JI)V"), &arguments)?;
    env.delete_local_ref(path);
    Ok(java)
}

/// The one copy of what a host has read: from a `ScanHost.Range` straight into the scan's buffer.
fn copy_out(env: &mut Env, range: &JObject, buffer: &mut [u8]) -> Result<(), Failure> {
    let array = env.get_field(range, jni_str!("buffer"), jni_sig!("[B"))?.l()?;
    let array = env.cast_local::<JByteArray>(array)?;
    // SAFETY: `i8` and `u8` have one layout, and any bits are a value of both.
    let signed = unsafe { std::slice::from_raw_parts_mut(buffer.as_mut_ptr().cast::<i8>(), buffer.len()) };
    array.get_region(env, 0, signed)?;
    env.delete_local_ref(array);
    Ok(())
}

fn entry(env: &mut Env, children: &JObjectArray, index: usize) -> Result<Entry, Failure> {
    let child = children.get_element(env, index)?;
    let entry = Entry {
        name: string_field(env, &child, jni_str!("name"))?.unwrap_or_default(),
        is_folder: boolean_field(env, &child, jni_str!("folder"))?,
        size: size(long_field(env, &child, jni_str!("size"))?)?,
        modified_millis: long_field(env, &child, jni_str!("modifiedMillis"))?,
    };
    env.delete_local_ref(child);
    Ok(entry)
}
