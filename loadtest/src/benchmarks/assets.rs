//! What a very large asset costs, and what very many do.

use std::{fs, path::Path, time::Instant};

use anyhow::{Context, Result, ensure};
use rusqlite::{Connection, OpenFlags};
use serde_json::json;

use super::by_contender;
use crate::{
    client::{Client, text},
    pages,
    report::{Report, ms_since},
    rig::Rig,
    server::Server,
    site,
};

pub(super) async fn run(rig: &Rig) -> Result<Report> {
    let mut report = Report::default();
    add_video(rig, &mut report).await?;

    let pictures = rig.size(10, 2000);
    let (many, none) =
        (bytes_of_a_save(rig, pictures, pictures).await?, bytes_of_a_save(rig, pictures, 0).await?);
    report.add(format!("Stored by a save of a page with {pictures} assets"), many, "bytes");
    report.add("That ÷ the same page without them", many / none, "×").at_most(2.0);
    Ok(report)
}

async fn add_video(rig: &Rig, report: &mut Report) -> Result<()> {
    let megabytes = rig.size(5, 150);
    let (video, mut rounds) = (site::noise(0, megabytes * 1_000_000), [vec![], vec![]]);
    for _ in 0..rig.size(1, 3) {
        for (video, rounds) in [Some(&video), None].into_iter().zip(&mut rounds) {
            let mut server = serve(rig, "<video src=\"film.mp4\" controls></video>")?;
            video.map(|video| fs::write(server.project().join("film.mp4"), video)).transpose()?;
            site::flush(server.project())?;
            let (client, start) = (server.client(None)?, Instant::now());
            let head = open(&server, &client).await?;
            let (opening, peak) = (ms_since(start), server.peak_memory_mb()?);
            check_assets(&client, &head, usize::from(video.is_some())).await?;

            let (client, start) = (server.client(None)?, server.restart()?);
            let starting = ms_since(start);
            ensure!(open(&server, &client).await? == head, "the restart made a version");
            rounds.push([opening, peak, starting, ms_since(start)]);
        }
    }
    let [[opening, peak, starting, reopening], without] = rounds.map(|rounds| by_contender(&rounds));
    report.add_median(format!("Opening a page with a video of {megabytes} MB"), &opening, "ms");
    report.add_median("Peak memory", &peak, "MB");
    report.add_ratio("That ÷ without the video", &peak, &without[1]).at_most(2.0);
    report.add_median("A restart, until it takes calls", &starting, "ms");
    report.add_ratio("That restart ÷ without the video", &starting, &without[2]).at_most(2.0);
    report.add_median("A restart, until the page is open again", &reopening, "ms");
    report.add_ratio("That reopening ÷ without the video", &reopening, &without[3]).at_most(2.0);
    Ok(())
}

/// An editor saves a page that names so many pictures, of which only some exist. It is the mean of many saves.
async fn bytes_of_a_save(rig: &Rig, named: usize, existing: usize) -> Result<f64> {
    let picture = |n| format!("<img {}=\"img/{n}.png\">\n", if n < existing { "src" } else { "alt" });
    let server = serve(rig, &format!("<p>Draft 0.</p>{}", (0..named).map(picture).collect::<String>()))?;
    for number in 0..existing {
        site::write(server.project().join(format!("img/{number}.png")), site::noise(number, 500))?;
    }
    let (client, file, saves) =
        (server.client(None)?, server.project().join("page.html"), rig.size(4u8, 128));
    let (html, mut head) = (fs::read_to_string(&file)?, open(&server, &client).await?);
    let before = stored_bytes(&server.data())?;
    for save in 1..=saves {
        let draft = server.project().join("draft");
        fs::write(&draft, html.replace("Draft 0.", &format!("Draft {save}.")))?;
        fs::rename(draft, &file)?;
        let saved = open(&server, &client).await?;
        ensure!(saved != head, "a save made no version");
        head = saved;
    }
    check_assets(&client, &head, existing).await?;
    Ok((stored_bytes(&server.data())? - before) / f64::from(saves))
}

/// What the database's rows and indexes take up. No blob here is large enough to lie outside it.
fn stored_bytes(data: &Path) -> Result<f64> {
    const USED: &str = "SELECT total(pgsize - unused) FROM dbstat";
    let mut files = fs::read_dir(data)?.filter_map(|entry| Some(entry.ok()?.path()));
    let database =
        files.find(|file| file.extension().is_some_and(|it| it == "db")).context("there is no database")?;
    Ok(Connection::open_with_flags(database, OpenFlags::SQLITE_OPEN_READ_ONLY)?.query_row(
        USED,
        [],
        |row| row.get(0),
    )?)
}

/// A server whose project has `page.html`, with this markup in it.
fn serve(rig: &Rig, markup: &str) -> Result<Server> {
    let server = Server::local(rig)?;
    fs::write(
        server.project().join("page.html"),
        pages::plain(4000).replace("<body>", &format!("<body>{markup}")),
    )?;
    Ok(server)
}

async fn open(server: &Server, client: &Client) -> Result<String> {
    text(
        &client.call("preview_html", json!({ "file_path": server.project().join("page.html") })).await?,
        "version_id",
    )
}

async fn check_assets(client: &Client, version: &str, count: usize) -> Result<()> {
    let listed = client.call("list_files", json!({ "version_id": version })).await?;
    ensure!(listed["files"].as_array().map(Vec::len) == Some(1 + count), "the session lacks some assets");
    Ok(())
}
