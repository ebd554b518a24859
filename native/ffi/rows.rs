//! Copies a batch into Java heap arrays, for `dev.paimonscan.internal.HeapBatch`.
//!
//! The Arrow arrays are numbered depth first. Each has four slots in one `Object[]`: validity, values, bytes and keys.
//! A dictionary array counts as one, whose values and bytes are those of its dictionary.

use arrow::array::{Array, AsArray, BinaryArray, RecordBatch};
use arrow::buffer::BooleanBuffer;
use arrow::datatypes::{ArrowNativeType, DataType, Decimal128Type, Int32Type};
use jni::objects::{JClass, JObject, JObjectArray, JPrimitiveArray, ReleaseMode, TypeArray};
use jni::sys::{jint, jlong};
use jni::{Env, EnvUnowned};
use paimon_scan_error::Error;

use crate::guard::{Failure, guard};
use crate::handles;

const VALIDITY: usize = 0;
const VALUES: usize = 1;
const BYTES: usize = 2;
const KEYS: usize = 3;
const SLOTS: usize = 4;

/// Returns the number of rows, or -1 at the end. The batch itself is freed before this returns.
#[unsafe(no_mangle)]
extern "system" fn Java_dev_paimonscan_internal_HeapBatch_next(
    env: EnvUnowned,
    _: JClass,
    scan: jlong,
    slots: JObjectArray,
) -> jint {
    guard(env, |env| {
        let mut copier = Copier { env, slots: &slots, next_slot: 0 };
        let copy = |batch| copier.batch(&batch).map_err(|failure| failure.0);
        Ok(handles::with_next_batch(scan, |batch| batch.map_or(Ok(-1), copy))?)
    })
}

struct Copier<'a, 'env, 'slots> {
    env: &'a mut Env<'env>,
    slots: &'a JObjectArray<'slots>,
    next_slot: usize,
}

impl Copier<'_, '_, '_> {
    fn batch(&mut self, batch: &RecordBatch) -> Result<jint, Failure> {
        batch.columns().iter().try_for_each(|column| self.array(column))?;
        if self.next_slot != self.slots.len(self.env)? {
            return Err(Error::internal("a batch has fewer arrays than its read type").into());
        }
        Ok(jint::try_from(batch.num_rows()).map_err(Error::internal)?)
    }

    fn array(&mut self, array: &dyn Array) -> Result<(), Failure> {
        let first = self.next_slot;
        self.next_slot += SLOTS;
        match array.nulls().filter(|nulls| nulls.null_count() > 0) {
            Some(nulls) => self.refill(first + VALIDITY, &words(nulls.inner()))?,
            None => self.slots.set_element(self.env, first + VALIDITY, JObject::null())?,
        }
        let slot = first + VALUES;
        match array.data_type() {
            DataType::Boolean => self.refill(slot, &words(array.as_boolean().values())),
            DataType::Int8 => self.numbers::<i8>(slot, array),
            DataType::Int16 => self.numbers::<i16>(slot, array),
            DataType::Int32 | DataType::Date32 | DataType::Time32(_) => self.numbers::<i32>(slot, array),
            DataType::Int64 | DataType::Timestamp(..) | DataType::Decimal64(..) => self.numbers::<i64>(slot, array),
            DataType::Float32 => self.numbers::<f32>(slot, array),
            DataType::Float64 => self.numbers::<f64>(slot, array),
            DataType::Decimal128(..) => {
                let values = array.as_primitive::<Decimal128Type>().values().iter();
                self.refill(slot, &values.flat_map(|&value| [value as i64, (value >> 64) as i64]).collect::<Vec<_>>())
            }
            DataType::Binary => self.binary(first, array.as_binary()),
            DataType::Dictionary(_, values) if **values == DataType::Binary => {
                let dictionary = array.as_dictionary::<Int32Type>();
                // A scan numbers the values in the order of the rows, so then each key is its row.
                match dictionary.values().len() == array.len() {
                    true => self.slots.set_element(self.env, first + KEYS, JObject::null())?,
                    false => self.refill(first + KEYS, dictionary.keys().values())?,
                }
                self.binary(first, dictionary.values().as_binary())
            }
            DataType::List(_) => {
                let list = array.as_list::<i32>();
                self.refill(slot, list.value_offsets())?;
                self.array(list.values())
            }
            DataType::Struct(_) => array.as_struct().columns().iter().try_for_each(|field| self.array(field)),
            other => Err(Error::invalid(format!("a column of type {other} cannot be copied to the heap")).into()),
        }
    }

    fn binary(&mut self, first: usize, binary: &BinaryArray) -> Result<(), Failure> {
        self.refill(first + VALUES, binary.value_offsets())?;
        self.refill(
            first + BYTES,
            &binary.values().typed_data::<i8>()[..binary.value_offsets()[binary.len()].as_usize()],
        )
    }

    fn numbers<T: TypeArray + ArrowNativeType>(&mut self, slot: usize, array: &dyn Array) -> Result<(), Failure> {
        self.refill(slot, &array.to_data().buffer::<T>(0)[..array.len()])
    }

    /// Overwrites the slot's array if it is longer. Paimon hands out an array that a string fills, with no copy.
    fn refill<T: TypeArray>(&mut self, slot: usize, values: &[T]) -> Result<(), Failure> {
        let held = self.slots.get_element(self.env, slot)?;
        if held.is_null() {
            return self.replace(slot, values);
        }
        // SAFETY: the slots are private to a `HeapBatch` of one scan, so this code stored the array, for the same column.
        let held = unsafe { JPrimitiveArray::<T>::from_raw(self.env, held.into_raw()) };
        let fits = held.len(self.env)? > values.len();
        if fits {
            self.fill(&held, values)?;
        }
        self.env.delete_local_ref(held);
        if fits { Ok(()) } else { self.replace(slot, values) }
    }

    /// `Set...ArrayRegion` would copy an element at a time, so that other threads see none half written.
    fn fill<T: TypeArray>(&self, array: &JPrimitiveArray<T>, values: &[T]) -> Result<(), Failure> {
        // SAFETY: only this thread knows the array, and it neither blocks nor calls the JVM until it releases it.
        let mut elements = unsafe { array.get_elements_critical(self.env, ReleaseMode::CopyBack)? };
        elements[..values.len()].copy_from_slice(values);
        Ok(())
    }

    fn replace<T: TypeArray>(&mut self, slot: usize, values: &[T]) -> Result<(), Failure> {
        let array = JPrimitiveArray::<T>::new(self.env, values.len() + values.len() / 16 + 1)?;
        self.fill(&array, values)?;
        self.slots.set_element(self.env, slot, &array)?;
        self.env.delete_local_ref(array);
        Ok(())
    }
}

fn words(bits: &BooleanBuffer) -> Vec<i64> {
    bits.bit_chunks().iter_padded().map(u64::cast_signed).collect()
}
