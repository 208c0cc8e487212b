//! Answers each kind of request on each agent that has it, and checks what the model or the disk then got.

use std::fs;
use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};

use crate::live_test::{LiveTest, Outcome};
use crate::profile::Profile;
use crate::sandbox;
use crate::situations::Situation;
use crate::support::{WAIT_TIMEOUT, poll};

const ALL: &[&str] =
    &["claude", "codex", "gemini", "opencode", "aider", "pi", "copilot", "qwen", "kimi", "cline", "vibe"];

/// Each situation, with the kinds that can be in it.
const SITUATIONS: &[(Situation, &[&str])] = &[
    (("`answer`, one option", one_option), ALL),
    (
        ("`answer`, own text", own_text),
        &["claude", "codex", "gemini", "opencode", "pi", "copilot", "qwen", "kimi", "vibe"],
    ),
    (("`answer`, several options", several_options), &["claude", "gemini", "opencode", "qwen", "kimi", "vibe"]),
    (("`answer`, form", form), &["claude", "codex", "gemini", "opencode", "qwen", "kimi", "vibe"]),
    (("`answer`, same request twice", same_request_twice), ALL),
    (("`answer`, race with a key", race_with_a_key), ALL),
    (("`deny --message`", deny_with_message), ALL),
    (("`retry`", retry), ALL),
    (
        ("`approve --always`", approve_always),
        &["claude", "codex", "gemini", "opencode", "copilot", "qwen", "kimi", "vibe"],
    ),
    (("`approve`, diff", edit), &["claude", "codex", "gemini", "opencode", "copilot", "qwen"]),
    (("`answer`, plan", plan), &["claude", "codex", "gemini"]),
    (("`answer`, trust dialog", trust_dialog), &["claude", "codex", "gemini", "copilot", "qwen", "kimi", "vibe"]),
];

pub fn situations(profile: &Profile) -> impl Iterator<Item = &'static Situation> {
    SITUATIONS.iter().filter(|(_, kinds)| kinds.contains(&profile.family())).map(|(situation, _)| situation)
}

pub fn check(holds: bool, what: &str, value: &impl std::fmt::Debug) -> Outcome {
    holds.then_some(()).ok_or_else(|| format!("expected {what}, and got {value:?}"))
}

impl LiveTest {
    /// Sends the prompt to the agent under test. One is started if the last situation left none at rest.
    fn prompt(&mut self, prompt: &str) -> Outcome {
        if !matches!(self.agent()["status"].as_str(), Some("done" | "idle" | "error")) {
            self.start_with("")?;
        }
        self.expect_exit(&["send", &self.pane, prompt], 0, "").map(drop)
    }

    fn start_with(&mut self, arguments: &str) -> Outcome {
        self.close_all()?;
        self.pane = self.launch("projects/shop", arguments);
        self.wait_for_screen(if arguments.contains("permission-mode") { "plan mode on" } else { self.profile.ready })?;
        self.wait_for_status("idle", &[]).map(drop)
    }

    /// Waits for a request of this kind that has its options, and whose id is not `other_than`.
    pub fn request(&self, kind: &str, other_than: &Value) -> Outcome<Value> {
        self.wait_for_status(&format!("waiting {kind}"), &[])?;
        let shown = || serde_json::from_str::<Value>(&self.env.tmuster(&["show", &self.pane, "--json"])).unwrap();
        let is_new = |request: &Value| request["options"].is_array() && request["id"] != *other_than;
        let request = poll(WAIT_TIMEOUT, || shown()["request"].take(), is_new)
            .map_err(|request| format!("the request is {request}:\n{}", self.env.screen(&self.pane)))?;
        check(self.agent()["request"]["id"] == request["id"], "the same id in list and show", &request)?;
        Ok(request)
    }

    /// Answers the request by its id. Returns what the mock model has received since.
    fn answer(&self, request: &Value, verb: &str, words: &[&str], said: &str) -> Outcome<String> {
        let before = sandbox::requests().len();
        let arguments = [&[verb, &self.pane, "--request", request["id"].as_str().unwrap()], words].concat();
        self.expect_exit(&arguments, 0, said)?;
        self.wait_for_status("done", &[("request", "null")])?;
        self.lag.take();
        Ok(sandbox::requests().split_off(before))
    }

