//! Changes the attributes of one pass or texture unit, touching as few of its lines as will do.

use super::draft::Draft;
use crate::base::diagnostic::Place;
use crate::formats::ogre::print::{pass_attributes, quoted, stage_attributes};
use crate::formats::ogre::{Definition, ogre_ops};
use crate::model::material::{Combine, Operation, Pass, Stage};

/// One piece of state, which several attributes may set.
struct Setting {
    keywords: &'static [&'static str],
    /// The line that takes back what a base or a sampler has set, or nothing if no line can.
    reset: &'static str,
}

/// Settings whose attributes affect each other.
type Topic = &'static [Setting];

const fn setting(keywords: &'static [&'static str], reset: &'static str) -> Setting {
    Setting { keywords, reset }
}

const PASS: &[Topic] = &[
    &[
        setting(&["lighting"], "lighting on"),
        setting(&["ambient"], "ambient 1 1 1"),
        setting(&["diffuse"], "diffuse 1 1 1"),
        setting(&["specular"], "specular 0 0 0 0"),
        setting(&["emissive"], "emissive 0 0 0"),
        setting(&["max_lights", "start_light", "light_mask"], ""),
    ],
    &[setting(&["gl_colour"], "")],
    &[setting(&["gl_units"], "")],
    &[setting(&["shading"], "shading gouraud")],
    &[setting(&["transparent_sorting"], "transparent_sorting on")],
    &[setting(&["fog_override"], "fog_override false")],
    &[setting(&["alpha_rejection"], "alpha_rejection always_pass")],
    &[setting(&["scene_blend", "separate_scene_blend", "gl_blend_func"], "scene_blend one zero")],
    &[setting(&["scene_blend_op", "separate_scene_blend_op"], "scene_blend_op add")],
    &[setting(&["gl_blend_colour"], "gl_blend_colour 0 0 0 0")],
    &[setting(&["depth_check"], "depth_check on")],
    &[setting(&["depth_write"], "depth_write on")],
    &[setting(&["depth_func"], "depth_func less_equal")],
    &[setting(&["depth_bias"], "depth_bias 0")],
    &[setting(&["cull_hardware"], "cull_hardware clockwise")],
    &[setting(&["colour_write"], "colour_write on")],
    &[setting(&["polygon_mode"], "polygon_mode solid")],
    &[setting(&["line_width"], "line_width 1")],
    &[setting(&["point_size"], "point_size 1")],
    &[setting(&["alpha_to_coverage"], "alpha_to_coverage off")],
];

const UNIT: &[Topic] = &[
    &[setting(&["gl_stage"], "")],
    &[
        setting(&["texture", "anim_texture", "cubic_texture", "gl_layers", "gl_target"], "texture_alias unaliased"),
        setting(&["gl_format"], ""),
    ],
    &[setting(&["tex_address_mode", "gl_wrap"], "tex_address_mode wrap")],
    &[setting(&["tex_border_colour"], "tex_border_colour 0 0 0 1")],
    &[setting(&["filtering"], "filtering bilinear")],
    &[setting(&["max_anisotropy"], "max_anisotropy 1")],
    &[setting(&["mipmap_bias"], "mipmap_bias 0")],
    &[setting(&["compare_test", "comp_func", "compare_func"], "compare_test off")],
    &[setting(&["tex_coord_set"], "tex_coord_set 0")],
    &[setting(&["env_map", "gl_texgen"], "env_map off")],
    &[
        setting(&["scroll"], "scroll 0 0"),
        setting(&["scale"], "scale 1 1"),
        setting(&["rotate"], "rotate 0"),
        setting(&["scroll_anim"], "scroll_anim 0 0"),
        setting(&["rotate_anim"], "rotate_anim 0"),
        setting(&["wave_xform"], ""),
        setting(&["transform"], ""),
    ],
    &[setting(&["gl_lookup"], "")],
    &[
        setting(
            &["gl_env_mode", "colour_op", "colour_op_ex", "gl_combine_rgb", "gl_rgb_scale"],
            "gl_env_mode GL_MODULATE",
        ),
        setting(&["alpha_op_ex", "gl_combine_alpha", "gl_alpha_scale"], ""),
        setting(&["gl_env_colour"], "gl_env_colour 0 0 0 0"),
    ],
    &[setting(&["gl_output"], "gl_output previous")],
    &[setting(&["colour_op_multipass_fallback"], "")],
];

impl Setting {
    /// Those of `lines` that concern it.
    fn among(&self, lines: &[String]) -> Vec<String> {
        let concerns_it = |line: &&String| line.split(' ').next().is_some_and(|word| self.keywords.contains(&word));
        lines.iter().filter(concerns_it).cloned().collect()
    }
}

/// The attributes that a block reads as, and those that it should, in one way of writing them.
struct Wording {
    old: Vec<String>,
    new: Vec<String>,
}

/// Makes the attributes of the pass at `address` read as those of `wanted`.
pub fn change_pass(draft: &mut Draft, address: [usize; 2], wanted: &Pass) -> Option<()> {
    let read = |draft: &Draft| draft.definition.material.passes.get(address[1]).map(pass_attributes);
    for topic in PASS {
        let wording = Wording { old: read(draft)?, new: pass_attributes(wanted) };
        change_topic(draft, &address, topic, &[wording], read);
    }
    Some(())
}

