//! Which commands an MCP client is offered. Fewer tools leave a model more room for its work.

use std::{fmt, str::FromStr};

use agentic_html_catalog::{self as catalog, ApiError, Command};

const STANDARD: [&str; 5] = ["core", "annotation", "patch", "version", "run"];
const EXTRA: [&str; 2] = ["microformats", "sketch"];

/// A set of profiles, written as in `core,patch`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Profiles(Vec<&'static str>);

impl Profiles {
    /// The commands in these profiles, in the catalog's order.
    pub fn commands(&self) -> impl Iterator<Item = &'static Command> {
        catalog::commands().iter().filter(|command| self.offers(command))
    }

    /// Just these commands.
    pub fn only(commands: &[&'static str]) -> Self {
        Self(commands.to_vec())
    }

    pub(crate) fn offers(&self, command: &Command) -> bool {
        command.profile.iter().chain([&command.name]).any(|name| self.0.contains(&name.as_str()))
    }
}

impl Default for Profiles {
    fn default() -> Self {
        Self(STANDARD.to_vec())
    }
}

impl FromStr for Profiles {
    type Err = ApiError;

    fn from_str(list: &str) -> Result<Self, ApiError> {
        let known: Vec<_> = STANDARD.into_iter().chain(EXTRA).collect();
        let named: Vec<_> = list.split(',').map(str::trim).filter(|name| !name.is_empty()).collect();
        if let Some(unknown) = named.iter().find(|name| **name != "all" && !known.contains(name)) {
            let (unknown, known) = (catalog::quoted(unknown), known.join(", "));
            let fault = format!("has no profile {unknown}. The profiles are: {known}, all");
            return Err(ApiError::invalid("tools", fault));
        }
        let chosen = known.into_iter().filter(|name| named.contains(name) || named.contains(&"all"));
        let profiles = Self(chosen.collect());
        if profiles.commands().next().is_none() {
            return Err(ApiError::invalid("tools", "names no profile that has tools in this release"));
        }
        Ok(profiles)
    }
}

impl fmt::Display for Profiles {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.join(","))
    }
}
