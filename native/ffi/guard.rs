//! The one guard around every JNI entry point.

use std::any::Any;

use jni::errors::ErrorPolicy;
use jni::strings::JNIString;
use jni::{Env, EnvUnowned};
use paimon_scan_error::{Error, Kind};

/// An error of ours or of JNI, so that `?` takes both.
pub struct Failure(pub Error);

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl From<jni::errors::Error> for Failure {
    fn from(error: jni::errors::Error) -> Self {
        match error {
            jni::errors::Error::NullPtr(_) => Self(Error::invalid("an argument is null")),
            error => Self(Error::internal(format!("a JNI call failed: {error}"))),
        }
    }
}

/// Runs `body`. If it fails or panics, a `ScanException` is pending and the result is the default, which Java ignores.
pub fn guard<'local, T: Default>(
    mut env: EnvUnowned<'local>,
    body: impl FnOnce(&mut Env<'local>) -> Result<T, Failure>,
) -> T {
    let logged = |env: &mut Env<'local>| {
        crate::log::install();
        body(env)
    };
    env.with_env(logged).resolve::<Throw>()
}

struct Throw;

impl<T: Default> ErrorPolicy<T, Failure> for Throw {
    type Captures<'local: 'call, 'call> = ();

    fn on_error<'local: 'call, 'call>(env: &mut Env<'local>, _: &mut (), failure: Failure) -> jni::errors::Result<T> {
        throw(env, &failure.0).map(|()| T::default())
    }

    fn on_panic<'local: 'call, 'call>(
        env: &mut Env<'local>,
        _: &mut (),
        payload: Box<dyn Any + Send>,
    ) -> jni::errors::Result<T> {
        throw(env, &Error::from_panic(Kind::Internal, &*payload)).map(|()| T::default())
    }
}

fn throw(env: &mut Env, error: &Error) -> jni::errors::Result<()> {
    // Such as an OutOfMemoryError, which is the real cause.
    if env.exception_check() {
        return Ok(());
    }
    let name = match error.kind() {
        Kind::Invalid => "Invalid",
        Kind::Unsupported => "Unsupported",
        Kind::NotFound => "NotFound",
        Kind::Denied => "Denied",
        Kind::Io => "Io",
        Kind::Corrupt => "Corrupt",
        Kind::Data => "Data",
        Kind::Memory => "Memory",
        Kind::Cancelled => "Cancelled",
        Kind::Internal => "Internal",
    };
    // `find_class` looks in the classloader of the calling class. It fails if the host has closed that loader.
    let ours = env.find_class(JNIString::new(format!("dev/paimonscan/ScanException${name}")));
    let class = ours.or_else(|_| env.find_class(JNIString::new("java/lang/IllegalStateException")));
    let thrown = class.and_then(|class| env.throw_new(&class, JNIString::new(error.to_string())));
    if env.exception_check() { Ok(()) } else { thrown }
}
