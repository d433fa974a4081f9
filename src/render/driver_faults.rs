//! Checks for the known faults of single drivers, so that a picture that they spoil is never shown silently.

use super::{DrawList, Recipe};
use crate::base::diagnostic::Diagnostic;
use crate::base::driver::Driver;
use crate::model::material::FogMode;
use crate::model::scene::{Mesh, View};
use crate::pipeline::plan::Backend;

/// Returns an error if `driver` is known to draw some of `list` wrongly.
pub fn check(driver: &Driver, recipes: &[Recipe], mesh: &Mesh, list: &DrawList, view: &View) -> Option<Diagnostic> {
    if driver.has_mesa_fog { mesa_exp_fog(recipes, mesh, list, view) } else { None }
}

/// Mesa interpolates the vertices' absolute distances, so it overestimates the distance inside a triangle that has
/// a vertex behind the eye. The other fog modes can use the signed distance instead, but `GL_EXP` cannot.
fn mesa_exp_fog(recipes: &[Recipe], mesh: &Mesh, list: &DrawList, view: &View) -> Option<Diagnostic> {
    for batch in &list.batches {
        let recipe = &recipes[batch.material];
        let mut triangles = list.indices[batch.indices.clone()].chunks(3);
        if has_fixed_exp_fog(recipe) && triangles.any(|triangle| crosses_eye_plane(triangle, mesh, view)) {
            let name = &recipe.material.name;
            let message =
                format!("Mesa's GL_EXP fog is too thick on the triangles of `{name}` that reach behind the eye");
            return Some(Diagnostic::error("driver", message).help("use the shader backend, or another fog mode"));
        }
    }
    None
}

fn has_fixed_exp_fog(recipe: &Recipe) -> bool {
    let mut fogs = recipe.material.passes.iter().filter_map(|pass| pass.fog);
    recipe.backend == Backend::Fixed && fogs.any(|fog| fog.mode == FogMode::Exp)
}

/// Whether some of the triangle's vertices, but not all, lie behind the eye.
fn crosses_eye_plane(triangle: &[u32], mesh: &Mesh, view: &View) -> bool {
    let is_behind = |vertex: u32| view.to_eye.transform_point3(mesh.positions[vertex as usize]).z > 0.0;
    let behind = triangle.iter().filter(|&&vertex| is_behind(vertex)).count();
    behind == 1 || behind == 2
}
