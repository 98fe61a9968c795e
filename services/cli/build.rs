//! Chooses the linker's flags. They are here because `cargo install --git` reads no `.cargo/config.toml`.

use std::{env, fs, io, path::Path, process::Command};

/// For Linux. The linkers of macOS and Windows do the like by themselves.
const SHRINKING: [&str; 2] = [
    // Keeps one copy of functions that compiled to the same code. GNU ld cannot.
    "-Wl,--icf=all",
    // Shrinks the relocations, all of which are read at each start. It needs glibc 2.36.
    "-Wl,-z,pack-relative-relocs",
];

/// What the main thread gets on other systems. Windows would give it an eighth.
const STACK_BYTES: usize = 8 << 20;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is_native_release = setting("PROFILE") == "release" && setting("HOST") == setting("TARGET");
    match (&*setting("CARGO_CFG_TARGET_OS"), &*setting("CARGO_CFG_TARGET_ENV")) {
        ("windows", "msvc") => link_with(&format!("/STACK:{STACK_BYTES}")),
        ("windows", _) => link_with(&format!("-Wl,--stack,{STACK_BYTES}")),
        ("linux", _) if is_native_release => {
            SHRINKING.into_iter().filter(|flag| works(flag).unwrap_or(false)).for_each(link_with);
        }
        _ => {}
    }
}

fn link_with(flag: &str) {
    println!("cargo::rustc-link-arg-bins={flag}");
}

/// Whether a program links with this flag, by the linker that the binary will get, and then runs.
fn works(flag: &str) -> io::Result<bool> {
    let program = Path::new(&setting("OUT_DIR")).join("probe");
    let source = program.with_extension("rs");
    fs::write(&source, "fn main() {}")?;
    let mut rustc = Command::new(setting("RUSTC"));
    rustc
        .args(setting("CARGO_ENCODED_RUSTFLAGS").split_terminator('\x1f'))
        .args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")))
        .arg(format!("-Clink-arg={flag}"))
        .arg("-o")
        .args([&program, &source]);
    Ok(rustc.output()?.status.success() && Command::new(program).output()?.status.success())
}

fn setting(name: &str) -> String {
    env::var(name).unwrap_or_default()
}
