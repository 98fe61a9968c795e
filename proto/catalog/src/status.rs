//! The error as a gRPC status.

use agentic_html_proto::v1;
use prost::Message;
use tonic::{Code, Status};

use crate::{ApiError, error::status_of};

/// Details travel in a header, as base64, and clients refuse headers of about 8 KB.
const DETAILS_BYTES: usize = 4000;
/// The status's own message is sent twice, once of them percent-encoded.
const SUMMARY_BYTES: usize = 300;

impl From<ApiError> for Status {
    fn from(error: ApiError) -> Self {
        let code = code_named(&status_of(error.code()).grpc);
        let mut message = error.to_string();
        clip(&mut message, SUMMARY_BYTES);
        let details = prost_types::Any::from_msg(&fit(error.into())).into_iter().collect();
        let status = tonic_types::Status { code: code.into(), message: message.clone(), details };
        Self::with_details(code, message, status.encode_to_vec().into())
    }
}

fn code_named(name: &str) -> Code {
    let name = name.replace('_', "");
    let mut codes = (1..=16).map(Code::from_i32);
    codes.find(|code| format!("{code:?}").eq_ignore_ascii_case(&name)).unwrap_or(Code::Internal)
}

/// Halves the lists and texts until the error fits.
fn fit(mut error: v1::Error) -> v1::Error {
    let (mut items, mut bytes) = (32, 1024);
    while error.encoded_len() > DETAILS_BYTES && items > 0 {
        let details = error.details.get_or_insert_default();
        details.truncated = Some(true);
        details.candidates.truncate(items);
        details.failed_patches.truncate(items);
        // A selector that was cut could name another element.
        details.candidates.retain(|candidate| candidate.len() <= bytes);
        for failure in &mut details.failed_patches {
            failure.candidates.truncate(items / 4);
            failure.candidates.retain(|candidate| candidate.len() <= bytes);
            failure.annotation_id.take_if(|id| id.len() > bytes);
            clip(&mut failure.reason, bytes);
            clip(&mut failure.selector, bytes);
        }
        for check in details.gate.iter_mut().flat_map(|gate| &mut gate.checks) {
            clip(&mut check.message, bytes);
        }
        if let Some(verification) = &mut details.verification {
            verification.findings.truncate(items / 2);
            verification.views.truncate(items / 2);
            verification.warnings.truncate(items / 4);
            clip(&mut verification.summary, bytes);
        }
        clip(&mut error.message, bytes);
        (items, bytes) = (items / 2, (bytes * 3 / 4).max(240));
    }
    error
}

fn clip(text: &mut String, bytes: usize) {
    if text.len() > bytes {
        text.truncate(text.floor_char_boundary(bytes));
        text.push('…');
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pool;

    #[test]
    fn every_row_of_the_table_names_a_grpc_code() {
        let codes = pool().get_enum_by_name("agentic_html.v1.ErrorCode").unwrap();
        for value in codes.values().filter(|value| value.number() != 0) {
            let row = status_of(value.number().try_into().unwrap());
            assert_eq!(code_named(&row.grpc) == Code::Internal, row.http == 500, "{}", value.name());
        }
    }

    #[test]
    fn the_largest_details_fit_and_say_that_they_were_cut() {
        let long = || "é".repeat(5000);
        let failure = v1::FailedPatch {
            reason: long(),
            selector: long(),
            annotation_id: Some(long()),
            candidates: vec![long(); 20],
            ..Default::default()
        };
        let error = ApiError::new(v1::ErrorCode::PatchGateFailed, long()).with(|details| {
            details.failed_patches = vec![failure; 1000];
            details.total = Some(1000);
            let checks = vec![v1::GateCheck { message: long(), ..Default::default() }; 6];
            details.gate = Some(v1::Gate { ok: false, checks });
        });
        let status = Status::from(error);
        assert!(status.details().len() * 4 / 3 < 6000, "{}", status.details().len());
        let details = v1::Error::from_status(&status).unwrap().details.unwrap();
        assert_eq!((details.truncated, details.total), (Some(true), Some(1000)));
        assert_eq!((details.failed_patches.is_empty(), details.gate.unwrap().checks.len()), (false, 6));
    }
}
