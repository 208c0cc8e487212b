//! What is known of a kind as data: how its process looks, and what its titles and screens mean.

use serde::Deserialize;

use super::patterns::Patterns;

/// Linux cuts a process's name to this many bytes, of which Nix's wrappers spend one on a dot.
const NAME_BYTES: usize = 14;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    pub label: String,
    pub process: Recognition,
    #[serde(default)]
    pub title: Patterns,
    #[serde(default)]
    pub screen: Patterns,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Recognition {
    /// Base names of the program or script.
    names: Vec<String>,
    /// Parts of its path, for installs that give it another name.
    paths: Vec<String>,
    /// Subcommands and flags that make it run without a screen.
    headless: Vec<String>,
    /// Subcommands and flags that make it something other than an agent.
    helpers: Vec<String>,
    /// Flags whose value must not be taken for a subcommand.
    value_flags: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Interactive,
    Headless,
    /// A daemon, a server or a tool of the same program.
    Helper,
}

/// A command line with any interpreter taken off.
pub struct Invocation {
    program: String,
    pub arguments: Vec<String>,
}

impl Invocation {
    /// `executable` is asked only if the program is named after its version.
    pub fn new(mut words: Vec<String>, executable: impl FnOnce() -> Option<String>) -> Self {
        if words.first().is_some_and(|first| is_interpreter(base_name(first))) {
            let mut rest = words.iter().enumerate().skip(1);
            let mut script = words.len();
            while let Some((index, word)) = rest.next() {
                match word.as_str() {
                    "-r" | "--require" | "--import" | "--loader" | "-W" | "-X" => drop(rest.next()),
                    "-c" | "-e" | "-p" | "--eval" => break,
                    flag if flag.starts_with('-') || flag == "run" => {}
                    _ => {
                        script = index;
                        break;
                    }
                }
            }
            words.drain(..script);
        }
        let mut words = words.into_iter();
        let first = words.next().unwrap_or_default();
        // A process that renames itself may put its subcommand into its first word.
        let (program, subcommand) = match first.split_once(' ') {
            Some((program, rest)) if !program.contains('/') => (program, rest),
            _ => (first.as_str(), ""),
        };
        let arguments = subcommand.split_whitespace().map(str::to_owned).chain(words).collect();
        let program = is_version(base_name(program)).then(executable).flatten().unwrap_or_else(|| program.to_owned());
        Self { program, arguments }
    }
}

impl Recognition {
    /// Whether a process of this name is worth a look at its command line.
    pub fn may_be(&self, process_name: &str) -> bool {
        is_interpreter(process_name)
            || is_version(process_name)
            || self.names.iter().any(|name| process_name.contains(&name[..name.floor_char_boundary(NAME_BYTES)]))
    }

    pub fn role(&self, invocation: &Invocation) -> Option<Role> {
        let name = base_name(&invocation.program).trim_start_matches('.');
        let name = [".exe", ".js", ".mjs", ".cjs", ".py", "-unwrapped", "-wrapped"]
            .iter()
            .fold(name, |name, suffix| name.strip_suffix(suffix).unwrap_or(name));
        let known = self.names.iter().any(|known| known == name)
            || self.paths.iter().any(|part| invocation.program.contains(part));
        let words = self.flags_and_subcommand(&invocation.arguments);
        let has = |wanted: &[String]| words.iter().any(|word| wanted.iter().any(|wanted| wanted == word));
        known.then(|| match (has(&self.helpers), has(&self.headless)) {
            // `claude -p doctor` is a prompt.
            (_, true) => Role::Headless,
            (true, false) => Role::Helper,
            (false, false) => Role::Interactive,
        })
    }

    fn flags_and_subcommand<'a>(&self, arguments: &'a [String]) -> Vec<&'a str> {
        let mut found = Vec::new();
        let mut subcommand = None;
        let mut words = arguments.iter().take_while(|word| *word != "--").peekable();
        while let Some(word) = words.next() {
            if word.starts_with('-') {
                found.extend(word.split('=').next());
                words.next_if(|value| self.value_flags.contains(word) && !value.starts_with('-'));
            } else {
                subcommand.get_or_insert(word.as_str());
            }
        }
        found.extend(subcommand);
        found
    }
}

fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn is_interpreter(name: &str) -> bool {
    // Newer releases of Node name their process after its thread.
    matches!(name, "node" | "nodejs" | "bun" | "deno" | "MainThread" | "node-MainThread" | "Python")
        || name.starts_with("python")
}

fn is_version(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_digit()) && name.contains('.')
}

#[cfg(test)]
mod tests {
    use super::Role::*;
    use super::*;

    fn recognise(name: &str, words: &[&str]) -> Option<(String, Role)> {
        let words = words.iter().map(|word| (*word).to_owned()).collect();
        let invocation = Invocation::new(words, || Some("/home/dev/.local/share/claude/versions/2.1.358".into()));
        crate::agents::kinds().into_iter().find_map(|kind| {
            let process = &kind.manifest.process;
            Some((kind.name.clone(), process.role(&invocation).filter(|_| process.may_be(name))?))
        })
    }

    #[test]
    fn agents_helpers_and_look_alikes() {
        #[rustfmt::skip]
        let table: &[(&str, &[&str], &str, Role)] = &[
            ("claude", &["claude"], "claude", Interactive),
            ("claude", &["claude", "--name", "mcp", "--", "doctor"], "claude", Interactive),
            ("claude", &["claude", "fix the mcp server"], "claude", Interactive),
            ("claude", &["/home/my name/bin/claude"], "claude", Interactive),
            ("2.1.358", &["./2.1.358"], "claude", Interactive),
            (".claude-unwrapp", &["/nix/store/x/bin/.claude-unwrapped"], "claude", Interactive),
            ("node", &["node", "--require", "x.js", "/lib/node_modules/@anthropic-ai/claude-code/cli.js"], "claude", Interactive),
            ("claude", &["claude", "--resume", "-p", "doctor"], "claude", Headless),
            ("claude", &["claude", "--verbose", "mcp", "serve"], "claude", Helper),
            ("claude.exe", &["/x/bin/claude.exe", "daemon", "run"], "claude", Helper),
            ("claude.exe", &["claude bg-pty-host", "--bg-pty-host", "/x.sock"], "claude", Helper),
        ];
        for (name, words, kind, role) in table {
            assert_eq!(recognise(name, words), Some(((*kind).to_owned(), *role)), "{words:?}");
        }
        let look_alikes: &[(&str, &[&str])] = &[
            ("vim", &["vim", "claude.md"]),
            ("grep", &["grep", "codex"]),
            ("claude", &["/bin/sh", "/usr/local/bin/claude"]),
            ("claude.exe", &["rg", "--files"]),
            ("claude-monitor", &["claude-monitor"]),
            ("node", &["node", "/srv/claude/server.js", "claude"]),
            ("node", &["node", "-e", "claude"]),
            ("python3", &["python3", "/home/dev/aider/main.py"]),
            ("node", &[]),
        ];
        for (name, words) in look_alikes {
            assert_eq!(recognise(name, words), None, "{words:?}");
        }
    }
}
