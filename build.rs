use std::collections::BTreeSet;
use std::error::Error;
use std::path::Path;

fn main() -> Result<(), Box<dyn Error>> {
    link_for_fast_start();
    list_built_in_kinds()?;
    list_known_phrases()
}

/// Writes an array with a `BuiltIn` for each folder in `src/agents` that has a manifest.
fn list_built_in_kinds() -> Result<(), Box<dyn Error>> {
    let folders =
        std::fs::read_dir("src/agents")?.flatten().filter(|entry| entry.path().join("manifest.toml").exists());
    let mut kinds = Vec::new();
    for folder in folders {
        let read = |name: &str| std::fs::read_to_string(folder.path().join(name));
        // Kinds that share their patterns keep them in a second file.
        let manifest: toml::Table = (read("manifest.toml")? + &read("screens.toml").unwrap_or_default()).parse()?;
        let [names, paths] = ["names", "paths"].map(|key| {
            let values = manifest["process"].get(key).and_then(toml::Value::as_array).into_iter().flatten();
            values.filter_map(toml::Value::as_str).collect::<Vec<&str>>()
        });
        let module = folder.file_name().display().to_string();
        let json = serde_json::to_string(&manifest)?;
        kinds.push(format!("BuiltIn {{ definition: &{module}::DEFINITION, names: &{names:?}, paths: &{paths:?}, manifest_json: {json:?} }}"));
    }
    kinds.sort();
    println!("cargo::rerun-if-changed=src/agents");
    let path = Path::new(&std::env::var_os("OUT_DIR").unwrap_or_default()).join("built_in_kinds.rs");
    Ok(std::fs::write(path, format!("[{}]", kinds.join(", ")))?)
}

/// Writes the texts that the agents' code and patterns look for, one on each line. A bug report keeps only these.
fn list_known_phrases() -> Result<(), Box<dyn Error>> {
    let mut phrases = BTreeSet::new();
    for entry in walkdir::WalkDir::new("src/agents") {
        let path = entry?.into_path();
        let name = path.to_string_lossy();
        if name.ends_with(".rs") && !name.ends_with("_tests.rs") {
            let source = std::fs::read_to_string(&path)?.replace("\\\"", " ").replace("\\n", " ").replace("'\"'", "");
            let code = source.lines().take_while(|line| *line != "#[cfg(test)]");
            let code = code.filter(|line| !line.trim_start().starts_with("//"));
            phrases.extend(code.flat_map(|line| line.split('"').skip(1).step_by(2)).map(str::to_owned));
        } else if name.ends_with(".toml") {
            for line in std::fs::read_to_string(&path)?.lines().filter(|line| !line.starts_with('#')) {
                let value = line.split_once(" = ").map_or(line, |(_, value)| value);
                let plain =
                    ["\\b", "\\d", "\\n", "\\S"].iter().fold(value.to_owned(), |text, class| text.replace(class, "|"));
                // The space marks even a single word as one that can be part of a sentence.
                phrases.extend(
                    plain.split(['|', '(', ')', '[', ']', '*', '?', '+', '{', '}', '"']).map(|part| format!("{part} ")),
                );
            }
        }
    }
    let path = Path::new(&std::env::var_os("OUT_DIR").unwrap_or_default()).join("known_phrases.txt");
    Ok(std::fs::write(path, Vec::from_iter(phrases).join("\n"))?)
}

/// On glibc Linux, this spares every call the work of relocating the binary, and of loading libgcc_s. `tmuster-serve`
/// listens on a socket, so it keeps address randomisation.
fn link_for_fast_start() {
    let target = std::env::var("TARGET").unwrap_or_default();
    if target.ends_with("-linux-gnu")
        && !std::env::var("CARGO_CFG_TARGET_FEATURE").unwrap_or_default().contains("crt-static")
    {
        println!("cargo::rustc-link-arg-bin=tmuster=-no-pie");
        // The compiler prints a full path only if it has the library.
        let compiler = std::env::var("RUSTC_LINKER").unwrap_or("cc".to_owned());
        let answer = std::process::Command::new(compiler).arg("-print-file-name=libgcc_eh.a").output();
        if answer.is_ok_and(|answer| answer.stdout.starts_with(b"/")) {
            println!("cargo::rustc-link-arg-bin=tmuster=-Wl,--whole-archive,-lgcc_eh,--no-whole-archive");
        }
    }
}
