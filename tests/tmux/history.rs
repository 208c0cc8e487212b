//! `sessions` and `usage`, and `resume` and `show` with a session's id.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{TestEnv, succeed, until, until_shown};

const REFUND: &str = "11111111-aaaa-4000-8000-000000000001";
const OTHER: &str = "11111111-bbbb-4000-8000-000000000002";

impl TestEnv {
    /// Writes a Claude Code session of one turn, which used 2,000 input and 30 output tokens.
    fn write_session(&self, id: &str, folder: &str, at: &str, [prompt, reply]: [&str; 2]) {
        let folder = self.path(folder);
        fs::create_dir_all(&folder).unwrap();
        let usage = json!({"input_tokens": 2_000, "output_tokens": 30});
        let call = json!({"type": "tool_use", "id": "call", "name": "Bash", "input": {"command": "echo ```"}});
        let content = json!([call, {"type": "text", "text": reply}]);
        let lines = [("user", json!({"content": prompt})), ("assistant", json!({"id": id, "model": "m", "content": content, "usage": usage}))]
            .map(|(role, message)| json!({"type": role, "cwd": folder, "gitBranch": "main", "timestamp": at, "message": message}));
        let project = folder.to_str().unwrap().replace(|character: char| !character.is_ascii_alphanumeric(), "-");
        self.write(format!(".claude/projects/{project}/{id}.jsonl"), &format!("{}\n{}\n", lines[0], lines[1]));
    }

    fn with_history() -> Self {
        let env = Self::with_fake_agent();
        env.start_tmux("");
        env.write_session(
            REFUND,
            "shop",
            "2020-01-01T12:00:00Z",
            ["Why is the Refund wrong?", "A rounding \x1b[31mbug: 返金処理"],
        );
        env.write_session(OTHER, "blog", "2020-01-03T12:00:00Z", ["Add a feed", "Done, with no bug"]);
        env
    }

    fn sessions(&self, arguments: &[&str]) -> Vec<Value> {
        serde_json::from_str(&self.tmuster(&[&["sessions", "--json"], arguments].concat())).unwrap()
    }

    fn session_ids(&self, arguments: &[&str]) -> Vec<String> {
        self.sessions(arguments).iter().map(|session| session["sessionId"].as_str().unwrap().to_owned()).collect()
    }
}

#[test]
fn sessions_are_searched_and_filtered() {
    let env = TestEnv::with_history();
    env.list();
    env.tmuster(&["status"]);
    assert!(!env.path(".cache").exists());
    let expected = json!({
        "sessionId": REFUND, "kind": "claude", "projectPath": env.path("shop"), "branch": "main", "live": false,
        "title": "Why is the Refund wrong?", "lastActive": "2020-01-01T12:00:00Z", "snippet": "A rounding bug: 返金処理",
    });
    assert_eq!(env.sessions(&["返金", "BUG"]), [expected]);
    assert_eq!(env.path(".cache/tmuster/history.db").metadata().unwrap().mode() & 0o777, 0o600);
    let table: [(&[&str], &[&str]); 7] = [
        (&["bug"], &[OTHER, REFUND]),
        (&["refund bug"], &[REFUND]),
        (&["--", "-feed \"x OR %"], &[]),
        (&["echo"], &[]),
        (&["--limit", "1"], &[OTHER]),
        (&["--since", "2020-01-03"], &[OTHER]),
        (&["--kind", "CODEX"], &[]),
    ];
    table.iter().for_each(|(arguments, ids)| assert_eq!(env.session_ids(arguments), *ids, "{arguments:?}"));
    env.commit("shop");
    env.git("shop", &["worktree", "add", "-q", "../tree"]);
    let here = succeed(env.command("tmuster").args(["sessions", "--here"]).current_dir(env.path("tree")));
    assert!(here.contains(REFUND) && !here.contains(OTHER), "{here}");
    env.assert_exit(&["sessions", "--limit", "1"], 0, "add --limit 0");
    env.assert_exit(&["sessions", "--kind", "clod"], 2, "the kinds are");
    env.assert_exit(&["usage", "--since", "last week"], 2, "or a date");
}

