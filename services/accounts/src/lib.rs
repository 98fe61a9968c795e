//! Tenants, and who may act for them: keys, members and their agents, links and the viewers that those admit.
//!
//! Each way in names the credential that it came from, and the store finds none whose source is gone.
//! This crate knows no protobuf or HTTP.

mod account;
mod authenticator;
pub mod entry;
mod error;
pub mod identity;
pub mod keys;
pub mod links;
pub mod members;
mod metering;
pub mod new_teams;
pub mod oauth;
mod pkce;
mod recent;
pub mod sign_in;
pub mod tenants;

pub use self::{
    account::{Account, Issued},
    authenticator::Authenticator,
    error::{Error, Rate, Result},
    metering::{Metering, StreamLease},
};
