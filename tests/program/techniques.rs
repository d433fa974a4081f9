//! Holds each lesson's claim about its technique against a closed form or against another way to get there.

use image::{RgbImage, imageops};

use crate::support::{Folder, assert_colour, difference};

const SIDE: u32 = 120;

/// The square of this `side` around `[x, y, z]`, seen squarely from `distance`.
fn seen(lesson: &str, [x, y, z]: [f32; 3], side: f32, distance: f32) -> RgbImage {
    let fov = 2.0 * (side / 2.0 / distance).atan().to_degrees();
    let wide =
        Folder::new().render(&format!("{lesson} --size 160x{SIDE} --camera {x},{y},{},0,0 --fov {fov}", z + distance));
    imageops::crop_imm(&wide, 20, 0, SIDE, SIDE).to_image()
}

/// A square of the board at z = 0.
fn panel(lesson: &str, [x, y]: [f32; 2], side: f32) -> RgbImage {
    seen(lesson, [x, y, 0.0], side, 1.0)
}

/// `formula` of the pictures' values, in 0..1.
fn combined<const N: usize>(pictures: [&RgbImage; N], formula: impl Fn([f32; N]) -> f32) -> RgbImage {
    let value = |index: usize| formula(pictures.map(|picture| f32::from(picture.as_raw()[index]) / 255.0));
    let bytes = (0..pictures[0].len()).map(|index| (value(index) * 255.0).round() as u8);
    RgbImage::from_raw(SIDE, SIDE, bytes.collect()).unwrap()
}

fn mean_difference(a: &RgbImage, b: &RgbImage) -> f64 {
    a.iter().zip(b.iter()).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / a.len() as f64
}

/// The numbers in the row of a lesson's table that begins with `row`.
fn numbers(table: &str, row: &str) -> Vec<f32> {
    let value = table.lines().find(|line| line.starts_with(row)).unwrap().split_once(": ").unwrap().1;
    value.split([' ', ',', ';']).filter_map(|word| word.parse().ok()).collect()
}

fn figures(lesson: &str) -> String {
    Folder::new().ok(&format!("explain {lesson} --figures"))
}

/// The last stage under the middle of the picture.
fn probed(lesson: &str) -> serde_json::Value {
    let json = Folder::new().ok(&format!("explain {lesson} --pixel 640,360 --json --size 1281x721"));
    let found: serde_json::Value = serde_json::from_str(&json).unwrap();
    found["stages"].as_array().unwrap().last().unwrap().clone()
}

#[test]
fn multitexturing_multiplies_three_textures_however_the_vertices_are_sent() {
    let [base, light, detail, result] = [-1.6, -0.8, 0.8, 1.6].map(|x| panel("multitexturing", [x, 1.14], 0.6));
    assert!(difference(&combined([&base, &light, &detail], |[a, b, c]| a * b * c), &result, 0.999) <= 2);
    let [arrays, calls] = ["", "--set vertices=glMultiTexCoord2f"]
        .map(|how| format!("multitexturing --backend fixed --size 320x240 {how}"));
    assert!(difference(&Folder::new().render(&arrays), &Folder::new().render(&calls), 0.999) <= 1);
    let vertex_calls = |lesson: &str| numbers(&figures(lesson), "A frame")[2];
    assert_eq!(vertex_calls(&arrays), 0.0);
    assert!(vertex_calls(&calls) > 10_000.0);
}

#[test]
fn six_textures_take_three_passes_on_two_units_and_look_the_same() {
    assert_eq!(numbers(&figures("passes"), "Passes"), [3.0]);
    let [whole, split, single] = [-1.3, 0.0, 1.3].map(|x| panel("passes --backend fixed", [x, 1.96], 1.0));
    // Each of up to six passes rounds to 8 bits.
    assert!(difference(&whole, &split, 0.999) <= 3 && difference(&whole, &single, 0.999) <= 4);
    assert!(mean_difference(&panel("passes", [-1.55, 0.84], 0.5), &panel("passes", [0.35, 0.84], 0.5)) > 10.0);
}