#[test]
fn usage_has_exact_counts_in_a_pipe_and_bars_on_a_terminal() {
    let env = TestEnv::with_history();
    let report: Value = serde_json::from_str(&env.tmuster(&["usage", "--json", "--by", "project"])).unwrap();
    let total = json!({"inputTokens": 4_000, "outputTokens": 60, "cacheReadTokens": 0, "cacheWriteTokens": 0, "rounded": false});
    assert_eq!((&report["total"], &report["rows"][0]["key"]), (&total, &json!(env.path("blog"))));
    let rows = env.tmuster(&["usage"]);
    assert_eq!(
        Vec::from_iter(rows.lines().nth(1).unwrap().split_whitespace()),
        ["2020-01-01", "2000", "30", "0", "0", "2030"]
    );
    let terminal = env.terminal(80, &["sh", "-c", "tmuster usage --by session; cat"]);
    let screen = until_shown(|| terminal.screen(), "total");
    assert!(screen.lines().any(|row| row.starts_with("Add a feed") && row.ends_with("2.0k  ██████████")), "{screen}");
}

#[test]
fn a_past_session_is_shown_by_its_id_and_through_the_servers() {
    let env = TestEnv::with_history();
    env.assert_exit(&["show", "11111111"], 1, "several sessions");
    env.assert_exit(&["show", "11111111-AAAA", "--conversation"], 0, "A rounding bug");
    let markdown = env.tmuster(&["show", REFUND, "--conversation", "--markdown"]);
    assert!(markdown.starts_with("# Why is the Refund wrong?\n"));
    assert!(
        markdown.contains(
            "## You\n\nWhy is the Refund wrong?\n\n## Claude Code\n\n````\nBash: echo ```\n````\n\nA rounding"
        )
    );

    let mut mcp = env.mcp("");
    let page = mcp.call("search_sessions", json!({"query": "bug", "limit": 1}));
    assert_eq!((&page["sessions"][0]["sessionId"], &page["nextOffset"]), (&json!(OTHER), &json!(1)));
    assert_eq!(mcp.call("search_sessions", json!({"query": "bug", "offset": 1}))["sessions"][0]["sessionId"], REFUND);
    assert_eq!(mcp.call("read_conversation", json!({"name": OTHER}))["messages"][0]["text"], "Add a feed");

    let server = env.serve(&["serve"]);
    assert_eq!(server.call("GET /v1/sessions?query=feed", json!({}), 200)[0]["sessionId"], OTHER);
    assert_eq!(server.call("GET /v1/usage?by=kind", json!({}), 200)["rows"][0]["outputTokens"], 60);
    server.call("GET /v1/sessions/22222222", json!({}), 404);
    env.write_session("--dangerous", "shop", "2020-01-01T12:00:00Z", ["a", "b"]);
    server.call("POST /v1/sessions/--dangerous/resume", json!({}), 409);
    env.write_session("33333333", "<i>", "2020-01-04T12:00:00Z", ["<script>1</script>", "<script>2</script>"]);
    for page in ["sessions?search=script", "sessions/33333333?search=%22%3E%3Cscript%3E", "usage?days=all&by=session"] {
        let response = server.request(&format!("GET /activity/{page}"), &[&server.authorization()], "");
        assert!(response.status == 200 && response.body.contains("1&#60;/"), "{}", response.body);
        assert!(!response.body.contains("<script>") && !response.body.contains("<i>"), "{}", response.body);
    }
}

