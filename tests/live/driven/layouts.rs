//! Pane sizes and settings that change how an agent draws its box and its dialogs.

use std::fs;

use serde_json::{Value, json};

use crate::live_test::{LiveTest, Outcome};

/// The agent starts in the short pane, because some take long to draw a conversation again after a resize.
pub fn short_pane(test: &mut LiveTest) -> Outcome {
    test.close_all()?;
    let mut test = LiveTest::new(test.profile);
    test.pane = test.env.window("main", &test.env.path("projects/shop"), &["bash", "--norc"]);
    test.env.tmux(&["resize-window", "-t", &test.pane, "-x", "80", "-y", "12"]);
    test.env.type_line(&test.pane, test.profile.command);
    test.wait_for_screen(test.profile.ready)?;
    test.wait_for_status("idle", &[])?;
    answer(&test, "shop", "approve")
}

/// Has the agent ask to run a command, answers, and checks on disk whether the command ran.
fn answer(test: &LiveTest, name: &str, verb: &str) -> Outcome {
    let file = test.env.path("projects/shop/marker");
    let is_removal = test.profile.kind == "pi";
    let _absent = if is_removal { fs::write(&file, "") } else { fs::remove_file(&file) };
    let command = format!("{} marker", test.profile.risky);
    test.expect_exit(&["send", name, &format!("run {command}")], 0, "")?;
    test.expect_exit(&["wait", name, "--until", "waiting", "--timeout", "30s"], 0, "waiting")?;
    if test.profile.kind == "aider" && verb == "deny" {
        // In vi's normal mode `n` types nothing, and Enter alone means yes.
        test.press(&["Escape"]);
        std::thread::sleep(std::time::Duration::from_secs(1));
    }
    // In a short pane these agents scroll the command out of view, so the output cannot name it.
    let is_hidden = ["pi-old", "copilot", "vibe"].contains(&test.profile.name);
    test.expect_exit(&[verb, name], 0, if is_hidden { "" } else { &command })?;
    test.wait_for_status(if verb == "approve" { "done" } else { test.profile.refused }, &[])?;
    test.lag.take();
    let has_run = file.exists() != is_removal;
    (has_run == (verb == "approve")).then_some(()).ok_or(format!("after {verb}, the command's effect is wrong"))
}

/// Uses a separate home, so that the vim settings affect no other situation.
pub fn vim_keys(test: &mut LiveTest) -> Outcome {
    test.close_all()?;
    let outcome = with_vim_keys(&mut LiveTest::new(test.profile));
    test.lag.take();
    outcome
}

fn with_vim_keys(test: &mut LiveTest) -> Outcome {
    let arguments = match test.profile.kind {
        "claude" => set(test, ".claude.json", "/editorMode", json!("vim"))?,
        "gemini" => set(test, ".gemini/settings.json", "/general/vimMode", json!(true))?,
        "qwen" => set(test, ".qwen/settings.json", "/general/vimMode", json!(true))?,
        "codex" => "-c tui.vim_mode_default=true".to_owned(),
        "aider" => "--vim".to_owned(),
        _ => {
            let package = format!("{}/{}/node_modules/@*/pi-coding-agent", crate::sandbox::agents(), test.profile.name);
            format!("-e {package}/examples/extensions/modal-editor.ts")
        }
    };
    test.pane = test.launch("projects/shop", &arguments);
    test.wait_for_screen(if test.profile.kind == "aider" { test.profile.ready } else { "INSERT" })?;
    test.wait_for_status("idle", &[])?;
    test.expect_exit(&["send", "shop", "say one", "--wait"], 0, "one")?;
    test.expect_exit(&["send", "shop", "slow 600"], 0, "")?;
    test.wait_until_safe_to_interrupt()?;
    test.expect_exit(&["interrupt", "shop"], 0, "")?;
    test.wait_for_status("idle interrupted", &[])?;
    if test.profile.kind != "aider" {
        test.wait_for_screen("INSERT")?;
    }
    answer(test, "shop", "deny")?;
    test.press(&["Escape"]);
    std::thread::sleep(std::time::Duration::from_secs(1));
    test.expect_exit(&["send", "shop", "say two", "--wait"], 0, "two").map(drop)
}

/// Changes one key of a settings file that the launcher writes. Returns the arguments to start with, which are none.
fn set(test: &LiveTest, file: &str, pointer: &str, value: Value) -> Outcome<String> {
    let mut launcher = test.env.command(test.profile.kind);
    launcher
        .arg("--version")
        .env("LIVE_AGENTS", crate::sandbox::agents())
        .output()
        .map_err(|error| error.to_string())?;
    let mut settings: Value = serde_json::from_str(&test.env.read(file)).map_err(|error| format!("{file}: {error}"))?;
    *pointer.split('/').skip(1).fold(&mut settings, |object, key| &mut object[key]) = value;
    test.env.write(file, &settings.to_string());
    Ok(String::new())
}
