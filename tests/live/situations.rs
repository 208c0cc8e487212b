//! What every agent goes through. Each situation starts where the one before left the agent.

use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::profile::Profile;
use crate::stage::{Outcome, Stage};

pub type Situation = (&'static str, fn(&mut Stage) -> Outcome);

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
];

pub fn run(profile: &'static Profile) -> Vec<(&'static str, Outcome<Duration>)> {
    let mut stage = Stage::new(profile);
    let run_one = |(name, situation): &Situation| {
        let outcome = situation(&mut stage).map(|()| stage.lag.get());
        match &outcome {
            Ok(lag) => eprintln!("{}: {name}: ok in {} ms", profile.name, lag.as_millis()),
            Err(cause) => {
                eprintln!("{}: {name}: FAILED: {cause}", profile.name);
                let _the_next_will_say = stage.restart("");
            }
        }
        stage.lag.take();
        (*name, outcome)
    };
    COMMON.iter().chain(profile.extras).map(run_one).collect()
}

fn fresh(stage: &mut Stage) -> Outcome {
    stage.restart("")?;
    stage.is("idle", &[("name", "\"shop\""), ("branch", "main"), ("summary", "null")])?;
    stage.lists(1)
}

fn streaming(stage: &mut Stage) -> Outcome {
    stage.say("slow 600")?;
    stage.is("running", &[("summary", "slow 600")]).map(drop)
}

fn interrupted(stage: &mut Stage) -> Outcome {
    stage.press(stage.profile.interrupt);
    stage.is("idle interrupted", &[])?;
    // Some agents put the prompt back into the input box.
    stage.press(&["C-u"]);
    Ok(())
}

pub fn finishes(stage: &Stage, word: &str) -> Outcome<serde_json::Value> {
    let prompt = format!("say {word}");
    stage.say(&prompt)?;
    stage.is("done", &[("summary", &prompt), ("reply", word), ("model", "\""), ("activity", "null")])
}

fn finished(stage: &mut Stage) -> Outcome {
    finishes(stage, "hello").map(drop)
}

pub fn asks(stage: &Stage, command: &str) -> Outcome {
    stage.say(&format!("run {command}"))?;
    stage.sees(stage.profile.permission)?;
    stage.is("waiting permission", &[("activity", command)]).map(drop)
}

fn permission(stage: &mut Stage) -> Outcome {
    asks(stage, "touch x && sleep 6")
}

fn approved(stage: &mut Stage) -> Outcome {
    stage.press(stage.profile.approve);
    stage.is("running", &[("activity", "sleep 6")])?;
    let lag = stage.lag.get();
    stage.is("done", &[])?;
    stage.lag.set(lag);
    Ok(())
}

fn denied(stage: &mut Stage) -> Outcome {
    asks(stage, "touch y")?;
    stage.press(stage.profile.deny);
    stage.is("idle interrupted", &[]).map(drop)
}

fn question(stage: &mut Stage) -> Outcome {
    stage.say("ask")?;
    stage.sees(stage.profile.question)?;
    stage.is("waiting question", &[("activity", "Which colour")])?;
    stage.press(&["Enter"]);
    stage.is("done", &[]).map(drop)
}

fn api_error(stage: &mut Stage) -> Outcome {
    stage.say("fail 400")?;
    stage.sees("Mock failure")?;
    stage.is("error api", &[("reply", "Mock failure")]).map(drop)
}

fn cleared(stage: &mut Stage) -> Outcome {
    let before = finishes(stage, "alpha")?;
    stage.say(stage.profile.clear)?;
    stage.is("idle", &[("summary", "null")])?;
    let after = finishes(stage, "beta")?;
    let moved_on = after["sessionId"] != before["sessionId"] && after["name"] == before["name"];
    moved_on.then_some(()).ok_or_else(|| format!("expected the same name and a new session:\n{before}\n{after}"))
}

fn killed_and_resumed(stage: &mut Stage) -> Outcome {
    stage.say("slow 600")?;
    let agent = stage.is("running", &[("summary", "slow 600")])?;
    // The sandbox holds only what this suite started.
    kill(Pid::from_raw(agent["pid"].as_i64().unwrap() as i32), Signal::SIGKILL).unwrap();
    stage.lists(0)?;
    let session = agent["sessionId"].as_str().unwrap_or_default();
    stage.restart(&stage.profile.resume.replace("{}", session))?;
    stage.is("idle", &[("sessionId", session)]).map(drop)
}

fn two_in_one_folder(stage: &mut Stage) -> Outcome {
    stage.close_all()?;
    let [first, second] = [(); 2].map(|()| stage.launch("projects/shop", ""));
    for pane in [&first, &second] {
        stage.pane.clone_from(pane);
        stage.sees(stage.profile.ready)?;
    }
    stage.say("slow 600")?;
    stage.is("running", &[("summary", "slow 600")])?;
    stage.pane = first;
    finishes(stage, "mine")?;
    stage.pane = second;
    stage.is("running", &[("summary", "slow 600")])?;
    stage.lists(2)
}

fn trust_dialog(stage: &mut Stage) -> Outcome {
    stage.close_all()?;
    stage.pane = stage.launch("untrusted", "");
    stage.sees(stage.profile.trust)?;
    stage.is("waiting dialog", &[])?;
    stage.world.tmux(&["resize-window", "-t", &stage.pane, "-x", "30", ";", "copy-mode", "-t", &stage.pane]);
    stage.is("waiting dialog", &[]).map(drop)
}
