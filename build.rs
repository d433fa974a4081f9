//! Generates the fixed-function bindings, the table of GL's names, and the list of embedded assets.

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Write as _;
use std::path::PathBuf;
use std::{env, fs};

use gl_generator::{Api, Fallbacks, Profile, Registry, StructGenerator};

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let extensions = [
        "GL_EXT_texture_filter_anisotropic",
        "GL_EXT_texture_array",
        "GL_ARB_seamless_cube_map",
        "GL_ARB_sample_shading",
        "GL_NV_fog_distance",
        "GL_EXT_texture_compression_s3tc",
        "GL_3DFX_texture_compression_FXT1",
    ];
    let registry = Registry::new(Api::Gl, (2, 1), Profile::Compatibility, Fallbacks::All, extensions);
    registry.write_bindings(StructGenerator, &mut fs::File::create(out.join("legacy.rs"))?)?;
    fs::write(out.join("names.rs"), names(&registry)?)?;
    fs::write(out.join("assets.rs"), assets()?)?;
    Ok(())
}

/// One constant for each enum of the registry, and a table of them sorted by name.
fn names(registry: &Registry) -> Result<String, Box<dyn Error>> {
    let enums: BTreeMap<_, _> = registry.enums.iter().map(|item| (&item.ident, &item.value)).collect();
    let mut constants = String::new();
    let mut table = String::new();
    for (name, value) in enums.into_iter().filter(|(name, _)| !name.starts_with('_')) {
        writeln!(constants, "pub const {name}: Name = Name {{ text: \"GL_{name}\", value: {value} }};")?;
        write!(table, "{name},")?;
    }
    Ok(format!("{constants}pub static ALL: &[Name] = &[{table}];"))
}

/// The embedded files, sorted by the names that the program knows them by.
fn assets() -> Result<String, Box<dyn Error>> {
    let project = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let mut found = BTreeMap::new();
    for folder in ["assets", "shaders/lookups", "docs/tutorial"] {
        println!("cargo::rerun-if-changed={folder}");
        for entry in walkdir::WalkDir::new(project.join(folder)) {
            let path = entry?.into_path();
            let name = path.strip_prefix(project.join(folder))?.to_string_lossy().replace('\\', "/");
            // A page of the tutorial is its lesson's text too.
            let name = match (folder, name.strip_suffix(".md")) {
                ("assets", _) => name,
                ("shaders/lookups", _) => format!("lookups/{name}"),
                (_, Some(lesson)) if lesson != "README" => format!("lessons/{lesson}/lesson.md"),
                _ => continue,
            };
            if path.is_file() {
                found.insert(name, path);
            }
        }
    }
    let mut table = String::new();
    for (name, path) in found {
        writeln!(table, "({name:?}, include_bytes!({path:?})),")?;
    }
    Ok(format!("&[{table}]"))
}
