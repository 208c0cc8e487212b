//! Runs the verbs that control an agent against each real agent. Each situation continues from the previous one.

mod commands;
mod layouts;

use std::fs;
use std::time::Instant;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::Value;

use crate::live_test::{LiveTest, Outcome};
use crate::situations::Situation;
use crate::support::{WAIT_TIMEOUT, poll, stdout};

pub const SITUATIONS: &[Situation] = &[
    ("`start`", start),
    ("`send`", send),
    ("`send`, refused", refusals),
    ("`send`, odd text", odd_text),
    ("`approve`, `deny`", answers),
    ("`interrupt`", interrupt),
    ("`send`, commands", commands::commands),
    ("`stop`, `resume`", stop_and_resume),
    ("`run`", run),
    ("`restore`", restore),
    ("`approve`, short pane", layouts::short_pane),
    ("`send`, vim keys", layouts::vim_keys),
];

impl LiveTest {
    /// Runs tmuster. Returns its exit code, and its standard output followed by its standard error.
    pub fn tmuster(&self, arguments: &[&str], input: &str) -> (i32, String) {
        let mut command = self.env.command("tmuster");
        command.args(arguments).current_dir(self.env.path(self.folder)).env("LIVE_AGENTS", crate::sandbox::agents());
        command.envs(self.profile.command.split(' ').filter_map(|word| word.split_once('=')));
        let output = command.stdin(fs::File::open(self.env.write("input", input)).unwrap()).output().unwrap();
        (output.status.code().unwrap(), stdout(&output) + &String::from_utf8_lossy(&output.stderr))
    }

    /// Runs tmuster, checks that it exits with `code` and prints `words`, and returns its output.
    pub fn expect_exit(&self, arguments: &[&str], code: i32, words: &str) -> Outcome<String> {
        match self.tmuster(arguments, "") {
            (actual, said) if actual == code && said.contains(words) => Ok(said),
            other => {
                Err(format!("{arguments:?} should give {code} and {words:?}, and gave {other:?}\n{}", self.screens()))
            }
        }
    }

    fn screens(&self) -> String {
        stdout(&self.env.command("tmux").args(["list-panes", "-a", "-F", "#{pane_id}"]).output().unwrap())
            .lines()
            .map(|pane| self.env.screen(pane))
            .collect()
    }

    /// Makes the named agent the one under test.
    pub fn select_agent(&mut self, name: &str) -> Outcome<Value> {
        let agent =
            self.env.list().into_iter().find(|agent| agent["name"] == name).ok_or(format!("{name} is not listed"))?;
        self.pane = agent["pane"].as_str().unwrap().to_owned();
        Ok(agent)
    }

    fn conversation(&self, name: &str) -> Vec<String> {
        let shown: Value =
            serde_json::from_str(&self.env.tmuster(&["show", name, "--json", "--conversation"])).unwrap();
        let prompts = shown["conversation"].as_array().unwrap().iter().filter(|message| message["role"] == "user");
        prompts.map(|message| message["text"].as_str().unwrap().to_owned()).collect()
    }
}

fn start(test: &mut LiveTest) -> Outcome {
    test.close_all()?;
    let flags = test.profile.command.split(' ').filter(|word| word.starts_with("--"));
    let start = [
        "start",
        "pilot",
        "--kind",
        test.profile.kind,
        "--permission-mode",
        "default",
        "--prompt",
        "say $(first) 'one'",
        "--",
    ];
    test.expect_exit(&start.into_iter().chain(flags).collect::<Vec<&str>>(), 0, "started pilot in main:")?;
    test.select_agent("pilot")?;
    test.wait_for_status("done", &[("reply", "$(first) 'one'"), ("lifecycle", "running")]).map(drop)
}

/// The table shows the whole time of a `send` for this situation, including the agent's own time.
fn send(test: &mut LiveTest) -> Outcome {
    let began = Instant::now();
    test.expect_exit(&["send", "pilot", "slow 2"], 0, "")?;
    test.lag.set(began.elapsed());
    test.expect_exit(&["wait", "pilot"], 0, "done")?;
    for word in ["alpha", "alpha", "beta"] {
        let reply = test.expect_exit(&["send", "pilot", &format!("say {word}"), "--wait"], 0, word)?;
        (reply == word).then_some(()).ok_or(reply)?;
    }
    test.expect_exit(&["send", "pilot", "fail 400", "--wait"], 3, "400").map(drop)
}

