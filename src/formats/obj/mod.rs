//! Wavefront OBJ files, with their MTL libraries.

mod mtl;

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::Path;

use glam::{Mat4, Vec2, Vec3};

use crate::base::diagnostic::Diagnostic;
use crate::base::{colour, limits};
use crate::files::finder::Finder;
use crate::model::scene::{Mesh, Scene, Surface};
use crate::{Error, Result, files};

/// Reads a model. `finder` looks for its material libraries.
pub fn read(path: &Path, finder: &Finder) -> Result<Scene> {
    let faults = RefCell::new(Vec::new());
    let library = |name: &Path| Ok(mtl::read(&name.to_string_lossy(), finder, &mut faults.borrow_mut()));
    let options = tobj::LoadOptions { single_index: true, triangulate: false, ignore_points: true, ignore_lines: true };
    let bytes = files::read(path)?;
    let text = files::decode(&bytes);
    check_counts(&text).map_err(|cause| Error::content(path, cause))?;
    let (models, materials) = parsed(&text, |rest| tobj::load_obj_buf(rest, &options, library))
        .map_err(|cause| Error::content(path, cause))?;
    let materials = materials.unwrap_or_default();
    let surfaces: Vec<_> = materials.iter().map(mtl::surface).collect();
    let default_surface = surfaces.len();
    let mut faults: Vec<_> = faults.into_inner().into_iter().map(|fault: Diagnostic| fault.in_file(path)).collect();
    if !faults.iter().any(Diagnostic::is_error) {
        let used: BTreeSet<_> =
            text.lines().filter_map(|line| line.trim().strip_prefix("usemtl ")).map(str::trim).collect();
        let unknown =
            used.into_iter().filter(|&name| name != "(null)" && surfaces.iter().all(|surface| surface.name != name));
        let warning = |name| {
            Diagnostic::warning(
                "left-out",
                format!("{}: no material library defines `{name}`, so it is white", path.display()),
            )
        };
        faults.extend(unknown.take(20).map(warning));
    }
    let mut scene = Scene { surfaces, diagnostics: faults, ..Scene::default() };
    scene.image_files = materials.iter().flat_map(mtl::image_files).collect();
    for tobj::Model { name, mesh: source } in models.into_iter().filter(|model| !model.mesh.indices.is_empty()) {
        let triples =
            |values: &[f32]| values.as_chunks().0.iter().map(|&triple| Vec3::from_array(triple)).collect::<Vec<_>>();
        // OBJ's v runs upwards.
        let uvs: Vec<_> = source.texcoords.as_chunks().0.iter().map(|&[u, v]| Vec2::new(u, 1.0 - v)).collect();
        let positions = triples(&source.positions);
        let mesh = Mesh {
            indices: triangles(&positions, source.indices, &source.face_arities),
            positions,
            normals: if source.normals.len() == source.positions.len() { triples(&source.normals) } else { Vec::new() },
            colours: triples(&source.vertex_color)
                .into_iter()
                .map(|stored| colour::to_bytes(stored.extend(1.0)))
                .collect(),
            uv_sets: if uvs.is_empty() { Vec::new() } else { vec![uvs] },
        };
        let material = source.material_id.unwrap_or(default_surface);
        scene.surfaces.resize_with(scene.surfaces.len().max(material + 1), || Surface {
            double_sided: true,
            ..Surface::default()
        });
        let added = mesh
            .fault()
            .map_or_else(|| scene.add(&name.as_str().into(), &mesh.with_normals(), Mat4::IDENTITY, material), Err);
        added.map_err(|cause| Error::content(path, format!("the object `{name}` is broken: {cause}")))?;
    }
    Ok(scene)
}

