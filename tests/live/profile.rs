//! How a person works each agent, and what its screen shows meanwhile.

use crate::situations::Situation;

pub struct Profile {
    pub name: &'static str,
    pub kind: &'static str,
    pub command: &'static str,
    /// The arguments that resume the session `{}`.
    pub resume: &'static str,
    pub clear: &'static str,
    /// Words on the screen.
    pub ready: &'static str,
    pub permission: &'static str,
    pub question: &'static str,
    pub trust: &'static str,
    /// Keys.
    pub interrupt: &'static [&'static str],
    pub approve: &'static [&'static str],
    pub deny: &'static [&'static str],
    /// Beyond those that every agent goes through.
    pub extras: &'static [Situation],
}

const CLAUDE: Profile = Profile {
    name: "claude",
    kind: "claude",
    command: "claude",
    resume: "--resume {}",
    clear: "/clear",
    ready: "for shortcuts",
    permission: "Do you want to proceed?",
    question: "Which colour",
    trust: "I trust this folder",
    interrupt: &["Escape"],
    approve: &["Enter"],
    deny: &["Escape"],
    extras: crate::claude::SITUATIONS,
};

const PROFILES: &[Profile] =
    &[CLAUDE, Profile { name: "claude-old", command: "LIVE_RELEASE=claude-old claude", extras: &[], ..CLAUDE }];

pub fn named(name: &str) -> &'static Profile {
    PROFILES.iter().find(|profile| profile.name == name).unwrap_or_else(|| panic!("there is no live agent {name}"))
}