    fn ask(&mut self, questions: &[Value]) -> Outcome<Value> {
        let labels = |question: &Value| -> Value {
            question["options"].as_array().unwrap().iter().map(|option| option["label"].clone()).collect()
        };
        let side_question = |question: &Value| json!({"title": question["question"], "options": labels(question)});
        let first = &questions[0];
        let all = json!({"questions": questions});
        let prompt = match self.profile.kind {
            "claude" => format!("tool AskUserQuestion {all}"),
            "codex" if self.env.screen(&self.pane).contains("Plan mode") => format!("call request_user_input {all}"),
            "codex" => {
                let questions: Vec<Value> = questions.iter().map(side_question).collect();
                format!("call request_user_input_async {}", json!({"questions": questions}))
            }
            "gemini" => format!("call ask_user {all}"),
            "pi" => format!("call question {first}"),
            "qwen" | "vibe" => format!("call ask_user_question {all}"),
            "kimi" => format!("call AskUserQuestion {all}"),
            "cline" => {
                format!("call ask_question {}", json!({"question": first["question"], "options": labels(first)}))
            }
            "copilot" => {
                let schema = json!({"properties": {"answer": {"type": "string", "enum": labels(first)}}});
                format!("call ask_user {}", json!({"message": first["question"], "requestedSchema": schema}))
            }
            _ => format!("call question {all}"),
        };
        self.prompt(&prompt)?;
        self.request("question", &Value::Null)
    }

    /// A question with four options, named after `topic` and numbered from 1.
    fn question(&self, topic: &str, multiple: bool) -> Value {
        let options =
            [1, 2, 3, 4].map(|number| json!({"label": format!("{topic}-{number}"), "description": "An option"}));
        let mut question = json!({"question": format!("Which {topic}?"), "header": topic, "options": options});
        match self.profile.family() {
            "claude" | "gemini" | "qwen" | "vibe" => question["multiSelect"] = json!(multiple),
            "kimi" => question["multi_select"] = json!(multiple),
            "opencode" => question["multiple"] = json!(multiple),
            _ => question["id"] = json!(topic),
        }
        if self.profile.kind == "gemini" {
            question["type"] = json!("choice");
        }
        question
    }

    /// A command that needs permission, and a function that says whether it has run.
    pub fn risky_command(&self, file: &str) -> (String, impl Fn() -> bool + use<>) {
        let (path, is_removal) = (self.env.path("projects/shop").join(file), self.profile.kind == "pi");
        let _absent = if is_removal { fs::write(&path, "") } else { fs::remove_file(&path) };
        (format!("run {} {file}", self.profile.risky), move || path.exists() != is_removal)
    }
}

/// The model gets every label with the question, and the chosen ones again with the answer.
fn check_chosen(received: &str, topic: &str, chosen: &[usize]) -> Outcome {
    let counts = [1, 2, 3, 4].map(|number| received.matches(&format!("{topic}-{number}")).count());
    let least = counts.iter().min().unwrap();
    let repeated: Vec<usize> = (1..=4).filter(|number| counts[number - 1] > *least).collect();
    check(repeated == chosen, &format!("the model to get the options {chosen:?} of {topic}"), &counts)
}

fn one_option(test: &mut LiveTest) -> Outcome {
    test.start_with("")?;
    if test.profile.kind == "aider" {
        test.prompt("say see notes.txt please")?;
        let request = test.request("question", &Value::Null)?;
        let received = test.answer(&request, "answer", &["yes"], ": Yes")?;
        return check(received.contains("notes\\n"), "the file to be added", &received.len());
    }
    // The old Pi writes no file until its first reply is complete.
    test.prompt("say hello")?;
    test.wait_for_status("done", &[])?;
    let request = test.ask(&[test.question("colour", false)])?;
    let is_whole = request["text"] == "Which colour?" && request["options"][3]["label"] == "colour-4";
    let takes_text = test.profile.kind != "cline";
    check(is_whole && request["multiple"] == false && request["freeText"] == takes_text, "the question", &request)?;
    test.expect_exit(&["approve", &test.pane], 1, "not at a permission prompt")?;
    test.expect_exit(&["answer", &test.pane, "5"], 2, "4. colour-4")?;
    check_chosen(&test.answer(&request, "answer", &["COLOUR-4"], ": colour-4")?, "colour", &[4])
}

fn own_text(test: &mut LiveTest) -> Outcome {
    let request = test.ask(&[test.question("shade", false)])?;
    let text = "2 tones of teal, é #{x} $(y), and a sentence that is long enough to wrap: ".repeat(3) + "\nthe end";
    let received = test.answer(&request, "answer", &["--text", &text], "teal")?;
    check(received.contains("2 tones of teal") && received.contains("the end"), "the text", &received.len())
}

