//! Splits a fuzzer's input into a target's arguments.

/// An input with several parts has `|` between them. Those that it lacks are empty.
pub(crate) fn parts<const N: usize>(input: &[u8]) -> [&[u8]; N] {
    let mut parts = input.splitn(N, |&byte| byte == b'|');
    std::array::from_fn(|_| parts.next().unwrap_or_default())
}

pub(crate) fn texts<const N: usize>(input: &[u8]) -> [String; N] {
    parts(input).map(|part| String::from_utf8_lossy(part).into_owned())
}