#[test]
fn a_session_is_resumed_in_its_folder_once_and_can_be_forked() {
    let env = TestEnv::with_history();
    let callers =
        [(); 2].map(|()| env.command("tmuster").args(["resume", REFUND]).stdout(Stdio::null()).spawn().unwrap());
    callers.into_iter().for_each(|mut caller| assert!(caller.wait().unwrap().success()));
    assert_eq!((env.read_log("launches").len(), env.last_arguments()), (1, vec!["--resume".into(), REFUND.into()]));
    assert_eq!(env.agent("shop")["projectPath"], json!(env.path("shop")));
    assert_eq!(env.sessions(&["refund"])[0]["live"], true);
    env.assert_exit(&["resume", "11111111-a"], 0, "shop is running");

    env.assert_exit(&["resume", "shop", "--fork"], 0, "forked it as shop-2");
    assert_eq!(env.last_arguments(), ["--resume", REFUND, "--fork-session"]);
    assert_ne!(env.agent("shop-2")["sessionId"], REFUND);
    env.tmuster(&["stop", "shop"]);
    env.assert_exit(&["resume", REFUND], 0, "resumed shop in");

    env.write(".config/tmuster/agents/claude.toml", "launch = ['sandbox', 'claude']");
    env.assert_exit(&["resume", OTHER, "--fork"], 1, "set `fork` in agents/claude.toml");
    env.assert_exit(&["resume", "22222222"], 1, "no stored session");
}

#[test]
fn a_folder_that_is_gone_is_named_and_dir_replaces_it() {
    let env = TestEnv::with_history();
    fs::remove_dir(env.path("blog")).unwrap();
    env.assert_exit(
        &["resume", OTHER],
        1,
        &format!("blog, is gone; to go on in another folder, use: tmuster resume {OTHER} --dir"),
    );
    env.assert_exit(&["resume", OTHER, "--dir", "shop"], 0, "resumed shop");
    assert_eq!(env.agent("shop")["sessionId"], OTHER);
}

#[test]
fn a_home_that_a_scan_has_seen_is_searched_and_used_again() {
    let env = TestEnv::with_history();
    let pane = env.start_by_hand("main", "work", "CLAUDE_CONFIG_DIR=~/alt claude");
    env.tmuster(&["send", &pane, "walrus", "--wait"]);
    env.tmux(&["kill-pane", "-t", &pane]);
    until(|| env.list(), Vec::is_empty);
    let [id] = &env.session_ids(&["walrus"])[..] else { panic!("the session was not found") };
    env.tmuster(&["resume", id]);
    assert_eq!(env.agent("work")["summary"], "walrus");
}

#[test]
fn the_picker_previews_the_match_and_enter_resumes() {
    let env = TestEnv::with_history();
    let terminal = env.terminal(80, &["sh", "-c", "tmuster sessions bug; cat"]);
    let screen = until_shown(|| terminal.screen(), "2 sessions");
    assert!(screen.contains("> Add a feed\nDone, with no bug") && screen.contains("Enter resume"), "{screen}");
    terminal.press(&["Down"]);
    until_shown(|| terminal.screen(), "A rounding bug");
    terminal.press(&[" none"]);
    until_shown(|| terminal.screen(), "No session matches");
    terminal.press(&["C-u", "返金", "Enter"]);
    until_shown(|| terminal.screen(), "❯ Try something");
    assert_eq!(terminal.location(), format!("main {}", env.agent("shop")["pane"].as_str().unwrap()));
    assert_eq!(env.last_arguments(), ["--resume", REFUND]);
}

#[test]
fn a_first_build_shows_progress_and_goes_on_after_it_is_killed() {
    let env = TestEnv::with_tmux("");
    let text = "word ".repeat(20_000);
    (0..400).for_each(|number| {
        env.write_session(&format!("{number:08}"), "shop", "2020-01-01T12:00:00Z", ["hello", &text])
    });
    let terminal = env.terminal(80, &["sh", "-c", "trap : INT; tmuster usage; echo ended $?; cat"]);
    until_shown(|| terminal.screen(), "Indexing conversations: ");
    terminal.press(&["C-c"]);
    until_shown(|| terminal.screen(), "ended");
    assert!(env.tmuster(&["usage", "--json"]).contains("\"outputTokens\": 12000"));
    assert_eq!(env.sessions(&["word", "--limit", "0"]).len(), 400);
}

#[test]
fn a_first_search_over_rpc_is_finished_though_the_input_has_ended() {
    let env = TestEnv::with_history();
    let call = env.write("call", &format!("{}\n", json!({"jsonrpc": "2.0", "id": 1, "method": "sessions"})));
    let response = succeed(env.command("tmuster").arg("rpc").stdin(fs::File::open(call).unwrap()));
    assert!(response.contains(REFUND), "{response}");
}
