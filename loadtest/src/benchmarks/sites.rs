//! A whole site in one session: opening it, patching one page and many, and ten times its size.

use std::{fs, hint::black_box, io::Write, path::Path, rc::Rc, time::Instant};

use agentic_html_engine::{Action, Patch};
use anyhow::{Result, ensure};
use serde_json::json;
use tempfile::TempDir;

use super::{by_contender, durable::mean_ms, edits, scaling::MOST_GROWTH};
use crate::{
    client::{Client, text},
    pages,
    peers::{cheerio::Cheerio, git},
    report::{Report, ms_since},
    rig::Rig,
    server::Server,
    site::{self, Site},
};

/// A site on disk, as the folder `site` of a project.
struct Project {
    site: Site,
    folder: Rc<TempDir>,
}

struct Editor {
    client: Client,
    head: String,
    edits: usize,
}

pub(super) async fn run(rig: &Rig) -> Result<Report> {
    let mut report = Report::default();
    let site = Site { pages: rig.size(8, 1000), pages_per_part: rig.size(2, 100) };
    let project = Project::write(rig, site)?;
    add_opening(rig, &project, &mut report).await?;
    add_growth(rig, &project, &mut report).await?;

    let server = project.serve(rig)?;
    let mut editor = Editor::open(&server, "site").await?;
    add_one_page(rig, site, &server, &mut editor, &mut report).await?;
    add_many_pages(rig, site, &server, &mut editor, &mut report).await?;
    Ok(report)
}

async fn add_opening(rig: &Rig, project: &Project, report: &mut Report) -> Result<()> {
    let (folder, site, mut rounds) = (project.folder.path().join("site"), project.site, Vec::new());
    for _ in 0..rig.size(1, 5) {
        let start = Instant::now();
        ensure!(read_and_hash(&folder)? == site.files(), "the site has other files than were written");
        let (hashing, adding) = (ms_since(start), git::time_add(rig, &folder, site.files())?);

        let (server, start) = (project.serve(rig)?, Instant::now());
        let editor = Editor::open(&server, "site").await?;
        rounds.push([ms_since(start), hashing, adding]);
        editor.check_files(site).await?;
    }
    let [opening, hashing, adding] = by_contender(&rounds);
    report.add_median(format!("Opening {} pages, stored and synced", site.pages), &opening, "ms");
    report.add_ratio("That ÷ reading and hashing the files", &opening, &hashing).at_most(1.0);
    report.add_ratio("That ÷ `git add`", &opening, &adding).at_most(2.0);
    Ok(())
}

/// On one thread, with the server's hash. Gives the number of files.
fn read_and_hash(path: &Path) -> Result<usize> {
    if path.is_dir() {
        return fs::read_dir(path)?.map(|entry| read_and_hash(&entry?.path())).sum();
    }
    black_box(blake3::hash(&fs::read(path)?));
    Ok(1)
}

async fn add_growth(rig: &Rig, small: &Project, report: &mut Report) -> Result<()> {
    let (large, mut rounds) =
        (Project::write(rig, Site { pages: small.site.pages * 10, ..small.site })?, [vec![], vec![]]);
    for round in 0..rig.size(1, 3) {
        for (project, rounds) in [small, &large].into_iter().zip(&mut rounds) {
            let server = project.serve(rig)?;
            let (idle, start) = (server.peak_memory_mb()?, Instant::now());
            let mut editor = Editor::open(&server, "site").await?;
            let (opening, path) = (ms_since(start), project.site.path(project.site.pages - 2 - round));
            editor.reword(Some(&path)).await?;
            let patching = mean_ms(rig.size(1, 20), async || editor.reword(Some(&path)).await).await?;
            let peak = server.peak_memory_mb()?;
            // Less than a megabyte is lost in the allocator's rounding.
            rounds.push([opening, patching, peak, (peak - idle).max(1.0)]);
            editor.check_files(project.site).await?;
        }
    }
    let ([less, more], pages) =
        (rounds.map(|rounds| by_contender(&rounds)), [small, &large].map(|it| it.site.pages));
    report.add_median(format!("Opening {} pages", pages[1]), &more[0], "ms");
    for (pages, series) in pages.into_iter().zip([&less, &more]) {
        report.add_median(format!("Peak memory with {pages} pages"), &series[2], "MB");
    }
    for (measure, series) in [("time to open", 0), ("time of a patch", 1), ("peak memory above idle", 3)] {
        let name = format!("{} to {} pages: {measure}", pages[0], pages[1]);
        report.add_ratio(name, &more[series], &less[series]).at_most(MOST_GROWTH);
    }
    Ok(())
}

