//! One version of a stylesheet: its bytes, its text and its rules.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use agentic_html_css::{self as css, Replacement, Sheet};
use encoding_rs::{Encoding, UTF_8};

use crate::edit::Splicer;
use crate::encoding::{self, OffsetMap, sniff};
use crate::gate::StyleProblems;
use crate::patch::SheetPlan;
use crate::rules::{css_limits, offset_at};
use crate::tree::line_of;
use crate::{Candidate, Limits, ParseError, Patch, Patched, Restoration, RuleInfo, Splice};

/// An immutable, parsed stylesheet.
#[derive(Clone)]
pub struct Stylesheet {
    bytes: Arc<[u8]>,
    encoding: &'static Encoding,
    /// By a byte-order mark or `@charset`.
    is_declared: bool,
    limits: Limits,
    sheet: Sheet,
    offsets: OffsetMap,
}

impl Stylesheet {
    /// Decodes by the byte-order mark or `@charset`, else as UTF-8 if that is valid, else by a guess.
    pub fn parse(bytes: Arc<[u8]>, limits: Limits) -> Result<Self, ParseError> {
        Self::parse_after(None, bytes, limits)
    }

    fn parse_after(earlier: Option<&Sheet>, bytes: Arc<[u8]>, limits: Limits) -> Result<Self, ParseError> {
        if bytes.len() > limits.max_bytes {
            return Err(ParseError::TooLarge { size: bytes.len(), limit: limits.max_bytes });
        }
        let declared = Encoding::for_bom(&bytes).or_else(|| Some((sniff::at_charset(&bytes)?, 0)));
        let (encoding, bom_len) = declared.unwrap_or_else(|| (sniff::detect(&bytes), 0));
        let text = encoding.decode_without_bom_handling(&bytes[bom_len..]).0.into_owned();
        let sheet = match earlier {
            Some(earlier) => earlier.reparse(text),
            None => Sheet::parse(text, css_limits(limits)),
        };
        let sheet = sheet.map_err(|error| over_limit(error, limits))?;
        let offsets = OffsetMap::new(&bytes, bom_len, encoding, sheet.text());
        Ok(Self { bytes, encoding, is_declared: declared.is_some(), limits, sheet, offsets })
    }

    pub fn bytes(&self) -> &Arc<[u8]> {
        &self.bytes
    }

    /// The decoded source, without a byte-order mark.
    pub fn text(&self) -> &str {
        self.sheet.text()
    }

