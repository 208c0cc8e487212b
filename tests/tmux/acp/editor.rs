//! `tmuster acp`, with an agent that runs over ACP and with one that runs in its terminal interface.

use serde_json::{Value, json};

use crate::json_rpc::JsonRpc;
use crate::support::{TestEnv, until};

pub struct Editor {
    pub rpc: JsonRpc,
    pub session: Value,
}

impl Editor {
    fn connect(env: &TestEnv, name: &str) -> JsonRpc {
        let mut rpc = JsonRpc::start(env, &["acp", "shop"]);
        let can = json!({"fs": {"readTextFile": true}, "terminal": true, "elicitation": {"form": {}}});
        let hello =
            json!({"protocolVersion": 1, "clientCapabilities": can, "clientInfo": {"name": name, "version": "1"}});
        assert_eq!(rpc.request("initialize", hello)["result"]["agentCapabilities"]["loadSession"], true);
        rpc
    }

    pub fn open(env: &TestEnv) -> Self {
        let mut rpc = Self::connect(env, "Pencil");
        let mut response = rpc.request("session/new", json!({"cwd": "/", "mcpServers": []}));
        assert!(response["result"]["sessionId"].is_string(), "{response}");
        Self { session: response["result"]["sessionId"].take(), rpc }
    }

    pub fn begin_prompt(&mut self, text: &str) -> u64 {
        self.rpc.begin("session/prompt", json!({"sessionId": self.session, "prompt": [{"type": "text", "text": text}]}))
    }

    /// The turn's stop reason or error, and the text that the agent sent before it.
    #[track_caller]
    pub fn finish(&mut self, prompt: u64) -> (String, String) {
        let response = self.rpc.response(prompt);
        let outcome = response["result"]["stopReason"].as_str().or(response["error"]["message"].as_str()).unwrap();
        (outcome.to_owned(), take_text(&mut self.rpc, "agent_message_chunk"))
    }

    #[track_caller]
    pub fn expect(&mut self, method: &str) -> Value {
        self.rpc.receive(|message| message["method"] == method)
    }

    pub fn respond(&mut self, request: &Value, result: Value) {
        assert_eq!(request["params"]["sessionId"], self.session);
        self.rpc.write_line(json!({"jsonrpc": "2.0", "id": request["id"], "result": result}).to_string());
    }

    fn choose(&mut self, request: &Value, kind: &str) {
        let option =
            request["params"]["options"].as_array().unwrap().iter().find(|option| option["kind"] == kind).unwrap();
        self.respond(request, json!({"outcome": {"outcome": "selected", "optionId": option["optionId"]}}));
    }
}

fn take_text(rpc: &mut JsonRpc, sort: &str) -> String {
    let chunks = rpc.unread.extract_if(.., |message| message["params"]["update"]["sessionUpdate"] == sort);
    chunks.map(|chunk| chunk["params"]["update"]["content"]["text"].as_str().unwrap().to_owned()).collect()
}

/// An agent called `shop` that runs over ACP, and one that was started by hand.
fn both_ways() -> [TestEnv; 2] {
    let by_hand = TestEnv::with_acp_kind("");
    by_hand.start_by_hand("main", "shop", "claude");
    [TestEnv::with_acp_agent(), by_hand]
}

#[test]
fn an_editor_prompts_answers_and_cancels() {
    for env in both_ways() {
        let mut editor = Editor::open(&env);
        let prompt = editor.begin_prompt("hello é");
        assert_eq!(editor.finish(prompt), ("end_turn".into(), "hello é".into()));
        assert_eq!(take_text(&mut editor.rpc, "user_message_chunk"), "");

        for kind in ["allow_once", "reject_once"] {
            let prompt = editor.begin_prompt("run make");
            let request = editor.expect("session/request_permission");
            assert!(request["params"]["toolCall"].to_string().contains("make"), "{request}");
            editor.choose(&request, kind);
            assert_eq!(editor.finish(prompt).0, "end_turn");
        }
        let answers = env.read("answers") + &env.read("responses");
        let [allowed, denied] = Vec::from_iter(answers.lines())[..] else { panic!("{answers}") };
        assert!(
            (allowed.contains("make: 1") || allowed.contains("\"y\""))
                && (denied.contains("u001b") || denied.contains("\"n\""))
        );
        editor.rpc.receive(|message| message["params"]["update"]["sessionUpdate"] == "tool_call");

        let prompt = editor.begin_prompt("ask");
        let form = editor.expect("elicitation/create");
        assert_eq!(form["params"]["requestedSchema"]["properties"]["question_0"]["oneOf"][1]["title"], "Blue");
        editor.respond(&form, json!({"action": "accept", "content": {"question_0": "2"}}));
        assert_eq!(editor.finish(prompt).0, "end_turn");

        let prompt = editor.begin_prompt("fail");
        assert!(editor.finish(prompt).0.contains("the turn of shop failed"));
        let prompt = editor.begin_prompt("slow");
        editor.rpc.notify("session/cancel", json!({"sessionId": editor.session}));
        assert_eq!(editor.finish(prompt).0, "cancelled");
        assert_eq!(env.states(), ["shop idle interrupted"]);

        editor.rpc.write_line("{not json");
        assert_eq!(editor.rpc.receive(|message| message["error"].is_object())["error"]["code"], -32700);
        assert_eq!(editor.rpc.request("session/prompt", json!({"sessionId": "other"}))["error"]["code"], -32002);
    }
}

