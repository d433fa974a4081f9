//! The scene of a lesson while it is put together: the room, the exhibits, and the furniture and
//! labels that go with them.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Mat4, Quat, Vec2Swizzles, Vec3, Vec3Swizzles, vec2, vec3};

use super::layout::{Board, Exhibit, Label};
use super::lettering::Lettering;
use super::shapes;
use crate::base::diagnostic;
use crate::formats::images::{Bound, Library};
use crate::model::material::{Lookup, MagFilter, Material, MinFilter, Mode, Pass, Stage, Wrap};
use crate::model::scene::{Bounds, Mesh, Object, Scene};

/// The group of the room's own objects, and that of boards, plinths and their shadows.
const ROOM: &str = "room";
const FURNITURE: &str = "furniture";

type Outcome<T = ()> = Result<T, String>;

#[derive(Clone)]
pub struct Set {
    pub scene: Scene,
    pub materials: Vec<Material>,
    by_name: HashMap<String, usize>,
    /// Each object's group.
    groups: Vec<Arc<str>>,
    /// Those that exhibits have brought.
    pub labels: Vec<Label>,
}

/// Some of a set's objects, ready to be drawn by themselves.
pub struct Subject {
    pub scene: Scene,
    pub bound: Vec<Bound>,
}

impl Set {
    pub fn new(mut scene: Scene, materials: Vec<Material>) -> Self {
        scene.surfaces.clear();
        let (by_name, groups) = (
            materials.iter().map(|material| material.name.clone()).zip(0..).collect(),
            vec![ROOM.into(); scene.objects.len()],
        );
        Self { scene, materials, by_name, groups, labels: Vec::new() }
    }

    pub fn hide_room(&mut self) {
        self.scene.objects.clear();
        self.groups.clear();
    }

    /// Adds `material`, or replaces the one of its name. Returns its index.
    pub fn define(&mut self, material: Material) -> usize {
        let index = *self.by_name.entry(material.name.clone()).or_insert(self.materials.len());
        self.materials.splice(index..self.materials.len().min(index + 1), [material]);
        index
    }

    pub fn material(&self, name: &str) -> Outcome<usize> {
        let names = || self.materials.iter().map(|material| material.name.as_str()).collect::<Vec<_>>();
        let unknown = || format!("the script defines no material `{name}`{}", diagnostic::hint(name, &names()));
        self.by_name.get(name).copied().ok_or_else(unknown)
    }

    fn add(&mut self, group: &str, mesh: &Mesh, transform: Mat4, material: usize) -> Outcome {
        if !mesh.indices.is_empty() {
            self.groups.push(group.into());
            self.scene
                .add(&if group.is_empty() { "exhibit" } else { group }.into(), mesh, transform, material)
                .map_err(|fault| fault.to_string())?;
        }
        Ok(())
    }

    /// Adds `exhibit`, whose shape is `mesh`.
    pub fn exhibit(&mut self, exhibit: &Exhibit, mesh: Mesh) -> Outcome {
        let material = match (&exhibit.material, &exhibit.picture) {
            (Some(_), Some(_)) => return Err("an exhibit takes a `material` or a `picture`, not both".into()),
            (None, None) if exhibit.colour.clamp(Vec3::ZERO, Vec3::ONE) != exhibit.colour => {
                return Err("a colour takes numbers from 0 to 1".into());
            }
            (Some(name), None) => self.material(name)?,
            (None, Some(file)) => {
                let mut lookup = Lookup::named(file);
                (lookup.sampler.min, lookup.sampler.mag) = (MinFilter::LinearMipLinear, MagFilter::Nearest);
                lookup.sampler.wrap = [Wrap::Edge; 3];
                self.define(Material::single(file, Pass::of([Stage::new(lookup, Mode::Replace)])))
            }
            (None, None) => {
                let pass = Pass { colour: Some(exhibit.colour.extend(1.0)), ..Pass::default() };
                self.define(Material::single(format!("colour {}", exhibit.colour), pass))
            }
        };
        if Vec3::from(exhibit.size).min_element() <= 0.0 {
            return Err("a size must be above 0".into());
        }
        let (mesh, transform) = (shapes::finished(mesh, exhibit), exhibit.transform());
        self.add(&exhibit.group, &mesh, transform, material)?;
        let Bounds { min, max } = Bounds::around(mesh.positions.iter().map(|&at| transform.transform_point3(at)));
        let mut label =
            Label { text: exhibit.label.clone(), at: vec3(exhibit.at.x, min.y - 0.025, max.z), ..Label::default() };
        if exhibit.plinth {
            let side = (0.8 * (max - min).xz()).max(vec2(0.3, 0.3));
            // A little lower, or its top would fight with a flat bottom that is seen from inside.
            self.plinth(exhibit.at.with_y(min.y - 0.002), side)?;
            label = Label {
                at: exhibit.at + vec3(0.0, min.y - exhibit.at.y - 0.1, side.y / 2.0 + 0.02),
                plate: true,
                ..label
            };
        }
        self.labels.extend((!label.text.is_empty()).then_some(label));
        Ok(())
    }

