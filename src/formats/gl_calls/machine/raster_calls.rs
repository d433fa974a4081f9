//! The calls that decide how triangles become fragments, and how fragments reach the framebuffer.

use super::call::{Call, Outcome};
use crate::base::names::{Choice, gl};
use crate::model::material::{BlendChannel, Cull, Factor, Raster};

/// Applies `call` if it is one of these, and tells whether it was.
pub fn apply(raster: &mut Raster, call: &Call) -> Outcome<bool> {
    match call.function() {
        // Colour takes the first arguments and alpha the last. They differ only in the `Separate` functions.
        "blendfunc" | "blendfuncseparate" => {
            let rgb = with_factors(raster.blend.rgb, call, 0)?;
            let alpha = with_factors(raster.blend.alpha, call, call.argument_count().saturating_sub(2))?;
            raster.blend.rgb = rgb;
            raster.blend.alpha = alpha;
        }
        "blendequation" | "blendequationseparate" => {
            let rgb = call.choice(0)?;
            let alpha = call.choice(call.argument_count().saturating_sub(1))?;
            raster.blend.rgb.equation = rgb;
            raster.blend.alpha.equation = alpha;
        }
        "blendcolor" => raster.blend.constant = call.colour(0)?,
        "depthfunc" => raster.depth.compare = call.choice(0)?,
        "depthmask" => raster.depth.write = call.number(0)? != 0.0,
        "polygonoffset" => {
            // An offset leads away from the camera, and a bias towards it. Subtracting from 0 avoids a negative zero.
            let [factor, units] = call.numbers(0)?;
            raster.depth.slope_bias = 0.0 - factor;
            raster.depth.bias = 0.0 - units;
        }
        "cullface" => raster.cull = Some(call.choice::<Cull>(0)?),
        "colormask" => raster.colour_mask = call.numbers(0)?.map(|flag| flag != 0.0),
        "polygonmode" => raster.polygon_mode = call.choice(1)?,
        "linewidth" => raster.line_width = positive_size(call)?,
        "pointsize" => raster.point_size = positive_size(call)?,
        _ => return Ok(false),
    }
    Ok(true)
}

/// `channel` with the two blend factors that begin at the argument `first`.
fn with_factors(channel: BlendChannel, call: &Call, first: usize) -> Outcome<BlendChannel> {
    let src = call.choice(first)?;
    let dst = call.among(first + 1, Factor::FOR_DESTINATION, Factor::gl)?;
    Ok(BlendChannel { src, dst, ..channel })
}

fn positive_size(call: &Call) -> Outcome<f32> {
    let size = call.number(0)?;
    if size <= 0.0 {
        return Err(call.refused(gl::INVALID_VALUE, "it must be above 0"));
    }
    Ok(size)
}
