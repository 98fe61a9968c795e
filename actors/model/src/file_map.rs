//! A map from path to content, which versions share.
//!
//! It is a base that many versions have in common, and the few paths in which one differs from that. So
//! copying, changing and storing a map costs little, however many files it has.

use std::{
    collections::{BTreeMap, BTreeSet},
    iter,
    sync::Arc,
};

use serde::{Deserialize, Serialize};

use crate::Hash;

/// A file is stored in pieces of this size, so that a video is never in memory at once.
pub const CHUNK_BYTES: usize = 4 << 20;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct File {
    pub size: u64,
    /// The blobs that make it up, in order.
    pub chunks: Vec<Hash>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mark: Option<Mark>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    /// It was uploaded by someone who may change a page past the gate.
    Authored,
    /// Someone else uploaded it with this digest, and only gated edits have changed it since.
    Uploaded(Hash),
    /// A patch made it, and nobody has changed it since.
    Added,
}

impl File {
    pub fn of(bytes: &[u8]) -> Self {
        Self {
            size: bytes.len() as u64,
            chunks: bytes.chunks(CHUNK_BYTES).map(Hash::of).collect(),
            mark: None,
        }
    }

    /// One that is kept in one piece, whatever its size.
    pub fn whole(size: u64, hash: Hash) -> Self {
        Self { size, chunks: vec![hash], mark: None }
    }

    /// Names its content without reading it. Up to one chunk, it is the hash of the bytes.
    pub fn digest(&self) -> Hash {
        match self.chunks[..] {
            [] => Hash::of(b""),
            [only] => only,
            _ => Hash::of(self.chunks.iter().map(Hash::to_string).collect::<String>().as_bytes()),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Slot {
    File(File),
    /// A caller deleted it, so another working copy is not to send it again.
    Removed,
    /// The base has it, and this map does not.
    Absent,
}

pub type Slots = BTreeMap<String, Slot>;

/// The part of a map that is stored once, as a blob.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct BaseMap {
    #[serde(default)]
    pub files: Slots,
    /// What schema 1 has in place of `files`: a page's assets, by URL path.
    #[serde(default, skip_serializing)]
    pub assets: BTreeMap<String, File>,
}

/// A map as a record holds it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StoredMap {
    /// The blob with its [`BaseMap`].
    pub base: Option<Hash>,
    pub changed: Slots,
}

#[derive(Clone, Debug, Default)]
pub struct FileMap {
    base: Arc<Slots>,
    stored: StoredMap,
}

impl FileMap {
    /// `base` is what `stored.base` names.
    pub fn new(base: Arc<Slots>, stored: StoredMap) -> Self {
        Self { base, stored }
    }

    pub fn get(&self, path: &str) -> Option<&File> {
        match self.slot(path)? {
            Slot::File(file) => Some(file),
            Slot::Removed | Slot::Absent => None,
        }
    }

    pub fn contains(&self, path: &str) -> bool {
        self.get(path).is_some()
    }

    pub fn digest(&self, path: &str) -> Option<Hash> {
        self.get(path).map(File::digest)
    }

    /// Equal for maps that have the same files.
    pub fn fingerprint(&self) -> Hash {
        self.fingerprint_without("")
    }

    pub fn fingerprint_without(&self, left_out: &str) -> Hash {
        let others = self.iter().filter(|(path, _)| *path != left_out);
        Hash::of(
            others.map(|(path, file)| format!("{path}\0{}", file.digest())).collect::<String>().as_bytes(),
        )
    }

    pub fn slot(&self, path: &str) -> Option<&Slot> {
        self.stored.changed.get(path).or_else(|| self.base.get(path)).filter(|slot| **slot != Slot::Absent)
    }

    /// In the order of their paths.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &File)> {
        self.slots()
            .filter_map(|(path, slot)| if let Slot::File(file) = slot { Some((path, file)) } else { None })
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.iter().map(|(path, _)| path)
    }

    pub fn removed(&self) -> impl Iterator<Item = &str> {
        self.slots().filter(|(_, slot)| **slot == Slot::Removed).map(|(path, _)| path)
    }

