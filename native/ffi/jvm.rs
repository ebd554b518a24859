//! The native methods of `Native` and `Log` in `dev.paimonscan.internal`. The caller keeps its arguments.

use arrow::ffi::{FFI_ArrowArray, FFI_ArrowSchema};
use jni::objects::{JByteArray, JClass, JLongArray, JObject, JObjectArray, JString};
use jni::sys::{jboolean, jint, jlong};
use jni::{EnvUnowned, JValue, jni_sig, jni_str};
use paimon_scan_error::Error;
use paimon_scan_resources::Resources;
use paimon_scan_scan::Reader;

use crate::export::{self, Target};
use crate::guard::guard;
use crate::values::{ByteArrays, Strings, byte_arrays, storage_options};
use crate::{handles, host, log, memory, settings};

#[unsafe(no_mangle)]
extern "system" fn Java_dev_paimonscan_internal_Native_version<'local>(
    env: EnvUnowned<'local>,
    _: JClass,
) -> JString<'local> {
    guard(env, |env| Ok(env.new_string(env!("CARGO_PKG_VERSION"))?))
}

/// The caller owns the id, until it passes it to `close`.
#[unsafe(no_mangle)]
extern "system" fn Java_dev_paimonscan_internal_Native_parse(env: EnvUnowned, _: JClass, json: JByteArray) -> jlong {
    guard(env, |env| Ok(handles::add_descriptor(Reader::new(&env.convert_byte_array(&json)?)?)))
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_paimonscan_internal_Native_check(
    env: EnvUnowned,
    _: JClass,
    descriptor: jlong,
    split: JByteArray,
    storage: Strings,
) {
    guard(env, |env| {
        let storage = storage_options(env, &storage)?;
        Ok(handles::descriptor(descriptor)?.check(&env.convert_byte_array(&split)?, &storage)?)
    });
}

/// The caller owns the id, until it passes it to `close`.
#[unsafe(no_mangle)]
extern "system" fn Java_dev_paimonscan_internal_Native_open(
    env: EnvUnowned,
    _: JClass,
    descriptor: jlong,
    splits: ByteArrays,
    storage: Strings,
    settings: JObject,
    account: jlong,
    host_access: JObject,
) -> jlong {
    guard(env, |env| {
        let reader = handles::descriptor(descriptor)?;
        let mut options = settings::scan_options(env, &settings)?;
        options.host = host::of_java(env, &host_access)?;
        options.memory_hook = memory::hook(env, account)?;
        let scan = reader.open(&byte_arrays(env, &splits)?, &storage_options(env, &storage)?, options)?;
        Ok(handles::add_scan(reader.schema(), scan))
    })
}

/// The caller releases the schema.
#[unsafe(no_mangle)]
extern "system" fn Java_dev_paimonscan_internal_Native_exportSchema(
    env: EnvUnowned,
    _: JClass,
    id: jlong,
    address: jlong,
) {
    guard(env, |_| {
        // SAFETY: the facade's contract is that this is the address of an `ArrowSchema`.
        let target = unsafe { Target::new(address) }?;
        Ok(export::schema(&*handles::schema(id)?, target)?)
    });
}

/// The caller releases the batch, which may outlive the scan.
#[unsafe(no_mangle)]
extern "system" fn Java_dev_paimonscan_internal_Native_next(
    env: EnvUnowned,
    _: JClass,
    scan: jlong,
    address: jlong,
) -> jboolean {
    guard(env, |_| {
        // SAFETY: the facade's contract is that this is the address of an `ArrowArray`.
        let target = unsafe { Target::new(address) }?;
        Ok(handles::with_next_batch(scan, |batch| Ok(batch.map(|batch| export::batch(batch, target)).is_some()))?)
    })
}

/// For hosts that read batches in place, and have no Arrow library to call their release callback.
#[unsafe(no_mangle)]
extern "system" fn Java_dev_paimonscan_internal_Native_releaseBatch(env: EnvUnowned, _: JClass, address: jlong) {
    guard(env, |_| {
        // SAFETY: the facade's contract is that this is the address of an `ArrowArray`, filled or released.
        unsafe { export::release(Target::new(address)?, FFI_ArrowArray::empty()) };
        Ok(())
    });
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_paimonscan_internal_Native_releaseSchema(env: EnvUnowned, _: JClass, address: jlong) {
    guard(env, |_| {
        // SAFETY: the facade's contract is that this is the address of an `ArrowSchema`, filled or released.
        unsafe { export::release(Target::new(address)?, FFI_ArrowSchema::empty()) };
        Ok(())
    });
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_paimonscan_internal_Native_addFilterHint(
    env: EnvUnowned,
    _: JClass,
    scan: jlong,
    json: JByteArray,
) {
    guard(env, |env| Ok(handles::add_filter_hint(scan, &env.convert_byte_array(&json)?)?));
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_paimonscan_internal_Native_cancel(env: EnvUnowned, _: JClass, scan: jlong) {
    guard(env, |_| Ok(handles::resources(scan).map(|resources| resources.cancel())?));
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_paimonscan_internal_Native_metricNames<'local>(
    env: EnvUnowned<'local>,
    _: JClass,
) -> Strings<'local> {
    guard(env, |env| {
        let metrics = Resources::new(0).metrics();
        let names = JObjectArray::<JString>::new(env, metrics.len(), JString::default())?;
        for (index, (name, _)) in metrics.into_iter().enumerate() {
            let name = env.new_string(name)?;
            names.set_element(env, index, &name)?;
            env.delete_local_ref(name);
        }
        Ok(names)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_paimonscan_internal_Native_metrics<'local>(
    env: EnvUnowned<'local>,
    _: JClass,
    scan: jlong,
) -> JLongArray<'local> {
    guard(env, |env| {
        let counts: Vec<_> = handles::resources(scan)?.metrics().iter().map(|(_, count)| count.cast_signed()).collect();
        let array = JLongArray::new(env, counts.len())?;
        array.set_region(env, 0, &counts)?;
        Ok(array)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_paimonscan_internal_Native_close(env: EnvUnowned, _: JClass, id: jlong) {
    guard(env, |_| Ok(handles::close(id)?));
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_paimonscan_internal_Native_openHandles(env: EnvUnowned, _: JClass) -> jlong {
    guard(env, |_| Ok(handles::count() as jlong))
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_paimonscan_internal_Log_keepLevels(env: EnvUnowned, _: JClass, levels: jint) {
    guard(env, |_| Ok(u8::try_from(levels).map(log::keep_levels).map_err(Error::invalid)?));
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_paimonscan_internal_Log_publish(env: EnvUnowned, class: JClass) {
    guard(env, |env| {
        while let Some((rank, text)) = log::take() {
            let text = env.new_string(text)?;
            let arguments = [JValue::Int(rank.into()), JValue::Object(&text)];
            env.call_static_method(&class, jni_str!("log"), jni_sig!("(ILjava/lang/String;)V"), &arguments)?;
            env.delete_local_ref(text);
        }
        Ok(())
    });
}
