//! What must hold for any input. A target panics when it does not.

mod input;
mod pages;
mod values;

pub type Target = fn(&[u8]);

const TARGETS: [(&str, Target); 9] = [
    ("spans", pages::spans),
    ("edits", pages::edits),
    ("selectors", pages::selectors),
    ("styles", pages::styles),
    ("rules", pages::rules),
    ("offsets", pages::offsets),
    ("deltas", values::deltas),
    ("napkin", values::napkin),
    ("coercion", values::coercion),
];

pub fn target(name: &str) -> Target {
    let found = TARGETS.iter().find(|(known, _)| *known == name);
    found.unwrap_or_else(|| panic!("the targets are {:?}", TARGETS.map(|(name, _)| name))).1
}

#[test]
fn every_target_passes_its_seeds_and_what_fuzzing_found() {
    for (name, target) in TARGETS {
        let folder = std::fs::read_dir(format!("{}/inputs/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let paths: Vec<_> = folder.map(|file| file.unwrap().path()).collect();
        assert!(!paths.is_empty(), "{name} has no input");
        for path in paths {
            println!("{}", path.display());
            target(&std::fs::read(path).unwrap());
        }
    }
}
