//! What a newcomer does first: the demo, the installers and completions.

use std::{fs, path::Path, process::Stdio};

use serde_json::{Value as Json, json};

use crate::support::{BINARY, Project, Running, Served, eventually, first_line, stdout, string};

#[test]
fn the_demo_answers_real_notes_and_leaves_nothing_behind() {
    let project = Project::new();
    let mut demo = Running(project.command(&["demo", "--json"]).stderr(Stdio::inherit()).spawn().unwrap());
    let opened: Json = serde_json::from_str(&first_line(demo.stdout.as_mut().unwrap())).unwrap();
    let file = string(&opened["file_path"]);
    let (folder, before) = (Path::new(&file).parent().unwrap(), fs::read_to_string(&file).unwrap());
    let call = |words: &[&str]| project.data(&[words, &["--project", folder.to_str().unwrap()]].concat());
    let version = string(&opened["version_id"]);
    let notes = json!([
        { "anchor_element": { "selector": "h1" }, "comment": "Say \"Bread & butter\"" },
        { "anchor_element": { "selector": "p.banner" }, "comment": "Hmm" },
    ]);
    let sent = call(&["annotations", "submit", &version, "--annotations", &notes.to_string()]);

    let unclear = || call(&["annotations", "list", &version])["annotations"][1].take();
    eventually("the agent asks", || unclear()["disposition"] == "asked");
    assert!(string(&unclear()["replies"][0]["message"]).contains("no model"));
    call(&["annotations", "reply", &string(&sent["receipts"][1]["annotation_id"]), "Remove it"]);
    let wanted = before.replace("Welcome to our website", "Bread &amp; butter");
    let wanted = wanted.replace("<p class=\"banner\">Nobody reads this banner.</p>", "");
    eventually("both edits are in the file", || fs::read_to_string(&file).unwrap() == wanted);

    let head = string(&call(&["branch", "status"])["branch"]["latestVersionId"]);
    let on_prices = |selector, comment| json!({ "path": "prices.html", "anchor_element": { "selector": selector }, "comment": comment });
    let notes = json!([
        on_prices("article:nth-of-type(1) a", "Make every button green"),
        on_prices("article:nth-of-type(2) a", "Make it blue"),
    ]);
    call(&["annotations", "submit", &head, "--annotations", &notes.to_string()]);
    let read = |name| fs::read_to_string(folder.join(name)).unwrap();
    eventually("the element is restyled", || read("prices.html").contains("#1558c0"));
    assert!(
        read("site.css").contains("99px;\n  color: #1b6e3a;") && !read("prices.html").contains("#1b6e3a")
    );

    call(&["review", "finish"]);
    assert!(demo.wait().unwrap().success());
    assert!(!folder.exists());
}

#[test]
fn at_a_terminal_preview_opens_the_browser() {
    let project = Project::new();
    project.write("browser", "#!/bin/sh\necho \"$1\" > opened.tmp && mv opened.tmp opened\n");
    stdout(&project.program("chmod").args(["+x", "browser"]).output().unwrap());
    let mut terminal = project.program("python3");
    terminal.args(["-c", "import pty, sys; pty.spawn(sys.argv[1:])", BINARY, "preview", "page.html"]);
    let shown = stdout(&terminal.env("BROWSER", project.root.join("browser")).output().unwrap());
    eventually("the browser is started", || project.root.join("opened").exists());
    assert!(project.read("opened").starts_with("http://") && shown.contains(project.read("opened").trim()));
}

