//! Seeded random text comes back the same from a real tmux and a real zsh.

use crate::stand_in::PLUGIN;
use crate::support::{World, succeed, until_shown};

const PIECES: [&str; 26] = [
    "#",
    "##",
    "#[",
    "#[fg=red]",
    "#{",
    "#{pid}",
    "#(",
    "#(touch ran)",
    "#S",
    "]",
    "}",
    ")",
    "%",
    "%%",
    "%H",
    "%F{red}",
    "$",
    "$(touch ran)",
    "`",
    "\\",
    ";",
    "'",
    "\"",
    ",",
    "é",
    "a b",
];

/// Each is numbered, so that an earlier one on the screen cannot pass for it.
fn texts(seed: u64, count: usize) -> impl Iterator<Item = String> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..count).map(move |number| {
        format!("<{number}:{}", (0..random.usize(1..7)).map(|_| random.choice(PIECES).unwrap()).collect::<String>())
    })
}

fn set_label(world: &World, text: &str) {
    world.write(".config/tmuster/config.toml", &format!("[labels]\nrunning = {}", serde_json::json!(text)));
}

#[test]
fn through_an_option_and_through_a_job() {
    let formats = "set -g status-left-length 99\nset -g status-left 'A#{@tmuster-window}>'\nset -g status-right-length 99\n\
                   set -g status-right 'B#(tmuster status --format tmux)>'\nset -g @tmuster-decorate off\n";
    let world = World::with_tmux(&format!("{formats}{PLUGIN}"));
    let shop = world.claude("shop").work();
    world.tmux(&["select-window", "-t", &shop.pane]);
    let terminal = world.attach("main");
    for text in texts(1, 12) {
        set_label(&world, &text);
        world.list();
        until_shown(|| terminal.bar(), &format!("A🟢 {text}>"));
        world.tmux(&["refresh-client", "-S", "-t", &terminal.tty]);
        until_shown(|| terminal.bar(), &format!("B🟢 1 {text}>"));
    }
    assert!(!world.path("ran").exists());
}

#[test]
fn through_a_message() {
    let world = World::with_tmux(PLUGIN);
    world.write(".config/tmuster/config.toml", "[[on]]\nevent = 'user:*'\nalert = 'tmux'");
    let terminal = world.attach("main");
    for text in texts(2, 12) {
        world.tmuster(&["emit", "user:x", &text]);
        assert_eq!(until_shown(|| terminal.bar(), &text), format!("user:x: {text}"));
    }
    assert!(!world.path("ran").exists());
}

#[test]
fn through_a_zsh_prompt() {
    let world = World::with_tmux("");
    world.claude("shop").work();
    let script =
        "setopt prompt_subst; line=$(tmuster status --format zsh); prompt='${line}'; print -r -- ${(%%)prompt}";
    for text in texts(3, 60) {
        set_label(&world, &text);
        let shown = succeed(world.command("zsh").args(["-fc", script]));
        assert_eq!(anstream::adapter::strip_str(&shown).to_string(), format!("🟢 1 {text}"));
    }
    assert!(!world.path("ran").exists());
}
