//! Runs one bad input, and says whether the library behaved: any result will do, but no fault of its own.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, Once};
use std::time::Duration;

use paimon_scan_error::{Kind, Result};
use paimon_scan_resources::process_memory_used;

use crate::process::{heap_growth, mebibytes};

/// The budget of every scan of a trial, and the most that the heap may grow by.
pub const BUDGET: usize = 16 << 20;
/// Far beyond any input's need, even on a machine that is very busy.
const HANG: Duration = Duration::from_secs(240);

static STARTED: AtomicU64 = AtomicU64::new(0);
static LIBRARY_PANICKED: AtomicBool = AtomicBool::new(false);
static OWN_PANIC: Mutex<Option<String>> = Mutex::new(None);

pub struct Trial<T> {
    pub result: Result<T>,
    pub heap: usize,
}

/// An error describes the fault.
pub fn attempt<T>(work: impl FnOnce() -> Result<T>) -> Result<Trial<T>, String> {
    static WATCHING: Once = Once::new();
    WATCHING.call_once(watch);
    STARTED.fetch_add(1, Relaxed);
    let (result, heap) = heap_growth(|| catch_unwind(AssertUnwindSafe(work)));
    if let Some(panic) = OWN_PANIC.lock().ok().and_then(|mut panic| panic.take()) {
        return Err(panic);
    }
    let library_panicked = LIBRARY_PANICKED.swap(false, Relaxed);
    match result {
        Err(panic) => {
            Err(format!("a panic escaped: {}", paimon_scan_error::Error::from_panic(Kind::Internal, &*panic)))
        }
        Ok(Err(error)) if error.kind() == Kind::Internal && !library_panicked => {
            Err(format!("an internal error: {error}"))
        }
        _ if heap > BUDGET => Err(format!("the heap grew by {}", mebibytes(heap))),
        _ if process_memory_used() > 0 => Err("memory is still reserved".into()),
        Ok(result) => Ok(Trial { result, heap }),
    }
}

/// The compiler names our files from the workspace's root, or in full when the fuzzer's workspace builds them.
fn is_ours(file: &str) -> bool {
    file.starts_with("native/") || file.starts_with(env!("CARGO_MANIFEST_DIR").trim_end_matches("stress"))
}

fn watch() {
    // Libraries may panic on damage, which becomes an error. Our own code must not even do that.
    std::panic::set_hook(Box::new(|panic| {
        if !panic.location().is_some_and(|place| is_ours(place.file())) {
            LIBRARY_PANICKED.store(true, Relaxed);
        } else if let Ok(mut slot) = OWN_PANIC.lock() {
            *slot = Some(panic.to_string().replace('\n', " "));
        }
    }));
    // The fuzzer has a limit of its own, and saves the input.
    if cfg!(fuzzing) {
        return;
    }
    std::thread::spawn(|| {
        loop {
            let before = STARTED.load(Relaxed);
            std::thread::sleep(HANG);
            if STARTED.load(Relaxed) == before {
                eprintln!("FAILED: input {before} hangs");
                std::process::exit(1);
            }
        }
    });
}