#[test]
fn the_installer_keeps_other_settings_and_local_changes() {
    let project = Project::new();
    fs::create_dir(project.root.join(".vscode")).unwrap();
    fs::create_dir(project.root.join(".codex")).unwrap();
    project.write(".vscode/mcp.json", "{\n  // Ours\n  \"servers\": { \"other\": {}, },\n}\n");
    project.write(".codex/config.toml", "# Ours\nmodel = 'small'\n");
    project.write(".mcp.json", "{ broken");
    let install = |flags: &[&'static str]| {
        [&["skills", "install", "claude", "codex", "cursor", "vscode"], flags].concat()
    };

    let before = project.entries();
    assert!(string(&project.error(&install(&[]))["message"]).contains(".mcp.json"));
    project.write(".mcp.json", "\u{feff}{}");
    let planned = project.data(&install(&["--dry-run"]));
    assert_eq!(project.entries(), before);
    assert_eq!(project.data(&install(&[]))["written"], planned["written"]);

    let settings =
        |file| serde_json::from_str::<Json>(project.read(file).trim_start_matches('\u{feff}')).unwrap();
    assert_eq!(settings(".mcp.json")["mcpServers"]["agentic-html"]["args"], json!(["mcp"]));
    assert_eq!(settings(".cursor/mcp.json")["mcpServers"]["agentic-html"]["command"], "agentic-html");
    assert!(
        ["// Ours", "\"other\"", "\"stdio\""]
            .iter()
            .all(|kept| project.read(".vscode/mcp.json").contains(kept))
    );
    let entry = "# Ours\nmodel = 'small'\n\n[mcp_servers.agentic-html]\ncommand = \"agentic-html\"\nargs = [\"mcp\"]\n";
    let for_codex = project.read(".codex/config.toml");
    let passed_on = for_codex.strip_prefix(entry).unwrap();
    for name in ["SERVER", "API_KEY", "TOOLS", "CHROMIUM", "RENDER_ALLOW"] {
        assert!(
            passed_on.starts_with("env_vars = [") && passed_on.contains(&format!("\"AGENTIC_HTML_{name}\""))
        );
    }
    // As the first release wrote it.
    project.write(".codex/config.toml", entry);
    project.data(&install(&[]));
    assert_eq!(project.read(".codex/config.toml"), for_codex);
    assert!(
        project
            .read(".agents/skills/agentic-html/agents/openai.yaml")
            .contains("allow_implicit_invocation: true")
    );
    assert_eq!(project.data(&install(&[]))["written"], json!([]));

    let guide = ".claude/skills/agentic-html/SKILL.md";
    project.write(guide, "My own rules");
    assert_eq!(project.data(&install(&[]))["changed_locally"][0]["path"], guide);
    assert_eq!(project.read(&format!("{guide}.local")), "My own rules");
    assert_eq!(project.read(guide), project.text(&["skills", "get"]));
}

#[test]
fn a_studio_serves_an_installer_whose_relay_script_needs_no_binary() {
    let (served, elsewhere) = (Served::new(), Project::new());
    let shell = |line: &str| stdout(&elsewhere.program("sh").args(["-c", line]).output().unwrap());
    let install = |words| shell(&format!("curl -fsS {}/install.sh | sh -s -- {words}", served.origin()));
    assert!(install("--dry-run codex").contains("SKILL.md") && !elsewhere.root.join(".agents").exists());
    install("codex");
    let skill = ".agents/skills/agentic-html";
    for file in
        served.project.data(&["skills", "list"])["skills"][0]["files"].as_array().unwrap().iter().map(string)
    {
        assert_eq!(
            elsewhere.read(&format!("{skill}/{file}")),
            served.project.text(&["skills", "get", &file])
        );
    }
    elsewhere.write(&format!("{skill}/SKILL.md"), "My own rules");
    assert!(install("codex").starts_with("changed locally"));
    assert_eq!(elsewhere.read(&format!("{skill}/SKILL.md.local")), "My own rules");

    let sketch = served.data("create_sketch", json!({ "name": "Shop" }))["session_id"].take();
    let napkin = string(&served.data("export_sketch", json!({ "session_id": sketch }))["content"]);
    elsewhere.write("shop.napkin", &napkin);
    let sent = shell(&format!(r#"sh {skill}/scripts/relay.sh send shop.napkin 'A "new" \ cart'"#));
    let link = string(&serde_json::from_str::<Json>(&sent).unwrap()["data"]["url"]);
    assert_eq!(served.data("read_relay", json!({ "relay": link }))["summary"], r#"A "new" \ cart"#);
    shell(&format!("sh {skill}/scripts/relay.sh read {link} back.napkin"));
    assert_eq!(elsewhere.read("back.napkin"), napkin);
}

#[test]
fn bash_completes_commands_and_their_flags() {
    let project = Project::new();
    project.write("completions", project.text(&["completions", "bash"]));
    let script = "source completions; COMP_WORDS=(agentic-html patch apply --ato); COMP_CWORD=3
                  $(complete -p agentic-html | grep -o '_agentic[^ ]*') agentic-html --ato apply; echo ${COMPREPLY[*]}";
    assert_eq!(stdout(&project.program("bash").args(["-c", script]).output().unwrap()), "--atomic\n");
}
