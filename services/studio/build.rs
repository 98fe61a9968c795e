//! The embedding macro notices changed files but not added ones.

fn main() {
    println!("cargo::rerun-if-changed=web");
    println!("cargo::rerun-if-changed=overlay");
}
