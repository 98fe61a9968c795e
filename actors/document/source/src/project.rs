//! The project's files, each read when it is first needed.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use percent_encoding::percent_decode_str;

use crate::languages::Language;
use crate::outline::{Outline, Tag};

/// A larger file was not written by hand.
const MAX_FILE_LEN: usize = 1 << 20;
/// What is in these repeats the page's markup or words, and is not their source.
const COPIES: [&str; 12] = [
    "node_modules",
    "dist",
    "_site",
    "coverage",
    "__tests__",
    "__mocks__",
    "e2e",
    "cypress",
    "storybook-static",
    "tests.py",
    "package.json",
    "package-lock.json",
];

#[derive(Debug, Clone, Default)]
pub struct Project {
    /// An absolute folder. The app may lie in a folder inside it.
    pub root: String,
    /// Text files, by their path from the root.
    pub files: BTreeMap<String, Arc<[u8]>>,
}

/// Lines and columns count from 1, and a column counts characters.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub path: String,
    pub line: usize,
    pub column: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct TagId {
    pub file: usize,
    pub tag: usize,
}

pub(crate) struct Files<'a> {
    root: &'a str,
    list: Vec<File<'a>>,
    /// By the last part of [`module_path`].
    by_stem: HashMap<&'a str, Vec<usize>>,
}

pub(crate) struct File<'a> {
    pub path: &'a str,
    pub text: &'a str,
    pub language: Option<Language>,
    /// A test or a build's output, which is looked at only if a framework names it.
    is_copy: bool,
    outline: OnceCell<Outline>,
    line_starts: OnceCell<Vec<usize>>,
}

impl<'a> Files<'a> {
    pub(crate) fn new(project: &'a Project) -> Self {
        let (mut list, mut by_stem) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        for (path, bytes) in project.files.iter().filter(|(_, bytes)| bytes.len() <= MAX_FILE_LEN) {
            let Ok(text) = str::from_utf8(bytes) else { continue };
            by_stem.entry(stem(path)).or_default().push(list.len());
            let (outline, line_starts) = (OnceCell::new(), OnceCell::new());
            list.push(File {
                path,
                text,
                language: Language::of(path),
                is_copy: is_copy(path, project),
                outline,
                line_starts,
            });
        }
        Self { root: project.root.trim_end_matches('/'), list, by_stem }
    }

    /// The files that may be the source of something.
    pub(crate) fn searched(&self) -> impl Iterator<Item = (usize, &File<'a>)> {
        self.list.iter().enumerate().filter(|(_, file)| !file.is_copy)
    }

    pub(crate) fn tags(&self, file: usize) -> impl Iterator<Item = (TagId, &Tag)> {
        self[file].outline().tags.iter().enumerate().map(move |(tag, written)| (TagId { file, tag }, written))
    }

    pub(crate) fn tag(&self, id: TagId) -> &Tag {
        &self[id.file].outline().tags[id.tag]
    }

    pub(crate) fn position(&self, id: TagId) -> Position {
        self[id.file].position(self.tag(id).start_tag.start)
    }

    pub(crate) fn at_path(&self, path: &str) -> Option<usize> {
        self.list.binary_search_by_key(&path, |file| file.path).ok()
    }

    /// The files that a tool may mean by a name: a path or a URL, from any folder at or above the app's.
    pub(crate) fn named(&self, name: &str) -> Vec<usize> {
        let name = name.split('?').next().unwrap_or(name).replace('\\', "/");
        let decoded = percent_decode_str(&name).decode_utf8_lossy();
        let name = decoded
            .rsplit_once("[project]/")
            .or_else(|| decoded.rsplit_once("/./"))
            .map_or(&*decoded, |(_, rest)| rest);
        if name.contains("node_modules/") {
            return Vec::new();
        }
        let name = name.trim_start_matches("file://").trim_start_matches("/@fs");
        let name = normalised(name);
        let root = self.root.replace('\\', "/");
        let inside = name.strip_prefix(root.trim_start_matches('/')).and_then(|rest| rest.strip_prefix('/'));
        if let Some(path) = inside.filter(|_| !root.is_empty()) {
            return self.at_path(path).into_iter().collect();
        }
        let shared = |&file: &usize| {
            let path = self[file].path;
            (ends_with_path(path, &name) || ends_with_path(&name, path)).then_some(path.len().min(name.len()))
        };
        let alike = self.by_stem.get(stem(&name)).map_or(&[][..], Vec::as_slice);
        let longest = alike.iter().filter_map(shared).max();
        alike.iter().copied().filter(|file| longest.is_some() && shared(file) == longest).collect()
    }

