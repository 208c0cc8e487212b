//! The agents as the user wants them shown. Every surface renders one of these.

use std::collections::HashMap;

use anstyle::Style;
use jiff::Timestamp;

use super::{badge, filters, segment};
use crate::config::Config;
use crate::model::agent::Agent;
use crate::model::status::Status;

#[derive(Clone)]
pub struct Scene<'a> {
    pub config: &'a Config,
    pub now: Timestamp,
    pub agents: Vec<&'a Agent>,
    /// What the user's `status` function made of the segment, if it changed it.
    pub line: Option<String>,
    /// Why the user's filters were left out.
    pub fault: Option<String>,
    /// How many agents the user's filters left out.
    pub hidden: usize,
    /// By pid.
    badges: HashMap<u32, String>,
}

impl<'a> Scene<'a> {
    /// Takes the agents in order of attention.
    pub fn unfiltered(agents: Vec<&'a Agent>, config: &'a Config, now: Timestamp) -> Self {
        Self { config, now, agents, line: None, fault: None, hidden: 0, badges: HashMap::new() }
    }

    pub fn new(agents: Vec<&'a Agent>, config: &'a Config, now: Timestamp) -> Self {
        let mut scene = Self::unfiltered(agents, config, now);
        let Some(script) = filters::Script::load().transpose() else { return scene };
        let badged = scene.agents.iter().map(|agent| ((*agent).clone(), scene.badge(agent))).collect();
        let own_config = config.clone();
        let default_line = move |agents: Vec<&Agent>| segment::plain(&Scene::unfiltered(agents, &own_config, now));
        match script.and_then(|script| script.run(badged, default_line)) {
            Ok(filtered) => {
                scene.hidden = scene.agents.len() - filtered.shown.len();
                scene.agents = filtered.shown.iter().map(|(index, _)| scene.agents[*index]).collect();
                scene.badges = scene
                    .agents
                    .iter()
                    .map(|agent| agent.pid)
                    .zip(filtered.shown.into_iter().map(|(_, badge)| badge))
                    .collect();
                scene.line = filtered.line;
            }
            Err(fault) => scene.fault = Some(format!("{fault}; the filters are left out until that is mended")),
        }
        scene
    }

    pub fn badge(&self, agent: &Agent) -> String {
        if let Some(lifecycle) = agent.lifecycle.filter(|_| agent.status == Status::Absent) {
            return format!("({lifecycle})");
        }
        self.badges.get(&agent.pid).cloned().unwrap_or_else(|| badge::badge(self.config, agent.status))
    }

    pub fn style(&self, agent: &Agent) -> Style {
        badge::style(self.config, agent.status)
    }
}
