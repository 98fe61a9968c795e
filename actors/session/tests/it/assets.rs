use crate::support::*;

async fn asset(server: &Server, version: VersionId, path: &str) -> Option<String> {
    let asked =
        Asked { requester: Requester::Owner, version: Some(version.part), url: path, is_navigation: false };
    shown(resource(&server.internal(&key_of(version)), asked).await.unwrap()?).await
}

fn upload(path: &str, content: &str, offset: u64) -> Vec<Upload> {
    vec![Upload { path: path.into(), bytes: content.into(), offset }]
}

#[tokio::test]
async fn a_changed_asset_makes_a_head_and_older_versions_keep_theirs() {
    let server = Server::start().await;
    server.write("css/site.css", "@import 'more.css';");
    server.write("css/more.css", "old");
    let page = server
        .write("page.html", "<link rel=stylesheet href=css/site.css><h1>x</h1><img src=later/new%20one.svg>");
    let first = server.open_file(on_terms(page, Terms::default())).await;
    let second = server.edit(first, set_text("h1", "y")).await;

    server.write("css/more.css", "new");
    eventually(async || server.head(first).await != second).await;
    let third = server.head(first).await;
    assert_eq!(server.snapshot(third).await.version.origin, Origin::Assets);
    assert_eq!(asset(&server, second, "css/more.css").await.as_deref(), Some("old"));
    assert_eq!(asset(&server, third, "css/more.css").await.as_deref(), Some("new"));

    server.write("later/new one.svg", "<svg/>");
    eventually(async || server.head(first).await != third).await;
    let head = server.snapshot(server.head(first).await).await;
    assert_eq!(
        head.files.paths().collect::<Vec<_>>(),
        ["css/more.css", "css/site.css", "later/new one.svg", "page.html"]
    );
}

#[tokio::test]
async fn removing_a_reference_makes_no_version_of_its_own() {
    let server = Server::start().await;
    server.write("a.svg", "<svg/>");
    let first = server.open_file(file(server.write("page.html", "<h1>x</h1><img src=a.svg>"))).await;
    let second = server.edit(first, patch("img", Action::Delete, "")).await;
    assert_eq!(server.open_file(file("page.html")).await, second);
}

#[tokio::test]
async fn relative_and_root_relative_urls_of_one_name_stay_apart() {
    let server = Server::start().await;
    for name in ["site.css", "top.css", "docs/site.css", "public/site.css", "public/data.json", "data.json"] {
        server.write(name, name);
    }
    let head = server.open_file(file(server.write("docs/page.html", PAGE))).await;
    let page_path = site::url_of(&server.internal(&key_of(head)), None).await.unwrap();
    let mount = page_path.strip_suffix("docs/page.html").unwrap();
    let served = async |path: &str| asset(&server, head, path).await;
    assert_eq!(served(&format!("{mount}site.css")).await.as_deref(), Some("site.css"));
    assert_eq!(served("site.css").await.as_deref(), Some("docs/site.css"));
    assert_eq!(served("top.css").await.as_deref(), Some("top.css"));
    assert_eq!(served("data.json").await, None);

    let rooted =
        |root: &str| on_terms("docs/page.html", Terms { root: Some(root.into()), ..Terms::default() });
    server.write(".private/token.json", "secret");
    assert_refused!(server.try_open(Source::File(rooted(".private"))).await, Error::File(_));
    server.open_file(rooted("public")).await;
    assert_eq!(served("site.css").await.as_deref(), Some("public/site.css"));
    assert_eq!(served("data.json").await.as_deref(), Some("public/data.json"));
    assert_eq!(served(&format!("{mount}data.json")).await, None);
}

#[tokio::test]
async fn local_assets_over_the_limit_are_served_but_not_kept() {
    let server =
        Server::start_in(tempfile::tempdir().unwrap(), Limits { asset_bytes: 10, ..Limits::default() }).await;
    server.write("a.css", "123456");
    server.write("b.css", "abcdef");
    let page = server.write("page.html", "<link rel=stylesheet href=a.css><link rel=stylesheet href=b.css>");
    let opened = server.try_open(Source::File(file(page))).await.unwrap();
    assert!(opened.warnings[0].contains("b.css"));
    assert_eq!(asset(&server, opened.head, "b.css").await.as_deref(), Some("abcdef"));
}

