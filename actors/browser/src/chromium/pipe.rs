//! The DevTools pipe. Unlike a port, it cannot be reached by the machine's other users.

use std::io;
use std::path::Path;

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::process::{Child, Command};

/// Each message in either direction is JSON, and ends with this byte.
pub(super) const END: u8 = 0;

pub(super) struct Pipe {
    pub commands: Box<dyn AsyncWrite + Send + Unpin>,
    pub messages: Box<dyn AsyncRead + Send + Unpin>,
}

/// Gives `start` a command that has the browser's ends of the pipe.
#[cfg(unix)]
pub(super) fn connect(
    executable: &Path,
    start: impl FnOnce(&mut Command) -> io::Result<Child>,
) -> io::Result<(Child, Pipe)> {
    use std::process::Stdio;

    // Chromium wants descriptors 3 and 4, and safe Rust can set only the first three. The shell then becomes
    // the browser, so the process id stays.
    const RENUMBER: &str = r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null"#;

    let mut command = Command::new("/bin/sh");
    command.args(["-c", RENUMBER]).arg(std::path::absolute(executable)?).arg("--remote-debugging-pipe");
    let mut browser = start(command.stdin(Stdio::piped()).stdout(Stdio::piped()))?;
    let (commands, messages) = browser.stdin.take().zip(browser.stdout.take()).expect("both are piped");
    Ok((browser, Pipe { commands: Box::new(commands), messages: Box::new(messages) }))
}

/// Gives `start` a command that has the browser's ends of the pipe.
#[cfg(windows)]
pub(super) fn connect(
    executable: &Path,
    start: impl FnOnce(&mut Command) -> io::Result<Child>,
) -> io::Result<(Child, Pipe)> {
    use std::os::windows::io::{AsRawHandle, OwnedHandle};
    use std::process::Stdio;

    // The standard library's pipes are not inherited, and these are.
    use interprocess::unnamed_pipe::pipe;

    // A duplicate is not inherited, so the browser sees the pipe close when we end.
    let keep = |end: OwnedHandle| end.try_clone().map(|end| tokio::fs::File::from_std(end.into()));
    let ((commands, its_input), (its_output, messages)) = (pipe()?, pipe()?);
    let ours =
        Pipe { commands: Box::new(keep(commands.into())?), messages: Box::new(keep(messages.into())?) };
    let its_ends = [OwnedHandle::from(its_input), OwnedHandle::from(its_output)];
    let [input, output] = its_ends.each_ref().map(|end| end.as_raw_handle() as usize);

    let mut command = Command::new(executable);
    command.arg("--remote-debugging-pipe").arg(format!("--remote-debugging-io-pipes={input},{output}"));
    Ok((start(command.stdin(Stdio::null()).stdout(Stdio::null()))?, ours))
}