async fn add_one_page(
    rig: &Rig,
    site: Site,
    server: &Server,
    editor: &mut Editor,
    report: &mut Report,
) -> Result<()> {
    let (page, count, mut rounds) = (site.pages - 1, rig.size(2, 15), Vec::new());
    site.write(&server.project().join("lone"), [page])?;
    let path = site.path(page);
    let mut lone = Editor::open(server, &format!("lone/{path}")).await?;
    for _ in 0..=rig.size(1, 11) {
        rounds.push([
            mean_ms(count, async || editor.reword(Some(&path)).await).await?,
            mean_ms(count, async || lone.reword(None).await).await?,
        ]);
    }
    let [ours, twin] =
        ["site", "lone"].map(|folder| fs::read_to_string(server.project().join(folder).join(&path)));
    let ours = ours?;
    ensure!(ours == twin? && ours.contains(&format!("Change {}.", lone.edits)), "a file lacks its changes");

    // The first round only warms things up.
    let [in_site, alone] = by_contender(&rounds[1..]);
    report.add_median("A patch to one page of the site, written to its file", &in_site, "ms");
    report.add_ratio("That ÷ the same in a session of that page alone", &in_site, &alone).at_most(1.5);
    Ok(())
}

/// Adds an item to the menu of each page in one part. Each round has a part that the server has not parsed yet.
async fn add_many_pages(
    rig: &Rig,
    site: Site,
    server: &Server,
    editor: &mut Editor,
    report: &mut Report,
) -> Result<()> {
    const ITEM: &str = "<li class=\"item\"><a href=\"/offers\">Offers</a></li>";
    let patch = [Patch { content: Some(ITEM.into()), ..Patch::new("#menu", Action::Append) }];
    let (folder, mut cheerio, mut rounds) = (server.project().join("site"), Cheerio::start()?, Vec::new());
    cheerio.warm_up(rig, &fs::read_to_string(folder.join(site.path(0)))?, &patch)?;
    for part in 0..rig.size(1, 7) {
        let start = Instant::now();
        let read = || site.pages_of(part).map(|page| fs::read_to_string(folder.join(site.path(page))));
        let sources = read().collect::<Result<Vec<_>, _>>()?;
        let reading = ms_since(start);

        let start = Instant::now();
        let parsed = sources.iter().map(|html| pages::parse(html)).collect::<Result<Vec<_>>>()?;
        let (parsing, start) = (ms_since(start), Instant::now());
        let ours = parsed.iter().map(|page| edits::apply(page, &patch[0])).collect::<Result<Vec<_>>>()?;
        let patching = ms_since(start);

        let theirs = sources.iter().map(|html| cheerio.edit(html, &patch)).collect::<Result<Vec<_>>>()?;
        let in_cheerio: f64 = theirs.iter().map(|(_, ms)| ms).sum();
        let writing = time_writes(rig, theirs.iter().map(|(html, _)| html))?;

        let mut call =
            async || editor.apply(Some(&format!("part-{part}/*.html")), &patch[0], sources.len()).await;
        let first_call = mean_ms(1, &mut call).await?;
        for ((written, ours), (theirs, _)) in read().zip(&ours).zip(&theirs) {
            ensure!(written? == ours.text(), "the server and the engine made different pages");
            let is_alike = edits::substance(&pages::parse(theirs)?) == edits::substance(ours);
            ensure!(is_alike, "cheerio and the engine made different pages");
        }
        let next_call = mean_ms(1, &mut call).await?;
        rounds.push([
            parsing + patching,
            patching,
            first_call,
            next_call,
            in_cheerio,
            reading + in_cheerio + writing,
        ]);
    }
    let [from_bytes, from_parsed, first_call, next_call, cheerio, with_files] = by_contender(&rounds);
    report.add_median(
        format!("cheerio's load, edit and print of {} pages, in memory", site.pages_per_part),
        &cheerio,
        "ms",
    );
    report.add_ratio("That ÷ the engine's parse and gated patch", &cheerio, &from_bytes).at_least(5.0);
    report.add_ratio("That ÷ the engine's gated patch of parsed pages", &cheerio, &from_parsed).at_least(5.0);
    report.add_median("The whole call with a glob: stored, written and synced", &first_call, "ms");
    report.add_median("The next such call to those pages", &next_call, "ms");
    report.add_ratio("cheerio in memory ÷ the whole call", &cheerio, &first_call);
    report.add_ratio(
        "cheerio, with each file read, written and synced ÷ the whole call",
        &with_files,
        &first_call,
    );
    Ok(())
}