#[tokio::test]
async fn uploads_arrive_in_pieces_and_stay_in_bounds() {
    let server =
        Server::start_in(tempfile::tempdir().unwrap(), Limits { asset_bytes: 10, ..Limits::default() }).await;
    let source = Source::Upload(Uploaded {
        assets: upload("./css/a.css", "abc", 0),
        ..Uploaded::page(PAGE.as_bytes().into())
    });
    let first = server.try_open(source).await.unwrap().head;
    let put = async |path, content, offset| {
        versions::put_assets(
            &server.session(&agent(), first.session),
            AssetChanges { uploads: upload(path, content, offset), ..AssetChanges::default() },
        )
        .await
    };
    let second = put("css/a.css", "def", 3).await.unwrap();
    assert_refused!(put("css/a.css", "gap", 7).await, Error::Invalid { .. });
    assert_refused!(put("b.css", "12345", 0).await, Error::Limit { limit, .. } if limit.name == "asset_bytes");
    for path in ["../a.css", "css/../a.css", ".hidden/a.css", "a\\b.css", "run.sh", "css//a.css"] {
        assert_refused!(put(path, "", 0).await, Error::Invalid { .. });
    }

    let server = server.restart().await;
    assert_eq!(asset(&server, second, "css/a.css").await.as_deref(), Some("abcdef"));
    let back = server.checkout(&agent(), first, true).await.unwrap().version;
    assert_eq!(asset(&server, back, "css/a.css").await.as_deref(), Some("abc"));
}

#[tokio::test]
async fn a_page_that_a_browser_saved_gets_its_own_renamed_files_and_no_others() {
    let server = Server::start().await;
    let served = ["Our shop_files/app.js.téléchargement", "Our shop_files/css2", "Our shop_files/load.php"];
    let withheld =
        ["Our shop_files/key.pem", "Our shop_files/.env", "backup_files/id_rsa", "app.js.download"];
    for path in served.iter().chain(&withheld) {
        server.write(path, "content");
    }
    let page = server.write("Our shop.html", "<link rel=stylesheet href='./Our shop_files/css2'><h1>x</h1>");
    let version = server.open_file(file(page)).await;
    for path in served.iter().chain(&withheld) {
        assert_eq!(asset(&server, version, path).await.is_some(), served.contains(path), "{path}");
    }
}

#[tokio::test]
async fn a_range_is_read_alone_from_the_disk_and_across_stored_pieces() {
    use futures_util::TryStreamExt;

    let server = Server::start().await;
    let film: String = (0..100_000).map(|number| format!("{number:06}")).collect();
    server.write("film.mp4", &film);
    let local = server.open_file(file(server.write("page.html", "<video src=film.mp4></video>"))).await;
    let assets = upload("film.mp4", &film[..7], 0);
    let source = Source::Upload(Uploaded { assets, ..Uploaded::page(PAGE.as_bytes().into()) });
    let uploaded = server.try_open(source).await.unwrap().head;
    for piece in [7..300, 300..film.len()] {
        let piece = upload("film.mp4", &film[piece.clone()], piece.start as u64);
        versions::put_assets(
            &server.session(&agent(), uploaded.session),
            AssetChanges { uploads: piece, ..AssetChanges::default() },
        )
        .await
        .unwrap();
    }

    for version in [local, uploaded] {
        for range in [0..1, 6..8, 7..300, 299..590_000, 599_999..600_000] {
            let asked =
                Asked { requester: Requester::Owner, version: None, url: "film.mp4", is_navigation: false };
            let found = resource(&server.internal(&key_of(version)), asked).await;
            let Some(Resource::File(asset)) = found.unwrap() else { panic!("there is no film") };
            assert_eq!(asset.size, 600_000);
            let pieces: Vec<_> =
                asset.stream(range.start as u64..range.end as u64).try_collect().await.unwrap();
            assert!(pieces.concat() == film[range.clone()].as_bytes(), "{range:?}");
        }
    }
}
