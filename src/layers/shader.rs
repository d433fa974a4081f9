//! The shaders that blend photos.

use crate::base::driver::Dialect;
use crate::base::keyword::Keyword;
use crate::layers::{Depth, Mode};

/// The most layers in one pass: all that the smallest uniform block can describe.
pub const MOST: usize = 2048;

/// One pass over some layers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Run {
    /// The number of samplers; `None` for an array texture.
    pub samplers: Option<usize>,
    pub is_first: bool,
    pub is_last: bool,
}

/// The vertex and the fragment shader. The former passes on the corners of one triangle that covers the picture.
pub fn write(run: Run, modes: &[Mode], depth: Depth, dialect: Dialect) -> [String; 2] {
    let version = if dialect.is_es {
        "#version 300 es\nprecision highp float;\nprecision highp int;\n"
    } else {
        "#version 330 core\n"
    };
    let vertex = "layout(location = 0) in vec2 corner;\nvoid main() {\n    gl_Position = vec4(corner, 0.0, 1.0);\n}\n";
    // Photos of 16 bits are integer textures, since GLES need not have normalised ones of that depth.
    let (prefix, full) = match depth {
        Depth::Eight => ("", "1.0"),
        Depth::Sixteen => ("u", "65535.0"),
    };
    let constants: String = Mode::ALL.iter().map(|&mode| format!("const int {mode:?} = {};\n", mode as u8)).collect();
    let uses: String = modes.iter().map(|mode| format!(" || mode == {mode:?}")).collect();
    let (photos, first, lay_all) = match run.samplers {
        // GLSL 3.30 indexes an array of samplers by constants only.
        Some(count) => {
            let calls =
                (0..count).map(|layer| format!("lay({layer}, vec4(texelFetch(photos[{layer}], at, 0)) / FULL); "));
            (format!("sampler2D photos[{count}]"), "photos[0]", calls.collect())
        }
        None => {
            let calls = "for (int layer = 0; layer < count; layer++) lay(layer, vec4(texelFetch(photos, ivec3(at, layer), 0)) / FULL);";
            ("sampler2DArray photos".into(), "photos", calls.to_owned())
        }
    };
    let [is_first, is_last] = [run.is_first, run.is_last].map(u8::from);
    let fragment = format!(
        "{version}{constants}#define USES(mode) (false{uses})\n#define IS_FIRST {is_first}\n#define IS_LAST {is_last}\n\
         uniform highp {prefix}{photos};\n#define FULL {full}\n#define FIRST_PHOTO {first}\n#define LAY_ALL {lay_all}\n{}",
        include_str!("../../shaders/layers.glsl")
    );
    [format!("{version}{vertex}"), fragment]
}
