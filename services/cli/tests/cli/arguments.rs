use std::fs;

use agentic_html_catalog as catalog;
use serde_json::json;

use crate::support::{PAGE, Project, data, error, post, set_text, string};

#[test]
fn a_switch_takes_every_spelling_and_no_positional() {
    let project = Project::new();
    for (index, (flags, writes)) in [
        (&["--write-back"][..], true),
        (&["--write-back", "true"], true),
        (&["--write-back", "false"], false),
        (&["--write-back=false"], false),
        (&["--no-write-back"], false),
    ]
    .into_iter()
    .enumerate()
    {
        let file = format!("{index}.html");
        project.write(&file, PAGE);
        let version = string(&project.data(&[&["preview"], flags, &[&file]].concat())["version_id"]);
        project.data(&["patch", "apply", "--version-id", &version, "--patches", &set_text("h1", "Go")]);
        assert_eq!(project.read(&file).contains("Go"), writes, "{flags:?}");
    }
}

#[test]
fn a_positional_may_be_given_as_its_flag() {
    let project = Project::new();
    let version = project.open();
    let region = project.data(&["region", &version, "h1"]);
    assert_eq!(region["outer_html"], "<h1>Ship</h1>");
    assert_eq!(project.data(&["region", "--version-id", &version, "h1"]), region);
    assert_eq!(project.data(&["region", "--selector=h1", &version]), region);
    assert_eq!(
        project.error(&["region", &version, "h1", "--selector", "ul"])["details"]["parameter"],
        "selector"
    );
}

#[test]
fn text_is_taken_as_it_is() {
    let project = Project::new();
    let note = project.send_note(&project.open(), "Bigger");
    for message in ["- done", "-", "@sam", "--brand is now red", "42", "true"] {
        let replied = project.data(&["annotations", "reply", &note, "--message", message]);
        assert_eq!(replied["annotation"]["replies"].as_array().unwrap().last().unwrap()["message"], message);
    }
}

#[test]
fn preview_and_preview_close_coexist() {
    let project = Project::new();
    let session = string(&project.data(&["preview", "page.html"])["session_id"]);
    assert_eq!(project.error(&["preview", "page.html", "close"])["code"], "INVALID_PARAMS");
    assert_eq!(project.data(&["sessions", "list"])["sessions"][0]["open"], true);
    assert_eq!(project.data(&["preview", "close", &session])["success"], true);
}

#[test]
fn json_comes_inline_from_a_file_or_from_stdin() {
    let project = Project::new();
    let version = project.open();
    let patches = set_text("h1", "Gö");
    let windows = format!("\u{feff}{}\r\n", patches.replace(',', ",\r\n"));
    project.write("utf8.json", &windows);
    project.write("utf16.json", windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    project.write("broken.json", "[{");

    let words = |patches| ["patch", "preview", "--version-id", &version, "--patches", patches, "--json"];
    let inline = data(&project.run(&words(&patches)));
    assert_eq!(inline["applied_count"], 1);
    assert_eq!(data(&project.run(&words("@utf8.json"))), inline);
    assert_eq!(data(&project.run(&words("@utf16.json"))), inline);
    assert_eq!(data(&project.pipe(&words("-"), windows.as_bytes())), inline);
    for bad in ["@broken.json", "@absent.json", "@.", "[{", "-"] {
        assert_eq!(error(&project.run(&words(bad)))["details"]["parameter"], "patches", "{bad}");
    }
}

#[test]
fn a_page_from_a_file_or_stdin_keeps_its_bytes() {
    let project = Project::new();
    let (windows, latin) = ("\u{feff}<p>é</p>\r\n".as_bytes(), &b"<meta charset=latin1><p>\xe9</p>"[..]);
    project.write("latin.html", latin);
    for (opened, bytes) in [
        (data(&project.pipe(&["preview", "--html", "-", "--json"], windows)), windows),
        (project.data(&["preview", "--html-base64", "@latin.html"]), latin),
    ] {
        assert_eq!(project.run(&["export", &string(&opened["version_id"])]).stdout, bytes);
    }
    assert!(
        string(&project.error(&["preview", "--html", "@latin.html"])["message"]).contains("preview <file>")
    );
}

#[test]
fn a_mistake_gets_the_error_that_http_gives() {
    let project = Project::new();
    let (_server, port) = project.serve(&["--port", "0"]);
    for (words, tool, arguments) in [
        (&["region", "v"][..], "get_region", json!({ "version_id": "v" })),
        (&["find", "v", "--limit", "many"], "find_elements", json!({ "version_id": "v", "limit": "many" })),
        (&["find", "v", "--limit", "-1"], "find_elements", json!({ "version_id": "v", "limit": -1 })),
        (&["find", "v", "--txt", "a"], "find_elements", json!({ "version_id": "v", "txt": "a" })),
        (&["preview", "--watch=maybe"], "preview_html", json!({ "watch": "maybe" })),
        (&["patch", "apply", "--patches", "h1"], "apply_patch", json!({ "patches": "h1" })),
        (&["run", "step", "r", "musing"], "report_step", json!({ "run_id": "r", "kind": "musing" })),
        (&["wait", "nowhere"], "wait_for_submission", json!({ "session_id": "nowhere" })),
    ] {
        let (_, reply) = post(port, &format!("/v1/tools/{tool}"), &[], &arguments);
        assert_eq!(project.error(words), reply["error"], "{words:?}");
    }
}

#[test]
fn a_usage_error_is_json_too_and_starts_no_server() {
    let project = Project::new();
    assert_eq!(project.error(&["outlne"])["code"], "UNKNOWN_TOOL");
    for words in
        [&["patch"][..], &["find", "v", "--limit"], &["outline", "a", "b"], &["activity", "--project", "no"]]
    {
        assert_eq!(project.error(words)["code"], "INVALID_PARAMS", "{words:?}");
    }
    assert!(!project.root.join(".html-editor").exists());
}

#[test]
fn paths_are_relative_to_the_working_directory_and_the_project_is_found_above_it() {
    let project = Project::new();
    fs::create_dir(project.root.join("site")).unwrap();
    project.write("site/page.html", "<p>Inner</p>");
    let mut preview = project.command(&["preview", "page.html", "--root", "..", "--json"]);
    data(&preview.current_dir(project.root.join("site")).output().unwrap());

    let mut elsewhere = project.command(&["branch", "status", "--json"]);
    let branch =
        data(&elsewhere.current_dir("/").env("AGENTIC_HTML_PROJECT", &project.root).output().unwrap());
    assert_eq!(branch["branch"]["sourcePath"], project.root.join("site/page.html").to_str().unwrap());
}

#[test]
fn help_starts_with_the_loop_and_covers_every_parameter() {
    let project = Project::new();
    assert!(project.text(&["--help"]).lines().take(6).any(|line| line.contains("agentic-html wait")));
    for command in catalog::commands() {
        let words: Vec<_> = command.words.iter().map(String::as_str).chain(["--help"]).collect();
        let help = project.text(&words);
        for parameter in command.parameters() {
            assert!(help.contains(&format!("--{}", parameter.name.replace('_', "-"))), "{help}");
        }
    }
}
