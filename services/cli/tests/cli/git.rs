//! Notes and versions outlive git's commands, and git's commands work as if they were not there.

use std::{fs, path::Path};

use crate::support::{Project, Served, stdout, string};

fn git(project: &Project, words: &str) -> String {
    let mut git = project.program("git");
    git.args(["-c", "user.name=Ada", "-c", "user.email=ada@example.com"]).args(words.split(' '));
    stdout(&git.output().unwrap())
}

fn commit_the_page(project: &Project) {
    for words in ["init", "add page.html", "commit -m Start"] {
        git(project, words);
    }
}

fn comments(project: &Project) -> Vec<String> {
    let listed = project.data(&["annotations", "list", &project.open()]);
    listed["annotations"].as_array().unwrap().iter().map(|note| string(&note["comment"])).collect()
}

/// Git runs first beside the server, and then with nothing that could put a file back.
fn the_note_outlives_git(project: &Project) {
    for _ in 0..2 {
        project.write("scratch.txt", "Unsaved");
        git(project, "stash --all");
        assert_eq!(comments(project), ["Keep this"]);
        project.data(&["stop"]);
        for words in ["stash pop", "clean -xdf", "clean -Xdf", "add -A", "checkout -B other", "reset --hard"]
        {
            git(project, words);
        }
        assert_eq!(git(project, "status --porcelain") + &git(project, "ls-files .html-editor"), "");
    }
    assert_eq!(comments(project), ["Keep this"]);

    let server = project.record();
    git(project, "clean -xdf");
    assert_eq!((comments(project), project.record()), (vec!["Keep this".into()], server));
}

#[test]
fn in_a_repository_whose_own_folder_is_not_written_to() {
    let project = Project::new();
    commit_the_page(&project);
    let state = || stdout(&project.program("ls").args(["-lRA", "--full-time", ".git"]).output().unwrap());
    let before = state();
    project.send_note(&project.open(), "Keep this");
    assert_eq!(state(), before);
    the_note_outlives_git(&project);
}

#[test]
fn in_a_repository_that_is_made_after_the_first_preview() {
    let project = Project::new();
    project.send_note(&project.open(), "Keep this");
    project.data(&["stop"]);
    commit_the_page(&project);
    git(&project, "clean -xdf");
    the_note_outlives_git(&project);
}

#[test]
fn in_a_repository_that_ignores_the_folder() {
    let project = Project::new();
    commit_the_page(&project);
    project.write(".gitignore", ".html-editor/\n");
    git(&project, "add .gitignore");
    git(&project, "commit -m Ignore");
    project.send_note(&project.open(), "Keep this");
    the_note_outlives_git(&project);
}

#[test]
fn in_a_worktree() {
    let (main, tree) = (Project::new(), Project::new());
    commit_the_page(&main);
    fs::remove_dir_all(&tree.root).unwrap();
    git(&main, &format!("worktree add --detach {}", tree.root.display()));
    tree.send_note(&tree.open(), "Keep this");
    the_note_outlives_git(&tree);
}

#[test]
fn a_store_of_the_first_release_moves_out_of_gits_reach_once_its_server_has_stopped() {
    let project = Project::new();
    commit_the_page(&project);
    let exposed = project.root.join(".html-editor/service");
    fs::create_dir_all(exposed.join("remote")).unwrap();
    let released = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/released/store-1.db");
    fs::copy(released, exposed.join("sessions.db")).unwrap();
    fs::write(exposed.join("remote/last"), "A hosted session").unwrap();

    let server = fs::File::create(exposed.join("server.lock")).unwrap();
    server.lock().unwrap();
    project.data(&["stop"]);
    assert!(exposed.join("sessions.db").exists());
    server.unlock().unwrap();
    project.data(&["stop"]);
    assert!(!exposed.exists());

    git(&project, "clean -xdf");
    assert_eq!(fs::read_to_string(project.service_file("remote/last")).unwrap(), "A hosted session");
    let sessions = Served::start(project, &[]).data("list_sessions", serde_json::json!({}));
    assert_eq!(sessions["sessions"].as_array().unwrap().len(), 3);
}
