//! Finds the agents that a `NAME` argument means.

use super::agent::Agent;

/// Those with exactly this name; else with this pane, pid or session; else those whose name holds it.
pub fn matching<'a>(agents: &[&'a Agent], wanted: &str) -> Vec<&'a Agent> {
    let wanted = wanted.to_lowercase();
    let is = |value: Option<&str>| value.is_some_and(|value| value.to_lowercase() == wanted);
    let tests: [&dyn Fn(&Agent) -> bool; 3] = [
        &|agent| is(Some(&agent.name)),
        &|agent| is(agent.pane.as_deref()) || is(Some(&agent.pid.to_string())) || is(agent.session_id.as_deref()),
        &|agent| !wanted.is_empty() && agent.name.to_lowercase().contains(&wanted),
    ];
    let mut matches =
        tests.iter().map(|test| agents.iter().copied().filter(|agent| test(agent)).collect::<Vec<&Agent>>());
    matches.find(|found| !found.is_empty()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exact_match_beats_a_part() {
        let agent = |name: &str, pid: u32| Agent {
            name: name.into(),
            pid,
            pane: Some(format!("%{pid}")),
            session_id: Some(format!("id-{pid}")),
            ..Agent::default()
        };
        let agents = [agent("Café", 1), agent("café (2)", 3), agent("api", 2)];
        let agents: Vec<&Agent> = agents.iter().collect();
        let table: [(&str, &[u32]); 8] = [
            ("CAFÉ", &[1]),
            ("caf", &[1, 3]),
            ("ap", &[2]),
            ("%3", &[3]),
            ("2", &[2]),
            ("ID-1", &[1]),
            ("nobody", &[]),
            ("", &[]),
        ];
        for (wanted, pids) in table {
            let found: Vec<u32> = matching(&agents, wanted).iter().map(|agent| agent.pid).collect();
            assert_eq!(found, pids, "{wanted}");
        }
    }
}
