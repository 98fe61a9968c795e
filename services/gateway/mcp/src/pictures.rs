//! Image blocks: a verification's evidence, and any picture cut to a size that clients accept.

use agentic_html_catalog as catalog;
use agentic_html_picture::Image;
use axum::http::request::Parts;
use base64::{Engine, prelude::BASE64_STANDARD};
use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::{Value as Json, json};

use super::Dispatch;

/// Models scale down a longer side, and some clients refuse one over 2,000 px.
const MAX_SIDE: u32 = 1568;
/// As base64 this stays under the usual limit of 5 MB.
const MAX_BYTES: usize = 3_500_000;
const MAX_PIECES: u32 = 6;
const FINDINGS_SHOWN: usize = 2;

/// The images worth a look in a reply or an error, each with its caption.
pub(crate) fn evidence(reply: &Json) -> Vec<(String, String)> {
    let verification = reply.get("verification").unwrap_or(&reply["details"]["verification"]);
    let list = |key: &str| verification[key].as_array().map_or(&[][..], Vec::as_slice);
    let (findings, views) = (list("findings"), list("views"));
    let mut shown = Vec::new();
    for (number, finding) in (1..).zip(findings.iter().take(FINDINGS_SHOWN)) {
        shown.push((format!("Finding {number}, before"), &finding["before_image_id"]));
        shown.push((format!("Finding {number}, after"), &finding["after_image_id"]));
    }
    let at_first_finding =
        |view: &&Json| findings.first().is_none_or(|it| it["viewport"] == view["viewport"]);
    if let Some(view) = views.iter().find(at_first_finding) {
        let width = &view["viewport"]["width"];
        if findings.is_empty() {
            shown.push(("The target, before".to_owned(), &view["before_crop_id"]));
        }
        shown.push((format!("The page after the edit, {width} px wide"), &view["after_image_id"]));
        shown.push(("What changed, in red".to_owned(), &view["difference_image_id"]));
    }
    shown.into_iter().filter_map(|(caption, id)| Some((caption, id.as_str()?.to_owned()))).collect()
}

/// Adds the evidence to a result, and cuts down any image that it already has.
pub(crate) async fn illustrate(
    result: &mut CallToolResult,
    evidence: Vec<(String, String)>,
    dispatch: &impl Dispatch,
    request: Option<&Parts>,
) {
    let get_image = catalog::find("get_image").expect("the protos define it");
    for (caption, id) in evidence {
        // The reply names the image, so the agent can still ask for one that fails here.
        let image = dispatch.call(get_image, json!({ "image_id": id }), request).await.unwrap_or_default();
        if let Some(base64) = image["content_base64"].as_str() {
            result
                .content
                .extend([ContentBlock::text(caption + ":"), ContentBlock::image(base64, "image/png")]);
            // Some clients show only `structuredContent` when there is any.
            result.structured_content = None;
        }
    }
    for block in std::mem::take(&mut result.content) {
        let pieces = match block.as_image().map(|image| image.data.clone()) {
            Some(base64) => tokio::task::spawn_blocking(move || cut(&base64)).await.ok().flatten(),
            None => None,
        };
        result.content.extend(pieces.unwrap_or_else(|| vec![block]));
    }
}

/// `None` for an image that is fit as it is, or is not a PNG.
fn cut(base64: &str) -> Option<Vec<ContentBlock>> {
    let image = Image::from_png(BASE64_STANDARD.decode(base64).ok()?.into())?;
    let fits = |piece: &Image| piece.width.max(piece.height) <= MAX_SIDE && piece.png.len() <= MAX_BYTES;
    if fits(&image) {
        return None;
    }
    // A thousand pixels a side fit however badly they compress.
    let pieces = image.pieces(MAX_SIDE, MAX_PIECES).filter(|pieces| pieces.iter().all(fits));
    let pieces = pieces.or_else(|| image.pieces(1000, MAX_PIECES))?;
    let note = format!(
        "The picture is {} by {} px. It follows from top to bottom in {} pieces, {} px wide.",
        image.width,
        image.height,
        pieces.len(),
        pieces.first()?.width,
    );
    let blocks =
        pieces.iter().map(|piece| ContentBlock::image(BASE64_STANDARD.encode(&piece.png), "image/png"));
    Some([ContentBlock::text(note)].into_iter().chain(blocks).collect())
}
