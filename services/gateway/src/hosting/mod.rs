//! What serving many tenants from several nodes adds to a call's path.

mod admission;
mod cluster;
mod metering;
mod relay;

pub(crate) use self::{
    admission::{Admissions, new_api_key},
    cluster::{Cluster, peer_router},
    relay::relay,
};
