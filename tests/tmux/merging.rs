//! `merge`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::Stdio;

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

use crate::diffing::TREE;
use crate::support::{TestEnv, succeed, until};

const METHODS: [&[&str]; 3] = [&["merge", "fix"], &["merge", "fix", "--squash"], &["merge", "fix", "--rebase"]];

fn commit(env: &TestEnv, folder: &str, file: &str, text: &str) {
    env.write(format!("{folder}/{file}"), text);
    env.git(folder, &["add", "--force", file]);
    env.git(folder, &["commit", "-qm", &format!("Write {file}")]);
}

/// The agent has two commits, and `main` has gained one since.
fn diverged() -> TestEnv {
    let env = TestEnv::with_worktree();
    commit(&env, TREE, "cart", "fixed\n");
    commit(&env, TREE, "test", "passes\n");
    commit(&env, "shop", "till", "other\n");
    env
}

fn hook(env: &TestEnv, name: &str, script: &str) {
    let path = env.write(format!("shop/.git/hooks/{name}"), &format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

/// The refs, the worktrees, and each checkout's files and unfinished commands.
fn state(env: &TestEnv) -> String {
    let script = "git for-each-ref; git worktree list; git status; git ls-files -s; cat cart till; \
                  ls $(git rev-parse --git-dir) | grep -E 'MERGE_|SQUASH|rebase'; true";
    ["shop", TREE].map(|folder| succeed(env.command("sh").args(["-c", script]).current_dir(env.path(folder)))).concat()
}

#[track_caller]
fn assert_refused(env: &TestEnv, arguments: &[&str], words: &str) {
    let before = state(env);
    env.assert_exit(arguments, 1, words);
    assert_eq!(state(env), before, "{arguments:?}");
}

fn subjects(env: &TestEnv, branch: &str) -> String {
    env.git("shop", &["log", "--first-parent", "--format=%s", branch]).replace('\n', ", ")
}

#[test]
fn each_method_lands_the_work_wherever_the_target_is_checked_out_and_cleans_up() {
    let logs = ["Merge branch 'fix/cart'", "Write cart", "Write test, Write cart"];
    for (method, log) in METHODS.into_iter().zip(logs) {
        for place in [Some("shop"), Some("other"), None] {
            let env = diverged();
            env.write("shop/untracked", "mine");
            if place != Some("shop") {
                env.git("shop", &["switch", "-q", "-c", "side"]);
                env.write("shop/cart", "unsaved");
            }
            if place == Some("other") {
                env.git("shop", &["worktree", "add", "-q", "../other", "main"]);
            }
            env.assert_exit(method, 0, "2 commits of fix/cart into main");
            assert_eq!(subjects(&env, "main"), format!("{log}, Write till, work"));
            assert_eq!(env.git("shop", &["show", "main:cart"]), "fixed");
            place.inspect(|place| assert_eq!(env.read(&format!("{place}/test")), "passes\n"));
            assert_eq!(env.read("shop/cart"), if place == Some("shop") { "fixed\n" } else { "unsaved" });
            assert!(env.lifecycles().is_empty() && env.git("shop", &["branch", "--list", "fix/*"]).is_empty());
            assert!(!env.git("shop", &["worktree", "list"]).contains("tmuster/") && !env.path(TREE).exists());
        }
    }
}

#[test]
fn a_working_agent_is_refused_and_a_finished_one_is_stopped_unless_it_is_kept() {
    let env = TestEnv::with_worktree();
    assert_refused(&env, &["merge", "fix"], "has made no commit");
    commit(&env, TREE, "cart", "fixed\n");
    env.tmuster(&["start", "fix", "--prompt", "run ls"]);
    assert_refused(&env, &["merge", "fix"], "fix is waiting (permission)");
    env.tmuster(&["approve", "fix"]);
    env.tmuster(&["wait", "fix", "--until", "done,idle"]);
    env.tmuster(&["send", "fix", "slow"]);
    assert_refused(&env, &["merge", "fix", "--keep"], "fix is running");
    env.tmuster(&["interrupt", "fix"]);

    commit(&env, "shop", "till", "other\n");
    env.tmuster(&["merge", "fix", "--rebase", "--keep"]);
    assert_eq!(
        (env.list().len(), env.changes("fix"), env.read(&format!("{TREE}/till"))),
        (1, vec!["main".into()], "other\n".into())
    );
    let said = env.tmuster(&["merge", "fix"]);
    assert!(said.starts_with("main has the work of fix/cart already\nstopped fix\nremoved fix"), "{said}");
    assert_eq!((env.lifecycles().len(), &*env.git("shop", &["branch"])), (0, "* main"));
}

#[test]
fn unsaved_work_on_either_side_is_refused() {
    let env = diverged();
    env.git("shop", &["config", "status.showUntrackedFiles", "no"]);
    env.git("shop", &["config", "merge.autoStash", "true"]);
    let new = env.write(format!("{TREE}/new"), "work");
    assert_refused(&env, &["merge", "fix", "--keep"], "or ask the agent to:\n  new");
    fs::remove_file(new).unwrap();
    env.write("shop/old", "edited");
    assert_refused(&env, &["merge", "fix"], "main has uncommitted changes");
    env.git("shop", &["checkout", "-q", "old"]);
    env.git("shop", &["merge", "-q", "--no-commit", "--strategy=ours", "fix/cart"]);
    assert_refused(&env, &["merge", "fix"], "a git merge is unfinished");
    env.git("shop", &["merge", "--abort"]);
    env.tmuster(&["send", "fix", "more", "--queue"]);
    assert_refused(&env, &["merge", "fix"], "fix has queued tasks");
    env.tmuster(&["tasks", "fix", "--cancel", "all"]);
    env.assert_exit(&["merge", "fix", "--into", "nowhere"], 2, "there is no local branch");
    assert_refused(&env, &["merge", "fix", "--into", "fix/cart"], "works on fix/cart itself");
    env.git(TREE, &["switch", "-q", "--detach"]);
    assert_refused(&env, &["merge", "fix"], "fix is on no branch");
    env.git(TREE, &["switch", "-q", "-"]);

    env.write("shop/.git/info/exclude", "modules/\n");
    for file in ["shop/.env", "shop/modules/left"] {
        env.write(file, "mine");
    }
    commit(&env, TREE, ".env", "theirs");
    commit(&env, TREE, "modules", "a file");
    METHODS.iter().for_each(|method| assert_refused(&env, method, "off the branch:\n  .env\n  modules/"));
    assert_eq!(env.read("shop/.env"), "mine");
}

#[test]
fn a_conflict_names_its_files_and_changes_nothing_even_with_a_git_that_cannot_try_a_merge() {
    let env = diverged();
    commit(&env, "shop", "cart", "differently\n");
    let written = || fs::metadata(env.path("shop/cart")).unwrap().modified().unwrap();
    let before = written();
    METHODS.iter().for_each(|method| assert_refused(&env, method, "resolve these files:\n  cart"));
    assert_eq!(written(), before);

    let real = which::which("git").unwrap();
    let old_git = format!("#!/bin/sh\n[ \"$3\" = merge-tree ] && exit 129\nexec {} \"$@\"\n", real.display());
    fs::set_permissions(env.write("bin/git", &old_git), fs::Permissions::from_mode(0o755)).unwrap();
    METHODS.iter().for_each(|method| assert_refused(&env, method, "resolve these files:\n  cart"));

    env.git(TREE, &["merge", "-q", "--strategy=ours", "--no-edit", "main"]);
    assert_refused(&env, METHODS[2], "has a merge commit");
}

#[test]
fn a_failing_hook_identity_or_signature_changes_nothing() {
    let env = diverged();
    for name in ["commit-msg", "pre-rebase"] {
        hook(&env, name, "echo no ticket >&2; exit 1");
    }
    METHODS.iter().for_each(|method| assert_refused(&env, method, "no ticket"));
    fs::remove_dir_all(env.path("shop/.git/hooks")).unwrap();
    let identity = env.read(".gitconfig");
    let table = [
        ("[user]\nuseConfigOnly = true\n".to_owned(), "no email was given"),
        (format!("{identity}[commit]\ngpgSign = true\n[gpg]\nprogram = false\n"), "failed to"),
    ];
    for (settings, words) in table {
        env.write(".gitconfig", &settings);
        METHODS.iter().for_each(|method| assert_refused(&env, method, words));
    }
    env.write(".gitconfig", &format!("{identity}[merge]\nff = only\n"));
    assert_refused(&env, METHODS[0], "Not possible to fast-forward");
}

#[test]
fn edits_during_a_failed_merge_are_kept_and_ctrl_c_undoes_it() {
    let env = diverged();
    for (script, file) in [("echo formatted >cart", "cart"), ("echo formatted >old; git add old", "old")] {
        hook(&env, "pre-commit", &format!("{script}; exit 1"));
        let before = state(&env);
        env.assert_exit(METHODS[1], 1, "`git stash list` has those edits");
        assert_eq!(env.git("shop", &["show", &format!("stash:{file}")]), "formatted");
        env.git("shop", &["stash", "drop"]);
        assert_eq!(state(&env), before);
    }
    hook(&env, "commit-msg", "touch ~/begun; sleep 60");
    let before = state(&env);
    let mut merge = env.command("tmuster").args(METHODS[0]).process_group(0).stderr(Stdio::null()).spawn().unwrap();
    until(|| env.path("begun").exists(), |has_begun| *has_begun);
    killpg(Pid::from_raw(merge.id() as i32), Signal::SIGINT).unwrap();
    assert_eq!((merge.wait().unwrap().code(), state(&env)), (Some(1), before));
}

#[test]
fn the_users_merge_settings_apply_but_cannot_leave_a_merge_unfinished() {
    let logs = ["Merge branch 'fix/cart'", "Write cart", "Write cart"];
    for (method, log) in METHODS.into_iter().zip(logs) {
        let env = TestEnv::with_worktree();
        commit(&env, TREE, "cart", "fixed\n");
        env.git("shop", &["config", "merge.ff", "false"]);
        env.git("shop", &["config", "branch.main.mergeOptions", "--no-commit"]);
        env.tmuster(method);
        assert_eq!(
            (subjects(&env, "main"), env.git("shop", &["status", "-s"])),
            (format!("{log}, work"), String::new())
        );
    }
    let env = diverged();
    env.git("shop", &["branch", "release", "main~"]);
    env.tmuster(&["merge", "fix", "--squash", "--into", "release", "-m", "#12 Fix it"]);
    assert_eq!([subjects(&env, "release"), subjects(&env, "main")], ["#12 Fix it, work", "Write till, work"]);
}

#[test]
fn a_worktree_that_the_user_made_or_that_another_agent_uses_stays() {
    let env = diverged();
    env.start_tmux("");
    env.git("shop", &["worktree", "add", "-q", "-b", "own", "../own"]);
    commit(&env, "own", "more", "work");
    env.start_by_hand("main", "own", "claude");
    env.assert_exit(&["merge", "own"], 0, "because tmuster did not make that checkout");
    assert!(env.path("shop/more").exists() && env.path("own/more").exists() && env.list().is_empty());

    env.tmuster(&["start", "helper", "--dir", TREE]);
    env.tmuster(&["send", "helper", "slow"]);
    assert_refused(&env, &["merge", "fix"], "fix shares its checkout: helper is running");
    env.tmuster(&["interrupt", "helper"]);
    env.assert_exit(&["merge", "fix"], 0, "helper works in it too");
    assert!(env.path("shop/test").exists() && env.path(TREE).exists());

    env.tmuster(&["stop", "helper"]);
    env.start_by_hand("main", TREE, "claude");
    env.assert_exit(&["merge", "fix"], 0, "stopped fix\nremoved fix and its worktree");
}

#[test]
fn a_submodule_follows_the_merge_and_its_unpushed_commit_is_never_removed() {
    let env = TestEnv::with_fake_agent();
    env.write(".gitconfig", "[user]\nname = test\nemail = test@example.invalid\n[protocol \"file\"]\nallow = always\n");
    env.commit("origin");
    env.commit("shop");
    env.git("shop", &["submodule", "-q", "add", env.path("origin").to_str().unwrap(), "lib"]);
    env.commit("shop");
    env.tmuster(&["create", "fix", "--dir", "shop", "-w", "fix"]);
    let library = format!("{TREE}/lib");
    commit(&env, &library, "patch", "precious");
    env.assert_exit(&["merge", "fix"], 1, "has uncommitted changes");
    env.commit(TREE);
    env.assert_exit(&["merge", "fix"], 1, "Write patch, which is only in");
    env.tmuster(&["merge", "fix", "--keep"]);
    assert_eq!([env.read("shop/lib/patch"), env.git("shop", &["status", "-s"])], ["precious", ""]);
    env.git(&library, &["push", "-q", "origin", "HEAD:refs/heads/patch"]);
    env.assert_exit(&["merge", "fix"], 0, "removed fix and its worktree");
}

#[test]
fn a_record_with_no_base_in_a_bare_repository_is_merged_into_the_default_branch() {
    let env = TestEnv::with_fake_agent();
    env.commit("origin");
    env.git(".", &["clone", "-q", "--bare", "origin", "shop.git"]);
    env.git("shop.git", &["worktree", "add", "-q", "../shop", "main"]);
    env.tmuster(&["create", "fix", "--dir", "shop", "-w", "fix"]);
    let path = ".local/state/tmuster/agents/fix.json";
    let mut record: serde_json::Value = serde_json::from_str(&env.read(path)).unwrap();
    let worktree = record["manifest"]["workspace"]["worktree"].as_object_mut().unwrap();
    assert!(worktree.remove("base").and(worktree.remove("startCommit")).is_some());
    env.write(path, &record.to_string());
    commit(&env, TREE, "cart", "fixed\n");
    assert_eq!(env.changes("fix"), ["main", "cart added +1 -0"]);
    env.assert_exit(&["merge", "fix"], 0, "deleted the branch fix");
    assert_eq!(env.read("shop/cart"), "fixed\n");
}

#[test]
fn a_link_that_an_init_step_made_is_no_work_and_the_sessions_stay_with_the_repository() {
    let env = TestEnv::with_worktree();
    let step = format!("[[init]]\nrun = ['ln', '-s', '{}', 'modules']", env.path("shop").display());
    env.write(".config/tmuster/library/templates/linked.toml", &step);
    env.tmuster(&["start", "two", "--dir", "shop", "-w", "two", "--template", "linked", "--prompt", "hello"]);
    env.tmuster(&["wait", "two", "--until", "done,idle"]);
    let tree = ".local/share/tmuster/workspaces/two";
    assert!(env.path(format!("{tree}/modules")).is_symlink());
    commit(&env, tree, "cart", "fixed\n");
    env.tmuster(&["merge", "two"]);
    assert!(!env.path(tree).exists() && env.read("shop/cart") == "fixed\n");
    let here = succeed(env.command("tmuster").args(["sessions", "--here"]).current_dir(env.path("shop")));
    assert!(here.contains("hello"), "{here}");
    let usage: serde_json::Value = serde_json::from_str(&env.tmuster(&["usage", "--by", "project", "--json"])).unwrap();
    assert_eq!(usage["rows"][0]["key"], env.path("shop").to_str().unwrap());
}
