//! The agentic-html gRPC API: its messages, its descriptors and a client.
//!
//! Later releases add fields, so build requests with `..Default::default()`.
//!
//! ```no_run
//! use agentic_html_proto::v1::{PreviewHtmlRequest, agentic_html_service_client::AgenticHtmlServiceClient};
//!
//! # async fn open(channel: tonic::transport::Channel) -> Result<(), tonic::Status> {
//! let mut client = AgenticHtmlServiceClient::new(channel);
//! let request = PreviewHtmlRequest { html: Some("<h1>Hello</h1>".into()), ..Default::default() };
//! println!("Review it at {}", client.preview_html(request).await?.into_inner().url);
//! # Ok(())
//! # }
//! ```

use prost::Message;

/// The `agentic_html.v1` package.
#[allow(clippy::all, reason = "generated code")]
pub mod v1 {
    tonic::include_proto!("agentic_html.v1");
}

/// The calls of the pages that the server embeds. They are no part of the API.
#[doc(hidden)]
pub mod studio {
    #[allow(clippy::all, reason = "generated code")]
    pub mod v1 {
        tonic::include_proto!("agentic_html.studio.v1");
    }

    /// Without its imports, which are in [`crate::FILE_DESCRIPTOR_SET`].
    pub const FILE_DESCRIPTOR_SET: &[u8] = tonic::include_file_descriptor_set!("studio");
}

/// The package and its imports as an encoded `FileDescriptorSet`, with comments and options.
pub const FILE_DESCRIPTOR_SET: &[u8] = tonic::include_file_descriptor_set!("descriptors");

impl v1::Error {
    /// The typed error in a failed call's status. `None` when the failure was the transport's.
    pub fn from_status(status: &tonic::Status) -> Option<Self> {
        let details = tonic_types::Status::decode(status.details()).ok()?.details;
        details.iter().find_map(|detail| detail.to_msg().ok())
    }
}
