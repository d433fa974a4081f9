//! Folding is the reverse of splitting: a later pass that only blends its textures over the first becomes
//! stages of the first, so that the triangles are drawn once.

use glam::Vec3;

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

/// Folds as many passes of `material` into its first as can be folded, or returns `None` if there are none.
/// The stages keep their order.
pub fn folded(material: &Material) -> Option<Material> {
    let (first, later) = material.passes.split_first()?;
    if !leaves_its_result_on_screen(first) {
        return None;
    }
    let foldable: Vec<_> = later.iter().map_while(|pass| as_stages(pass, &first.raster)).collect();
    if foldable.is_empty() {
        return None;
    }
    let mut passes = vec![first.clone()];
    passes[0].stages.extend(foldable.concat());
    passes.extend_from_slice(&later[foldable.len()..]);
    Some(Material { name: material.name.clone(), passes })
}

/// Whether the framebuffer holds exactly the result of the last stage after `pass`.
fn leaves_its_result_on_screen(pass: &Pass) -> bool {
    let raster = &pass.raster;
    raster.nearest_wins()
        && raster.colour_mask == [true; 4]
        && !raster.alpha_to_coverage
        && raster.polygon_mode == PolygonMode::Fill
        && ends_with_its_stages(pass)
}

fn ends_with_its_stages(pass: &Pass) -> bool {
    pass.fog.is_none() && pass.alpha_test.is_none() && !pass.has_specular()
}

/// The stages that do what `pass` does to the result of a pass with the `first` state.
fn as_stages(pass: &Pass, first: &Raster) -> Option<Vec<Stage>> {
    let writes_nothing = pass.raster.colour_mask == [false; 4] && !pass.raster.depth.write;
    if writes_nothing {
        return Some(all_stages_doing(pass, Combiner::copy(Source::Previous)));
    }
    if !hits_the_same_fragments(&pass.raster, first) || !is_product_of_its_textures(pass) {
        return None;
    }
    let combiner = as_combiner(pass.raster.blend)?;
    // Several textures can join the result one at a time only if the blend is a product too.
    let is_product = combiner == Combiner::both(Function::Modulate, Source::Previous, Source::Texture);
    if pass.stages.len() > 1 && !is_product {
        return None;
    }
    Some(all_stages_doing(pass, combiner))
}

fn all_stages_doing(pass: &Pass, combiner: Combiner) -> Vec<Stage> {
    pass.stages.iter().map(|stage| Stage { env: combiner.into(), fallback: None, ..stage.clone() }).collect()
}

/// Whether a pass with the `later` state draws exactly the fragments that the `first` has left.
fn hits_the_same_fragments(later: &Raster, first: &Raster) -> bool {
    let is_otherwise_equal = Raster { blend: first.blend, depth: first.depth, ..*later } == *first;
    later.depth.test
        && matches!(later.depth.compare, Compare::LessEqual | Compare::Equal)
        && later.depth.bias == first.depth.bias
        && later.depth.slope_bias == first.depth.slope_bias
        && is_otherwise_equal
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

/// Whether the fragments of `pass` are its texels multiplied together, with nothing else in them.
fn is_product_of_its_textures(pass: &Pass) -> bool {
    let Some((first, later)) = pass.stages.split_first() else { return false };
    let is_plain = |stage: &Stage| stage.is_defined() && stage.env.output == Register::Previous;
    ends_with_its_stages(pass)
        && pass.stages.iter().all(is_plain)
        && yields_its_texel(first, pass)
        && later.iter().all(|stage| multiplies_colour(stage) && multiplies_alpha(stage))
}

/// Whether the `first` stage of `pass` copies its texel, or multiplies it by a primary colour that is known to be 1.
fn yields_its_texel(first: &Stage, pass: &Pass) -> bool {
    let colour_is_one = pass.lighting.is_none() && pass.colour.is_some_and(|colour| colour.truncate() == Vec3::ONE);
    let alpha_is_one = match pass.lighting {
        Some(lighting) => lighting.track.is_none() && lighting.diffuse.w == 1.0,
        None => pass.colour.is_some_and(|colour| colour.w == 1.0),
    };
    let Combiner { rgb, alpha } = first.combiner();
    let copy = Combiner::copy(Source::Texture);
    (rgb == copy.rgb || (colour_is_one && multiplies_colour(first)))
        && (alpha == copy.alpha || (alpha_is_one && multiplies_alpha(first)))
}

fn multiplies_colour(stage: &Stage) -> bool {
    is_product(stage.combiner().rgb, Source::Previous.rgb(), Source::Texture.rgb())
}

fn multiplies_alpha(stage: &Stage) -> bool {
    let alpha = stage.combiner().alpha;
    // A format without alpha has an alpha of 1, so passing alpha on is the same as multiplying.
    let multiplies_by_one = !stage.format().has_alpha() && alpha == Combine::replace(Source::Previous.alpha());
    multiplies_by_one || is_product(alpha, Source::Previous.alpha(), Source::Texture.alpha())
}

fn is_product(half: Combine, a: Arg, b: Arg) -> bool {
    half == Combine::new(Function::Modulate, &[a, b]) || half == Combine::new(Function::Modulate, &[b, a])
}
