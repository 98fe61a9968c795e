//! `agentic-html skills install`: the skill and the MCP entry, in a project.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use agentic_html_catalog::ApiError;
use agentic_html_proto::v1::ErrorCode;
use clap::ValueEnum;
use serde_json::json;

use super::{PAGES, agents::Agent};
use crate::{failure::Failure, files, output::Output, project::Project};

#[derive(Debug, clap::Args)]
pub struct Options {
    /// The agents to set up [default: those with a folder in the project or in your home]
    agents: Vec<Agent>,
    /// Say what would be written, and write nothing
    #[arg(long)]
    dry_run: bool,
}

/// All that is to be done, which is known before any of it is, so that one bad file stops the whole.
#[derive(Default)]
struct Plan {
    /// Our files that someone has changed, each with where their version goes.
    rescues: Vec<(PathBuf, PathBuf)>,
    writes: Vec<(PathBuf, String)>,
    /// Copies of what we wrote, by which the next install knows a local change.
    copies: Vec<(PathBuf, String)>,
}

pub(super) fn run(
    options: &Options,
    project: &Project,
    variables: &[String],
    output: Output,
) -> Result<(), Failure> {
    let mut plan = Plan::default();
    for agent in chosen(options, project)? {
        plan.add_skill(&project.root.join(agent.skill_folder()))?;
        plan.add_server(agent, project.root.join(agent.settings_file()), variables)?;
    }
    let shown = |path: &Path| path.strip_prefix(&project.root).unwrap_or(path).display().to_string();
    for (file, kept) in plan.rescues.iter().filter(|_| !output.json) {
        output.status(&format!("{} was changed locally. Your version goes to {}.", shown(file), shown(kept)));
    }
    if !options.dry_run {
        plan.carry_out()?;
    }

    let written: Vec<_> = plan.writes.iter().map(|(path, _)| shown(path)).collect();
    let changed =
        plan.rescues.iter().map(|(file, kept)| json!({ "path": shown(file), "kept_as": shown(kept) }));
    let data = json!({ "dry_run": options.dry_run, "written": written, "changed_locally": changed.collect::<Vec<_>>() });
    output.data(&data, |text| match (written.is_empty(), options.dry_run) {
        (true, _) => text.line("Everything is up to date."),
        (_, true) => written.iter().for_each(|path| text.line(format!("Would write {path}"))),
        _ => written.iter().for_each(|path| text.line(format!("Wrote {path}"))),
    })
}

fn chosen(options: &Options, project: &Project) -> Result<Vec<Agent>, ApiError> {
    let places = [Some(project.root.clone()), std::env::home_dir()];
    let is_wanted = |agent: &Agent| match options.agents.is_empty() {
        true => places.iter().flatten().any(|place| place.join(agent.own_folder()).is_dir()),
        false => options.agents.contains(agent),
    };
    let agents: Vec<_> = Agent::value_variants().iter().copied().filter(is_wanted).collect();
    if agents.is_empty() {
        return Err(ApiError::invalid(
            "agents",
            "is required, as none was found: claude, codex, cursor or vscode",
        ));
    }
    Ok(agents)
}

impl Plan {
    fn add_skill(&mut self, folder: &Path) -> Result<(), Failure> {
        for page in PAGES {
            let (file, copy) =
                (folder.join(page.path), folder.join(format!(".installed/{}.orig", page.path)));
            let (found, wanted) = (read_lines(&file)?, (page.write)());
            if found.as_deref() == Some(wanted.as_bytes()) {
                continue;
            }
            if found.is_some() && found != read_lines(&copy)? {
                let mut kept = file.with_added_extension("local");
                while kept.exists() {
                    kept.add_extension("local");
                }
                self.rescues.push((file.clone(), kept));
            }
            self.copies.push((copy, wanted.clone()));
            self.writes.push((file, wanted));
        }
        Ok(())
    }

    fn add_server(&mut self, agent: Agent, file: PathBuf, variables: &[String]) -> Result<(), Failure> {
        let refuse = |why: String| {
            let message = format!("Nothing was installed, because {} cannot be read: {why}.", file.display());
            Failure::new(ErrorCode::InvalidParams, message)
        };
        let found = String::from_utf8(read(&file)?.unwrap_or_default())
            .map_err(|_| refuse("it is not UTF-8".into()))?;
        let wanted = agent.with_server(&found, variables).map_err(refuse)?;
        self.writes.extend((wanted != found).then_some((file, wanted)));
        Ok(())
    }

    fn carry_out(&self) -> Result<(), Failure> {
        for (file, kept) in &self.rescues {
            fs::rename(file, kept)
                .map_err(|error| Failure::io(&format!("keep {}", file.display()), &error))?;
        }
        self.writes
            .iter()
            .chain(&self.copies)
            .try_for_each(|(path, text)| files::write_in_new_folders(path, text.as_bytes()))
    }
}

fn read(path: &Path) -> Result<Option<Vec<u8>>, Failure> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some).map_err(|error| Failure::io(&format!("read {}", path.display()), &error)),
    }
}

/// Git may have changed the line ends, which is no change of anyone's.
fn read_lines(path: &Path) -> Result<Option<Vec<u8>>, Failure> {
    Ok(read(path)?.map(|bytes| bytes.into_iter().filter(|&byte| byte != b'\r').collect()))
}
