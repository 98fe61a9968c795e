//! A real service that speaks S3, and checks signatures.

use std::{array, ffi::OsStr, path::Path, process::Command};

use rustix::process::{Pid, Signal, kill_process};

use crate::{free_port, s3, script::Script};

/// It has one bucket, `bucket`.
pub struct SeaweedFs {
    pub port: u16,
    server: Script,
}

impl SeaweedFs {
    pub fn start() -> Self {
        let ports: [_; 8] = array::from_fn(|_| free_port());
        Self { port: ports[0], server: Script::start("seaweedfs", ports) }
    }

    /// What a client needs. With a key among them, it looks for credentials nowhere else.
    pub fn variables(&self) -> Vec<(String, String)> {
        s3::variables(self.port)
    }

    pub fn keys(&self) -> Vec<String> {
        let listing = String::from_utf8(self.request("?list-type=2", &[])).unwrap();
        listing.split("<Key>").filter_map(|rest| Some(rest.split_once("</Key>")?.0.into())).collect()
    }

    pub fn download(&self, key: &str, to: &Path) {
        self.request(&format!("/{key}"), &["--create-dirs".as_ref(), "--output".as_ref(), to.as_ref()]);
    }

    pub fn upload(&self, key: &str, from: &Path) {
        self.request(&format!("/{key}"), &["--upload-file".as_ref(), from.as_ref()]);
    }

    /// By a client that is not the store's.
    fn request(&self, rest: &str, options: &[&OsStr]) -> Vec<u8> {
        let mut curl = Command::new("curl");
        curl.args("--silent --show-error --fail --noproxy * --aws-sigv4 aws:amz:us-east-1:s3".split(' '));
        curl.args(["--user", "tester:not-a-secret", "--header", "x-amz-content-sha256: UNSIGNED-PAYLOAD"]);
        let output =
            curl.args(options).arg(format!("http://127.0.0.1:{}/bucket{rest}", self.port)).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    }

    /// Connections are still accepted, and nothing is answered until [`SeaweedFs::resume`].
    pub fn stall(&self) {
        self.signal(Signal::STOP);
    }

    pub fn resume(&self) {
        self.signal(Signal::CONT);
    }

    fn signal(&self, signal: Signal) {
        kill_process(Pid::from_raw(self.server.id().cast_signed()).unwrap(), signal).unwrap();
    }
}
