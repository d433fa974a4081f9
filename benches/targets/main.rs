//! Times the release build against the targets of `docs/performance.md`. Arguments choose sections.

mod frames;
mod run;
mod scenes;
mod start;
mod tools;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Cargo passes options of its own, such as --bench.
    let chosen: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let folder = tempfile::tempdir()?;
    if chosen == ["empty-window"] {
        return start::empty_window();
    }
    let sections: [(&str, &dyn Fn()); 8] = [
        ("start", &start::start_up),
        ("frames", &frames::room),
        ("lessons", &frames::lessons),
        ("scenes", &|| frames::heavy(folder.path())),
        ("layers", &|| tools::layers(folder.path())),
        ("check", &|| tools::check(folder.path())),
        ("import", &|| tools::import(folder.path())),
        ("bake", &|| tools::bake(folder.path())),
    ];
    if let Some(unknown) = chosen.iter().find(|word| sections.iter().all(|(name, _)| name != word)) {
        return Err(format!("`{unknown}` is not one of: {}", sections.map(|(name, _)| name).join(", ")).into());
    }
    for (name, section) in sections {
        if chosen.is_empty() || chosen.iter().any(|word| word == name) {
            section();
        }
    }
    Ok(())
}