    /// A box whose texture keeps its size, with its grain along the box.
    fn block(&mut self, material: &str, min: Vec3, max: Vec3) -> Outcome {
        let (mut mesh, size) = (Mesh::default(), max - min);
        mesh.add_cube();
        for ((position, normal), uv) in mesh.positions.iter_mut().zip(&mesh.normals).zip(&mut mesh.uv_sets[0]) {
            *position = min + (*position + 0.5) * size;
            let flat = [position.zy(), position.xz(), position.xy()][normal.abs().max_position()];
            *uv = if material == "frame" && size.y > size.x { flat.yx() } else { flat } / 1.8;
        }
        self.add(FURNITURE, &mesh, Mat4::IDENTITY, self.material(material)?)
    }

    /// A soft patch on the floor, as the room's lightmap knows nothing of what stands there.
    fn shadow(&mut self, centre: Vec3, side: glam::Vec2) -> Outcome {
        let panel = shapes::built_in(&Exhibit::default()).unwrap_or_default();
        let flat = Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2);
        let place = Mat4::from_scale_rotation_translation((side + 0.55).extend(1.0), flat, centre.with_y(0.014));
        self.add(FURNITURE, &panel, place, self.material("shadow")?)
    }

    fn plinth(&mut self, top: Vec3, side: glam::Vec2) -> Outcome {
        for (from, to, outset) in [(0.0, 0.1, 0.04), (0.1, top.y - 0.06, 0.0), (top.y - 0.06, top.y, 0.035)] {
            let half = (side / 2.0 + outset).extend(0.0).xzy();
            self.block("plinth", top.with_y(from.min(to)) - half, top.with_y(to) + half)?;
        }
        self.shadow(top, side)
    }

    pub fn board(&mut self, &Board { at, size: [width, height] }: &Board) -> Outcome {
        let (min, max) = (at - vec3(width / 2.0, height / 2.0, 0.06), at + vec3(width / 2.0, height / 2.0, -0.015));
        self.block("slate", min, max)?;
        for y in [min.y - 0.07, max.y] {
            self.block("frame", vec3(min.x, y, min.z - 0.01), vec3(max.x, y + 0.07, max.z + 0.03))?;
        }
        for x in [min.x - 0.08, max.x] {
            self.block("frame", vec3(x, 0.07, min.z - 0.02), vec3(x + 0.08, max.y + 0.11, max.z + 0.04))?;
            self.block("frame", vec3(x - 0.01, 0.0, min.z - 0.35), vec3(x + 0.09, 0.07, max.z + 0.35))?;
        }
        self.shadow(at, vec2(width + 0.6, 0.4))
    }

    /// Writes the labels, whose figures must be filled in by now.
    pub fn letter(&mut self, lettering: &mut Lettering) -> Outcome {
        let (labels, mut meshes) = (std::mem::take(&mut self.labels), [Mesh::default(), Mesh::default()]);
        lettering.cover(labels.iter().flat_map(|label| label.text.chars()));
        for Label { text, at, size, plate } in labels {
            let (mut top, mut width) = (at + Vec3::Z * 0.004, 0.0_f32);
            for (index, line) in text.lines().enumerate() {
                let height = if index == 0 { size } else { 0.8 * size };
                lettering.write(line, top, height, &mut meshes[index.min(1)]);
                (top.y, width) = (top.y - height, width.max(lettering.width(line) * height));
            }
            if plate {
                let half = Vec3::X * (width + 0.6 * size) / 2.0;
                self.block(
                    "slate",
                    at.with_y(top.y - 0.25 * size) - half - Vec3::Z * 0.02,
                    at + half + Vec3::Y * 0.2 * size,
                )?;
            }
        }
        ["heading", "caption"]
            .iter()
            .zip(&meshes)
            .try_for_each(|(name, mesh)| self.add(name, mesh, Mat4::IDENTITY, self.material(name)?))
    }

    /// The objects of `groups`; all of them for an empty list.
    pub fn objects(&self, groups: &[String]) -> Outcome<Vec<Object>> {
        let known: Vec<_> = [ROOM, FURNITURE].into_iter().chain(self.groups.iter().map(|group| &**group)).collect();
        if let Some(unknown) = groups.iter().find(|group| !known.contains(&group.as_str())) {
            return Err(format!("no exhibit is in the group `{unknown}`{}", diagnostic::hint(unknown, &known)));
        }
        let is_shown = |group: &str| groups.is_empty() || groups.iter().any(|own| own == group);
        Ok(self
            .scene
            .objects
            .iter()
            .zip(&self.groups)
            .filter(|(_, group)| is_shown(group))
            .map(|(object, _)| object.clone())
            .collect())
    }

    /// `objects` by themselves, each in its own material or else all in `material`.
    pub fn subject(&self, mut objects: Vec<Object>, material: Option<&Material>, library: &mut Library) -> Subject {
        let mut used: Vec<_> = objects.iter().map(|object| object.material).collect();
        used.sort_unstable();
        used.dedup_by(|a, b| a == b || material.is_some());
        objects.iter_mut().for_each(|object| object.material = used.binary_search(&object.material).unwrap_or(0));
        let materials: Vec<_> = used.iter().map(|&index| material.unwrap_or(&self.materials[index]).clone()).collect();
        Subject { scene: Scene { objects, ..self.scene.clone() }, bound: library.bind(&materials) }
    }
}
