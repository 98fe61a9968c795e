//! Runs each command that the README, the docs and the skill show, in a shell, as it is written there.
//!
//! Every code block gets a project of its own. Only placeholders and outside addresses are replaced.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use agentic_html_backends::Certificate;
use axum::{Json, Router, response::Html, routing::post};
use serde_json::json;

use crate::support::{BINARY, Project, Running, Served, first_line, stdout, string};

const PAGE: &str = "<!doctype html><style>.lead { color: red }</style><h1 id=headline>Ship</h1>
<nav id=menu></nav><p class=lead>For 5 seats</p><div id=pricing><h2>Plans</h2><a class=cta href=/docs>Buy</a></div>";
const SHOP: &str = include_str!("../../../../tests/fixtures/annotated.html");
const FOLDERS: [&str; 4] = ["", "docs", "services/cli/skill", "services/cli/skill/references"];
/// These pages are about a hosted server.
const HOSTED: [&str; 4] = ["notifications.md", "operations.md", "pull-requests.md", "teams.md"];
/// Prose names these without the arguments that they need.
const MERE_NAMES: [&str; 5] = ["check", "inspect", "mcp --site", "operate", "region"];

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// The commands of each shell block, and each one in inline code on its own.
fn examples(markdown: &str) -> Vec<Vec<String>> {
    let mut examples = Vec::new();
    for (index, part) in markdown.split("```").enumerate() {
        if let Some(script) = part.strip_prefix("sh\n").filter(|_| index % 2 == 1) {
            let mut commands: Vec<String> = Vec::new();
            for line in script.lines() {
                match commands.last_mut().filter(|_| !line.starts_with(char::is_lowercase)) {
                    Some(command) => *command += &format!("\n{line}"),
                    None => commands.push(line.into()),
                }
            }
            examples.push(commands);
        } else if index % 2 == 1 {
            examples.push(part.lines().filter_map(|line| line.strip_prefix("$ ")).map(Into::into).collect());
        } else {
            let spans = part.split('`').skip(1).step_by(2);
            let is_whole =
                |code: &&str| code.strip_prefix("agentic-html ").is_some_and(|it| !MERE_NAMES.contains(&it));
            examples.extend(spans.filter(is_whole).map(|code| vec![code.replace('\n', " ")]));
        }
    }
    let is_ours =
        |command: &String| ["agentic-html ", "curl ", "export "].iter().any(|it| command.starts_with(it));
    examples.iter_mut().for_each(|commands| commands.retain(is_ours));
    examples.retain(|commands| !commands.is_empty());
    examples
}

/// A server with a page and a note, and on loopback a shop and a model that answers at once.
struct Stage {
    served: Served,
    exports: String,
    fillings: Vec<(&'static str, String)>,
}

impl Stage {
    fn new(is_hosted: bool) -> Self {
        let project = Project::new();
        ["docs", "site", "dist", ".claude"]
            .iter()
            .for_each(|folder| fs::create_dir(project.root.join(folder)).unwrap());
        ["page.html", "index.html", "docs/start.html", "site/index.html", "dist/index.html"]
            .iter()
            .for_each(|file| project.write(file, PAGE));
        project.write(
            "shop.napkin",
            fs::read(repository().join("tests/fixtures/sketches/shop.napkin")).unwrap(),
        );
        let served = Served::start(project, if is_hosted { &["--auth"] } else { &[] });
        let (project, origin) = (&served.project, served.origin());

        let listener = served.runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let shop = format!("http://{}", listener.local_addr().unwrap());
        let answer =
            json!({ "content": [{ "type": "tool_use", "name": "answer", "input": { "text": "Done" } }] });
        let site = Router::new().route("/v1/messages", post(Json(answer))).fallback(async || Html(SHOP));
        served.runtime.spawn(axum::serve(listener, site).into_future());

        let mut fillings = vec![
            ("--project /srv/reviews --host 0.0.0.0 --port 443", "--auth".into()),
            ("--public-url https://review.example.com", "--public-url https://review.test".into()),
            ("/srv/reviews", project.root.display().to_string()),
            ("http://127.0.0.1:4173", origin.clone()),
            ("localhost:4173", origin.clone()),
            ("https://review.example.com", origin.clone()),
            ("/path/to/project", project.root.display().to_string()),
            ("https://shop.example", shop.clone()),
            ("http://localhost:5173", shop.clone()),
            ("ANTHROPIC_API_KEY=…", "ANTHROPIC_API_KEY=unused".into()),
            ("<url>", shop.clone()),
            ("--model <name>", format!("--model small --base-url {shop}")),
            ("<file>", "shop.napkin".into()),
            ("<selector>", "h1".into()),
            ("[selector]", "h1".into()),
            ("<frame_id>", "frame-1".into()),
            ("curl ", "curl --fail-with-body ".into()),
        ];
        if is_hosted {
            let made = project.data(&["admin", "tenant", "create", "Ours"]);
            let key = string(&made["api_key"]);
            let opened = project.data(&["preview", "page.html", "--server", &origin, "--api-key", &key]);
            let exports = format!("export AGENTIC_HTML_SERVER={origin} AGENTIC_HTML_API_KEY={key}\n");
            fillings.extend([
                ("ses-…", string(&opened["session_id"])),
                ("<tenant_id>", string(&made["tenant_id"])),
                ("ahk_…", key.clone()),
                ("$KEY", key),
            ]);
            return Self { served, exports, fillings };
        }
        fillings.push(("<annotation_id>", project.send_note(&project.open(), "Shorter")));
        Self { served, exports: String::new(), fillings }
    }

