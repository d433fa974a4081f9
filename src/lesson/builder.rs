//! Builds a lesson's geometry: the room, the exhibits, and the furniture and labels that go with them.

use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

use glam::{Mat4, Quat, Vec2, Vec2Swizzles, Vec3, Vec3Swizzles, vec2, vec3};

use super::exhibit::{Board, Exhibit, Label};
use super::fault::Fault;
use super::lettering::Lettering;
use super::materials::MaterialTable;
use super::shapes;
use crate::base::diagnostic;
use crate::model::scene::{Bounds, Mesh, Object, Scene};

/// The group of the room's own objects.
const ROOM: &str = "room";
/// The group of boards, plinths and their shadows.
const FURNITURE: &str = "furniture";

/// The indices of the materials of `furniture.material`.
#[derive(Clone, Copy)]
struct Furniture {
    slate: usize,
    frame: usize,
    plinth: usize,
    shadow: usize,
    heading: usize,
    caption: usize,
}

/// A scene that things are added to, each in a group.
#[derive(Clone)]
pub struct SceneBuilder {
    pub scene: Scene,
    /// The group of each of the scene's objects.
    groups: Vec<Arc<str>>,
    furniture: Furniture,
}

impl SceneBuilder {
    /// Starts from `room`. The furniture's materials must be among `materials`.
    pub fn new(mut room: Scene, materials: &MaterialTable) -> Self {
        let index_of = |name| materials.find(name).expect("the furniture's materials are built in");
        let furniture = Furniture {
            slate: index_of("slate"),
            frame: index_of("frame"),
            plinth: index_of("plinth"),
            shadow: index_of("shadow"),
            heading: index_of("heading"),
            caption: index_of("caption"),
        };
        room.surfaces.clear();
        Self { groups: vec![ROOM.into(); room.objects.len()], scene: room, furniture }
    }

    pub fn hide_room(&mut self) {
        self.scene.objects.clear();
        self.groups.clear();
    }

    fn add(&mut self, group: &str, mesh: &Mesh, transform: Mat4, material: usize) -> Result<(), Fault> {
        if mesh.indices.is_empty() {
            return Ok(());
        }
        let name = if group.is_empty() { "exhibit" } else { group };
        self.groups.push(group.into());
        self.scene.add(&name.into(), mesh, transform, material).map_err(Fault::from)
    }

    /// Adds `exhibit`, whose shape is `mesh`. Returns its label, which has its place but is not written yet.
    pub fn add_exhibit(&mut self, exhibit: &Exhibit, mesh: Mesh, material: usize) -> Result<Label, Fault> {
        if Vec3::from(exhibit.size).min_element() <= 0.0 {
            return Err(Fault::EmptySize);
        }
        let mesh = shapes::finished(mesh, exhibit);
        let transform = exhibit.transform();
        self.add(&exhibit.group, &mesh, transform, material)?;

        let Bounds { min, max } = Bounds::around(mesh.positions.iter().map(|&at| transform.transform_point3(at)));
        let text = exhibit.label.clone();
        if !exhibit.plinth {
            return Ok(Label { text, at: vec3(exhibit.at.x, min.y - 0.025, max.z), ..Label::default() });
        }
        let side = (0.8 * (max - min).xz()).max(vec2(0.3, 0.3));
        // The plinth ends a little lower, or its top would z-fight with a flat bottom that is seen from inside.
        self.add_plinth(exhibit.at.with_y(min.y - 0.002), side)?;
        let at = exhibit.at + vec3(0.0, min.y - exhibit.at.y - 0.1, side.y / 2.0 + 0.02);
        Ok(Label { text, at, plate: true, ..Label::default() })
    }

    /// Adds a box whose texture has the same scale whatever the box's size. The grain of a frame runs along the box.
    fn add_block(&mut self, material: usize, min: Vec3, max: Vec3) -> Result<(), Fault> {
        let size = max - min;
        let is_upright_frame = material == self.furniture.frame && size.y > size.x;
        let mut mesh = Mesh::default();
        mesh.add_cube();
        for ((position, normal), uv) in mesh.positions.iter_mut().zip(&mesh.normals).zip(&mut mesh.uv_sets[0]) {
            *position = min + (*position + 0.5) * size;
            let on_face = [position.zy(), position.xz(), position.xy()][normal.abs().max_position()];
            *uv = if is_upright_frame { on_face.yx() } else { on_face } / 1.8;
        }
        self.add(FURNITURE, &mesh, Mat4::IDENTITY, material)
    }

