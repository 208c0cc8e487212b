//! `approve`, `deny`, `answer` and `retry`.

use std::process::Stdio;

use serde_json::json;

use crate::support::{TestEnv, until, until_shown};

#[test]
fn an_answer_goes_to_one_request_once() {
    let env = TestEnv::with_fake_agent();
    env.start("shop");
    env.assert_exit(&["approve", "shop"], 1, "not at a permission prompt");
    env.tmuster(&["send", "shop", "run ls && rm -rf x && make"]);
    env.assert_exit(&["approve", "shop", "--request", "Bash: make"], 1, "asks something else");
    let approve = || {
        env.command("tmuster")
            .args(["approve", "shop", "--request", "Bash: ls"])
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    };
    let mut codes = [approve(), approve()].map(|mut each| each.wait().unwrap().code().unwrap());
    codes.sort();
    assert_eq!(codes, [0, 1]);
    assert_eq!(env.tmuster(&["deny", "shop"]), "denied for shop: Bash: rm -rf x");
    assert_eq!(env.tmuster(&["approve", "shop"]), "approved for shop: Bash: make");
    assert_eq!(env.read_log("answers"), ["ls: 1", "rm -rf x: \x1b", "make: 1"]);
}

#[test]
fn the_same_request_again_has_a_new_id() {
    let env = TestEnv::with_fake_agent();
    env.start("shop");
    env.tmuster(&["send", "shop", "run ls && ls"]);
    let first = env.agent("shop")["request"].take();
    let effects: Vec<_> = first["options"].as_array().unwrap().iter().map(|it| (&it["label"], &it["effect"])).collect();
    assert_eq!(json!(effects), json!([["Yes", "allow"], ["Yes, always", "allow-always"], ["No", "deny"]]));
    assert_eq!((&first["text"], &first["id"]), (&json!("Bash: ls"), &env.list()[0]["request"]["id"]));

    let approve_first = ["approve", "shop", "--request", first["id"].as_str().unwrap()];
    env.tmuster(&approve_first);
    env.assert_exit(&approve_first, 1, "asks something else");
    env.assert_exit(&["approve", "shop", "--always"], 0, "approved for shop: Bash: ls (Yes, always)");
    assert_eq!(env.read_log("answers"), ["ls: 1", "ls: 2"]);
    assert!(env.agent("shop")["request"].is_null());
}

#[test]
fn a_question_takes_a_label_and_a_wrong_answer_presses_no_key() {
    let env = TestEnv::with_fake_agent();
    env.start("shop");
    env.assert_exit(&["answer", "shop", "1"], 1, "nothing to answer");
    env.tmuster(&["send", "shop", "ask"]);
    assert_eq!(env.list()[0]["request"]["options"][1]["label"], "Blue");
    env.assert_exit(&["show", "shop"], 0, "2. Blue");
    env.assert_exit(&["approve", "shop"], 1, "use `tmuster answer`");
    env.assert_exit(&["answer", "shop", "green"], 2, "choose from:\n  1. Red\n  2. Blue");
    env.assert_exit(&["answer", "shop", "1", "2"], 2, "only one answer");
    env.assert_exit(&["answer", "shop", "--text", "a\x1b[201~"], 2, "control character");
    assert_eq!(env.tmuster(&["answer", "shop", "blue"]), "answered shop: Blue");
    assert_eq!(env.read_log("answers"), ["colour: 2"]);
}

#[test]
fn a_denial_carries_its_message_and_a_failed_turn_is_retried() {
    let env = TestEnv::with_fake_agent();
    env.start("shop");
    env.tmuster(&["send", "shop", "run rm x"]);
    env.assert_exit(&["answer", "shop", "--text", "yes"], 2, "deny --message");
    env.tmuster(&["deny", "shop", "--message", "fail"]);
    until(|| env.agent("shop"), |agent| agent["status"] == "error");
    assert_eq!(env.tmuster(&["retry", "shop"]), "shop continues");
    env.assert_exit(&["retry", "shop"], 1, "no failed turn");
    assert_eq!(env.read_log("prompts"), ["run rm x", "fail", "continue"]);
}

#[test]
fn tmux_drops_the_answer_if_the_user_presses_a_key_that_the_agent_has_not_shown_yet() {
    let env = TestEnv::with_fake_agent();
    let pane = env.start("shop");
    env.tmuster(&["send", "shop", "run ls && rm -rf x"]);
    let terminal = env.attach("agents");
    env.tmux(&["select-window", "-t", &pane]);
    until_shown(|| terminal.screen(), "Do you want to proceed?");
    env.write("freeze-keys", "");
    let mut approve = env.command("tmuster").args(["approve", "shop"]).stderr(Stdio::piped()).spawn().unwrap();
    let has_ended = || {
        terminal.press(&["1"]);
        approve.try_wait().unwrap().is_some()
    };
    until(has_ended, |has_ended| *has_ended);
    let said = String::from_utf8(approve.wait_with_output().unwrap().stderr).unwrap();
    assert!(said.contains("you have just pressed a key there"), "{said}");
}

#[test]
fn a_status_that_is_ahead_of_the_dialog_or_behind_the_answer_misleads_no_script() {
    let env = TestEnv::with_fake_agent();
    env.start_tmux("");
    env.start_by_hand("main", "shop", "FAKE_AGENT_LAG=1 claude");
    env.tmuster(&["send", "shop", "run ls"]);
    env.tmuster(&["wait", "shop"]);
    let shown: serde_json::Value = serde_json::from_str(&env.tmuster(&["show", "shop", "--json"])).unwrap();
    assert_eq!(shown["request"]["options"][0]["label"], "Yes");
    env.tmuster(&["approve", "shop"]);
    assert_eq!(env.agent("shop")["status"], "done");
}

#[test]
fn show_gives_an_id_that_lasts_when_the_transcript_is_behind_the_dialog() {
    let env = TestEnv::with_fake_agent();
    env.start_tmux("");
    env.start_by_hand("main", "shop", "FAKE_AGENT_LATE_CALL=1 claude");
    env.tmuster(&["send", "shop", "run ls"]);
    let show = || serde_json::from_str::<serde_json::Value>(&env.tmuster(&["show", "shop", "--json"])).unwrap();
    let request = &until(show, |shown| shown["request"].is_object())["request"];
    assert_eq!(request["text"], "Bash: ls");
    env.tmuster(&["approve", "shop", "--request", request["id"].as_str().unwrap()]);
}