    fn slots(&self) -> impl Iterator<Item = (&str, &Slot)> {
        let (mut base, mut changed) = (self.base.iter().peekable(), self.stored.changed.iter().peekable());
        let merged = iter::from_fn(move || {
            let Some(&(next_changed, _)) = changed.peek() else { return base.next() };
            base.next_if(|(path, _)| *path < next_changed).or_else(|| {
                base.next_if(|(path, _)| *path == next_changed);
                changed.next()
            })
        });
        merged.filter(|(_, slot)| **slot != Slot::Absent).map(|(path, slot)| (path.as_str(), slot))
    }

    pub fn insert(&mut self, path: &str, file: File) {
        self.set(path, Slot::File(file));
    }

    pub fn set(&mut self, path: &str, slot: Slot) {
        if *self.base.get(path).unwrap_or(&Slot::Absent) == slot {
            self.stored.changed.remove(path);
        } else {
            self.stored.changed.insert(path.to_owned(), slot);
        }
    }

    /// The paths whose content differs, or that only one of the two has.
    pub fn differences(&self, other: &Self) -> BTreeSet<String> {
        let shares_base = self.stored.base == other.stored.base;
        let bases = [self, other].into_iter().filter(|_| !shares_base).flat_map(|map| map.base.keys());
        let suspects = bases.chain(self.stored.changed.keys()).chain(other.stored.changed.keys());
        suspects.filter(|path| self.digest(path) != other.digest(path)).cloned().collect()
    }

    /// What a record is to hold, and the new base to store with it if the map has outgrown its old one.
    pub fn store(&mut self) -> (StoredMap, Option<Vec<u8>>) {
        // Each version repeats its changes, and a new base repeats everything. This keeps their sum least.
        let most_changes = (2 * self.base.len()).isqrt().max(8);
        let blob = (self.stored.changed.len() > most_changes).then(|| {
            let files = self.slots().map(|(path, slot)| (path.to_owned(), slot.clone())).collect();
            let base = BaseMap { files, ..BaseMap::default() };
            let blob = serde_json::to_vec(&base).expect("a map has only string keys");
            *self = Self::new(
                base.files.into(),
                StoredMap { base: Some(Hash::of(&blob)), changed: Slots::new() },
            );
            blob
        });
        (self.stored.clone(), blob)
    }

    pub fn base(&self) -> &Arc<Slots> {
        &self.base
    }

    /// How many paths it does not share with other maps.
    pub fn unshared(&self) -> usize {
        self.stored.changed.len()
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::*;

    #[test]
    fn it_agrees_with_a_plain_map_through_changes_and_storing() {
        let mut random = StdRng::seed_from_u64(1);
        let (mut map, mut plain, mut base) = (FileMap::default(), BTreeMap::new(), Arc::default());
        for _ in 0..2000 {
            let (before, was) = (map.clone(), plain.clone());
            let path = random.random_range(0..60).to_string();
            if random.random_bool(0.3) {
                map.set(&path, Slot::Absent);
                plain.remove(&path);
            } else {
                let file = File::of(&[random.random_range(0..3)]);
                map.insert(&path, file.clone());
                plain.insert(path.clone(), file);
            }
            let (stored, blob) = map.store();
            if let Some(blob) = blob {
                base = Arc::new(serde_json::from_slice::<BaseMap>(&blob).unwrap().files);
            }
            map = FileMap::new(base.clone(), stored);
            assert!(map.iter().eq(plain.iter().map(|(path, file)| (path.as_str(), file))));
            assert_eq!(map.differences(&before), (was != plain).then_some(path).into_iter().collect());
        }
    }

    #[test]
    fn a_change_to_one_of_many_files_stores_little() {
        let mut map = FileMap::default();
        (0..2000).for_each(|number| map.insert(&format!("img/{number}.png"), File::of(b"picture")));
        assert!(map.store().1.is_some());
        map.insert("img/7.png", File::of(b"another"));
        let (stored, blob) = map.store();
        assert_eq!((stored.changed.len(), blob), (1, None));
    }
}
