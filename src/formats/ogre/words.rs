//! These tables hold the vocabulary of scripts. The reader and the printer share them.

use crate::model::material::{
    BlendChannel, Compare, Cull, EnvMap, Equation, Factor, FogMode, Format, Kind, MagFilter, MinFilter, PolygonMode,
    Register, Shading, Source, WaveShape, WaveTarget, Wrap,
};

/// A table pairs words with their meanings. Where several mean the same, the first is printed.
pub type Table<T> = &'static [(&'static str, T)];

/// The word for `value`, if Ogre has one.
pub fn word_for<T: PartialEq>(table: Table<T>, value: &T) -> Option<&'static str> {
    table.iter().find(|(_, meaning)| meaning == value).map(|&(word, _)| word)
}

pub const BOOLEANS: Table<bool> =
    &[("on", true), ("off", false), ("true", true), ("false", false), ("yes", true), ("no", false)];

pub const COMPARES: Table<Compare> = &[
    ("always_fail", Compare::Never),
    ("always_pass", Compare::Always),
    ("less", Compare::Less),
    ("less_equal", Compare::LessEqual),
    ("equal", Compare::Equal),
    ("not_equal", Compare::NotEqual),
    ("greater_equal", Compare::GreaterEqual),
    ("greater", Compare::Greater),
];

pub const FACTORS: Table<Factor> = &[
    ("one", Factor::One),
    ("zero", Factor::Zero),
    ("dest_colour", Factor::DstColour),
    ("src_colour", Factor::SrcColour),
    ("one_minus_dest_colour", Factor::OneMinusDstColour),
    ("one_minus_src_colour", Factor::OneMinusSrcColour),
    ("dest_alpha", Factor::DstAlpha),
    ("src_alpha", Factor::SrcAlpha),
    ("one_minus_dest_alpha", Factor::OneMinusDstAlpha),
    ("one_minus_src_alpha", Factor::OneMinusSrcAlpha),
];

pub const BLENDS: Table<BlendChannel> = &[
    ("add", BlendChannel::ADD),
    ("modulate", BlendChannel::MULTIPLY),
    ("colour_blend", BlendChannel::sum(Factor::SrcColour, Factor::OneMinusSrcColour)),
    ("alpha_blend", BlendChannel::OVER),
    ("replace", BlendChannel::REPLACE),
];

pub const EQUATIONS: Table<Equation> = &[
    ("add", Equation::Add),
    ("subtract", Equation::Subtract),
    ("reverse_subtract", Equation::ReverseSubtract),
    ("min", Equation::Min),
    ("max", Equation::Max),
];

pub const CULLS: Table<Option<Cull>> =
    &[("clockwise", Some(Cull::Back)), ("anticlockwise", Some(Cull::Front)), ("none", None)];

pub const SHADINGS: Table<Shading> =
    &[("flat", Shading::Flat), ("gouraud", Shading::Smooth), ("phong", Shading::Smooth)];

pub const POLYGON_MODES: Table<PolygonMode> =
    &[("solid", PolygonMode::Fill), ("wireframe", PolygonMode::Line), ("points", PolygonMode::Point)];

pub const FOG_MODES: Table<Option<FogMode>> =
    &[("none", None), ("linear", Some(FogMode::Linear)), ("exp", Some(FogMode::Exp)), ("exp2", Some(FogMode::Exp2))];

pub const SORTINGS: Table<Option<bool>> = &[
    ("on", None),
    ("off", Some(false)),
    ("force", Some(true)),
    ("true", None),
    ("false", Some(false)),
    ("yes", None),
    ("no", Some(false)),
];

pub const KINDS: Table<Kind> =
    &[("1d", Kind::D1), ("2d", Kind::D2), ("3d", Kind::D3), ("cubic", Kind::Cube), ("2darray", Kind::Array)];

/// The pixel formats that drop channels. Any other `PF_` word keeps the file's.
pub const PIXEL_FORMATS: Table<Format> = &[
    ("PF_A8", Format::Alpha),
    ("PF_BYTE_A", Format::Alpha),
    ("PF_L8", Format::Luminance),
    ("PF_L16", Format::Luminance),
    ("PF_BYTE_L", Format::Luminance),
    ("PF_SHORT_L", Format::Luminance),
    ("PF_FLOAT16_R", Format::Luminance),
    ("PF_FLOAT32_R", Format::Luminance),
    ("PF_BYTE_LA", Format::LuminanceAlpha),
    ("PF_FLOAT16_GR", Format::LuminanceAlpha),
    ("PF_FLOAT32_GR", Format::LuminanceAlpha),
    ("PF_FLOAT16_RGB", Format::Rgb),
    ("PF_FLOAT32_RGB", Format::Rgb),
    ("PF_SHORT_RGB", Format::Rgb),
    ("PF_R8G8B8", Format::Rgb),
    ("PF_B8G8R8", Format::Rgb),
    ("PF_X8R8G8B8", Format::Rgb),
    ("PF_X8B8G8R8", Format::Rgb),
    ("PF_R5G6B5", Format::Rgb),
    ("PF_B5G6R5", Format::Rgb),
    ("PF_BYTE_RGB", Format::Rgb),
    ("PF_BYTE_BGR", Format::Rgb),
];

