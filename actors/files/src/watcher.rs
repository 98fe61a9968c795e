//! Says which sessions' files may have changed.
//!
//! It watches folders, since a save by rename replaces the file that a watch would be on. A folder
//! that the system will not watch, or from which events may not come, is polled.

use std::{
    cell::LazyCell,
    collections::{HashMap, HashSet},
    fs::Metadata,
    hash::Hash,
    path::{Path, PathBuf},
    sync::{Arc, Weak},
    thread,
    time::{Duration, Instant, SystemTime},
};

use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::{
    mounts::sends_events,
    names::{any_page_in, is_html},
    poll::{Poll, pause_after},
};

/// One save is many events.
const DEBOUNCE: Duration = Duration::from_millis(30);

/// The files that may have changed. `None` is any of them.
pub type Changed = Option<HashSet<PathBuf>>;

/// `K` names a session.
pub struct Watcher<K> {
    shared: Arc<Shared<K>>,
    /// Started when it is first needed. Calls into it wait on the thread that locks `shared`, so
    /// that lock is never held across one.
    system: Mutex<Option<RecommendedWatcher>>,
}

struct Shared<K> {
    interests: Mutex<Interests<K>>,
    has_changes: Notify,
}

struct Interests<K> {
    paths: HashMap<K, HashSet<PathBuf>>,
    /// The folders that are watched or polled. A watch follows its folder, wherever that is moved.
    armed: HashMap<PathBuf, Armed>,
    has_polling_thread: bool,
    changed: HashMap<K, Changed>,
    to_retry: HashSet<K>,
}

#[derive(Clone, Copy)]
struct Armed {
    identity: Identity,
    is_polled: bool,
}

impl<K: Clone + Eq + Hash + Send + 'static> Interests<K> {
    fn touch(&mut self, is_touched: impl Fn(&HashSet<PathBuf>) -> bool) {
        self.changed.extend(
            self.paths.iter().filter(|(_, paths)| is_touched(paths)).map(|(key, _)| (key.clone(), None)),
        );
    }

    fn touch_file(&mut self, file: &Path) {
        let (any_page, may_be_a_page) =
            (file.parent().map(any_page_in), LazyCell::new(|| is_html(file) || file.is_dir()));
        let is_watched = |paths: &HashSet<PathBuf>| {
            paths.contains(file)
                || (any_page.as_ref().is_some_and(|any| paths.contains(any)) && *may_be_a_page)
        };
        for (key, _) in self.paths.iter().filter(|(_, paths)| is_watched(paths)) {
            if let Some(files) = self.changed.entry(key.clone()).or_insert_with(|| Some(HashSet::new())) {
                files.insert(file.into());
            }
        }
    }

    fn touch_folder(&mut self, folder: &Path) {
        self.touch(|paths| paths.iter().any(|path| path.parent() == Some(folder)));
    }

    /// `None` ends the polling thread.
    fn paths_to_poll(&mut self) -> Option<HashSet<PathBuf>> {
        self.has_polling_thread = self.armed.values().any(|armed| armed.is_polled);
        let is_polled =
            |path: &&PathBuf| path.parent().and_then(|it| self.armed.get(it)).is_some_and(|it| it.is_polled);
        self.has_polling_thread.then(|| self.paths.values().flatten().filter(is_polled).cloned().collect())
    }
}

impl<K: Clone + Eq + Hash + Send + 'static> Shared<K> {
    fn update(&self, update: impl FnOnce(&mut Interests<K>)) {
        let mut interests = self.interests.lock();
        update(&mut interests);
        if !interests.changed.is_empty() {
            self.has_changes.notify_one();
        }
    }

    fn on_event(&self, event: notify::Result<Event>) {
        self.update(|interests| match event {
            Ok(event) if !event.need_rescan() => {
                for path in &event.paths {
                    // A folder that was removed or replaced takes its watch with it.
                    if interests.armed.remove(path).is_some() {
                        interests.touch_folder(path);
                    }
                    interests.touch_file(path);
                }
            }
            _ => interests.touch(|_| true),
        });
    }

    /// It has a thread of its own, since each look may wait on the network.
    fn keep_polling(this: &Weak<Self>) {
        let mut poll = Poll::default();
        while let Some(shared) = this.upgrade() {
            let Some(paths) = shared.interests.lock().paths_to_poll() else { return };
            let started = Instant::now();
            for file in poll.changed(paths) {
                shared.update(|interests| interests.touch_file(&file));
            }
            drop(shared);
            thread::sleep(pause_after(started.elapsed()));
        }
    }
}