fn odd_text(test: &mut LiveTest) -> Outcome {
    let lines: String = (0..4_000).map(|number| format!("\n{number}: \"é\" '$x' `日本` #{{a}};")).collect();
    for text in ["-n say \"a\"\n\n  b; #{c} %d", "say see @no", "say a \\", &format!("say big{lines}")] {
        let (code, said) = test.tmuster(&["send", "pilot", "-", "--wait"], text);
        let got = test.conversation("pilot").pop().unwrap_or_default();
        // Aider's history is read without indents.
        let is_whole = match test.profile.kind {
            "aider" => got == text.replace("\n  ", "\n"),
            // Gemini CLI expands an `@` mention itself.
            "gemini" if text.contains('@') => got.starts_with(text),
            _ => got == text,
        };
        if code != 0 || !is_whole {
            return Err(format!("{text:.40?} gave {code}, {said:?} and the prompt {got:.80?}\n{}", test.screens()));
        }
    }
    Ok(())
}

fn refusals(test: &mut LiveTest) -> Outcome {
    test.env.tmux(&["send-keys", "-t", &test.pane, "-l", "half typed"]);
    test.wait_for_screen("half typed")?;
    test.press(&["Home"]);
    test.expect_exit(&["send", "pilot", "say no"], 1, "draft")?;
    test.wait_for_screen("half typed")?;
    test.press(&["End", "C-u"]);

    // Aider has no menus. Cline's input box takes no keys once its menu has closed.
    if !["aider", "cline"].contains(&test.profile.kind) {
        test.submit_prompt(if test.profile.family() == "opencode" { "/models" } else { "/model" })?;
        let screen = || test.env.screen(&test.pane).to_lowercase();
        let is_open = |screen: &String| {
            ["select model", "select a model", "search models", "model name:"]
                .iter()
                .any(|words| screen.contains(words))
        };
        poll(WAIT_TIMEOUT, screen, is_open)?;
        test.expect_exit(&["send", "pilot", "say no"], 1, "menu")?;
        test.press(&["Escape"]);
        poll(WAIT_TIMEOUT, screen, |screen| !is_open(screen))?;
    }
    test.expect_exit(&["approve", "pilot"], 1, "not at a permission prompt")?;
    test.expect_exit(&["send", "pilot", "say yes", "--wait"], 0, "yes").map(drop)
}

fn answers(test: &mut LiveTest) -> Outcome {
    let file = test.env.path("projects/shop/marker");
    let is_removal = test.profile.kind == "pi";
    let command = format!("{} marker", test.profile.risky);
    // The same command is asked for twice, which shows that `approve` did not choose "always". Each time, the highlight
    // is first moved to another answer.
    for (verb, happens) in [("approve", true), ("deny", false)] {
        let _absent = if is_removal { fs::write(&file, "") } else { fs::remove_file(&file) };
        test.expect_exit(&["send", "pilot", &format!("run {command}")], 0, "")?;
        test.expect_exit(&["wait", "pilot", "--until", "waiting", "--timeout", "30s"], 0, "waiting")?;
        test.wait_for_screen(test.profile.permission)?;
        test.expect_exit(&["send", "pilot", "say no"], 1, "answer it first")?;
        test.expect_exit(&[verb, "pilot", "--request", "Bash: ls"], 1, "asks something else")?;
        test.press(match test.profile.family() {
            "aider" | "cline" => &[],
            "opencode" => &["Right"],
            _ => &["Down"],
        });
        // tmuster does not answer a dialog that is changing. Claude Code's hints change with the highlight, and Qwen
        // Code is slow after the long prompt.
        match test.profile.kind {
            "claude" => test.wait_for_screen("❯ 2.")?,
            "qwen" => test.wait_for_screen("› 2.")?,
            _ => {}
        }
        test.expect_exit(&[verb, "pilot"], 0, &command)?;
        test.wait_for_status(if happens { "done" } else { test.profile.refused }, &[])?;
        if (file.exists() != is_removal) != happens {
            return Err(format!("after {verb}, the command's effect is wrong"));
        }
    }
    test.lag.take();
    Ok(())
}

