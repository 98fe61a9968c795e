//! The ways into a review. Each is a credential that names its source, or a viewer that names its
//! credential, and the store finds neither once what it came from is gone.

mod entry;
mod links;

pub(crate) use self::entry::Arrival;