#[test]
fn env_modes_follow_the_table_and_uploads_go_as_the_driver_has_them() {
    // The middle of the wheel is opaque white.
    let cell = |column: f32, row: f32| {
        panel("env-modes --set fragment=0.8,0.4,0.2,1 --backend fixed", [column * 0.58 - 1.22, 2.78 - row * 0.495], 0.3)
    };
    assert_colour(&cell(0.0, 0.0), (60, 60), [204.0, 102.0, 51.0], "REPLACE on ALPHA");
    assert_colour(&cell(4.0, 3.0), (60, 60), [25.5, 114.75, 255.0], "BLEND on RGB");
    // A compatibility context is handed the bytes; for a core context, we spread them over RGBA.
    let folder = Folder::new();
    let mut pictures = Vec::new();
    for source in ["RGBA", "BGRA", "RGB", "BGR", "RED", "GREEN", "BLUE", "ALPHA", "LUMINANCE", "LUMINANCE_ALPHA"] {
        let [driver, own] = ["compat", "core"].map(|context| {
            folder.render(&format!("env-modes --set source={source} --context {context} --size 320x240"))
        });
        assert!(difference(&driver, &own, 1.0) <= 2 && !pictures.contains(&driver), "{source}");
        pictures.push(driver);
    }
}

#[test]
fn the_combiner_and_the_graph_compute_what_the_board_says() {
    let lesson = "combiners --backend fixed --set function=subtract --set source0=previous --set source1=constant --set operand1=one_minus_src_alpha --set times=2";
    let [previous, result] = [-0.92, 1.5].map(|x| panel(lesson, [x, 2.68], 0.7));
    assert!(difference(&combined([&previous], |[p]| 2.0 * (p - 0.5)), &result, 0.999) <= 3);
    let parts = [0, 1, 2, 3, 4, 5]
        .map(|index| panel(lesson, [(index % 3) as f32 * 0.74 - 1.52, 1.66 - (index / 3) as f32 * 0.72], 0.52 * 0.9));
    let formula = |[global, detail, light, colour, gloss, irradiance]: [f32; 6]| {
        (global + detail - 0.5).min(1.0) * light + colour * gloss * irradiance
    };
    // The small pictures are filtered differently, which shows at edges.
    assert!(mean_difference(&combined(parts.each_ref(), formula), &panel(lesson, [1.22, 1.26], 1.32 * 0.9)) < 4.0);
}

#[test]
fn wrap_modes_tile_mirror_and_clamp() {
    let mode = |index: u32| {
        panel(
            "wrapping --set span=3 --set angle=0 --set border=0,0,1",
            [(index % 3) as f32 * 0.82 - 1.55, 2.42 - (index / 3) as f32 * 1.12],
            0.76,
        )
    };
    let tile = |picture: &RgbImage, column: u32| imageops::crop_imm(picture, 40 * column, 40, 40, 40).to_image();
    let [repeat, mirror, clamp, edge, border] = [0, 1, 2, 3, 4].map(mode);
    assert!(difference(&tile(&repeat, 1), &tile(&repeat, 2), 1.0) <= 2);
    assert!(difference(&imageops::flip_horizontal(&tile(&mirror, 1)), &tile(&mirror, 2), 1.0) <= 2);
    assert_colour(&border, (10, 55), [0.0, 0.0, 255.0], "the border");
    let halfway =
        std::array::from_fn(|channel| f32::from(edge[(10, 55)][channel]).midpoint(border[(10, 55)][channel].into()));
    assert_colour(&clamp, (10, 55), halfway, "GL_CLAMP");
}

#[test]
fn the_drawn_footprint_gives_the_level_that_gl_takes() {
    // From here, the marked point is in the middle of the picture.
    let lesson =
        format!("filtering --set mark=0.4 --set tinted=off --camera 0.26,1.8,2.5,0,{}", -0.25_f32.atan().to_degrees());
    let table = figures(&format!("{lesson} --size 1281x721"));
    let [longer, area] = ["Level by its longer", "Level by its area"].map(|row| numbers(&table, row)[0]);
    let level = probed(&lesson.replace("0.26,", "1.3,"))["mip_level"].as_f64().unwrap() as f32;
    // A footprint is 1 / sin(the angle to the surface) times as long as it is wide.
    assert!(
        (longer - level).abs() < 0.1 && (longer - area - 17_f32.sqrt().log2() / 2.0).abs() < 0.11,
        "{table}{level}"
    );
    assert_eq!(numbers(&table, "Memory"), [64.0, (64.0_f32 * 4.0 / 3.0).round()]);
}

