use std::{fs, path::Path, process::Output};

use agentic_html_catalog as catalog;
use agentic_html_files::DATABASE_FILE;
use serde_json::Value as Json;

use crate::support::{Project, data, string};

/// The checks at `level`, each of which must have a remedy.
fn checks_at(level: &str, output: &Output) -> Vec<String> {
    let report: Json = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(report["ok"], output.status.success());
    let checks = report["checks"].as_array().unwrap().iter().filter(|check| check["level"] == level);
    checks
        .inspect(|check| assert_ne!(string(&check["remedy"]), ""))
        .map(|check| string(&check["name"]))
        .collect()
}

#[test]
fn doctor_passes_a_healthy_project_and_changes_nothing() {
    let project = Project::new();
    let report = project.run(&["doctor", "--json"]);
    assert!(report.status.success());
    assert_eq!(checks_at("warn", &report), [""; 0]);
    let blind =
        project.command(&["doctor", "--json"]).env("AGENTIC_HTML_CHROMIUM", "false").output().unwrap();
    assert_eq!(checks_at("warn", &blind), ["renderer"]);
    assert!(!project.root.join(".html-editor").exists());

    project.open();
    let report = project.text(&["doctor"]);
    assert!(report.contains(&format!("process {}", project.record()["pid"])));
    assert!(report.contains(".html-editor/.git/service holds the notes and versions"), "{report}");
}

#[test]
fn doctor_names_each_fault() {
    let project = Project::new();
    assert_eq!(checks_at("error", &project.run(&["doctor", "--json", "--project", "no"])), ["project"]);
    let misconfigured =
        project.command(&["doctor", "--json"]).env("AGENTIC_HTML_PORT", "x").output().unwrap();
    assert_eq!(checks_at("error", &misconfigured), ["settings"]);

    project.open();
    project.data(&["stop"]);
    fs::create_dir(project.root.join(".html-editor/service")).unwrap();
    assert_eq!(checks_at("warn", &project.run(&["doctor", "--json"])), ["data_folder"]);
    for sibling in ["-wal", "-shm"] {
        let _ = fs::remove_file(project.service_file(&format!("{DATABASE_FILE}{sibling}")));
    }
    fs::write(project.service_file(DATABASE_FILE), "not a database".repeat(100)).unwrap();
    let damaged = project.run(&["doctor", "--json"]);
    assert_eq!((checks_at("error", &damaged), damaged.status.code()), (vec!["database".to_owned()], Some(1)));
    assert!(string(&project.error(&["activity"])["message"]).contains("database"));
}

#[test]
fn the_skill_is_listed_printed_and_installed() {
    let project = Project::new();
    let installed =
        data(&project.command(&["skills", "path", "--json"]).env("HOME", &project.root).output().unwrap());
    let listed = project.data(&["skills", "list"]);
    for file in listed["skills"][0]["files"].as_array().unwrap().iter().map(string) {
        let on_disk = fs::read_to_string(Path::new(&string(&installed["path"])).join(&file)).unwrap();
        assert_eq!(project.text(&["skills", "get", &file]), on_disk);
    }
    let reference = project.text(&["skills", "get", "commands"]);
    assert!(catalog::commands().iter().all(|command| reference.contains(&format!("## {}\n", command.name))));
    let codes = project.text(&["skills", "get", "troubleshooting"]);
    assert!(codes.contains("| `PATCH_GATE_FAILED` | 422 | The gate refused"));
    assert_eq!(project.error(&["skills", "get", "other"])["code"], "INVALID_PARAMS");
}