impl<K> Default for Watcher<K> {
    fn default() -> Self {
        let interests = Interests {
            paths: HashMap::new(),
            armed: HashMap::new(),
            has_polling_thread: false,
            changed: HashMap::new(),
            to_retry: HashSet::new(),
        };
        let shared = Shared { interests: Mutex::new(interests), has_changes: Notify::new() };
        Self { shared: Arc::new(shared), system: Mutex::default() }
    }
}

impl<K: Clone + Eq + Hash + Send + 'static> Watcher<K> {
    pub fn watch(&self, key: &K, paths: HashSet<PathBuf>) {
        if self.shared.interests.lock().paths.insert(key.clone(), paths.clone()) != Some(paths) {
            self.arm();
        }
    }

    pub fn watch_also(&self, key: &K, paths: impl IntoIterator<Item = PathBuf>) {
        let has_grown = {
            let mut interests = self.shared.interests.lock();
            let watched = interests.paths.entry(key.clone()).or_default();
            paths.into_iter().fold(false, |has_grown, path| watched.insert(path) | has_grown)
        };
        if has_grown {
            self.arm();
        }
    }

    pub fn forget(&self, key: &K) {
        self.shared.interests.lock().paths.remove(key);
    }

    /// Reports the session as changed at the next [`Watcher::mend`].
    pub fn retry(&self, key: &K) {
        self.shared.interests.lock().to_retry.insert(key.clone());
    }

    /// Called now and then, for folders that have appeared or been replaced.
    pub fn mend(&self) {
        self.arm();
        self.shared
            .update(|interests| interests.changed.extend(interests.to_retry.drain().map(|key| (key, None))));
    }

    /// Waits until there are some.
    pub async fn changed(&self) -> Vec<(K, Changed)> {
        self.shared.has_changes.notified().await;
        tokio::time::sleep(DEBOUNCE).await;
        self.shared.interests.lock().changed.drain().collect()
    }

    fn arm(&self) {
        let mut system = self.system.lock();
        let (wanted, armed) = {
            let interests = self.shared.interests.lock();
            let folders: HashSet<_> =
                interests.paths.values().flatten().filter_map(|path| path.parent()).collect();
            (folders.into_iter().map(Path::to_owned).collect::<HashSet<_>>(), interests.armed.clone())
        };
        let is_stale = |(folder, was): &(&PathBuf, &Armed)| {
            !wanted.contains(*folder) || identity(folder) != Some(was.identity)
        };
        for (folder, _) in armed.iter().filter(is_stale) {
            // It fails when the folder is gone, and then so is the watch.
            drop(system.as_mut().map(|system| system.unwatch(folder)));
            self.shared.interests.lock().armed.remove(folder);
        }
        for folder in wanted.iter().filter(|folder| !self.shared.interests.lock().armed.contains_key(*folder))
        {
            let Some(identity) = identity(folder) else { continue };
            if system.is_none() {
                let shared = self.shared.clone();
                // Our own reads would otherwise wake us for ever.
                let changes =
                    Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
                *system = RecommendedWatcher::new(move |event| shared.on_event(event), changes).ok();
            }
            let is_watched = system
                .as_mut()
                .is_some_and(|system| system.watch(folder, RecursiveMode::NonRecursive).is_ok());
            let is_polled = !(is_watched && sends_events(folder));
            self.shared.update(|interests| {
                interests.armed.insert(folder.clone(), Armed { identity, is_polled });
                // Whatever happened there until now went unseen.
                interests.touch_folder(folder);
            });
        }
        self.start_polling();
    }

    fn start_polling(&self) {
        let mut interests = self.shared.interests.lock();
        if !interests.has_polling_thread && interests.armed.values().any(|armed| armed.is_polled) {
            let shared = Arc::downgrade(&self.shared);
            let thread = thread::Builder::new().name("poll files".into());
            // If it fails, the next `mend` tries again.
            interests.has_polling_thread = thread.spawn(move || Shared::keep_polling(&shared)).is_ok();
        }
    }
}

/// Tells a folder from another that later has its path.
type Identity = (u64, Option<SystemTime>);

fn identity(folder: &Path) -> Option<Identity> {
    let metadata = folder.metadata().ok().filter(Metadata::is_dir)?;
    #[cfg(unix)]
    let inode = std::os::unix::fs::MetadataExt::ino(&metadata);
    #[cfg(not(unix))]
    let inode = 0;
    Some((inode, metadata.created().ok()))
}