#[test]
fn at_a_grazing_angle_all_three_filters_beat_trilinear() {
    let table = figures("anisotropy");
    let [trilinear, others @ ..] = ["trilinear", "anisotropic", "ripmap", "summed"].map(|row| numbers(&table, row)[0]);
    assert!(others.iter().all(|&error| error > 0.0 && error < 0.8 * trilinear), "{table}");
    let turned = figures("anisotropy --set diagonal=on");
    assert!(
        ["ripmap", "summed"].iter().all(|row| numbers(&turned, row)[0] > 1.5 * numbers(&turned, "anisotropic")[0]),
        "{turned}"
    );
    assert_eq!(numbers(&table, "ripmap")[1], 4.0 * 1024.0);
}

#[test]
fn a_summed_area_lookup_is_the_brute_force_mean() {
    let folder = Folder::new();
    let texel = |x: u32, y: u32| fastrand::Rng::with_seed(u64::from(x * 1000 + y)).u32(..).to_le_bytes();
    folder.texture("own/noise.png", SIDE, texel);
    folder.write("own/lesson.toml", "title = 'Sums'");
    folder.write("own/scene.toml", "textures = [{ name = 'sums', make = 'summed_area', from = 'noise.png' }]\nexhibits = [{ material = 'mean', at = [0, 2, 0] }]");
    folder.write(
        "own/lesson.material",
        crate::support::material("mean", "", &["texture sums;filtering none;gl_lookup summed_area.glsl 9 3"]),
    );
    let picture = panel(&folder.path("own").to_string_lossy(), [0.0, 2.0], 1.0);
    for x in (4..SIDE - 4).step_by(7) {
        for y in (1..SIDE - 1).step_by(5) {
            let mean = |channel: usize| {
                (0..27).map(|index| f32::from(texel(x - 4 + index % 9, y - 1 + index / 9)[channel])).sum::<f32>() / 27.0
            };
            assert_colour(&picture, (x, y), [0, 1, 2].map(mean), "the mean of 9x3 texels");
        }
    }
}

#[test]
fn a_matrix_moves_the_image_and_q_puts_it_in_perspective() {
    // In a second it scrolls by 0.3 of a tile, and the panel shows two tiles.
    let [before, after] = [0, 1].map(|time| panel(&format!("animation --time {}", 1 + time), [-1.455, 2.55], 0.9));
    let before = imageops::crop_imm(&before, 0, 0, 100, SIDE).to_image();
    let after = imageops::crop_imm(&after, 18, 0, 100, SIDE).to_image();
    assert!(difference(&before, &after, 0.999) <= 3);
    // A perspective picture of a square has its middle where the diagonals cross.
    let middle = |x: f32| probed(&format!("animation --camera {x},{},1,0,0", 0.82 + 0.9 / 1.35))["coordinates"].clone();
    let is_middle = |at: &serde_json::Value| (0..2).all(|axis| (at[axis].as_f64().unwrap() - 0.5).abs() < 0.005);
    assert!(is_middle(&middle(0.485)) && !is_middle(&middle(-0.485)));
    let flame = |time: f32| panel(&format!("animation --time {time}"), [1.455, 1.27], 0.8);
    assert!(flame(0.01) == flame(0.71) && flame(0.01) != flame(0.1));
}

#[test]
fn object_planes_stay_and_eye_planes_follow_the_camera() {
    let s = |x: f32, z: f32| probed(&format!("texgen --camera {x},0.85,{z},0,0"))["coordinates"][0].as_f64().unwrap();
    assert!([2.0, 3.0].iter().all(|&z| (s(-1.1, z) - (0.85 - 0.64) / 0.7).abs() < 0.002));
    assert!((s(0.8, 3.0) - s(0.8, 2.0) - 1.0 / 1.4).abs() < 0.002);
}

#[test]
fn the_three_environment_maps_agree_on_each_direction() {
    let ball = |map: &str| {
        let folder = Folder::new();
        let arguments = ["--set", &format!("middle={map}")];
        let mut command = folder
            .command("render environment --set live=off --size 160x120 --camera 0,1.75,4,0,0 --fov 9 -o ball.png");
        assert!(command.args(arguments).status().unwrap().success());
        imageops::crop_imm(&crate::support::open(&folder.path("ball.png")), 20, 0, SIDE, SIDE).to_image()
    };
    let [cube, sphere, paraboloid] = ["cube map", "sphere map", "dual paraboloid"].map(ball);
    assert!(mean_difference(&cube, &sphere) < 5.0);
    assert!(mean_difference(&cube, &paraboloid) < 5.0);
    // The room is uneven enough for a wrong direction to show.
    assert!(mean_difference(&cube, &imageops::flip_horizontal(&cube)) > 12.0);
}

