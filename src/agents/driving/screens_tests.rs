//! Each driver on its agent's screens, cut down from real ones. `^` is an escape, and `@` marks the cursor's cell.

use super::Approval;
use crate::agents::catalogue::Catalogue;
use crate::terminal::tmux::glance::Glance;

fn glance(screen: &str, shows_cursor: bool) -> Glance {
    let screen = screen.replace('^', "\x1b");
    let before = anstream::adapter::strip_str(screen.split('@').next().unwrap()).to_string();
    let column = before.rsplit('\n').next().unwrap().chars().count();
    let row = before.matches('\n').count();
    Glance::parse(&format!("{column} {row} {}\n{}", u8::from(shows_cursor), screen.replace('@', ""))).unwrap()
}

#[test]
fn an_input_box_is_told_from_a_draft_and_from_what_only_looks_like_one() {
    let table = [
        ("claude", "────\n❯ @^[7mr^[0;2mun the tests^[0m\n────\n  ? for shortcuts", false, Some("")),
        ("claude", "────\n❯ @^[7mh^[0malf\n────", false, Some("half")),
        ("claude", "────\n❯ \n@\n────", false, Some("\n")),
        ("claude", "────\n! @ls\n────", false, None),
        ("claude", "────\n❯ @\n────\n  enter to return", false, None),
        ("claude", "❯ say a\n────\n @❯ 1. Default\n Enter to confirm", false, None),
        ("codex", "────\n› @^[2mAsk Codex to do anything^[0m\n────", true, Some("")),
        ("codex", "────\n› ^[2mAsk Codex to do anything^[0m\n────\n  enter select@", false, None),
        ("gemini", " > say a\n✦ a\n────\n >   Type your message\n\n workspace\n@", false, Some("")),
        ("gemini", "▄▄▄▄\n * a\n\n   b@\n▀▀▀▀\n workspace", false, Some("a\n\nb")),
        ("gemini", " > run x\n╭──╮\n│ Allow execution? │\n╰──╯\n@", false, None),
        ("opencode", "  ┃\n  ┃  @Ask anything…\n  ┃\n  ┃  Build\n  ╹▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀", true, Some("")),
        ("opencode", "  ┃\n  ┃  @half        side bar\n  ┃\n  ┃  Build\n  ╹▀▀▀▀▀▀▀▀▀▀", true, Some("half")),
        ("opencode", "    @Search\n\n  ┃\n  ┃\n  ┃\n  ┃  Build\n  ╹▀▀▀▀▀▀▀▀▀▀", true, None),
        ("aider", "────\nask> @\n", true, Some("")),
        ("aider", "────\n> one\n> @\n", true, Some("one\n")),
        ("aider", "Run shell command? (Y)es/(N)o [Yes]: @", true, None),
        ("pi", "────\n@\n────\n~/shop\n0.0%/128k", false, Some("")),
        ("pi", "────\n→ Yes\n────\n~/shop\n0.0%/128k@", false, None),
    ];
    let catalogue = Catalogue::built_in();
    for (kind, screen, shows_cursor, expected) in table {
        let input = (catalogue.get(kind).unwrap().adapter.driver().unwrap().input)(&glance(screen, shows_cursor));
        assert_eq!(input.as_ref().map(|input| input.text.as_str()), expected, "{kind}:\n{screen}");
    }
}

#[test]
fn only_a_plain_yes_is_an_approval() {
    let one = || Some(Approval::Keys(&["1"]));
    let enter = || Some(Approval::Keys(&["Enter"]));
    let table = [
        ("claude", "────\n Do you want to proceed?\n   1. Yes\n ❯ 2. Yes, always\n esc to cancel", one()),
        (
            "claude",
            "────\n 1. Yes\n Do you want to proceed?\n ❯ 1. Yes, always\n esc to cancel",
            Some(Approval::Unknown),
        ),
        ("claude", "Do you want to proceed?\n1. Yes\n────\n❯ \n────\n ? for shortcuts", None),
        (
            "codex",
            "  Would you like to run it?\n› 1. Yes, proceed (y)\n  Press enter to confirm or esc to cancel",
            one(),
        ),
        ("gemini", "╭──╮\n│ ● 1. Allow once   │\n│   3. No, suggest changes │\n╰──╯", one()),
        ("opencode", "△ Permission required\n^[43mAllow once^[40m Allow always Reject", enter()),
        (
            "opencode",
            "△ Permission required\n^[40mAllow once ^[43mAllow always^[40m Reject",
            Some(Approval::MoveFirst("Left")),
        ),
        ("opencode", "△ Permission required\nAllow once Allow always Reject", Some(Approval::Unknown)),
        ("aider", "touch x\nRun shell command? (Y)es/(N)o [Yes]: @", Some(Approval::Keys(&["y", "Enter"]))),
        ("aider", "touch x\nRun shell command? (Y)es/(N)o [Yes]: n@", None),
        ("pi", "────\n → Yes\n   No\n ↑↓ navigate\n────", enter()),
        ("pi", "────\n   Yes\n → No\n ↑↓ navigate\n────", Some(Approval::MoveFirst("Up"))),
    ];
    let catalogue = Catalogue::built_in();
    for (kind, screen, expected) in table {
        let dialog = (catalogue.get(kind).unwrap().adapter.driver().unwrap().permission)(&glance(screen, false));
        assert_eq!(dialog.map(|dialog| dialog.approval), expected, "{kind}:\n{screen}");
    }
}
