//! Tries the finder on small trees of files.

use super::*;

/// What the file `pack/m` gets for `name`, if these `paths` exist and all differ. `more` is a resource folder.
fn outcome(paths: &[&str], name: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("pack")).unwrap();
    for path in paths {
        let content = if path.contains("copy") { "same" } else { path };
        std::fs::create_dir_all(folder.path().join(path).parent().unwrap()).unwrap();
        std::fs::write(folder.path().join(path), content).unwrap();
    }
    let finder = Finder::new(&[folder.path().join("more")]).around(&folder.path().join("pack/m"));
    let short = |path: &PathBuf| {
        let path = path.canonicalize().unwrap();
        path.strip_prefix(folder.path().canonicalize().unwrap()).unwrap().to_string_lossy().replace('\\', "/")
    };
    match finder.search(&name.replace("HERE", &folder.path().to_string_lossy())) {
        Ok(found) => format!("{:?} {}", found.how, short(&found.path)),
        Err(missing) => {
            let candidates: Vec<_> = missing.candidates.iter().map(short).collect();
            format!("{} {}", if missing.is_ambiguous { "Ambiguous" } else { "Missing" }, candidates.join(" "))
        }
    }
}

#[track_caller]
fn expect(cases: &[(&[&str], &str, &str)]) {
    for (paths, name, expected) in cases {
        assert_eq!(outcome(paths, name).trim_end(), *expected, "`{name}` among {paths:?}");
    }
}

#[test]
fn a_path_is_followed_in_any_case_and_with_either_slash() {
    expect(&[
        (&["pack/wood/a.png", "pack/metal/a.png"], r".\WOOD\\A.png", "AtPath pack/wood/a.png"),
        (&["Maps/A.png", "pack/a.png"], "../maps/a.PNG", "AtPath Maps/A.png"),
        (&["pack/a.png"], "gone/../a.png", "AtPath pack/a.png"),
        (&["pack/.cache/A.png"], ".cache/a.png", "AtPath pack/.cache/A.png"),
        (&["pack/old/a.png", "more/a.png"], "a.png", "AtPath more/a.png"),
        (&["pack/wood/a.png"], "file://HERE/pack/wood/a.png", "AtPath pack/wood/a.png"),
        (&["pack/A.png", "pack/old/a.png"], "a.png", "AtPath pack/A.png"),
    ]);
    assert!(outcome(&["pack/ze\u{301}d.png"], "Z\u{c9}D.png").starts_with("AtPath"));
}

#[test]
fn a_bare_name_is_found_in_any_folder_as_in_ogre() {
    expect(&[
        (&["pack/x/y/a.png"], "a.png", "Below pack/x/y/a.png"),
        (&["textures/x/a.png", "more/y/a.png"], "a.png", "Below textures/x/a.png"),
        (&["more/art/wood/a.png", "pack/metal/a.png"], "wood/a.png", "Below more/art/wood/a.png"),
        (&["textures/a.png"], "textures/a.png", "Below textures/a.png"),
        (&["pack/copy/a.png", "pack/copy2/a.png"], "a.png", "Below pack/copy/a.png"),
    ]);
}

#[test]
fn a_file_in_a_folder_of_another_name_is_not_taken() {
    expect(&[
        (&["pack/art/metal/a.png"], "art/wood/a.png", "Missing pack/art/metal/a.png"),
        (&["pack/2023/may/1.png"], "2024/may/1.png", "Missing pack/2023/may/1.png"),
        (&["pack/metal/a.png"], "../wood/a.png", "Missing pack/metal/a.png"),
        (&["pack/metal/a.png"], "../a.png", "Missing pack/metal/a.png"),
        (&["pack/metal/a.png"], "HERE/pack/wood/a.png", "Missing pack/metal/a.png"),
        // The folder is there, so it was not flattened.
        (&["pack/wood/b.png", "pack/a.png"], "wood/a.png", "Missing pack/a.png"),
        (&["wood/b.png", "pack/a.png"], "../wood/a.png", "Missing pack/a.png"),
        (&["pack/a.png"], "", "Missing"),
    ]);
}

#[test]
fn a_foreign_or_flattened_path_is_guessed_from_a_unique_name() {
    expect(&[
        (&["pack/maps/a.png"], r"C:\Users\me\a.png", "Guess pack/maps/a.png"),
        (&["pack/wood/a.png", "pack/metal/a.png"], "/home/me/art/wood/a.png", "Guess pack/wood/a.png"),
        (&["pack/a.png"], "art/wood/a.png", "Guess pack/a.png"),
        (&["pack/art/a.png"], "art/wood/a.png", "Guess pack/art/a.png"),
        (&["pack/textures/a.png"], "../../Desktop/a.png", "Guess pack/textures/a.png"),
        (&["pack/wood/b.png", "pack/metal/a.png", "more/a.png"], "wood/a.png", "Guess more/a.png"),
    ]);
}

#[test]
fn a_name_that_fits_several_files_names_them() {
    let both = "Ambiguous pack/metal/a.png pack/wood/a.png";
    expect(&[
        (&["pack/wood/a.png", "pack/metal/a.png"], "a.png", both),
        (&["pack/wood/a.png", "pack/metal/a.png"], r"D:\art\a.png", both),
        (&["pack/a.png", "pack/metal/a.png"], "wood/a.png", "Ambiguous pack/a.png pack/metal/a.png"),
    ]);
}
