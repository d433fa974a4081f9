//! Reads Wavefront OBJ files, with their MTL libraries.

mod faces;
mod map;
mod mtl;
mod text;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::Path;

use glam::{Mat4, Vec2, Vec3};

use crate::base::colour;
use crate::base::diagnostic::Diagnostic;
use crate::files::finder::Finder;
use crate::model::scene::{Mesh, MeshFault, Scene, Surface};
use crate::{Error, Result, files};

/// The most materials that are reported as undefined.
const REPORTED: usize = 20;

/// Reads a model. `finder` looks for its material libraries.
pub fn read(path: &Path, finder: &Finder) -> Result<Scene> {
    let bytes = files::read(path)?;
    let text = files::decode(&bytes);
    text::check_counts(&text).map_err(|cause| Error::content(path, cause))?;

    let findings = RefCell::new(Vec::new());
    let read_library = |name: &Path| Ok(mtl::read(&name.to_string_lossy(), finder, &mut findings.borrow_mut()));
    let options = tobj::LoadOptions { single_index: true, triangulate: false, ignore_points: true, ignore_lines: true };
    let (objects, materials) = text::parse_with(&text, |unread| tobj::load_obj_buf(unread, &options, read_library))
        .map_err(|cause| Error::content(path, cause))?;
    let materials = materials.unwrap_or_default();

    let mut scene = Scene {
        surfaces: materials.iter().map(mtl::surface).collect(),
        image_files: materials.iter().flat_map(mtl::image_files).collect(),
        diagnostics: findings.into_inner().into_iter().map(|finding| finding.in_file(path)).collect(),
        ..Scene::default()
    };
    // A library that is missing explains every undefined material.
    if !scene.diagnostics.iter().any(Diagnostic::is_error) {
        for name in undefined_materials(&text, &scene.surfaces) {
            let message = format!("{}: no material library defines `{name}`, so it is white", path.display());
            scene.diagnostics.push(Diagnostic::warning("left-out", message));
        }
    }
    let default_surface = materials.len();
    for tobj::Model { name, mesh } in objects {
        if mesh.indices.is_empty() {
            continue;
        }
        let surface = mesh.material_id.unwrap_or(default_surface);
        add_object(&mut scene, &name, convert(mesh), surface)
            .map_err(|cause| Error::content(path, format!("the object `{name}` is broken: {cause}")))?;
    }
    Ok(scene)
}

/// The first few names after `usemtl` that no surface has. Blender writes `(null)` for no material.
fn undefined_materials<'a>(text: &'a str, surfaces: &[Surface]) -> Vec<&'a str> {
    let used: BTreeSet<_> =
        text.lines().filter_map(|line| line.trim().strip_prefix("usemtl ")).map(str::trim).collect();
    let is_undefined = |name: &&str| *name != "(null)" && surfaces.iter().all(|surface| surface.name != *name);
    used.into_iter().filter(is_undefined).take(REPORTED).collect()
}

/// A `surface` past the scene's last stands for the default one, which is then added.
fn add_object(scene: &mut Scene, name: &str, mesh: Mesh, surface: usize) -> std::result::Result<(), MeshFault> {
    if let Some(fault) = mesh.fault() {
        return Err(fault);
    }
    while scene.surfaces.len() <= surface {
        scene.surfaces.push(Surface { double_sided: true, ..Surface::default() });
    }
    scene.add(&name.into(), &mesh.with_normals(), Mat4::IDENTITY, surface)
}

fn convert(parsed: tobj::Mesh) -> Mesh {
    let positions = vectors(&parsed.positions);
    let has_all_normals = parsed.normals.len() == parsed.positions.len();
    // OBJ's v runs upwards.
    let uvs: Vec<_> = parsed.texcoords.as_chunks().0.iter().map(|&[u, v]| Vec2::new(u, 1.0 - v)).collect();
    Mesh {
        indices: faces::triangulate(&positions, parsed.indices, &parsed.face_arities),
        positions,
        normals: if has_all_normals { vectors(&parsed.normals) } else { Vec::new() },
        colours: vectors(&parsed.vertex_color).into_iter().map(|rgb| colour::to_bytes(rgb.extend(1.0))).collect(),
        uv_sets: if uvs.is_empty() { Vec::new() } else { vec![uvs] },
    }
}

fn vectors(components: &[f32]) -> Vec<Vec3> {
    components.as_chunks().0.iter().map(|&xyz| Vec3::from_array(xyz)).collect()
}
