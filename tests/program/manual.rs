//! Holds the manual and the help against the product. None of this needs a driver.

use std::path::{Path, PathBuf};

use crate::support::Folder;

/// The path and the text of each Markdown file at or below `place`.
fn pages(place: &str) -> Vec<(PathBuf, String)> {
    let mut pages = Vec::new();
    for entry in walkdir::WalkDir::new(Path::new(env!("CARGO_MANIFEST_DIR")).join(place)) {
        let path = entry.unwrap().into_path();
        if path.extension().is_some_and(|suffix| suffix == "md") {
            let text = std::fs::read_to_string(&path).unwrap();
            pages.push((path, text));
        }
    }
    pages
}

/// The commands that the program's `help` lists, without `help` itself.
fn commands(help: &str) -> Vec<&str> {
    let (_, rest) = help.split_once("Commands:\n").unwrap();
    let (list, _) = rest.split_once("\n\n").unwrap();
    // A line that is indented further continues the description above it.
    let first_lines = list.lines().filter(|line| !line.starts_with("   "));
    first_lines.filter_map(|line| line.split_whitespace().next()).filter(|&command| command != "help").collect()
}

/// The long options in a command's `help`. The manual writes `--output` as `-o`, and need not mention `--help`.
fn options(help: &str) -> Vec<&str> {
    help.split_whitespace()
        .filter(|word| word.starts_with("--") && !["--help", "--output"].contains(word))
        .map(|word| word.trim_end_matches([',', '.', ';']))
        .collect()
}

#[test]
fn every_link_leads_somewhere() {
    for (path, text) in [pages("docs"), pages("README.md")].concat() {
        let targets = text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.starts_with("https:")) {
            assert!(path.parent().unwrap().join(target).exists(), "{}: {target}", path.display());
        }
    }
}

#[test]
fn every_command_and_option_is_in_the_manual_and_completes() {
    let folder = Folder::new();
    let manual: String = pages("docs").into_iter().map(|(_, text)| text).collect();
    let completions = folder.ok("completions bash");
    let help = folder.ok("--help");
    let commands = commands(&help);
    assert!(commands.contains(&"render"), "{help}");
    for command in commands {
        assert!(manual.contains(&format!("`multitex {command}")), "{command}");
        for option in options(&folder.ok(&format!("{command} --help"))) {
            assert!(manual.contains(option), "the manual lacks {command} {option}");
            assert!(completions.contains(option), "the completions lack {command} {option}");
        }
    }
}
