//! Exit codes, flags, questions and suggestions say what really happened.

use std::process::Stdio;

use serde_json::Value;

use crate::support::{TestEnv, succeed, until_shown};

#[test]
fn a_verb_does_its_work_though_nobody_reads_its_output() {
    let env = TestEnv::with_fake_agent();
    env.write("kit/mcp/db.toml", "command = 'db'");
    env.tmuster(&["source", "add", "kit"]);
    for arguments in [&["hooks", "install", "claude"][..], &["source", "trust", "kit", "--yes"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = env.command("tmuster").args(arguments).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }
    assert!(env.read(".claude/settings.json").contains("--hook claude"));
    assert!(!env.tmuster(&["library", "list"]).contains("untrusted"));
}

#[test]
fn each_accepted_flag_has_an_effect_or_a_warning() {
    let env = TestEnv::with_fake_agent();
    env.assert_exit(&["create", "shop", "--timeout", "5s"], 0, "--timeout has no effect on create");
    env.assert_exit(&["create", "api", "--", "--continue"], 0, "\"--continue\" is not kept");

    env.tmuster(&["send", "shop", "never", "--queue"]);
    let tasks: Value = serde_json::from_str(&env.tmuster(&["tasks", "shop", "--cancel", "1", "--json"])).unwrap();
    assert_eq!(tasks[0]["log"][0]["state"], "cancelled");

    env.tmuster(&["start", "shop", "--prompt", "remember this"]);
    env.tmuster(&["stop", "shop"]);
    let shown = env.tmuster(&["show", "shop", "--why", "--conversation"]);
    assert!(shown.contains("it has no process") && shown.contains("you        remember this"), "{shown}");
    let shown: Value = serde_json::from_str(&env.tmuster(&["show", "shop", "--conversation", "--json"])).unwrap();
    assert_eq!(shown["conversation"][0]["text"], "remember this");
}

#[test]
fn only_public_verbs_are_suggested_or_completed() {
    let env = TestEnv::new();
    env.assert_exit(&["resme"], 2, "'resume'");
    let completions = ["zsh", "bash", "fish"].map(|shell| env.tmuster(&["completions", shell])).concat();
    for (typo, hidden) in [("reac", "react"), ("delivr", "deliver"), ("reviv", "revive"), ("becom", "become")] {
        assert!(!env.try_tmuster(&[typo]).1.contains(hidden) && !completions.contains(hidden), "{hidden}");
    }
}

#[test]
fn a_prompt_for_an_agent_of_another_repository_needs_a_yes_on_a_terminal() {
    let env = TestEnv::with_fake_agent();
    ["shop", "blog"].iter().for_each(|folder| env.commit(folder));
    env.tmuster(&["create", "fix", "--dir", "shop", "--worktree", "fix"]);
    let start_in = |folder: &str| {
        let script = format!("cd {folder}; tmuster start fix --prompt 'go on'; echo \"exit $?\"; read -r line");
        env.terminal(200, &["sh", "-c", &script])
    };
    for (answer, code, prompts) in [("n", 130, 0), ("y", 0, 1)] {
        let terminal = start_in("blog");
        until_shown(|| terminal.screen(), &format!("fix belongs to {}. Run", env.path("shop").display()));
        terminal.press(&[answer, "Enter"]);
        until_shown(|| terminal.screen(), &format!("exit {code}"));
        assert_eq!(env.read_log("prompts").len(), prompts);
    }
    env.tmuster(&["stop", "fix"]);
    let terminal = start_in("shop");
    until_shown(|| terminal.screen(), "exit 0");
    env.tmuster(&["stop", "fix"]);
    let folder = env.path(".local/share/tmuster/workspaces/fix");
    env.assert_exit(&["start", "fix", "--prompt", "go on"], 0, &format!("fix works in {}", folder.display()));
}

#[test]
fn tasks_do_not_follow_a_name_into_another_folder() {
    let env = TestEnv::with_fake_agent();
    env.commit("blog");
    env.start("fix");
    env.tmuster(&["stop", "fix"]);
    env.tmuster(&["send", "fix", "delete the cache", "--queue"]);
    env.assert_exit(&["start", "fix", "--dir", "blog"], 1, "fix has queued tasks for");
}

#[test]
fn an_id_names_one_process_and_not_its_successor() {
    let env = TestEnv::with_fake_agent();
    env.start("shop");
    let id = env.agent("shop")["id"].as_str().unwrap().to_owned();
    assert_eq!(env.tmuster(&["send", &id, "hello", "--wait"]), "hello");
    env.tmuster(&["stop", &id]);
    assert_eq!(env.agent("shop")["id"], Value::Null);
    env.start("shop");
    env.assert_exit(&["send", &id, "again"], 1, "has exited");
    assert_eq!(env.read_log("prompts"), ["hello"]);
}

#[test]
fn without_the_second_executable_only_the_servers_fail() {
    let env = TestEnv::with_fake_agent();
    succeed(env.command("cp").args([env!("CARGO_BIN_EXE_tmuster"), "alone"]));
    assert!(succeed(env.command(env.path("alone")).arg("doctor")).contains("tmuster-serve is missing"));
    let created = env.command(env.path("alone")).args(["create", "clerk", "--archetype", "employee"]).output().unwrap();
    assert!(created.status.success() && String::from_utf8_lossy(&created.stderr).contains("will lack tmuster's tools"));
    assert_eq!(succeed(env.command(env.path("alone")).args(["list", "--json"])), "[]");
    for verb in [&["serve"][..], &["mcp"], &["acp", "shop"], &["start", "shop", "--kind", "gemini", "--via", "acp"]] {
        let output = env.command(env.path("alone")).args(verb).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            !output.status.success() && message.contains("tmuster-serve is missing; install tmuster again"),
            "{message}"
        );
    }
}