    /// The files that an import may mean. An alias, such as `@/` or `$lib/`, is taken to stand for any folder.
    pub(crate) fn imported(&self, by: usize, specifier: &str) -> Vec<usize> {
        let is_relative = specifier.starts_with('.');
        let wanted = match is_relative {
            true => normalised(&format!("{}/../{specifier}", self[by].path)),
            false => specifier.trim_start_matches(['@', '~', '$', '#', '/']).to_owned(),
        };
        let is_meant = |path: &str| if is_relative { path == wanted } else { ends_with_path(path, &wanted) };
        let stems = [stem(&wanted), wanted.rsplit('/').next().unwrap_or_default()];
        let alike = stems.iter().filter_map(|stem| self.by_stem.get(stem)).flatten().copied();
        let mut files: Vec<_> = alike
            .filter(|&file| is_meant(self[file].path) || is_meant(module_path(self[file].path)))
            .collect();
        files.sort_unstable();
        files.dedup();
        files
    }
}

impl<'a> std::ops::Index<usize> for Files<'a> {
    type Output = File<'a>;

    fn index(&self, file: usize) -> &File<'a> {
        &self.list[file]
    }
}

impl File<'_> {
    pub(crate) fn outline(&self) -> &Outline {
        self.outline
            .get_or_init(|| self.language.map(|language| language.read(self.text)).unwrap_or_default())
    }

    fn line_starts(&self) -> &[usize] {
        let first = self.text.len() - self.text.trim_start_matches('\u{feff}').len();
        let later = || memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|at| at + 1);
        self.line_starts.get_or_init(|| std::iter::once(first).chain(later()).collect())
    }

    pub(crate) fn line_of(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset).max(1)
    }

    pub(crate) fn position(&self, offset: usize) -> Position {
        let line = self.line_of(offset);
        let before = self.text.get(self.line_starts()[line - 1]..offset).unwrap_or_default();
        Position { path: self.path.to_owned(), line, column: 1 + before.chars().count() }
    }

    /// From a line and a column as JavaScript counts it, both from 1.
    pub(crate) fn offset(&self, line: usize, column: usize) -> Option<usize> {
        let start = *self.line_starts().get(line.checked_sub(1)?)?;
        let mut units = 0;
        let found = self.text[start..].split_inclusive('\n').next()?.char_indices().find(|(_, c)| {
            units += c.len_utf16();
            units >= column
        });
        found.map(|(at, _)| start + at)
    }
}

fn is_copy(path: &str, project: &Project) -> bool {
    let is_hugo = |site: &str| {
        ["hugo.toml", "hugo.yaml", "config.toml", "config/_default/hugo.toml", "config/_default/config.toml"]
            .iter()
            .any(|settings| project.files.contains_key(&format!("{site}{settings}")))
    };
    path.split('/').any(|part| COPIES.contains(&part))
        || ["tests/", "test/", "build/", "out/"].iter().any(|folder| path.starts_with(folder))
        || [".test.", ".spec.", ".stories.", ".min.", "-lock."].iter().any(|mark| path.contains(mark))
        || path.split_once("public/").is_some_and(|(site, _)| is_hugo(site))
}

/// As an import spells it: with no extension, and a folder for its index.
fn module_path(path: &str) -> &str {
    let bare = path
        .rsplit_once('.')
        .filter(|(_, extension)| !extension.contains('/'))
        .map_or(path, |(bare, _)| bare);
    bare.strip_suffix("/index").unwrap_or(bare)
}

fn stem(path: &str) -> &str {
    let module = module_path(path);
    module.rsplit('/').next().unwrap_or(module)
}

fn ends_with_path(path: &str, end: &str) -> bool {
    path.strip_suffix(end).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
}

/// Without dots, or a slash at the start.
pub(crate) fn normalised(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
