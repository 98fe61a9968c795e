use std::env;
use std::path::{Path, PathBuf};

use crate::RenderError;

const NAMES: [&str; 7] = [
    "chromium",
    "chromium-browser",
    "google-chrome-stable",
    "google-chrome",
    "chrome",
    "chrome-headless-shell",
    "microsoft-edge",
];
const LINUX: [&str; 4] =
    ["/usr/bin/chromium", "/usr/lib/chromium/chromium", "/opt/google/chrome/chrome", "/snap/bin/chromium"];
const MACOS: [&str; 3] = [
    "Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "Applications/Chromium.app/Contents/MacOS/Chromium",
    "Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
];
const WINDOWS: [&str; 3] = [
    r"Google\Chrome\Application\chrome.exe",
    r"Chromium\Application\chrome.exe",
    r"Microsoft\Edge\Application\msedge.exe",
];

/// The browser that the setting names, else one on `PATH`, else one where installers put it.
pub(crate) fn find_chromium(setting: Option<&Path>) -> Result<PathBuf, RenderError> {
    if let Some(path) = setting {
        let missing = |_| RenderError::NoBrowser(format!("{} is not an executable", path.display()));
        return which::which(path).map_err(missing);
    }
    let mut candidates = NAMES.iter().map(PathBuf::from).chain(usual_places());
    let found = candidates.find_map(|candidate| which::which(candidate).ok());
    found.ok_or_else(|| RenderError::NoBrowser("no browser was found".to_owned()))
}

fn usual_places() -> Vec<PathBuf> {
    let (roots, places): (Vec<_>, &[&str]) = match env::consts::OS {
        "macos" => (vec![Some("/".into()), env::var_os("HOME")], &MACOS),
        "windows" => {
            (["ProgramFiles", "ProgramFiles(x86)", "LocalAppData"].map(env::var_os).into(), &WINDOWS)
        }
        _ => (vec![Some("/".into())], &LINUX),
    };
    roots
        .iter()
        .flatten()
        .flat_map(|root| places.iter().map(move |place| Path::new(root).join(place)))
        .collect()
}