    fn filled(&self, command: &str) -> String {
        let mut command =
            self.fillings.iter().fold(command.to_owned(), |it, (gap, with)| it.replace(gap, with));
        for (gap, field) in
            [("<version_id>", "latestVersionId"), ("$V", "latestVersionId"), ("<run_id>", "activeRunId")]
        {
            if command.contains(gap) {
                command = command
                    .replace(gap, &string(&self.served.data("get_branch", json!({}))["branch"][field]));
            }
        }
        if command.contains("<rule>") {
            let version = self.served.data("get_branch", json!({}))["branch"]["latestVersionId"].take();
            let asked = json!({ "version_id": version, "selector": "p.lead", "properties": ["color"] });
            command = command.replace(
                "<rule>",
                &string(&self.served.data("get_styles", asked)["declarations"][0]["rule"]),
            );
        }
        command
    }

    fn run(&mut self, command: &str) -> Result<(), String> {
        let command = self.filled(command);
        if command.contains("edit record") {
            self.served
                .project
                .write("page.html", self.served.project.read("page.html").replace("Buy", "Try"));
        }
        if command.starts_with("export ") {
            self.exports += &format!("{command}\n");
        } else if command.starts_with("agentic-html serve") || command.starts_with("agentic-html demo") {
            starts_and_stops(command.trim_end_matches(['&', ' ']));
        } else {
            // What an operator does, a tenant's key may not.
            let is_operators = ["create", "quotas", "delete"]
                .iter()
                .any(|verb| command.contains(&format!("admin tenant {verb}")));
            let exports = if is_operators { "" } else { &self.exports };
            let mut shell = shell(&self.served.project, &format!("{exports}{command}"));
            let done = self
                .served
                .runtime
                .block_on(async { tokio::task::spawn_blocking(move || shell.output()).await });
            let done = done.unwrap().unwrap();
            if !done.status.success() {
                return Err(String::from_utf8_lossy(&[done.stdout, done.stderr].concat()).into_owned());
            }
        }
        Ok(())
    }
}

fn shell(project: &Project, script: &str) -> Command {
    let path = format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), env::var("PATH").unwrap());
    let mut shell = project.program("sh");
    shell.args(["-c", script]).env("PATH", path).env("HOME", &project.root);
    shell
}

/// For the commands that stay until Ctrl-C.
fn starts_and_stops(command: &str) {
    let (project, certificate) = (Project::new(), Certificate::issue());
    for (issued, shown) in [("cert.pem", "fullchain.pem"), ("key.pem", "key.pem")] {
        fs::copy(certificate.file(issued), project.root.join(shown)).unwrap();
    }
    let mut command = shell(&project, &format!("exec {command}"));
    let mut running = Running(command.env("AGENTIC_HTML_PORT", "0").spawn().unwrap());
    first_line(running.stdout.as_mut().unwrap());
    stdout(&project.program("sh").args(["-c", &format!("kill -INT {}", running.id())]).output().unwrap());
    assert!(running.wait().unwrap().success(), "{command:?}");
}

#[test]
fn every_command_that_the_manual_shows_works() {
    assert!(Stage::new(false).run("agentic-html patch apply --atomik").is_err());
    let files = FOLDERS.iter().flat_map(|folder| fs::read_dir(repository().join(folder)).unwrap());
    let pages = files.map(|file| file.unwrap().path()).filter(|path| path.extension() == Some("md".as_ref()));
    let mut shown = Vec::new();
    for page in pages {
        let is_hosted = HOSTED.iter().any(|name| page.ends_with(name));
        shown.extend(examples(&fs::read_to_string(page).unwrap()).into_iter().map(|it| (is_hosted, it)));
    }
    shown.sort();
    shown.dedup();
    assert!(
        shown.iter().map(|(_, commands)| commands.len()).sum::<usize>() > 50,
        "some commands were missed"
    );

    let mut faults = String::new();
    for (is_hosted, commands) in shown {
        let mut stage = Stage::new(is_hosted);
        for command in commands {
            faults.extend(stage.run(&command).map_err(|said| format!("\n$ {command}\n{said}")).err());
        }
    }
    assert!(faults.is_empty(), "{faults}");
}
