//! A copy of a version to try things on, beside the head.

use std::sync::Arc;

use agentic_html_engine::{Edit, EditKind};
use agentic_html_store::{Id, Origin, VersionNo};
use futures_util::FutureExt;

use super::{Made, NextVersion};
use crate::{Call, Page, Result, Sessions, actor::Turn};

impl Sessions {
    pub async fn fork(&self, call: &Call, original: Id<VersionNo>) -> Result<Made> {
        let fork = async {
            let page = self.page(call, original).await?;
            self.turn(call, original, |turn| turn.fork(page).boxed()).await
        };
        self.once(call, fork).await
    }
}

impl Turn<'_> {
    async fn fork(mut self, original: Arc<Page>) -> Result<Made> {
        self.check_lock()?;
        let (document, assets) = (original.document.clone(), Some(original.bundle()));
        let (edit, copy_of) =
            (Edit { kind: EditKind::Patched, splices: Vec::new() }, original.version.number);
        let copy = NextVersion::new(original, document, edit, Origin::Checkout);
        self.make(NextVersion { fork: true, assets, copy_of: Some(copy_of), ..copy }, ()).await
    }
}
