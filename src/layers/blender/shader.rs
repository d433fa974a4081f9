//! Writes the shaders that blend photos. The arithmetic is in `shaders/layers.glsl`, which gets its definitions here.

use crate::base::driver::Dialect;
use crate::base::keyword::Keyword;
use crate::layers::{Depth, Mode, Weight};
use crate::render::gl::compositor::BLOCK_FLOATS;

/// The most layers in one pass. Each takes two floats of the uniform block.
pub const MOST_LAYERS: usize = BLOCK_FLOATS / 2;

/// A pass that does not write the picture has two outputs: the colour so far, and the sum of the alphas.
pub const FLOAT_OUTPUTS: usize = 2;

/// It passes on the corners of the compositor's triangle.
const VERTEX: &str =
    "layout(location = 0) in vec2 corner;\nvoid main() {\n    gl_Position = vec4(corner, 0.0, 1.0);\n}\n";

/// What sets one pass's shader apart from the others of the same stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    /// The number of samplers for photos, or `None` if they are in an array texture.
    pub samplers: Option<usize>,
    /// Whether it starts from a clear canvas, rather than from the result so far.
    pub is_first: bool,
    /// Whether it writes the finished picture, rather than floats.
    pub writes_picture: bool,
}

/// The values of the shader's `Weights` block.
pub fn uniform_block(weights: &[Weight]) -> [f32; BLOCK_FLOATS] {
    let mut block = [0.0; BLOCK_FLOATS];
    for (layer, weight) in weights.iter().enumerate() {
        block[2 * layer] = weight.opacity;
        block[2 * layer + 1] = f32::from(weight.mode as u8);
    }
    block
}

/// The vertex shader and the fragment shader. They can blend in `modes` only.
pub fn write(variant: Variant, modes: &[Mode], depth: Depth, dialect: Dialect) -> [String; 2] {
    let version = if dialect.is_es {
        "#version 300 es\nprecision highp float;\nprecision highp int;\n"
    } else {
        "#version 330 core\n"
    };
    let mut fragment = version.to_owned();
    for &mode in Mode::ALL {
        fragment += &format!("const int {mode:?} = {};\n", mode as u8);
    }
    let is_used: String = modes.iter().map(|mode| format!(" || mode == {mode:?}")).collect();
    fragment += &format!("#define USES(mode) (false{is_used})\n");
    fragment += &format!("#define IS_FIRST {}\n", u8::from(variant.is_first));
    fragment += &format!("#define IS_LAST {}\n", u8::from(variant.writes_picture));
    fragment += &photo_definitions(variant.samplers, depth);
    fragment += include_str!("../../../shaders/layers.glsl");
    [format!("{version}{VERTEX}"), fragment]
}

/// Declares the photos' samplers, and the macros that read them.
fn photo_definitions(samplers: Option<usize>, depth: Depth) -> String {
    // Photos of 16 bits are integer textures, since GLES need not have normalised ones of that depth.
    let prefix = if depth == Depth::Sixteen { "u" } else { "" };
    let full = if depth == Depth::Sixteen { "65535.0" } else { "1.0" };
    let declaration = match samplers {
        Some(count) => format!("sampler2D photos[{count}]"),
        None => "sampler2DArray photos".to_owned(),
    };
    let first_photo = if samplers.is_some() { "photos[0]" } else { "photos" };
    let lay_all = match samplers {
        // GLSL 3.30 indexes an array of samplers by constants only, so the loop is written out.
        Some(count) => {
            (0..count).map(|layer| format!("lay({layer}, vec4(texelFetch(photos[{layer}], at, 0)) / FULL); ")).collect()
        }
        None => String::from(
            "for (int layer = 0; layer < count; layer++) \
             lay(layer, vec4(texelFetch(photos, ivec3(at, layer), 0)) / FULL);",
        ),
    };
    format!(
        "uniform highp {prefix}{declaration};\n\
         #define FULL {full}\n\
         #define FIRST_PHOTO {first_photo}\n\
         #define LAY_ALL {lay_all}\n"
    )
}
