//! Undoing notes whose patches lie inside one another's.

use agentic_html_engine::Position;

use crate::support::*;

const HTML: &str = "<h1>Ship</h1>\n<main>\n<section><p>One</p></section>\n</main>\n<footer>\n</footer>\n";

#[tokio::test]
async fn a_move_and_an_edit_inside_it_are_undone_in_either_order() {
    let server = Server::start().await;
    for move_first in [true, false] {
        let first = server.upload(HTML).await;
        let (mover, editor) = (server.send(first, "section").await, server.send(first, "p").await);
        let (destination, position) = (Some("footer".into()), Some(Position::Append));
        let moving = NotedPatch::new(Patch { destination, position, ..Patch::new("section", Action::Move) });
        let patches = [answering(mover, moving), answering(editor, set_text("p", "e"))];
        server.apply(&agent(), Batch { resolve: true, ..batch(first, patches) }).await.unwrap();

        let [earlier, later] = if move_first { [mover, editor] } else { [editor, mover] };
        let halfway = server.revert(&reviewer(), earlier).await.unwrap().version;
        assert_eq!(server.text(halfway).await == HTML.replace("One", "e"), move_first);
        assert_eq!(server.note(later).await.note.state, NoteState::Resolved);
        let last = server.revert(&reviewer(), later).await.unwrap().version;
        assert_eq!(server.text(last).await, HTML);
    }
}

#[tokio::test]
async fn an_insertion_is_undone_once_the_edit_inside_it_is() {
    let server = Server::start().await;
    let first = server.upload(HTML).await;
    let inserter = server.send(first, "footer").await;
    let insertion = patch("footer", Action::Append, "<nav><a>Home</a></nav>");
    let second = server.edit(first, answering(inserter, insertion)).await;
    let editor = server.send(second, "a").await;
    let third = server.edit(second, answering(editor, set_text("a", "Start"))).await;
    server.edit(third, set_text("h1", "Sail")).await;

    let Err(Error::PatchesFailed(failures)) = server.revert(&reviewer(), inserter).await else {
        panic!("the edit inside would be lost");
    };
    assert!(failures[0].reason.starts_with(&third.to_string()), "{failures:?}");
    server.revert(&reviewer(), editor).await.unwrap();
    let last = server.revert(&reviewer(), inserter).await.unwrap().version;
    assert_eq!(server.text(last).await, HTML.replace("Ship", "Sail"));
}
