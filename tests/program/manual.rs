//! The manual and the help against the product. None of this needs a driver.

use std::path::{Path, PathBuf};

use crate::support::Folder;

fn files(below: &str, suffix: &str) -> Vec<(PathBuf, String)> {
    let paths = walkdir::WalkDir::new(Path::new(env!("CARGO_MANIFEST_DIR")).join(below))
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    let paths = paths.filter(|path| path.extension().is_some_and(|own| own == suffix));
    paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

#[test]
fn every_link_leads_somewhere() {
    for (path, text) in [files("docs", "md"), files("README.md", "md")].concat() {
        let targets = text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.starts_with("https:")) {
            assert!(path.parent().unwrap().join(target).exists(), "{}: {target}", path.display());
        }
    }
}

#[test]
fn every_command_and_option_is_in_the_manual_and_completes() {
    let (folder, manual) = (Folder::new(), files("docs", "md").into_iter().map(|(_, text)| text).collect::<String>());
    let (help, completions) = (folder.ok("--help"), folder.ok("completions bash"));
    let commands = help
        .split("Commands:\n")
        .nth(1)
        .unwrap()
        .split("\n\n")
        .next()
        .unwrap()
        .lines()
        .filter(|line| !line.starts_with("   "));
    for command in commands.filter_map(|line| line.split_whitespace().next()).filter(|&command| command != "help") {
        assert!(manual.contains(&format!("`multitex {command}")), "{command}");
        let help = folder.ok(&format!("{command} --help"));
        for option in
            help.split_whitespace().filter(|word| word.starts_with("--") && !["--help", "--output"].contains(word))
        {
            let option = option.trim_end_matches([',', '.', ';']);
            assert!(manual.contains(option) && completions.contains(option), "{command} {option}");
        }
    }
}