/// The library has no limits, and overflows at some wrong indices, so it sees only what passes this.
fn check_counts(text: &str) -> std::result::Result<(), String> {
    // Of positions, UVs, normals and triangles.
    let (mut counts, mut offset) = ([0_usize; 4], 0);
    for line in joined(text).split_inclusive('\n') {
        let (start, mut words) = (offset, line.split_whitespace());
        let fault = |cause: String| Err(format!("{cause} on line {}", text[..start].matches('\n').count() + 1));
        offset += line.len();
        let Some(kind) = words.next().and_then(|first| ["v", "vt", "vn", "f"].iter().position(|kind| *kind == first))
        else {
            continue;
        };
        counts[kind] += usize::from(kind < 3);
        for (corner, word) in words.take_while(|_| kind == 3).enumerate() {
            let is_wild = |(index, &count): (&str, &usize)| {
                index.parse().is_ok_and(|index: i64| !(-(count as i64)..=limits::VERTICES as i64).contains(&index))
            };
            if corner == limits::FACE_CORNERS {
                return fault(format!("a face has more than {corner} corners"));
            } else if word.split('/').zip(&counts).any(is_wild) {
                return fault(format!("the corner `{word}` is out of range"));
            }
            counts[3] += usize::from(corner >= 2);
        }
        if counts[kind] > limits::VERTICES {
            return fault(format!("it passes {} vertices or triangles", limits::VERTICES));
        }
    }
    Ok(())
}

/// A backslash continues a line. Blanks of the same length keep the places in step with `text`.
fn joined(text: &str) -> Cow<'_, str> {
    if text.contains('\\') { text.replace("\\\r\n", "   ").replace("\\\n", "  ").into() } else { text.into() }
}

/// Runs one of the library's parsers, and adds the line to its error.
fn parsed<T>(
    text: &str,
    parse: impl FnOnce(&mut &[u8]) -> std::result::Result<T, tobj::LoadError>,
) -> std::result::Result<T, String> {
    let joined = joined(text);
    let mut rest = joined.as_bytes();
    parse(&mut rest).map_err(|error| {
        let read = text[..text.len() - rest.len()].trim_end();
        let last = read.lines().last().unwrap_or_default();
        let hint = if last.contains(',') { "; decimals take a point" } else { "" };
        // A face with a wrong index is found only where its object ends.
        let is_late = matches!(
            error,
            tobj::LoadError::FaceVertexOutOfBounds
                | tobj::LoadError::FaceTexCoordOutOfBounds
                | tobj::LoadError::FaceNormalOutOfBounds
        );
        format!("{error} {} line {}{hint}", if is_late { "at or before" } else { "on" }, read.lines().count())
    })
}

/// The faces as triangles. A face may be concave, as the floor of an L-shaped room is.
fn triangles(positions: &[Vec3], indices: Vec<u32>, corner_counts: &[u32]) -> Vec<u32> {
    if corner_counts.is_empty() {
        return indices;
    }
    let (mut rest, mut triangles) = (indices.as_slice(), Vec::new());
    for face in corner_counts.iter().filter_map(|&count| rest.split_off(..count as usize)).filter(|face| face.len() > 2)
    {
        let corners: Vec<_> =
            face.iter().map(|&index| positions[index as usize] - positions[face[0] as usize]).collect();
        let normal = corners.windows(2).map(|pair| pair[0].cross(pair[1])).sum::<Vec3>().normalize_or(Vec3::Z);
        let (across, up) = normal.any_orthonormal_pair();
        let flat: Vec<_> = corners.iter().flat_map(|corner| [corner.dot(across), corner.dot(up)]).collect();
        // Coordinates that are not finite are reported with the mesh.
        let ears = if flat.iter().all(|value| value.is_finite()) {
            earcutr::earcut(&flat, &[], 2).unwrap_or_default()
        } else {
            Vec::new()
        };
        for &[a, b, c] in ears.as_chunks().0 {
            let is_turned = (corners[b] - corners[a]).cross(corners[c] - corners[a]).dot(normal) < 0.0;
            triangles.extend((if is_turned { [b, a, c] } else { [a, b, c] }).map(|corner| face[corner]));
        }
    }
    triangles
}