/// Each under another name first, so that a crash leaves no half of a page.
fn time_writes<'a>(rig: &Rig, pages: impl Iterator<Item = &'a String>) -> Result<f64> {
    let (folder, start) = (rig.scratch()?, Instant::now());
    for (number, html) in pages.enumerate() {
        let mut file = tempfile::NamedTempFile::new_in(&folder)?;
        file.write_all(html.as_bytes())?;
        file.as_file().sync_all()?;
        file.persist(folder.path().join(number.to_string()))?;
    }
    fs::File::open(&folder)?.sync_all()?;
    Ok(ms_since(start))
}

impl Project {
    fn write(rig: &Rig, site: Site) -> Result<Self> {
        let folder = Rc::new(rig.scratch()?);
        site.write(&folder.path().join("site"), 0..site.pages)?;
        Ok(Self { site, folder })
    }

    /// A server that has nothing stored. The largest site is past the default `asset_bytes`.
    fn serve(&self, rig: &Rig) -> Result<Server> {
        let data = self.folder.path().join(".html-editor");
        if data.exists() {
            fs::remove_dir_all(data)?;
        }
        site::flush(self.folder.path())?;
        Server::in_project(rig, self.folder.clone(), &["--max-asset-bytes", "1000000000"])
    }
}

impl Editor {
    async fn open(server: &Server, path: &str) -> Result<Self> {
        let client = server.client(None)?;
        let opened = client.call("preview_html", json!({ "file_path": server.project().join(path) })).await?;
        Ok(Self { client, head: text(&opened, "version_id")?, edits: 0 })
    }

    async fn check_files(&self, site: Site) -> Result<()> {
        let listed = self.client.call("list_files", json!({ "version_id": self.head })).await?;
        let count = listed["files"].as_array().map_or(0, Vec::len);
        ensure!(count == site.files(), "the session holds {count} of {} files", site.files());
        Ok(())
    }

    async fn reword(&mut self, path: Option<&str>) -> Result<()> {
        self.edits += 1;
        let (heading, words) = (format!("#h{}", self.edits % 8), format!("Change {}.", self.edits));
        self.apply(path, &Patch { content: Some(words), ..Patch::new(heading, Action::SetText) }, 1).await
    }

    async fn apply(&mut self, path: Option<&str>, patch: &Patch, files: usize) -> Result<()> {
        let Patch { selector, action, content, .. } = patch;
        let mut patch = json!({ "selector": selector, "action": action.as_str(), "content": content });
        if let Some(path) = path {
            patch["path"] = format!("site/{path}").into();
        }
        let made =
            self.client.call("apply_patch", json!({ "version_id": self.head, "patches": [patch] })).await?;
        ensure!(made["applied_count"] == files, "some patches failed: {}", made["failed_patches"]);
        self.head = text(&made, "new_version_id")?;
        Ok(())
    }
}
