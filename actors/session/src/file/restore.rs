//! Going back to a version brings back its assets too.

use std::{collections::BTreeSet, sync::Arc};

use agentic_html_files::{Bundle, FileId, FileWrite, OnDisk, References};
use agentic_html_store::{Hash, SourceFile};

use super::outside_author;
use crate::{Page, Result, actor::Turn, node::blocking, versions::NextVersion};

impl Turn<'_> {
    /// `target`, with its assets under the URL paths that lead to their files now.
    pub(crate) fn under_present_root(&self, target: Arc<Page>) -> Arc<Page> {
        let copy = self.state.record.file.as_ref().map(|file| self.working_copy(file));
        let Some(assets) = copy.and_then(|copy| copy.site().under_root(&target.assets)) else {
            return target;
        };
        let (version, document) = (target.version.clone(), target.document.clone());
        Arc::new(Page { id: target.id, version, document, assets: assets.into() })
    }

    /// The writes that give the assets on disk what they held in `target`.
    ///
    /// Whatever they would replace is committed as a version first. The head must have caught up with
    /// the assets on disk.
    pub(crate) async fn writes_to_restore(
        &mut self,
        file: &SourceFile,
        target: &Page,
    ) -> Result<Vec<FileWrite>> {
        let (head, limit) = (self.head().await?, self.node().limits.of_assets());
        let (mut writes, mut kept, mut unseen_bytes) = (Vec::new(), head.bundle(), 0);
        for path in self.assets_to_restore(file, &head, target).await? {
            let (copy, name, wanted) = (self.working_copy(file), path.clone(), &target.assets.assets[&path]);
            let read = move || {
                copy.asset(&name, limit.most as u64).map(|found| {
                    let asset = if let Some(OnDisk::Bytes(bytes)) = &found {
                        Some(Bundle::asset_of(bytes))
                    } else {
                        None
                    };
                    (found, asset)
                })
            };
            let (found, asset) = blocking(read).await??;
            let from = match found.filter(|_| asset.as_ref() != Some(wanted)) {
                None => continue,
                Some(OnDisk::Missing) => None,
                Some(OnDisk::TooLarge(size)) => {
                    return Err(limit.exceeded_by(usize::try_from(size).unwrap_or(usize::MAX)));
                }
                Some(OnDisk::Bytes(bytes)) => {
                    if asset.as_ref() != head.assets.assets.get(&path) {
                        unseen_bytes += bytes.len();
                        limit.check(unseen_bytes)?;
                        kept.put(path.clone(), &bytes);
                    }
                    Some(Hash::of(&bytes))
                }
            };
            let bytes = self.node().asset_content(self.key(), wanted, 0..wanted.size).await?.into();
            writes.push(FileWrite { file: FileId::Asset(path), from, bytes });
        }
        if kept.manifest != head.assets {
            self.stage_version(NextVersion {
                author: Some(outside_author()),
                ..NextVersion::of_assets(head, kept)
            })
            .await?;
            self.commit().await?;
        }
        Ok(writes)
    }

    /// A version may still list a file that its page has stopped using. That file is no longer the
    /// session's, and is left alone unless the head has it too.
    async fn assets_to_restore(
        &self,
        file: &SourceFile,
        head: &Page,
        target: &Page,
    ) -> Result<BTreeSet<String>> {
        let differs =
            |(path, asset): &(&String, _)| head.assets.assets.get(*path).is_some_and(|now| now != *asset);
        let mut paths: BTreeSet<_> =
            target.assets.assets.iter().filter(differs).map(|(path, _)| path.clone()).collect();

        let (copy, document, limits) =
            (self.working_copy(file), Arc::clone(&target.document), self.node().limits.of_page());
        let mut references =
            self.node().compute(move || References::of(copy.site(), &document, limits)).await?;
        while let Some(reference) = references.next() {
            let Some(asset) = target.assets.assets.get(&reference.path) else { continue };
            paths.insert(reference.path.clone());
            if reference.may_lead_on() {
                let bytes = self.node().asset_content(self.key(), asset, 0..asset.size).await?;
                let follow = move || {
                    references.follow(&reference, &bytes);
                    references
                };
                references = self.node().compute(follow).await?;
            }
        }
        Ok(paths)
    }
}
