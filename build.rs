//! Links the shared library so that a process holds one copy of it and sees only our own symbols.

use std::{env, error::Error, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    // The flags below are ELF's. Apple's linker rejects them.
    if env::var("CARGO_CFG_TARGET_OS")? != "linux" {
        return Ok(());
    }
    let arguments = [
        // The dynamic linker knows a library by this name, which is how each classloader's shim finds the one copy.
        &format!("-soname,libpaimon_scan.so.{}", env::var("CARGO_PKG_VERSION")?),
        // The I/O pool and exported batches outlive the classloader that loaded the library.
        "-z,nodelete",
        &hide_other_symbols()?,
    ];
    for argument in arguments {
        println!("cargo::rustc-cdylib-link-arg=-Wl,{argument}");
    }
    Ok(())
}

/// Some dependencies export C functions of their own, which could collide with the host's.
/// Zig has no `--exclude-libs`, and GNU ld takes no version script beside the one of rustc.
fn hide_other_symbols() -> Result<String, Box<dyn Error>> {
    if !env::var("RUSTC_LINKER").is_ok_and(|linker| linker.contains("zigcc")) {
        return Ok("--exclude-libs,ALL".into());
    }
    let script = format!("{}/exports.map", env::var("OUT_DIR")?);
    fs::write(&script, "{ global: paimon_scan_*; Java_dev_paimonscan_*; local: *; };\n")?;
    Ok(format!("--version-script={script}"))
}
