//! The situations that every agent goes through. Each continues from the previous one.

use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::live_test::{LiveTest, Outcome};
use crate::profile::Profile;
use crate::support::{WAIT_TIMEOUT, poll};

/// A row of the results table: its name, and the function that checks it.
pub type Situation = (&'static str, fn(&mut LiveTest) -> Outcome);

const COMMON: &[Situation] = &[
    ("fresh", fresh),
    ("streaming", streaming),
    ("interrupted", interrupted),
    ("finished", finished),
    ("permission", permission),
    ("approved", approved),
    ("denied", denied),
    ("question", question),
    ("API error", api_error),
    ("cleared", cleared),
    ("killed, resumed", killed_and_resumed),
    ("two in one folder", two_in_one_folder),
    ("trust dialog", trust_dialog),
    ("watched", crate::watched::watched),
    ("over ssh", crate::remote::over_ssh),
];

/// Runs late, because OpenCode takes 90 seconds to start once the hook is installed.
const HOOK: [Situation; 1] = [("hook", hook)];

pub fn run(profile: &'static Profile) -> Vec<(&'static str, Outcome<Duration>)> {
    let mut test = LiveTest::new(profile);
    let run_one = |(name, situation): &Situation| {
        let outcome = situation(&mut test).map(|()| test.lag.get());
        match &outcome {
            Ok(lag) => eprintln!("{}: {name}: ok in {} ms", profile.name, lag.as_millis()),
            Err(cause) => {
                eprintln!("{}: {name}: FAILED: {cause}", profile.name);
                if !name.starts_with('`') {
                    let _next_situation_reports_failure = test.restart("");
                }
            }
        }
        test.lag.take();
        (*name, outcome)
    };
    let only = std::env::var("LIVE_ONLY").ok();
    let is_wanted = |name: &str| only.as_ref().is_none_or(|only| only.split(',').any(|word| name.starts_with(word)));
    let situations = COMMON
        .iter()
        .chain(crate::driven::SITUATIONS)
        .chain(crate::requests::situations(profile))
        .chain(crate::managed::situations(profile))
        .chain(crate::mcp::situations(profile))
        .chain(crate::http::situations(profile))
        .chain(crate::between_turns::situations(profile))
        .chain(crate::history::situations(profile))
        .chain(&HOOK)
        .chain(profile.extras);
    let situations: Vec<&Situation> =
        if profile.is_acp() { crate::acp::SITUATIONS.iter().collect() } else { situations.collect() };
    situations.into_iter().filter(|(name, _)| !profile.lacks.contains(name) && is_wanted(name)).map(run_one).collect()
}

fn fresh(test: &mut LiveTest) -> Outcome {
    test.restart("")?;
    test.wait_for_status("idle", &[("name", "\"shop\""), ("branch", "main"), ("summary", "null")])?;
    test.wait_for_count(1)
}

/// The old Pi writes no file until its first reply is complete.
fn first_prompt(test: &LiveTest, prompt: &'static str) -> &'static str {
    if test.profile.name == "pi-old" { "null" } else { prompt }
}

fn streaming(test: &mut LiveTest) -> Outcome {
    test.submit_prompt("slow 600")?;
    test.wait_for_status("running", &[("summary", first_prompt(test, "slow 600"))]).map(drop)
}

fn interrupted(test: &mut LiveTest) -> Outcome {
    test.wait_until_safe_to_interrupt()?;
    test.press(test.profile.interrupt);
    test.wait_for_status("idle interrupted", &[])?;
    // Some agents put the prompt back into the input box.
    test.press(&["C-u"]);
    Ok(())
}

pub fn finish_turn(test: &LiveTest, word: &str) -> Outcome<serde_json::Value> {
    let prompt = format!("say {word}");
    test.submit_prompt(&prompt)?;
    test.wait_for_status("done", &[("summary", &prompt), ("reply", word), ("model", "\""), ("activity", "null")])
}

fn finished(test: &mut LiveTest) -> Outcome {
    finish_turn(test, "hello").map(drop)
}

pub fn request_permission(test: &LiveTest, command: &str) -> Outcome {
    test.submit_prompt(&format!("run {command}"))?;
    test.wait_for_screen(test.profile.permission)?;
    test.wait_for_status("waiting permission", &[("activity", command)]).map(drop)
}

fn permission(test: &mut LiveTest) -> Outcome {
    let command = format!("{} x && sleep 6", test.profile.risky);
    request_permission(test, &command)?;
    let resize = |columns: &str| test.env.tmux(&["resize-window", "-t", &test.pane, "-x", columns]);
    resize("44");
    test.env.tmux(&["copy-mode", "-t", &test.pane]);
    // Give the agent time to redraw. The status must stay the same afterwards.
    std::thread::sleep(Duration::from_secs(1));
    let narrow = test.wait_for_status("waiting permission", &[("activity", &command)]);
    test.env.tmux(&["copy-mode", "-q", "-t", &test.pane]);
    resize("160");
    narrow.map(drop)
}

fn approved(test: &mut LiveTest) -> Outcome {
    test.press(test.profile.approve);
    test.wait_for_status("running", &[("activity", "sleep 6")])?;
    let lag = test.lag.get();
    test.wait_for_status("done", &[])?;
    test.lag.set(lag);
    Ok(())
}

fn denied(test: &mut LiveTest) -> Outcome {
    request_permission(test, &format!("{} y", test.profile.risky))?;
    test.press(test.profile.deny);
    test.wait_for_status(test.profile.refused, &[]).map(drop)
}

fn question(test: &mut LiveTest) -> Outcome {
    let (prompt, asked) = match test.profile.kind {
        "aider" => ("say see notes.txt please", "notes.txt"),
        _ => ("ask", test.profile.question),
    };
    test.submit_prompt(prompt)?;
    test.wait_for_screen(test.profile.question)?;
    test.wait_for_status("waiting question", &[("activity", asked)])?;
    // Codex's question has no dialog to answer in.
    let (key, outcome) = if test.profile.kind == "codex" { ("Escape", "idle interrupted") } else { ("Enter", "done") };
    test.press(&[key]);
    if test.profile.kind == "kimi" {
        test.wait_for_screen("Ready to submit")?;
        test.press(&["Enter"]);
    }
    test.wait_for_status(outcome, &[]).map(drop)
}

fn api_error(test: &mut LiveTest) -> Outcome {
    test.submit_prompt("fail 400")?;
    test.wait_for_screen("Mock ")?;
    test.wait_for_status("error api", &[("reply", "400")]).map(drop)
}

fn cleared(test: &mut LiveTest) -> Outcome {
    let before = finish_turn(test, "alpha")?;
    test.submit_prompt(test.profile.clear)?;
    test.wait_for_status("idle", &[("summary", "null")])?;
    let after = finish_turn(test, "beta")?;
    let moved_on =
        (after["sessionId"] != before["sessionId"] || test.profile.kind == "aider") && after["name"] == before["name"];
    moved_on.then_some(()).ok_or_else(|| format!("expected the same name and a new session:\n{before}\n{after}"))
}

fn killed_and_resumed(test: &mut LiveTest) -> Outcome {
    test.submit_prompt("slow 600")?;
    let agent = test.wait_for_status("running", &[("summary", "slow 600")])?;
    // The sandbox holds only what this suite started.
    kill(Pid::from_raw(agent["pid"].as_i64().unwrap() as i32), Signal::SIGKILL).unwrap();
    test.wait_for_count(0)?;
    let session = agent["sessionId"].as_str().unwrap_or_default();
    test.restart(&test.profile.resume.replace("{}", session))?;
    // Only the client was killed, and Codex's daemon has gone on with the turn.
    if test.profile.name == "codex" {
        test.wait_for_status("running", &[("sessionId", session), ("summary", "slow 600")])?;
        return interrupted(test);
    }
    test.wait_for_status("idle", &[("sessionId", session)]).map(drop)
}

fn two_in_one_folder(test: &mut LiveTest) -> Outcome {
    test.close_all()?;
    let [first, second] = [(); 2].map(|()| test.launch("projects/shop", ""));
    for pane in [&first, &second] {
        test.pane.clone_from(pane);
        test.wait_for_screen(test.profile.ready)?;
    }
    // Two Aider processes write to one history file, so no prompt can be matched to either.
    let summary = |prompt| [("summary", if test.profile.kind == "aider" { "null" } else { prompt })];
    let busy = summary(first_prompt(test, "slow 900"));
    let finished = summary("say mine");
    test.submit_prompt("slow 900")?;
    test.wait_for_status("running", &busy)?;
    test.pane = first;
    test.submit_prompt("say mine")?;
    test.wait_for_status("done", &finished)?;
    test.pane = second;
    test.wait_for_status("running", &busy)?;
    test.wait_for_count(2)
}

fn trust_dialog(test: &mut LiveTest) -> Outcome {
    test.close_all()?;
    test.pane = test.launch("untrusted", "");
    test.wait_for_screen(test.profile.trust)?;
    test.wait_for_status("waiting dialog", &[])?;
    test.env.tmux(&["resize-window", "-t", &test.pane, "-x", "30", ";", "copy-mode", "-t", &test.pane]);
    test.wait_for_status("waiting dialog", &[]).map(drop)
}

/// Checks that the agent accepts the installed hook, and reports its session through it.
fn hook(test: &mut LiveTest) -> Outcome {
    test.env.tmuster(&["hooks", "install", test.profile.kind]);
    test.restart("")?;
    let agent = finish_turn(test, "hooked")?;
    let reports = || std::fs::read_dir(test.env.path("run/tmuster/reports")).into_iter().flatten().flatten();
    let texts = || reports().flat_map(|report| std::fs::read_to_string(report.path())).collect::<String>();
    poll(WAIT_TIMEOUT, texts, |texts| texts.contains(&agent["sessionId"].to_string()))
        .map_err(|texts| format!("reports: {texts}"))?;
    test.env.tmuster(&["hooks", "remove", test.profile.kind]);
    Ok(())
}