fn stage_at(draft: &Draft, [technique, pass, unit]: [usize; 3]) -> Option<Stage> {
    let (stages, _) = draft.stages([technique, pass])?;
    stages.into_iter().nth(unit)
}

/// Makes the texture unit at `address` read as `wanted`, as far as that can be done.
pub fn change_unit(draft: &mut Draft, address: [usize; 3], wanted: &Stage) -> Option<()> {
    if let Some(renamed) = with_texture_renamed(draft, address, wanted) {
        *draft = renamed;
    }
    let read = |draft: &Draft| stage_at(draft, address).as_ref().map(stage_attributes);
    for topic in UNIT {
        let stage = stage_at(draft, address)?;
        let in_ogre = Wording { old: ogre_attributes(&stage), new: ogre_attributes(wanted) };
        let in_gl = Wording { old: stage_attributes(&stage), new: stage_attributes(wanted) };
        change_topic(draft, &address, topic, &[in_ogre, in_gl], read);
    }
    Some(())
}

/// Tries ever larger changes, and keeps the first after which the block reads as the last wording's new lines.
fn change_topic(
    draft: &mut Draft,
    address: &[usize],
    topic: Topic,
    wordings: &[Wording],
    read: impl Fn(&Draft) -> Option<Vec<String>>,
) {
    let wanted = &wordings[wordings.len() - 1].new;
    let is_right = |draft: &Draft| {
        read(draft).is_some_and(|lines| topic.iter().all(|setting| setting.among(&lines) == setting.among(wanted)))
    };
    if is_right(draft) {
        return;
    }
    for wording in wordings {
        for (rewrites_all, resets) in [(false, false), (false, true), (true, false), (true, true)] {
            let mut attempt = draft.clone();
            if rewrite(&mut attempt, address, topic, wording, rewrites_all, resets).is_some() && is_right(&attempt) {
                *draft = attempt;
                return;
            }
        }
    }
}

/// Writes the settings of `topic` that have changed, or all of them. With `resets`, each begins with its reset.
fn rewrite(
    draft: &mut Draft,
    address: &[usize],
    topic: Topic,
    wording: &Wording,
    rewrites_all: bool,
    resets: bool,
) -> Option<()> {
    for setting in topic {
        let mut lines = setting.among(&wording.new);
        if !rewrites_all && lines == setting.among(&wording.old) {
            continue;
        }
        if resets && !setting.reset.is_empty() {
            lines.insert(0, setting.reset.to_owned());
        }
        draft.set_attributes(address, setting.keywords, &lines)?;
    }
    Some(())
}

/// A stage's attributes, with its combiner in Ogre's words if they can say it, so that Ogre still reads the script.
fn ogre_attributes(stage: &Stage) -> Vec<String> {
    let mut lines = stage_attributes(stage);
    if let Operation::Combine(combiner) = &stage.env.operation
        && let Some(rgb) = ogre_ops::print(&combiner.rgb, stage.env.constant, false)
        && let Some(alpha) = ogre_ops::print(&combiner.alpha, stage.env.constant, true)
    {
        let replaced = ["gl_combine_", "gl_rgb_scale", "gl_alpha_scale", "gl_env_colour"];
        lines.retain(|line| !replaced.iter().any(|keyword| line.starts_with(keyword)));
        lines.push(rgb);
        if combiner.alpha != Combine::ALPHA {
            lines.push(alpha);
        }
    }
    lines
}

/// The draft with the unit's image changed where its name is written, be that in an alias or a variable, provided
/// that no other unit changes with it.
fn with_texture_renamed<'a>(draft: &Draft<'a>, address: [usize; 3], wanted: &Stage) -> Option<Draft<'a>> {
    fn only_file(stage: &Stage) -> Option<String> {
        let [file] = &stage.lookup()?.texture.files[..] else { return None };
        Some(file.clone())
    }
    let old = only_file(&stage_at(draft, address)?)?;
    let new = only_file(wanted).filter(|new| *new != old)?;
    let uses = |definition: &Definition| definition.textures.iter().filter(|texture| texture.name == old).count();
    let sources = draft.definition.textures.iter().filter(|texture| texture.name == old).map(|texture| &texture.place);
    let in_the_unit = draft.attributes(&address, &["texture"]).into_iter().filter_map(|line| line.values.first());
    let places: Vec<&Place> = sources.chain(in_the_unit.map(|word| &word.place)).collect();
    for place in places.into_iter().filter(|place| draft.owns(place)) {
        let mut attempt = draft.clone();
        attempt.replace(place.bytes.start as usize..place.bytes.end as usize, &quoted(&new))?;
        let is_renamed = stage_at(&attempt, address).and_then(|stage| only_file(&stage)).as_ref() == Some(&new);
        if is_renamed && uses(&attempt.definition) + 1 == uses(&draft.definition) {
            return Some(attempt);
        }
    }
    None
}
