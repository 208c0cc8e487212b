//! `config.toml` and `filters.lua`, on every surface.

use std::time::{Duration, Instant};

use serde_json::Value;

use crate::stand_in::PLUGIN;
use crate::support::{World, stdout, until, until_shown};

const CONFIG: &str = ".config/tmuster/config.toml";
const FILTERS: &str = ".config/tmuster/filters.lua";

fn names(json: &str) -> Vec<String> {
    let agents: Vec<Value> = serde_json::from_str(json).unwrap();
    agents.iter().map(|agent| agent["name"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn icons_labels_colours_and_the_segment_follow_the_config() {
    let world = World::with_tmux(PLUGIN);
    let shop = world.claude("shop").ask("ls", 1);
    world.claude("calm");
    let config = "icons = 'ASCII'\n[labels]\nwaiting = '#1'\n[colours]\nwaiting = 208\n[segment]\nstatuses = ['Waiting']\nwaiter = false\n";
    world.write(CONFIG, &format!("\u{feff}{}", config.replace('\n', "\r\n")));
    assert!(world.tmuster(&["list"]).contains("! #1"));
    assert_eq!(world.format(&shop.pane, "#{@tmuster-badge}"), "#[fg=colour208]! ##1#[fg=default]");
    assert_eq!(world.tmuster(&["status", "--format", "zsh"]), "%F{208}! 1 #1%f");
    world.write(CONFIG, "icons = 'symbols'\nsegment.labels = false");
    assert_eq!(world.tmuster(&["status"]), "◆ 1 ○ 1 · shop <1m");
    world.write(CONFIG, "segment.statuses = []");
    assert_eq!(world.tmuster(&["status"]), "🟡 shop <1m");
}

#[test]
fn a_typo_is_named_in_list_and_doctor_and_the_bar_goes_on() {
    let world = World::with_tmux("");
    world.claude("shop").work();
    let path = world.write(CONFIG, "# mine\nicon = 'ascii'\n");
    let expected = format!("{}:2: icon: unknown key \"icon\"; did you mean \"icons\"?", path.display());
    assert!(String::from_utf8_lossy(&world.command("tmuster").output().unwrap().stderr).contains(&expected));
    assert!(world.tmuster(&["doctor"]).contains(&expected));
    let status = world.command("tmuster").arg("status").output().unwrap();
    assert_eq!((stdout(&status).as_str(), status.stderr.len()), ("🟢 1 run", 0));
}

#[test]
fn idle_after_applies_only_where_looking_cannot_be_observed() {
    let world = World::with_tmux("");
    world.write(CONFIG, "idle_after = '1s'");
    world.claude("shop").finish("a", "b");
    world.terminal(80, &["env", "-C", "/usr", "sh", "-c", "tmuster report done; read -r line"]);
    until(|| world.states(), |states| *states == ["shop done", "usr idle"]);
}

#[test]
fn filters_reach_every_surface_and_leave_the_state_alone() {
    let world = World::with_tmux(PLUGIN);
    let hidden = world.claude("scratch").ask("ls", 9);
    world.claude("shop").ask("ls", 1);
    let first = world.claude("api").finish("a", "b");
    let filters = r##"return {
        filter = function(agent) local name = agent.name; agent.status = "idle"; return name ~= "scratch" end,
        rank = function(agent) return agent.reason == nil and 0 or 1 end,
        badge = function(agent, default) print("noise"); return agent.name == "api" and "#[x]\27[1m%" .. default or nil end,
        status = function(agents, default) return #agents .. "% #S " .. default end,
    }"##;
    world.write(FILTERS, &format!("\u{feff}{}", filters.replace('\n', "\r\n")));
    assert_eq!(names(&world.tmuster(&["list", "--json"])), ["api", "shop"]);
    assert_eq!(names(&world.tmuster(&["list", "--json", "--no-filter"])), ["scratch", "shop", "api"]);
    assert_eq!(hidden.json()["status"], "waiting");
    assert!(world.tmuster(&["list"]).contains("#[x]%🔵 done"));
    assert_eq!(world.tmuster(&["status", "--format", "zsh"]), "2%% #S 🟡 1 wait 🔵 1 done · shop <1m");
    let json: Value = serde_json::from_str(&world.tmuster(&["status", "--format", "json"])).unwrap();
    assert_eq!((&json["agents"][0]["badge"], &json["counts"]["waiting"]), (&"#[x]%🔵 done".into(), &1.into()));

    let terminal = world.attach("main");
    until(|| terminal.bar(), |bar| bar.contains("2% #S 🟡 1 wait") && bar.contains("#[x]%🔵 done"));
    assert_eq!(world.format(&hidden.pane, "#{@tmuster-badge}"), "");
    terminal.press(&["C-b", "A"]);
    until_shown(|| terminal.screen(), "2/2");
    terminal.press(&["Enter"]);
    until(|| terminal.place(), |place| place.ends_with(&first.pane));
}

#[test]
fn what_a_filter_hides_or_a_wrong_file_name_costs_is_said() {
    let world = World::with_tmux("");
    world.claude("shop").ask("ls", 1);
    world.write(FILTERS, "return { filter = function(agent) return agent.state == 'waiting' end }");
    world.write(format!("{CONFIG}.txt"), "icons = 'ascii'");
    world.refuses(&["pick"], 1, "filters.lua hides every agent");
    world.refuses(&["focus", "--next"], 1, "no agent needs you (1 hidden by filters.lua)");
    let report = world.tmuster(&["doctor"]);
    assert!(report.contains("filters.lua hides 1 of") && report.contains("config.toml.txt is not read"), "{report}");
}

#[test]
fn a_faulty_filter_gives_the_default_output_in_time_and_its_line() {
    let world = World::with_tmux(PLUGIN);
    world.claude("shop").work();
    world.list();
    let table = [
        ("error('mine')", "mine"),
        ("return agent.title:upper()", "nil value"),
        ("end end", "expected"),
        ("return “hi”", "it has a curly quote"),
        ("while true do end", "still running"),
        ("while true do pcall(function() while true do end end) end", "still running"),
        ("coroutine.wrap(function() while true do end end)()", "still running"),
        ("return ('a'):rep(40):find(('a*'):rep(40) .. 'b')", "still running"),
        ("local text = 'x' while true do text = text .. text end", "MiB"),
        ("os.execute('sleep 600')", "nil value"),
        ("return {}", "must return a string"),
    ];
    for (body, cause) in table {
        let path = world.write(FILTERS, &format!("return {{\n  badge = function(agent)\n    {body}\n  end }}"));
        // The fastest of a few, since the machine may be busy.
        let timed = || {
            let began = Instant::now();
            assert_eq!(world.tmuster(&["status", "--format", "tmux"]), "🟢 1 run", "{body}");
            began.elapsed()
        };
        until(timed, |time| *time < Duration::from_millis(250));
        let list = world.command("tmuster").output().unwrap();
        let message = String::from_utf8_lossy(&list.stderr);
        let place = format!("{}:3: ", path.display());
        assert!(
            message.contains(&place) && message.contains(cause) && stdout(&list).contains("🟢 run"),
            "{body}: {message}"
        );
        assert!(world.tmuster(&["doctor"]).contains(&place), "{body}");
    }
}

#[test]
fn filters_load_only_from_the_config_folder() {
    let world = World::with_tmux("");
    world.claude("shop");
    world.write("filters.lua", "return { filter = function() return false end }");
    assert_eq!(world.states(), ["shop idle"]);
}

#[test]
fn the_examples_do_what_they_say() {
    let world = World::with_tmux("");
    world.write("projects/shop/.git/HEAD", "ref: refs/heads/main\n");
    world.claude("scratch/play").work();
    world.claude("scratch/stuck").ask("ls", 99);
    world.claude("shop").ask("ls", 1);
    world.claude("api").finish("a", "b");

    world.write(FILTERS, include_str!("../../lua/examples/hide-scratch.lua"));
    assert_eq!(names(&world.tmuster(&["--json"])), ["stuck", "shop", "api"]);
    world.write(FILTERS, include_str!("../../lua/examples/main-first.lua"));
    assert_eq!(names(&world.tmuster(&["--json"])), ["shop", "stuck", "api", "play"]);
    assert!(world.tmuster(&[]).contains("🟡 wait on main"));
    world.write(FILTERS, include_str!("../../lua/examples/quiet-bar.lua"));
    assert_eq!(world.tmuster(&["status"]), "stuck?, shop?, api");

    let types = world.tmuster(&["init", "lua"]);
    for field in world.list()[0].as_object().unwrap().keys() {
        assert!(
            types.contains(&format!("@field {field} ")) || types.contains(&format!("@field {field}? ")),
            "{field} has no type"
        );
    }
}