pub const WRAPS: Table<Wrap> =
    &[("wrap", Wrap::Repeat), ("clamp", Wrap::Edge), ("mirror", Wrap::Mirror), ("border", Wrap::Border)];

pub const FILTERINGS: Table<(MinFilter, MagFilter)> = &[
    ("none", (MinFilter::Nearest, MagFilter::Nearest)),
    ("bilinear", (MinFilter::LinearMipNearest, MagFilter::Linear)),
    ("trilinear", (MinFilter::LinearMipLinear, MagFilter::Linear)),
    ("anisotropic", (MinFilter::LinearMipLinear, MagFilter::Linear)),
];

pub const FILTERS: Table<Option<MagFilter>> = &[
    ("none", None),
    ("point", Some(MagFilter::Nearest)),
    ("linear", Some(MagFilter::Linear)),
    ("anisotropic", Some(MagFilter::Linear)),
];

pub const ENV_MAPS: Table<Option<EnvMap>> = &[
    ("off", None),
    ("spherical", Some(EnvMap::Spherical)),
    ("planar", Some(EnvMap::Spherical)),
    ("cubic_reflection", Some(EnvMap::CubicReflection)),
    ("cubic_normal", Some(EnvMap::CubicNormal)),
];

pub const WAVE_TARGETS: Table<WaveTarget> = &[
    ("scroll_x", WaveTarget::ScrollX),
    ("scroll_y", WaveTarget::ScrollY),
    ("scale_x", WaveTarget::ScaleX),
    ("scale_y", WaveTarget::ScaleY),
    ("rotate", WaveTarget::Rotate),
];

pub const WAVE_SHAPES: Table<WaveShape> = &[
    ("sine", WaveShape::Sine),
    ("triangle", WaveShape::Triangle),
    ("square", WaveShape::Square),
    ("sawtooth", WaveShape::Sawtooth),
    ("inverse_sawtooth", WaveShape::InverseSawtooth),
];

pub const REGISTERS: Table<Register> = &[("previous", Register::Previous), ("spare", Register::Spare)];

/// The word for a combiner's source. It is GL's name, except for the spare result, which GL lacks.
pub fn source_word(source: Source) -> &'static str {
    source.gl().map_or("spare", |name| name.text)
}

/// `cubic_texture` lists front, back, left, right, up, down. These are their places in GL's order.
pub const CUBE_ORDER: [usize; 6] = [4, 5, 1, 0, 2, 3];

/// The most values that Ogre allows an attribute, if it counts them.
pub fn most_values(attribute: &str) -> Option<usize> {
    Some(match attribute {
        "scheme"
        | "lod_index"
        | "lighting"
        | "shading"
        | "scene_blend_op"
        | "depth_check"
        | "depth_write"
        | "depth_func"
        | "iteration_depth_bias"
        | "alpha_to_coverage"
        | "transparent_sorting"
        | "cull_hardware"
        | "polygon_mode"
        | "max_lights"
        | "start_light"
        | "light_mask"
        | "line_width"
        | "point_size"
        | "point_sprites"
        | "compare_test"
        | "comp_func"
        | "compare_func"
        | "max_anisotropy"
        | "mipmap_bias"
        | "sampler_ref"
        | "texture_alias"
        | "tex_coord_set"
        | "colour_op"
        | "env_map"
        | "rotate"
        | "rotate_anim" => 1,
        "set_texture_alias"
        | "scene_blend"
        | "separate_scene_blend_op"
        | "depth_bias"
        | "alpha_rejection"
        | "colour_op_multipass_fallback"
        | "scroll"
        | "scroll_anim"
        | "scale" => 2,
        "filtering" => 3,
        "ambient"
        | "diffuse"
        | "emissive"
        | "separate_scene_blend"
        | "colour_write"
        | "point_size_attenuation"
        | "content_type" => 4,
        "specular" | "texture" => 5,
        "alpha_op_ex" | "wave_xform" => 6,
        "cubic_texture" => 7,
        "fog_override" => 8,
        "colour_op_ex" => 10,
        _ => return None,
    })
}

