# shellcheck shell=bash
# The compilers for Windows and macOS. Source it from the root of the checkout, after tests/setup.sh.

# A standard library fits only the compiler that built it, so both come from conda-forge. It has none for MinGW, which
# is therefore built from source.
rust=1.96.0
tools=$PWD/tests/.tools/cross
llvm=$tools/lib/rustlib/x86_64-unknown-linux-gnu/bin

export PATH=$tools/bin:$PATH RUSTC_BOOTSTRAP=1
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target}/cross CFLAGS=-O0
export CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER=cc
export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUSTFLAGS="-Clink-arg=-fuse-ld=lld -Clink-arg=-B$llvm/gcc-ld"
export CC_aarch64_apple_darwin=$PWD/tests/cross/cc-for-macos AR_aarch64_apple_darwin=$llvm/llvm-ar SDKROOT=/

install_cross_rust() {
  has micromamba || die "the compilers for Windows and macOS come from conda-forge. Install micromamba, and run this again."
  micromamba create --quiet --yes --prefix "$tools" --channel conda-forge \
    "rust=$rust" "rust-src=$rust" "rust-std-aarch64-apple-darwin=$rust" zig=0.13
  hash -r
  # Every MinGW program is linked with these two, and cargo does not build them with the rest.
  local objects=$tools/lib/rustlib/x86_64-pc-windows-gnu/lib object
  mkdir -p "$objects"
  for object in rsbegin rsend; do
    rustc --target x86_64-pc-windows-gnu --emit obj -o "$objects/$object.o" \
      "$tools/lib/rustlib/src/rust/library/rtstartup/$object.rs"
  done
}

install_cross_tools() {
  has x86_64-w64-mingw32-gcc || apt_install "MinGW" gcc-mingw-w64-x86-64-win32
  has wine || apt_install "Wine" wine wine64
  install_once tests/cross/toolchain.sh "$tools/.installed" install_cross_rust
}