fn several_options(test: &mut LiveTest) -> Outcome {
    let request = test.ask(&[test.question("extra", true)])?;
    check(request["multiple"] == true, "several options", &request)?;
    // A tick that the user left must not count.
    test.press(&["2"]);
    check_chosen(&test.answer(&request, "answer", &["1", "extra-4"], "extra-1, extra-4")?, "extra", &[1, 4])?;
    let request = test.ask(&[test.question("trim", true)])?;
    if test.profile.name == "claude-old" {
        // This release drops the text, and its last page shows that.
        test.expect_exit(&["answer", &test.pane, "3", "--text", "lace"], 1, "none was submitted")?;
        return test.close_all();
    }
    if test.profile.kind == "qwen" {
        test.expect_exit(&["answer", &test.pane, "3", "--text", "lace"], 1, "use its pane")?;
        return check_chosen(&test.answer(&request, "answer", &["3"], "trim-3")?, "trim", &[3]);
    }
    let received = test.answer(&request, "answer", &["3", "--text", "lace"], "trim-3, lace")?;
    check_chosen(&received, "trim", &[3])?;
    check(received.contains("lace\\") || received.contains("lace\""), "the text", &received.len())
}

fn form(test: &mut LiveTest) -> Outcome {
    if test.profile.kind != "codex" {
        return answer_form(test);
    }
    // Codex has forms only in Plan mode.
    start_codex_in_plan_mode(test)?;
    answer_form(test)?;
    test.press(&["BTab"]);
    Ok(())
}

fn start_codex_in_plan_mode(test: &mut LiveTest) -> Outcome {
    test.start_with("")?;
    // Codex drops the key while it is still starting.
    test.expect_exit(&["send", &test.pane, "say hello", "--wait"], 0, "hello")?;
    test.press(&["BTab"]);
    test.wait_for_screen("Plan mode")
}

fn answer_form(test: &mut LiveTest) -> Outcome {
    let topics = ["size", "font", "edge"];
    let multiple = test.profile.kind != "codex";
    let questions =
        [test.question(topics[0], false), test.question(topics[1], false), test.question(topics[2], multiple)];
    let request = test.ask(&questions)?;
    check(request["questions"][2]["text"] == questions[2]["question"], "three questions", &request)?;
    test.expect_exit(&["answer", &test.pane, "1"], 2, "there are 3 questions")?;
    let text = format!("my own {}", topics[1]);
    let (words, chosen): (_, &[usize]) = if multiple { ("1,3", &[1, 3]) } else { ("3", &[3]) };
    // Qwen Code skips the question that follows a text.
    let text = if test.profile.kind == "qwen" { "font-4".to_owned() } else { text };
    let second: &[&str] = if test.profile.kind == "qwen" { &[&text] } else { &["--text", &text] };
    let received = test.answer(&request, "answer", &[&["2"], second, &[words]].concat(), &text)?;
    check_chosen(&received, topics[0], &[2])?;
    check_chosen(&received, topics[2], chosen)?;
    check(received.contains(&text), "the text", &received.len())
}

/// The user answers the first request in the pane, and a script still holds its id.
fn same_request_twice(test: &mut LiveTest) -> Outcome {
    let (command, has_run) = test.risky_command("twice");
    test.prompt(&command)?;
    let first = test.request("permission", &Value::Null)?;
    let id = first["id"].as_str().unwrap();
    test.press(test.profile.approve);
    poll(WAIT_TIMEOUT, has_run, |has_run| *has_run).map_err(|_| "the command did not run")?;
    std::thread::sleep(Duration::from_secs(2));
    let (_, has_run) = test.risky_command("twice");
    test.submit_prompt(&command)?;
    let second = test.request("permission", &first["id"])?;
    check(second["text"] == first["text"], "the same text", &second)?;
    test.expect_exit(&["approve", &test.pane, "--request", id], 1, "asks something else")?;
    check(!has_run(), "no answer to the old request", &second)?;
    test.answer(&second, "answer", &["1"], "answered")?;
    check(has_run(), "the command to run", &second)
}