/// A vocabulary lists what one type of block may hold. Blanks part the words of each list.
pub struct Vocabulary {
    /// The word that opens it.
    pub block: &'static str,
    /// The attributes that are read.
    pub attributes: &'static str,
    /// The attributes and blocks that only the engine cares about.
    pub engine: &'static str,
    /// The blocks within it.
    pub blocks: &'static str,
}

impl Vocabulary {
    pub fn words(&self) -> impl Iterator<Item = &'static str> {
        [self.attributes, self.engine, self.blocks].into_iter().flat_map(str::split_whitespace)
    }

    pub fn has_word(&self, key: &str) -> bool {
        self.words().any(|word| word == key)
    }

    pub fn has_block(&self, key: &str) -> bool {
        self.blocks.split_whitespace().any(|word| word == key)
    }

    pub fn is_for_engine(&self, key: &str) -> bool {
        self.engine.split_whitespace().any(|word| word == key)
    }
}

pub const TOP: Vocabulary = Vocabulary {
    block: "the top level",
    attributes: "import set",
    engine: "vertex_program fragment_program geometry_program tessellation_hull_program tessellation_domain_program \
             compute_program mesh_program task_program shared_params compositor particle_system font overlay \
             overlay_element",
    blocks: "material sampler",
};

pub const MATERIAL: Vocabulary = Vocabulary {
    block: "material",
    attributes: "set_texture_alias",
    engine: "lod_values lod_distances lod_strategy receive_shadows transparency_casts_shadows",
    blocks: "technique",
};

pub const TECHNIQUE: Vocabulary = Vocabulary {
    block: "technique",
    attributes: "scheme lod_index",
    engine: "shadow_caster_material shadow_receiver_material gpu_vendor_rule gpu_device_rule",
    blocks: "pass",
};

pub const PASS: Vocabulary = Vocabulary {
    block: "pass",
    attributes: "ambient diffuse specular emissive lighting shading scene_blend separate_scene_blend scene_blend_op \
                 separate_scene_blend_op depth_check depth_write depth_func depth_bias iteration iteration_depth_bias \
                 alpha_rejection alpha_to_coverage transparent_sorting cull_hardware polygon_mode fog_override \
                 colour_write max_lights start_light light_mask line_width point_size point_sprites \
                 point_size_attenuation gl_colour gl_units gl_blend_func gl_blend_colour",
    engine: "light_scissor light_clip_planes illumination_stage cull_software polygon_mode_overrideable \
             normalise_normals point_size_min point_size_max shadow_caster_vertex_program_ref \
             shadow_caster_fragment_program_ref shadow_receiver_vertex_program_ref \
             shadow_receiver_fragment_program_ref",
    blocks: "texture_unit rtshader_system vertex_program_ref fragment_program_ref geometry_program_ref \
             tessellation_hull_program_ref tessellation_domain_program_ref compute_program_ref mesh_program_ref \
             task_program_ref vertex_program fragment_program geometry_program tessellation_hull_program \
             tessellation_domain_program compute_program mesh_program task_program",
};

pub const SAMPLER: Vocabulary = Vocabulary {
    block: "sampler",
    attributes: "tex_address_mode tex_border_colour filtering max_anisotropy mipmap_bias compare_test comp_func \
                 compare_func gl_wrap",
    engine: "",
    blocks: "",
};

pub const UNIT: Vocabulary = Vocabulary {
    block: "texture_unit",
    attributes: "texture anim_texture cubic_texture texture_alias content_type tex_coord_set sampler_ref colour_op \
                 colour_op_ex colour_op_multipass_fallback alpha_op_ex env_map scroll scroll_anim rotate rotate_anim \
                 scale wave_xform transform tex_address_mode tex_border_colour filtering max_anisotropy mipmap_bias \
                 compare_test comp_func compare_func gl_wrap gl_stage gl_lookup gl_target gl_layers gl_format \
                 gl_texgen gl_env_mode gl_env_colour gl_combine_rgb gl_combine_alpha gl_rgb_scale gl_alpha_scale \
                 gl_output",
    engine: "binding_type unordered_access_mip",
    blocks: "rtshader_system texture_source",
};

pub const ALL: [&Vocabulary; 6] = [&UNIT, &PASS, &TECHNIQUE, &MATERIAL, &SAMPLER, &TOP];

/// Whether an attribute is one of ours, which Ogre does not read.
pub fn is_ours(key: &str) -> bool {
    key.starts_with("gl_")
}
