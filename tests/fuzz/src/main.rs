//! Has libFuzzer drive the target that `FUZZ_TARGET` names.

#![no_main]

use std::{env, sync::LazyLock};

use agentic_html_fuzz::{Target, target};

static TARGET: LazyLock<Target> = LazyLock::new(|| target(&env::var("FUZZ_TARGET").unwrap_or_default()));

libfuzzer_sys::fuzz_target!(|input: &[u8]| TARGET(input));