#[test]
fn the_editor_is_asked_once_when_the_transcript_is_behind_the_dialog() {
    let env = TestEnv::with_acp_kind("");
    env.start_by_hand("main", "shop", "FAKE_AGENT_LATE_CALL=1 claude");
    let mut editor = Editor::open(&env);
    let prompt = editor.begin_prompt("run make");
    let request = editor.expect("session/request_permission");
    assert_eq!(request["params"]["toolCall"]["title"], "Bash: make");
    editor.choose(&request, "allow_once");
    assert_eq!(editor.finish(prompt).0, "end_turn");
}

#[test]
fn one_editor_holds_the_agent_and_a_request_outlives_it() {
    for env in both_ways() {
        let mut first = Editor::open(&env);
        let mut second = Editor::connect(&env, "Quill");
        let refusal = second.request("session/new", json!({"cwd": "/", "mcpServers": []}))["error"]["message"].take();
        assert!(
            refusal.as_str().unwrap().contains(&format!("open in Pencil (pid {})", first.rpc.process.id())),
            "{refusal}"
        );

        // The first answer wins, and the editor is told to close its dialog.
        let prompt = first.begin_prompt("run make");
        let request = first.expect("session/request_permission");
        env.tmuster(&["approve", "shop"]);
        assert_eq!(first.expect("$/cancel_request")["params"]["requestId"], request["id"]);
        first.choose(&request, "reject_once");
        assert_eq!(first.finish(prompt).0, "end_turn");

        first.begin_prompt("run again");
        first.expect("session/request_permission");
        drop(first);
        assert_eq!(env.states(), ["shop waiting permission"]);

        let session = second.request("session/list", json!({}))["result"]["sessions"][0]["sessionId"].take();
        assert_eq!(session, env.agent("shop")["sessionId"]);
        assert!(
            second.request("session/load", json!({"sessionId": session, "cwd": "/", "mcpServers": []}))["result"]
                .is_object()
        );
        assert_eq!(take_text(&mut second, "user_message_chunk"), "run makerun again");
        let mut second = Editor { rpc: second, session };
        let request = second.expect("session/request_permission");
        second.choose(&request, "allow_once");
        env.until_state("shop", "done");
        assert_eq!((env.read("answers") + &env.read("responses")).lines().count(), 2);

        // A prompt from elsewhere shows in the editor too.
        env.tmuster(&["send", "shop", "from the shell"]);
        second.rpc.receive(|message| message["params"]["update"]["content"]["text"] == "from the shell");
    }
}

#[test]
fn a_stopped_agent_is_started_in_its_conversation() {
    let env = TestEnv::with_acp_kind("");
    env.tmuster(&["create", "shop", "--kind", "bot"]);
    let mut editor = Editor::open(&env);
    for text in ["first", "second"] {
        let outcome = || {
            let prompt = editor.begin_prompt(text);
            editor.finish(prompt)
        };
        until(outcome, |outcome| *outcome == ("end_turn".into(), text.into()));
        env.tmuster(&["stop", "shop"]);
    }
    assert_eq!(env.conversation("shop"), ["first", "first", "second", "second"]);
}

#[test]
fn every_chunk_reaches_an_editor_that_states_no_capabilities() {
    let env = TestEnv::with_acp_agent();
    let mut rpc = JsonRpc::start(&env, &["acp", "shop"]);
    rpc.request("initialize", json!({"protocolVersion": 1}));
    let session = rpc.request("session/new", json!({"cwd": "/", "mcpServers": []}))["result"]["sessionId"].take();
    let mut editor = Editor { rpc, session };
    let prompt = editor.begin_prompt("clock 100");
    let (outcome, text) = editor.finish(prompt);
    let times: Vec<f64> = text.split(' ').map_while(|time| time.parse().ok()).collect();
    assert_eq!((outcome.as_str(), times.len()), ("end_turn", 100), "{text}");
    assert!(times.is_sorted());
}