    /// Adds a soft patch on the floor, as the room's lightmap knows nothing of what stands there.
    fn add_shadow(&mut self, centre: Vec3, side: Vec2) -> Result<(), Fault> {
        let lying = Quat::from_rotation_x(-FRAC_PI_2);
        let place = Mat4::from_scale_rotation_translation((side + 0.55).extend(1.0), lying, centre.with_y(0.014));
        self.add(FURNITURE, &shapes::panel(1.0), place, self.furniture.shadow)
    }

    /// Adds a foot, a shaft and a cap that reach from the floor to `top`.
    fn add_plinth(&mut self, top: Vec3, side: Vec2) -> Result<(), Fault> {
        for (from, to, outset) in [(0.0, 0.1, 0.04), (0.1, top.y - 0.06, 0.0), (top.y - 0.06, top.y, 0.035)] {
            let half = (side / 2.0 + outset).extend(0.0).xzy();
            self.add_block(self.furniture.plinth, top.with_y(from.min(to)) - half, top.with_y(to) + half)?;
        }
        self.add_shadow(top, side)
    }

    /// Adds a slate between two rails, and two legs with feet.
    pub fn add_board(&mut self, board: &Board) -> Result<(), Fault> {
        let Furniture { slate, frame, .. } = self.furniture;
        let [width, height] = board.size;
        let min = board.at - vec3(width / 2.0, height / 2.0, 0.06);
        let max = board.at + vec3(width / 2.0, height / 2.0, -0.015);
        self.add_block(slate, min, max)?;
        for y in [min.y - 0.07, max.y] {
            self.add_block(frame, vec3(min.x, y, min.z - 0.01), vec3(max.x, y + 0.07, max.z + 0.03))?;
        }
        for x in [min.x - 0.08, max.x] {
            self.add_block(frame, vec3(x, 0.07, min.z - 0.02), vec3(x + 0.08, max.y + 0.11, max.z + 0.04))?;
            self.add_block(frame, vec3(x - 0.01, 0.0, min.z - 0.35), vec3(x + 0.09, 0.07, max.z + 0.35))?;
        }
        self.add_shadow(board.at, vec2(width + 0.6, 0.4))
    }

    /// Writes `labels`, whose figures must be filled in by now.
    pub fn add_labels(&mut self, labels: &[Label], lettering: &mut Lettering) -> Result<(), Fault> {
        lettering.cover(labels.iter().flat_map(|label| label.text.chars()));
        let mut headings = Mesh::default();
        let mut captions = Mesh::default();
        for &Label { ref text, at, size, plate } in labels {
            let mut top = at + Vec3::Z * 0.004;
            let mut width = 0.0_f32;
            for (index, line) in text.lines().enumerate() {
                let height = if index == 0 { size } else { 0.8 * size };
                let mesh = if index == 0 { &mut headings } else { &mut captions };
                lettering.write(line, top, height, mesh);
                top.y -= height;
                width = width.max(lettering.width(line) * height);
            }
            if plate {
                let half = Vec3::X * (width + 0.6 * size) / 2.0;
                let min = at.with_y(top.y - 0.25 * size) - half - Vec3::Z * 0.02;
                self.add_block(self.furniture.slate, min, at + half + Vec3::Y * 0.2 * size)?;
            }
        }
        self.add("heading", &headings, Mat4::IDENTITY, self.furniture.heading)?;
        self.add("caption", &captions, Mat4::IDENTITY, self.furniture.caption)
    }

    /// The objects of `groups`. An empty list stands for all groups.
    pub fn objects_of(&self, groups: &[String]) -> Result<Vec<Object>, Fault> {
        let known: Vec<_> = [ROOM, FURNITURE].into_iter().chain(self.groups.iter().map(|group| &**group)).collect();
        if let Some(name) = groups.iter().find(|group| !known.contains(&group.as_str())) {
            return Err(Fault::UnknownGroup { name: name.clone(), hint: diagnostic::hint(name, &known) });
        }
        let is_wanted = |group: &str| groups.is_empty() || groups.iter().any(|wanted| wanted == group);
        let wanted = self.scene.objects.iter().zip(&self.groups).filter(|(_, group)| is_wanted(group));
        Ok(wanted.map(|(object, _)| object.clone()).collect())
    }
}
