use std::time::Duration;

use anyhow::Result;
use clap::{Args, ValueEnum};

use super::output;
use crate::ops::status::{Freshness, StatusRequest};
use crate::ops::{self, Context};
use crate::view::filters;
use crate::view::segment::Format;

const FOLLOW_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Args, Debug, PartialEq)]
pub struct Arguments {
    /// How to format the line; tmux also keeps the @tmuster-* options up to date
    #[arg(long, default_value = "plain", ignore_case = true)]
    format: Format,
    /// Only the agents of this project
    #[arg(long)]
    here: bool,
    /// Keep running, and print the line again whenever it changes
    #[arg(long)]
    follow: bool,
    /// Use the last scan if a new one takes over 50 ms
    #[arg(long, conflicts_with = "follow")]
    no_wait: bool,
}

/// Reads the command lines that bars and prompts use, so that those calls need not start clap.
pub fn parse_usual(words: &[&str]) -> Option<Arguments> {
    let (no_wait, format) = match words[..] {
        ["status"] => (false, "plain"),
        ["status", "--no-wait"] => (true, "plain"),
        ["status", "--format", format] => (false, format),
        ["status", "--no-wait", "--format", format] => (true, format),
        _ => return None,
    };
    Some(Arguments { format: Format::from_str(format, true).ok()?, here: false, follow: false, no_wait })
}

/// Never prints an error. `doctor` shows any that happened.
pub fn run(context: &Context, arguments: &Arguments) -> Result<()> {
    output::log_panics(context);
    let request = StatusRequest {
        freshness: if arguments.no_wait { Freshness::NoWait } else { Freshness::Current },
        here: arguments.here,
        subscribe: arguments.format == Format::Tmux,
        no_filter: false,
    };
    // Without --follow, an empty line is not printed.
    let mut printed = (!arguments.follow).then(String::new);
    loop {
        let line = ops::status::line(context, &request, arguments.format);
        let has_failed = printed.as_ref() != Some(&line) && output::raw(&line).is_err();
        if has_failed || !arguments.follow || filters::is_stuck() || output::wait_for_close(FOLLOW_INTERVAL) {
            return Ok(());
        }
        printed = Some(line);
    }
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use crate::cli::{Cli, Verb};

    #[test]
    fn a_usual_command_line_reads_as_clap_reads_it() {
        for line in ["status", "status --no-wait", "status --format TMUX", "status --no-wait --format ansi"] {
            let words: Vec<&str> = line.split(' ').collect();
            let Some(Verb::Status(expected)) = Cli::parse_from([&["tmuster"], &words[..]].concat()).verb else {
                panic!()
            };
            assert_eq!(super::parse_usual(&words), Some(expected));
        }
        assert_eq!(super::parse_usual(&["status", "--format", "other"]), None);
    }
}