#[test]
fn gloss_and_its_inverse_share_out_the_whole_reflection() {
    let vase = |x: f32, options: &str| {
        seen(&format!("gloss --set strength=0.12 --set shape=sphere {options}"), [x, 1.5, 0.0], 0.6, 2.0)
    };
    let [matt, mirror, glossy] = [-1.2, 0.0, 1.2].map(|x| vase(x, ""));
    // Stage 2 is the gloss map, and also the detail of the room that is reflected.
    assert!(difference(&vase(1.2, "--off 2"), &vase(0.0, "--off 2"), 0.999) <= 2);
    // Each share tells how much of the mirror's reflection the glossy vase has, where that reflection is bright.
    let mut shares = Vec::new();
    for ((&matt, &mirror), &glossy) in matt.iter().zip(mirror.iter()).zip(glossy.iter()) {
        if mirror > matt.saturating_add(20) {
            shares.push((f32::from(glossy) - f32::from(matt)) / f32::from(mirror - matt));
        }
    }
    let count = |range: std::ops::Range<f32>| shares.iter().filter(|share| range.contains(share)).count();
    assert_eq!(count(-0.1..1.1), shares.len());
    assert!(count(0.0..0.15) > shares.len() / 4);
    assert!(count(0.9..1.1) > shares.len() / 8);
}

#[test]
fn dot3_lights_by_the_cosine_and_slopes_face_the_light() {
    let lit = |height: f32, angle: u32| {
        let still = "bump --backend fixed --set mirror=off --set moving=off --set distance=1.5";
        seen(&format!("{still} --set height={height} --set angle={angle}"), [-0.35, 1.88, 0.0], 1.6, 1.0)
    };
    let cosine = 1.5 / 1.5_f32.hypot(0.55);
    assert_colour(
        &lit(0.0, 90),
        (60, 60),
        [0.95, 0.78, 0.58].map(|part| 255.0 * part * (cosine + 0.1).min(1.0)),
        "flat",
    );
    // The upper edge of the ornament's raised boss slopes upwards, so a light from above brightens it.
    let edge = |picture: RgbImage| (50..56).map(|y| u32::from(picture[(60, y)][0])).min().unwrap();
    let [from_above, from_below] = [90, 270].map(|angle| lit(6.0, angle)[(60, 53)][0]);
    assert!(from_above > from_below + 40 && edge(lit(6.0, 270)) < edge(lit(0.0, 270)), "{from_above}, {from_below}");
}

#[test]
fn nothing_is_projected_backwards_or_through_the_vase() {
    let folder = Folder::new();
    let with_stages = |stages: &str| {
        let mut command = folder.command("render projection --backend fixed --size 320x240 -o lit.png");
        assert!(command.args(["--set", &format!("stages={stages}")]).status().unwrap().success());
        crate::support::open(&folder.path("lit.png"))
    };
    let [all, guarded, alone, none] =
        ["slide × guard × shadow", "slide × guard", "slide alone", "none"].map(with_stages);
    let lit = |picture: &RgbImage, columns: std::ops::Range<u32>| {
        picture.enumerate_pixels().filter(|&(x, y, pixel)| columns.contains(&x) && *pixel != none[(x, y)]).count()
    };
    assert!(lit(&alone, 0..90) > 200 && lit(&guarded, 0..90) == 0 && lit(&all, 0..90) == 0);
    let with_shadow = lit(&all, 90..320);
    let without = lit(&guarded, 90..320);
    assert!(with_shadow > without / 2 && with_shadow < without * 9 / 10, "{with_shadow} of {without}");
}

#[test]
fn a_bias_ends_the_fight_and_an_impostor_passes_for_its_model() {
    let decal = |bias: u32| seen(&format!("decals --set bias={bias}"), [-0.65, 2.35, -0.5], 0.5, 2.0);
    assert!(decal(2) == decal(8) && mean_difference(&decal(0), &decal(2)) > 3.0);
    let from =
        |x: f32| Folder::new().render(&format!("decals --size 160x120 --camera {x},1.65,4.85,0,-10.6 --fov 5.5"));
    let is_brass = |picture: &RgbImage| {
        picture.pixels().map(|pixel| pixel[0] > 90 && pixel[2] < pixel[0] / 5 * 2).collect::<Vec<_>>()
    };
    let model = is_brass(&from(0.55));
    let impostor = is_brass(&from(1.4));
    let same = model.iter().zip(&impostor).filter(|(a, b)| a == b).count();
    let covered = model.iter().filter(|&&is_covered| is_covered).count();
    assert!(same > model.len() * 9 / 10 && covered > model.len() / 3, "{same} and {covered} of {}", model.len());
}

