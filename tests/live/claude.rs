//! What only Claude Code does.

use crate::situations::{Situation, asks, finishes};
use crate::stage::{Outcome, Stage};
use crate::support::{PATIENCE, poll, state};

pub const SITUATIONS: &[Situation] = &[
    ("bar, picker, jump", bar_and_picker),
    ("edit permission", edit_permission),
    ("retries, then 429", rate_limited),
    ("subagent", subagent),
    ("subagent permission", subagent_permission),
    ("nested headless", nested_headless),
    ("suspended", suspended),
    ("plan", plan),
    ("parked", parked),
];

fn bar_and_picker(stage: &mut Stage) -> Outcome {
    stage.restart("")?;
    let terminal = stage.world.attach("main");
    asks(stage, "touch seen-in-preview")?;
    poll(PATIENCE, || terminal.bar(), |bar| bar.contains("🟡 1 wait · shop") && bar.contains("🟡 wait"))?;
    terminal.press(&["C-a", "A"]);
    poll(
        PATIENCE,
        || terminal.screen(),
        |screen| screen.contains("Bash: touch seen-in-preview") && screen.contains("1. Yes"),
    )?;
    terminal.press(&["Enter"]);
    poll(PATIENCE, || terminal.place(), |place| place.ends_with(&stage.pane))?;
    stage.world.tmux(&["detach-client", "-t", &terminal.tty]);
    stage.press(&["Escape"]);
    stage.is("idle interrupted", &[]).map(drop)
}

fn edit_permission(stage: &mut Stage) -> Outcome {
    let file = stage.world.path("projects/shop/cart.rs");
    stage.say(&format!(r#"tool Write {{"file_path":"{}","content":"x"}}"#, file.display()))?;
    stage.sees("Do you want to create")?;
    stage.is("waiting permission", &[("activity", "Write: cart.rs")])?;
    stage.gives(&["approve", &stage.pane], 0, "cart.rs")?;
    stage.is("done", &[])?;
    file.exists().then_some(()).ok_or("the approved edit was not made".into())
}

fn rate_limited(stage: &mut Stage) -> Outcome {
    stage.say("fail 429")?;
    stage.is("running", &[("summary", "fail 429")])?;
    stage.sees("API Error")?;
    stage.is("error rate-limit", &[]).map(drop)
}

fn subagent(stage: &mut Stage) -> Outcome {
    stage.say("bgsubagent 6")?;
    stage.is("running", &[("subagents", "1"), ("reply", "Done.")])?;
    poll(PATIENCE, || stage.agent(), |agent| state(agent) == "done").map_err(|agent| agent.to_string())?;
    stage.is("done", &[("subagents", "0"), ("summary", "bgsubagent 6")]).map(drop)
}

fn subagent_permission(stage: &mut Stage) -> Outcome {
    stage.say("subagent run touch sub")?;
    stage.sees(stage.profile.permission)?;
    stage.is("waiting permission", &[("activity", "Bash: touch sub")]).map(drop)
}

fn nested_headless(stage: &mut Stage) -> Outcome {
    stage.restart("")?;
    asks(stage, "claude -p 'slow 600'")?;
    stage.press(&["Enter"]);
    poll(PATIENCE, || stage.agent(), |agent| agent["subagents"] == 1).map_err(|agent| agent.to_string())?;
    stage.is("running", &[("subagents", "1")])?;
    stage.lists(1)?;
    stage.press(&["Escape"]);
    stage.is("idle interrupted", &[]).map(drop)
}

fn suspended(stage: &mut Stage) -> Outcome {
    stage.say("slow 600")?;
    stage.is("running", &[])?;
    stage.press(&["C-z"]);
    stage.is("idle suspended", &[])?;
    stage.world.type_line(&stage.pane, "fg");
    stage.is("running", &[]).map(drop)
}

fn plan(stage: &mut Stage) -> Outcome {
    stage.close_all()?;
    stage.pane = stage.launch("projects/shop", "--permission-mode plan -- plan");
    stage.sees("Would you like to proceed?")?;
    stage.is("waiting plan", &[]).map(drop)
}

/// Last, because the worker outlives its pane.
fn parked(stage: &mut Stage) -> Outcome {
    stage.restart("")?;
    finishes(stage, "before")?;
    stage.press(&["Left"]);
    stage.sees("enter to return")?;
    stage.press(&["Enter"]);
    // The list of sessions has the usual hint too, and this line only the session has.
    stage.sees("manual mode on")?;
    asks(stage, "touch parked")?;
    stage.lists(1)
}
