//! How much freed memory glibc's allocator keeps.

use std::{ffi::c_int, hint::black_box, thread, time::Duration};

const TRIM_EVERY: Duration = Duration::from_secs(30);

// No safe call reaches the free pages in the middle of a heap. After 77 verified commits of real sites they
// were 880 MB of a server's 1,450.
#[expect(unsafe_code, reason = "it takes no pointer, and locks each arena itself")]
unsafe extern "C" {
    safe fn malloc_trim(pad: usize) -> c_int;
}

/// Keeps freed memory for the next few calls, and then gives it back to the system.
pub(super) fn tune() {
    // Each patch frees one parsed page and makes the next. glibc would give a large one back at once and fault it
    // in again, which doubles the patch's time. It keeps up to twice the largest block that it has seen freed.
    drop(black_box(Vec::<u8>::with_capacity(4 << 20)));
    thread::spawn(|| {
        loop {
            thread::sleep(TRIM_EVERY);
            malloc_trim(0);
        }
    });
}