    /// The encoding's WHATWG name.
    pub fn encoding(&self) -> &'static str {
        self.encoding.name()
    }

    pub fn heap_size(&self) -> usize {
        self.bytes.len() + self.sheet.heap_size() + self.offsets.heap_size()
    }

    /// The innermost rule at a position as Chromium gives it: a line from 0, and a UTF-16 column.
    pub fn rule_at(&self, line: usize, column: usize) -> Option<RuleInfo> {
        let rule = self.sheet.rule_around(offset_at(self.text(), line, column)?)?;
        let start = rule.span().start;
        Some(RuleInfo::new(rule, self.offsets.to_byte(start), line_of(self.text(), start)))
    }

    pub fn source_map_url(&self) -> Option<&str> {
        self.sheet.source_map_url()
    }

    /// Applies every patch that can be applied, and has the gate judge the result.
    pub fn patch(&self, patches: &[Patch]) -> Patched<Self> {
        // A guess may be wrong, and an escape is right in any encoding.
        let is_sure = self.is_declared || self.encoding == UTF_8;
        let can_encode = |c: char| (is_sure || c.is_ascii()) && encoding::can_encode(c, self.encoding);
        let locate = |byte| Some(self.text_offset(byte)).filter(|&at| self.offsets.to_byte(at) == byte);
        let SheetPlan { batch, applied, failures, warnings } =
            SheetPlan::new(&self.sheet, patches, self.limits, &can_encode, locate);
        let candidate = (!applied.is_empty()).then(|| {
            let mut splicer = Splicer::new(&self.bytes);
            for (patch, cut) in batch.cuts(&self.sheet) {
                let old = self.offsets.to_byte(cut.range.start)..self.offsets.to_byte(cut.range.end);
                let splice = Splice { old, patch: Some(patch), ..Splice::default() };
                splicer.push(splice, &encoding::encode(&cut.text, self.encoding));
            }
            let (bytes, edit) = splicer.finish();
            let mut document = Self::parse_after(Some(&self.sheet), bytes.clone(), self.limits);
            let problems = document.as_ref().map(|new| self.judge(&batch, new, patches)).ok().transpose();
            let problems = problems.unwrap_or_else(|error| {
                document = Err(over_limit(error, self.limits));
                None
            });
            problems.unwrap_or_default().into_candidate(&self.bytes, bytes, document, edit, warnings)
        });
        Patched { failures, applied, candidate }
    }

    fn judge(
        &self,
        batch: &css::Batch,
        new: &Self,
        patches: &[Patch],
    ) -> Result<StyleProblems, css::ParseError> {
        let (meant, mut problems) = (batch.apply(&self.sheet), StyleProblems::default());
        if self.is_garbled_in(new, &meant) {
            problems.out_of_bounds.push(format!(
                "the stylesheet is written in {}, and its text would be garbled. Keep its `@charset` as it is, at \
                 the very start, and replace whole rules.",
                self.encoding()
            ));
        }
        let verdict = match meant == new.text() {
            true => batch.judge(&self.sheet, &new.sheet),
            false => batch.judge(&self.sheet, &self.sheet.reparse(meant)?),
        };
        problems.add(verdict, |patch| patches[patch].label(patch), |offset| line_of(self.text(), offset));
        Ok(problems)
    }

    /// Whether a browser would not read the next version as the text that is meant. No browser goes by our guess.
    fn is_garbled_in(&self, new: &Self, meant: &str) -> bool {
        match (self.is_declared, new.is_declared) {
            (true, false) if self.encoding != UTF_8 && !meant.is_ascii() => true,
            (false, false) if new.encoding != self.encoding => {
                self.encoding.decode_without_bom_handling(&new.bytes).0 != meant
            }
            _ => new.text() != meant,
        }
    }

    /// Puts earlier bytes back, as [`crate::Document::restore`] does.
    pub fn restore(&self, restorations: &[Restoration]) -> Candidate<Self> {
        let mut splicer = Splicer::new(&self.bytes);
        for Restoration { range, bytes, .. } in restorations {
            splicer.push(Splice { old: range.clone(), ..Splice::default() }, bytes);
        }
        let (bytes, edit) = splicer.finish();
        let document = Self::parse_after(Some(&self.sheet), bytes.clone(), self.limits);
        let mut problems = StyleProblems::default();
        // Read in another encoding, the rest of the text has other offsets, and cannot be compared.
        if let Some(new) =
            document.as_ref().ok().filter(|new| new.encoding == self.encoding || new.bytes.is_ascii())
        {
            let in_text = |splice: &Splice| Replacement {
                old: self.text_range(&splice.old),
                new: new.text_range(&splice.new),
                patch: 0,
            };
            let replacements: Vec<_> = edit.splices.iter().map(in_text).collect();
            let verdict = css::judge_restoration(&self.sheet, &new.sheet, &replacements);
            problems.add(verdict, |_| "undoing this".to_owned(), |offset| line_of(self.text(), offset));
        }
        problems.into_candidate(&self.bytes, bytes, document, edit, Vec::new())
    }

    fn text_offset(&self, byte: usize) -> usize {
        self.text().floor_char_boundary(self.offsets.to_text(byte.min(self.bytes.len())))
    }

    fn text_range(&self, bytes: &Range<usize>) -> Range<usize> {
        self.text_offset(bytes.start)..self.text_offset(bytes.end)
    }
}

fn over_limit(error: css::ParseError, limits: Limits) -> ParseError {
    match error {
        css::ParseError::TooDeep => ParseError::TooDeep { limit: limits.max_depth },
        css::ParseError::TooLarge => ParseError::TooManyNodes { limit: limits.max_nodes },
    }
}

impl fmt::Debug for Stylesheet {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Stylesheet")
            .field("bytes", &self.bytes.len())
            .field("encoding", &self.encoding())
            .finish_non_exhaustive()
    }
}