/// The user denies in the pane while `approve` runs. Whoever is first wins, and the other's key must go nowhere.
fn race_with_a_key(test: &mut LiveTest) -> Outcome {
    let mut outcomes = Vec::new();
    // By default tmux holds an Escape back for longer than `approve` takes.
    test.env.tmux(&["set-option", "-s", "escape-time", "0"]);
    for delay in [0, 200, 350] {
        // Cline opens a dialog of its own after three denials.
        if test.profile.kind == "cline" {
            test.start_with("")?;
        }
        let (command, has_run) = test.risky_command("race");
        test.prompt(&command)?;
        let request = test.request("permission", &Value::Null)?;
        let terminal = test.env.attach("main");
        test.env.tmux(&["select-window", "-t", &test.pane]);
        std::thread::sleep(Duration::from_millis(1_500));
        let mut approve = test.env.command("tmuster");
        approve.args(["approve", &test.pane, "--request", request["id"].as_str().unwrap()]);
        let approve = approve.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        std::thread::sleep(Duration::from_millis(delay));
        match test.profile.deny {
            // Sent together, these would be read as one key.
            ["Escape", second] => {
                terminal.press(&["Escape"]);
                std::thread::sleep(Duration::from_secs(1));
                terminal.press(&[second]);
            }
            keys => terminal.press(keys),
        }
        let output = approve.wait_with_output().unwrap();
        let is_at_rest = |agent: &Value| agent["status"] == "idle" || agent["status"] == "done";
        poll(WAIT_TIMEOUT, || test.agent(), is_at_rest)
            .map_err(|agent| format!("{agent}\n{}", test.env.screen(&test.pane)))?;
        // Leaving sends a focus event. Copilot ignores an Escape that such an event follows at once.
        test.env.tmux(&["select-window", "-t", "main:0", ";", "detach-client", "-t", &terminal.tty]);
        outcomes.push((output.status.code(), String::from_utf8_lossy(&output.stderr).into_owned()));
        // The user's key, if it came second, may have interrupted the command that was approved.
        check(output.status.success() || !has_run(), "no command to run after a refusal", &outcomes)?;
        // A stray key in the input box would count as a draft.
        test.expect_exit(&["send", &test.pane, "say clean", "--wait"], 0, "clean")?;
    }
    check(outcomes.iter().any(|(code, _)| *code == Some(1)), "the user to win at least once", &outcomes)
}

fn deny_with_message(test: &mut LiveTest) -> Outcome {
    let (command, has_run) = test.risky_command("denied");
    test.prompt(&command)?;
    let request = test.request("permission", &Value::Null)?;
    if test.profile.refused == "done" {
        test.expect_exit(&["deny", &test.pane, "--message", "no"], 1, "takes no message")?;
        let denial = request["options"].as_array().unwrap().iter().find(|option| option["effect"] == "deny");
        test.answer(&request, "answer", &[denial.ok_or(request.to_string())?["label"].as_str().unwrap()], "answered")?;
    } else {
        let received = test.answer(&request, "deny", &["--message", "say use mkdir instead"], "denied")?;
        check(received.contains("use mkdir instead"), "the message", &received.len())?;
    }
    check(!has_run(), "the command not to run", &request)
}

fn retry(test: &mut LiveTest) -> Outcome {
    test.prompt("fail 400")?;
    test.wait_for_status("error api", &[])?;
    test.expect_exit(&["retry", &test.pane], 0, "continues")?;
    test.wait_for_status("done", &[("summary", "continue")])?;
    test.lag.take();
    test.expect_exit(&["retry", &test.pane], 1, "no failed turn").map(drop)
}

/// Uses a home of its own, because some agents store the permission.
fn approve_always(test: &mut LiveTest) -> Outcome {
    test.close_all()?;
    let mut test = LiveTest::new(test.profile);
    let command = match test.profile.kind {
        "claude" => "run git tag -f always".to_owned(),
        "codex" => {
            let call = json!({"cmd": "mkdir -p always", "sandbox_permissions": "require_escalated", "justification": "Test",
                "prefix_rule": ["mkdir"]});
            format!("call exec text(await tools.exec_command({call}))")
        }
        _ => "run touch always".to_owned(),
    };
    test.prompt(&command)?;
    let request = test.request("permission", &Value::Null)?;
    test.answer(&request, "approve", &["--always"], "approved")?;
    test.expect_exit(&["send", &test.pane, &command, "--wait", "--timeout", "30s"], 0, "Done.")?;
    test.close_all()
}