fn interrupt(test: &mut LiveTest) -> Outcome {
    test.expect_exit(&["send", "pilot", "slow 600"], 0, "")?;
    test.expect_exit(&["send", "pilot", "say no"], 1, "is running")?;
    test.wait_until_safe_to_interrupt()?;
    test.expect_exit(&["interrupt", "pilot"], 0, "")?;
    test.wait_for_status("idle interrupted", &[])?;
    test.expect_exit(&["interrupt", "pilot"], 1, "no turn to stop")?;
    test.expect_exit(&["send", "pilot", "say onward", "--wait"], 0, "onward").map(drop)
}

fn stop_and_resume(test: &mut LiveTest) -> Outcome {
    test.expect_exit(&["send", "pilot", test.profile.clear], 0, "")?;
    test.wait_for_status("idle", &[("summary", "null")])?;
    test.expect_exit(&["send", "pilot", "say after-clear", "--wait"], 0, "after-clear")?;
    test.expect_exit(&["send", "pilot", "slow 600"], 0, "")?;
    let before = test.wait_for_status("running", &[("summary", "slow 600")])?;
    if test.profile.name == "codex" {
        // Copy mode keeps keys from the agent, so only Codex's daemon can end the turn.
        test.env.tmux(&["copy-mode", "-t", &test.pane]);
        test.expect_exit(&["stop", "pilot"], 0, "stopped pilot with SIGTERM")?;
        let rollouts = || {
            stdout(
                &test
                    .env
                    .command("sh")
                    .args(["-c", "tail -qn1 .codex/sessions/*/*/*/*$0*", before["sessionId"].as_str().unwrap()])
                    .output()
                    .unwrap(),
            )
        };
        poll(WAIT_TIMEOUT, rollouts, |last| last.contains("turn_aborted"))?;
    } else {
        let said = test.expect_exit(&["stop", "pilot"], 0, "stopped pilot")?;
        (said == "stopped pilot").then_some(()).ok_or(said)?;
    }
    test.wait_for_count(0)?;
    test.expect_exit(&["resume", "pilot"], 0, "resumed pilot")?;
    test.expect_exit(&["resume", "pilot"], 0, "pilot is running")?;
    test.select_agent("pilot")?;
    test.expect_exit(&["send", "pilot", "say again", "--wait"], 0, "again")?;
    test.wait_for_status("done", &[("sessionId", &before["sessionId"].to_string())]).map(drop)
}

fn run(test: &mut LiveTest) -> Outcome {
    let run = |prompt: &'static str| ["run", "--kind", test.profile.kind, prompt];
    if test.profile.kind == "kimi" {
        return test.expect_exit(&run("say no"), 1, "without asking").map(drop);
    }
    let reply = test.expect_exit(&run("say just 'this'"), 0, "")?;
    (reply == "just 'this'").then_some(()).ok_or(reply)?;
    test.expect_exit(&run("fail 400"), 3, "400")?;
    if test.profile.kind != "pi" {
        test.tmuster(&run("run touch unasked"), "");
    }
    (!test.env.path("projects/shop/unasked").exists())
        .then_some(())
        .ok_or("it ran a command that needs permission".into())
}

fn restore(test: &mut LiveTest) -> Outcome {
    test.pane = test.launch("projects/shop", "");
    test.wait_for_screen(test.profile.ready)?;
    test.env.tmux(&["rename-window", "-t", &test.pane, "by hand"]);
    test.wait_for_status("idle", &[])?;
    // An earlier session of this folder has the same exchange.
    test.expect_exit(&["send", "shop", "say mine", "--wait"], 0, "mine")?;
    let before = ["pilot", "shop"].map(|name| test.select_agent(name).map(|agent| agent["sessionId"].to_string()));
    // The sandbox holds only what this suite started.
    kill(Pid::from_raw(test.env.format("main", "#{pid}").parse().unwrap()), Signal::SIGKILL).unwrap();
    test.wait_for_count(0)?;
    let outcome = (|| {
        test.expect_exit(&["restore"], 0, "restored shop in main:")?;
        test.expect_exit(&["restore"], 0, "nothing to restore")?;
        test.wait_for_count(2)?;
        for ((name, window), session) in [("pilot", "pilot"), ("shop", "by hand")].into_iter().zip(before) {
            test.select_agent(name)?;
            test.expect_exit(&["send", name, &format!("say back-{name}"), "--wait"], 0, "back")?;
            test.wait_for_status("done", &[("sessionId", &session?)])?;
            let actual = test.env.format(&test.pane, "#{window_name}");
            (actual == window).then_some(()).ok_or(actual)?;
        }
        Ok(())
    })();
    *test = LiveTest::new(test.profile);
    outcome
}
