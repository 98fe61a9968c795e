//! Every command line that the docs and the skill show must be one that the binary takes.

use std::{fs, path::Path};

/// What follows `agentic-html` in code blocks and inline code, up to the end of that command.
fn shown_in(text: &str) -> Vec<String> {
    let text = text.replace("\\\n", " ");
    let (blocks, prose): (Vec<_>, Vec<_>) =
        text.split("```").enumerate().partition(|(index, _)| index % 2 == 1);
    let lines = blocks.into_iter().flat_map(|(_, block)| block.lines());
    let spans = prose.into_iter().flat_map(|(_, prose)| prose.split('`').skip(1).step_by(2));
    let commands =
        lines.chain(spans).filter_map(|code| code.trim_start_matches("$ ").strip_prefix("agentic-html "));
    commands.map(str::to_owned).collect()
}

/// The word that the grammar does not know, if there is one.
fn stranger<'a>(mut command: &clap::Command, line: &'a str) -> Option<&'a str> {
    let ends = ["#", "|", ">", "&", "&&", ";"];
    for word in line.split_whitespace().take_while(|word| !ends.contains(word)) {
        if let Some(inner) = command.find_subcommand(word) {
            command = inner;
        } else if let Some(flag) = word.strip_prefix("--").and_then(|flag| flag.split('=').next()) {
            if command.get_arguments().all(|known| known.get_long() != Some(flag)) {
                return Some(word);
            }
        } else if command.has_subcommands()
            && command.get_positionals().next().is_none()
            && word.starts_with(char::is_lowercase)
        {
            return Some(word);
        }
    }
    None
}

#[test]
fn the_docs_and_the_skill_show_only_real_commands_and_flags() {
    let mut grammar = super::whole_grammar();
    grammar.build();
    assert_eq!(stranger(&grammar, "patch apply --atomic --atomik"), Some("--atomik"));
    assert_eq!(stranger(&grammar, "patch aply"), Some("aply"));

    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let folders = ["", "docs", "services/cli/skill", "services/cli/skill/references"];
    let files = folders
        .into_iter()
        .flat_map(|folder| fs::read_dir(root.join(folder)).unwrap())
        .map(|entry| entry.unwrap().path());
    let pages = files.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let lines: Vec<_> = pages.flat_map(|path| shown_in(&fs::read_to_string(path).unwrap())).collect();
    assert!(lines.len() > 40, "only {} commands were found", lines.len());
    let wrong: Vec<_> = lines.iter().filter_map(|line| Some((stranger(&grammar, line)?, line))).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}