#[test]
fn a_stored_volume_nears_the_computed_one_as_it_grows() {
    for (stored, computed) in [([-1.35, 1.1, 0.3], [-0.6, 2.0, -0.6]), ([1.35, 1.1, 0.3], [0.6, 2.0, -0.6])] {
        let error = |side: u32| {
            mean_difference(
                &seen(&format!("volumes --set side={side}"), stored, 0.4, 1.2),
                &seen("volumes", computed, 0.4, 1.2),
            )
        };
        let coarse = error(16);
        let fine = error(128);
        assert!(fine < 2.5 && coarse > 3.0 * fine, "{coarse}, {fine}");
    }
}

#[test]
fn compressed_textures_have_their_psnr_with_or_without_the_drivers_decoder() {
    let lacking = "MESA_EXTENSION_OVERRIDE=-GL_EXT_texture_compression_s3tc,-GL_3DFX_texture_compression_FXT1";
    for format in ["DXT1", "DXT5", "FXT1"] {
        let lesson = format!("compression --set format={format} --set image=checks --set x=0 --set y=0");
        let by_driver = figures(&lesson);
        let by_cpu = figures(&format!("{lesson} {lacking}"));
        assert!(by_driver.contains("by: the driver") && by_cpu.contains("by: the CPU"), "{by_driver}{by_cpu}");
        let original = panel(&lesson, [-1.3, 2.47], 0.5625);
        let compressed = panel(&lesson, [0.0, 2.47], 0.5625);
        assert!(difference(&compressed, &panel(&format!("{lesson} {lacking}"), [0.0, 2.47], 0.5625), 1.0) <= 2);
        // Alpha is the fourth channel, and has no error.
        let square =
            original.iter().zip(compressed.iter()).map(|(a, b)| f32::from(a.abs_diff(*b)).powi(2)).sum::<f32>()
                / (4 * SIDE * SIDE) as f32;
        // The driver may round the colours in between the other way, by half a step on average.
        let claimed = 255.0 / 10_f32.powf(numbers(&by_driver, "PSNR")[0] / 20.0);
        assert!(claimed > 0.8 && (square.sqrt() - claimed).abs() < 0.4, "{format}: {} is not {claimed}", square.sqrt());
    }
}

#[test]
fn the_four_ways_to_blend_agree_until_the_samplers_run_out() {
    let flowers =
        |count: f32| [-1.47, -0.49, 0.49, 1.47].map(|x| panel(&format!("arrays --set count={count}"), [x, 1.33], 0.9));
    let [cpu, units, passes, array] = flowers(116.0);
    assert!(difference(&cpu, &passes, 1.0) <= 2);
    assert!(difference(&cpu, &array, 1.0) <= 2);
    assert!(mean_difference(&cpu, &units) > 10.0);
    let [cpu, units, ..] = flowers(numbers(&figures("arrays"), "Fragment samplers")[0]);
    assert!(difference(&cpu, &units, 1.0) <= 2);
}

#[test]
fn sorting_and_caching_save_state_changes_and_leave_the_picture() {
    let table = figures("materials");
    let [neither, cached, sorted, both] = ["Crates", "cached", "sorted:", "sorted and"].map(|row| numbers(&table, row));
    assert!(
        neither[0] > 2.0 * cached[0] && neither[0] > 2.0 * sorted[0] && both[0] < cached[0].min(sorted[0]),
        "{table}"
    );
    assert_eq!([neither[1], both[1]], [45.0, 4.0]);
    let [careful, careless] = ["on", "off"].map(|habit| {
        seen(
            &format!("materials --backend fixed --set sorted={habit} --set cached={habit}"),
            [0.0, 0.95, 0.0],
            1.4,
            3.0,
        )
    });
    assert!(difference(&careful, &careless, 0.999) <= 1);
    // The slate is 3.015 m away.
    let slate = |fog: &str| {
        seen(&format!("materials --set fog={fog} --set density=0.2"), [1.9, 2.05, -1.0], 0.1, 3.0)[(60, 60)]
            .0
            .map(f32::from)
    };
    for (fog, clear) in [("linear", 1.0 - 0.3015), ("exp", (-0.603_f32).exp()), ("exp2", (-0.603_f32 * 0.603).exp())] {
        assert!((slate(fog)[0] - (slate("off")[0] * clear + 0.72 * 255.0 * (1.0 - clear))).abs() <= 1.5, "{fog}");
    }
}
