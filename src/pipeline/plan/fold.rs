//! The reverse of splitting: a later pass that only blends its textures over the first becomes
//! stages of the first, so that the triangles are drawn once.

use glam::Vec4;

use crate::model::material::{
    Arg, Blend, BlendChannel, Combine, Combiner, Compare, Function, Material, Pass, PolygonMode, Raster, Register,
    Source, Stage,
};

/// Only passes with these common blends are folded.
const FOLDED_BLENDS: [BlendChannel; 7] = [
    BlendChannel::KEEP,
    BlendChannel::MULTIPLY,
    BlendChannel::MULTIPLY_BY_SRC,
    BlendChannel::MULTIPLY_TWICE,
    BlendChannel::ADD,
    BlendChannel::REVERSE_SUBTRACT,
    BlendChannel::OVER,
];

/// `material` with as many passes as can be folded into its first, if there is one such. Its stages
/// keep their order.
pub fn folded(material: &Material) -> Option<Material> {
    let (first, later) = material.passes.split_first()?;
    // The framebuffer must hold exactly what the last stage has left.
    let raster = first.raster;
    let is_solid = raster.nearest_wins() && raster.colour_mask == [true; 4] && !raster.alpha_to_coverage;
    if !is_solid || raster.polygon_mode != PolygonMode::Fill || !ends_with_its_stages(first) {
        return None;
    }
    let more: Vec<_> = later.iter().map_while(|pass| as_stages(pass, &raster)).collect();
    let whole = Pass { stages: [first.stages.clone(), more.concat()].concat(), ..first.clone() };
    let passes = [whole].into_iter().chain(later[more.len()..].iter().cloned());
    (!more.is_empty()).then(|| Material { name: material.name.clone(), passes: passes.collect() })
}

fn ends_with_its_stages(pass: &Pass) -> bool {
    pass.fog.is_none() && pass.alpha_test.is_none() && !pass.has_specular()
}

/// The stages that do what `pass` does to the result of a pass with the `first` state.
fn as_stages(pass: &Pass, first: &Raster) -> Option<Vec<Stage>> {
    let Raster { blend, depth, colour_mask, .. } = pass.raster;
    let with = |combiner: Combiner| {
        pass.stages.iter().map(|stage| Stage { env: combiner.into(), fallback: None, ..stage.clone() }).collect()
    };
    if colour_mask == [false; 4] && !depth.write {
        return Some(with(Combiner::copy(Source::Previous)));
    }
    let hits_the_same_fragments = depth.test
        && matches!(depth.compare, Compare::LessEqual | Compare::Equal)
        && (depth.bias, depth.slope_bias) == (first.depth.bias, first.depth.slope_bias)
        && Raster { blend: first.blend, depth: first.depth, ..pass.raster } == *first;
    let combiner = as_combiner(blend)?;
    // Only a product can be taken one factor at a time.
    let is_separable =
        pass.stages.len() == 1 || combiner == Combiner::both(Function::Modulate, Source::Previous, Source::Texture);
    (hits_the_same_fragments && is_separable && is_product_of_its_textures(pass)).then(|| with(combiner))
}

/// The combiner that does `blend`, with the texel as the fragment.
fn as_combiner(blend: Blend) -> Option<Combiner> {
    if !FOLDED_BLENDS.contains(&blend.rgb) || !FOLDED_BLENDS.contains(&blend.alpha) {
        return None;
    }
    let alpha = Source::Texture.alpha();
    Some(Combiner {
        rgb: blend.rgb.as_combine(false, Source::Texture.rgb(), alpha)?,
        alpha: blend.alpha.as_combine(true, alpha, alpha)?,
    })
}

fn is_product_of_its_textures(pass: &Pass) -> bool {
    // What is known of the primary colour.
    let primary = match pass.lighting {
        Some(lit) if lit.track.is_none() => Vec4::NAN.with_w(lit.diffuse.w),
        Some(_) => Vec4::NAN,
        None => pass.colour.unwrap_or(Vec4::NAN),
    };
    let is_factor = |(index, stage): (usize, &Stage)| {
        let multiplies = |half: Combine, part: fn(Source) -> Arg, starts_at_one: bool, is_texel_one: bool| {
            let (below, texel) = (part(Source::Previous), part(Source::Texture));
            let is_product =
                [[below, texel], [texel, below]].iter().any(|args| half == Combine::new(Function::Modulate, args))
                    || is_texel_one && half == Combine::replace(below);
            (is_product && (index > 0 || starts_at_one)) || (index == 0 && half == Combine::replace(texel))
        };
        let Combiner { rgb, alpha } = stage.combiner();
        stage.is_defined()
            && stage.env.output == Register::Previous
            && multiplies(rgb, Source::rgb, primary.truncate() == glam::Vec3::ONE, false)
            && multiplies(alpha, Source::alpha, primary.w == 1.0, !stage.format().has_alpha())
    };
    !pass.stages.is_empty() && ends_with_its_stages(pass) && pass.stages.iter().enumerate().all(is_factor)
}
