//! Where a provider is reached, and which variable holds its key.

use anyhow::Result;

use super::Setup;
use crate::managed::blueprint::{Provider, Vendor};

impl Vendor {
    pub(super) fn variable(self) -> &'static str {
        match self {
            Self::Anthropic => "ANTHROPIC_API_KEY",
            Self::Openai => "OPENAI_API_KEY",
            Self::Gemini => "GEMINI_API_KEY",
            Self::Openrouter => "OPENROUTER_API_KEY",
        }
    }
}

impl Provider {
    /// The variable that must hold the key. With none, the agent's own login applies.
    pub(super) fn key(&self) -> Option<&str> {
        self.key_variable
            .as_deref()
            .or(self.vendor.filter(|vendor| *vendor == Vendor::Openrouter).map(Vendor::variable))
    }

    /// `openrouter` is its address for the protocol at hand.
    pub(super) fn url<'a>(&'a self, openrouter: &'a str) -> Option<&'a str> {
        self.base_url.as_deref().or((self.vendor == Some(Vendor::Openrouter)).then_some(openrouter))
    }

    pub(super) fn ensure_among(&self, vendors: &[Vendor], setup: &Setup) -> Result<()> {
        match self.vendor.filter(|vendor| !vendors.contains(vendor)) {
            Some(vendor) => Err(setup.cannot(&format!("use the provider {}", format!("{vendor:?}").to_lowercase()))),
            None => Ok(()),
        }
    }
}