fn edit(test: &mut LiveTest) -> Outcome {
    let file = test.env.path("projects/shop/list.txt");
    let text: String = (1..=90).map(|number| format!("line {number}\n")).collect();
    let prompt = match test.profile.kind {
        "claude" => format!("tool Write {}", json!({"file_path": file, "content": text})),
        "gemini" | "qwen" => format!("call write_file {}", json!({"file_path": file, "content": text})),
        "copilot" => format!("call create {}", json!({"path": file, "file_text": text})),
        "codex" => {
            test.start_with("--sandbox read-only")?;
            let lines: String = text.lines().map(|line| format!("+{line}\n")).collect();
            let patch = json!(format!("*** Begin Patch\n*** Add File: list.txt\n{lines}*** End Patch"));
            format!("call exec text(await tools.apply_patch({patch}))")
        }
        kind => {
            let settings = test.env.write(format!("projects/shop/{kind}.json"), r#"{"permission": {"edit": "ask"}}"#);
            test.start_with("")?;
            fs::remove_file(settings).unwrap();
            format!("call write {}", json!({"filePath": file, "content": text}))
        }
    };
    test.prompt(&prompt)?;
    let request = test.request("permission", &Value::Null)?;
    let detail = request["detail"].as_str().unwrap_or_default();
    check(detail.contains("+line 1\n+line 2\n") && detail.contains("+line 90"), "the whole diff", &request)?;
    test.answer(&request, "approve", &[], "list.txt")?;
    check(fs::read_to_string(&file).is_ok_and(|written| written == text), "the file to be written", &request)
}

fn plan(test: &mut LiveTest) -> Outcome {
    let prompt = match test.profile.kind {
        "claude" => test.start_with("--permission-mode plan").map(|()| "plan")?,
        "codex" => start_codex_in_plan_mode(test).map(|()| "plan")?,
        _ => {
            test.start_with("--approval-mode plan")?;
            test.prompt("say hello")?;
            let session = test.wait_for_status("done", &[])?["sessionId"].take();
            test.env
                .write(format!(".gemini/tmp/shop/{}/plans/p.md", session.as_str().unwrap()), "1. Look.\n2. Change.\n");
            r#"call exit_plan_mode {"plan_filename":"p.md"}"#
        }
    };
    test.prompt(prompt)?;
    let mut request = test.request("plan", &Value::Null)?;
    check(request["detail"].as_str().is_some_and(|plan| plan.contains("2. Change.")), "the plan", &request)?;
    test.expect_exit(&["approve", &test.pane], 1, "not at a permission prompt")?;
    if test.profile.kind != "codex" {
        let received = test.answer(&request, "answer", &["--text", "make it smaller"], "smaller")?;
        check(received.contains("make it smaller"), "the feedback", &received.len())?;
        test.prompt(prompt)?;
        request = test.request("plan", &request["id"])?;
    }
    let allow = request["options"].as_array().unwrap().iter().find(|option| option["effect"] == "allow");
    let received =
        test.answer(&request, "answer", &[&allow.ok_or(request.to_string())?["number"].to_string()], "Yes")?;
    let approvals = ["has approved your plan", "Implement the plan", "Plan approved"];
    check(approvals.iter().any(|words| received.contains(words)), "the approval", &received.len())
}

/// Uses a home of its own, because the agents store the trust.
fn trust_dialog(test: &mut LiveTest) -> Outcome {
    test.close_all()?;
    let mut test = LiveTest::new(test.profile);
    test.pane = test.launch("untrusted", "");
    test.wait_for_screen(test.profile.trust)?;
    // Gemini CLI goes on printing notices above its dialog for a moment, and each gives the request a new id.
    let id = || test.agent()["request"]["id"].take();
    let is_stable = |first: &Value| poll(Duration::from_millis(1_500), id, |now| now != first).is_err();
    poll(WAIT_TIMEOUT, id, |first| first.is_string() && is_stable(first)).map_err(|id| format!("unstable: {id}"))?;
    let request = test.request("dialog", &Value::Null)?;
    let trusts =
        |option: &&Value| option["label"].as_str().is_some_and(|it| it.starts_with("Yes") || it.starts_with("Trust"));
    let label = request["options"].as_array().unwrap().iter().find(trusts).ok_or(request.to_string())?["label"].clone();
    test.expect_exit(&["deny", &test.pane], 1, "not at a permission prompt")?;
    test.expect_exit(&["answer", &test.pane, label.as_str().unwrap()], 0, "answered")?;
    test.wait_for_screen(test.profile.ready)?;
    test.wait_for_status("idle", &[])?;
    test.close_all()
}
