//! Links the shared library so that a process holds one copy of it and sees only our own symbols.

use std::env;

fn main() -> Result<(), env::VarError> {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var("CARGO_CFG_TARGET_OS")? != "linux" {
        return Ok(());
    }
    let arguments = [
        // The dynamic linker knows a library by this name, which is how each classloader's shim finds the one copy.
        &format!("-soname,libpaimon_scan.so.{}", env::var("CARGO_PKG_VERSION")?),
        // The I/O pool and exported batches outlive the classloader that loaded the library.
        "-z,nodelete",
        // Some dependencies export C functions of their own, which could collide with the host's.
        "--exclude-libs,ALL",
    ];
    for argument in arguments {
        println!("cargo::rustc-cdylib-link-arg=-Wl,{argument}");
    }
    Ok(())
}
