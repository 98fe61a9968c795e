//! What serving many tenants from several nodes adds to a call's path.

mod admission;
mod cluster;
mod identity;
mod members;
mod metering;

pub(crate) use self::{
    admission::{Admissions, new_api_key, unknown_key},
    cluster::{Cluster, peer_router},
    identity::{Attempt, Fault, IdentityProvider},
    members::{Membership, SIGN_IN_LIFE, member_id},
    metering::over_limit,
};
