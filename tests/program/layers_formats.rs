//! Tests `multitex layers` on deep images, on each file format, and on colour spaces other than sRGB.

use std::io::Cursor;

use image::codecs::{gif::GifEncoder, jpeg::JpegEncoder, png::PngEncoder, tiff::TiffEncoder, webp::WebPEncoder};
use image::{DynamicImage, ExtendedColorType, ImageBuffer, ImageEncoder, Luma, Rgb, RgbImage, Rgba, RgbaImage};
use moxcms::{ColorProfile, DataColorSpace, LutDataType, LutStore, LutType, LutWarehouse, Matrix3d, ProfileClass};
use tiff::encoder::colortype::{CMYK8, Gray8, Gray32Float};
use tiff::tags::Tag;

use crate::support::Folder;

/// Linear Display P3 to linear sRGB, by rows. Both have the white D65.
const FROM_P3: [[f64; 3]; 3] =
    [[1.224_940, -0.224_940, 0.0], [-0.042_057, 1.042_057, 0.0], [-0.019_638, -0.078_636, 1.098_274]];
/// Linear Adobe RGB to linear sRGB, by rows.
const FROM_ADOBE: [[f64; 3]; 3] = [[1.398_36, -0.398_36, 0.0], [0.0, 1.0, 0.0], [0.0, -0.042_93, 1.042_93]];
const GREEN: [u8; 3] = [110, 177, 78];

/// Decodes sRGB's curve.
fn light(stored: f64) -> f64 {
    if stored <= 0.040_45 { stored / 12.92 } else { ((stored + 0.055) / 1.055).powf(2.4) }
}

/// Encodes linear light with sRGB's curve.
fn srgb(light: f64) -> f64 {
    if light <= 0.003_130_8 { 12.92 * light } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 }
}

/// Takes linear light through `matrix`, and encodes it as sRGB.
fn converted(matrix: [[f64; 3]; 3], light: [f64; 3]) -> [f64; 3] {
    matrix.map(|row| srgb(row[0] * light[0] + row[1] * light[1] + row[2] * light[2]))
}

fn green_from_p3() -> [f64; 3] {
    converted(FROM_P3, GREEN.map(|byte| light(f64::from(byte) / 255.0)))
}

/// Runs `multitex layers`, and reads the still that it writes.
fn result(folder: &Folder, arguments: &str) -> DynamicImage {
    folder.ok(&format!("layers {arguments} -o out.png"));
    image::open(folder.path("out.png")).unwrap()
}

/// Asserts that the result is within `tolerance` of a colour, all on a scale from 0 to 1.
#[track_caller]
fn assert_gives(folder: &Folder, arguments: &str, expected: [f64; 3], tolerance: f64) {
    let found = result(folder, arguments).into_rgb32f()[(0, 0)].0.map(f64::from);
    let is_near = found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() <= tolerance);
    assert!(is_near, "{arguments}: {found:?} is not {expected:?}");
}

fn write_green(mut encoder: impl ImageEncoder, profile: &ColorProfile) {
    encoder.set_icc_profile(profile.encode().unwrap()).unwrap();
    encoder.write_image(&GREEN.repeat(64), 8, 8, ExtendedColorType::Rgb8).unwrap();
}

/// A PNG file of one green pixel, with these chunks.
fn png_with_chunks(chunks: &[(&[u8; 4], &[u8])]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 1, 1);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header().unwrap();
    for (name, data) in chunks {
        writer.write_chunk(png::chunk::ChunkType(**name), data).unwrap();
    }
    writer.write_image_data(&GREEN).unwrap();
    writer.finish().unwrap();
    bytes
}

#[test]
fn faint_16_bit_frames_add_up_by_every_method() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("in")).unwrap();
    for index in 0..12 {
        let suffix = ["png", "tif"][index % 2];
        ImageBuffer::from_pixel(4, 4, Luma([100_u16])).save(folder.path(&format!("in/{index}.{suffix}"))).unwrap();
    }
    // One step of 8 bits is 257 of 16.
    RgbImage::from_pixel(4, 4, Rgb([1, 0, 0])).save(folder.path("in/0.bmp")).unwrap();
    for options in ["", "--size 3x3", "--method units", "--method passes", "--method array --context gles"] {
        let sum = result(&folder, &format!("in --blend add {options}"));
        assert_eq!(sum.as_rgb16().expect("it has 16 bits")[(0, 0)].0, [1457, 1200, 1200], "{options}");
    }
    folder.ok("layers in --blend add --fps 1 --method array -o frames");
    assert_eq!(image::open(folder.path("frames/0010.png")).unwrap().as_rgb16().unwrap()[(0, 0)].0, [1457, 1200, 1200]);
}

#[test]
fn every_format_in_a_folder_counts() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("in")).unwrap();
    for (bit, suffix) in ["png", "tiff", "webp", "gif", "ppm", "bmp", "tga"].into_iter().enumerate() {
        RgbImage::from_pixel(4, 4, Rgb([1 << bit, 0, 0])).save(folder.path(&format!("in/{bit}.{suffix}"))).unwrap();
    }
    assert_eq!(result(&folder, "in --blend add").as_rgb8().expect("it has 8 bits")[(0, 0)].0, [127, 0, 0]);
}

#[test]
fn embedded_profiles_are_honoured_and_srgb_is_left_alone() {
    let folder = Folder::new();
    let file = |name| std::fs::File::create(folder.path(name)).unwrap();
    let p3 = ColorProfile::new_display_p3();
    write_green(JpegEncoder::new_with_quality(file("p3.jpg"), 100), &p3);
    write_green(PngEncoder::new(file("p3.png")), &p3);
    write_green(TiffEncoder::new(file("p3.tif")), &p3);
    write_green(WebPEncoder::new_lossless(file("p3.webp")), &p3);
    for name in ["p3.png", "p3.tif", "p3.webp"] {
        assert_gives(&folder, name, green_from_p3(), 1.0 / 255.0);
    }
    // JPEG rounds to YCbCr and back, and the conversion widens that error.
    assert_gives(&folder, "p3.jpg", green_from_p3(), 3.0 / 255.0);
    write_green(PngEncoder::new(file("srgb.png")), &ColorProfile::new_srgb());
    assert_eq!(result(&folder, "srgb.png").into_rgb8()[(0, 0)].0, GREEN);

    let mut grey = PngEncoder::new(file("grey.png"));
    grey.set_icc_profile(ColorProfile::new_gray_with_gamma(1.5).encode().unwrap()).unwrap();
    grey.write_image(&[51], 1, 1, ExtendedColorType::L8).unwrap();
    assert_gives(&folder, "grey.png", [srgb(0.2_f64.powf(1.5)); 3], 1.0 / 255.0);

    write_green(PngEncoder::new(file("unfitting.png")), &ColorProfile::new_gray_with_gamma(1.5));
    assert!(folder.run("layers unfitting.png -o out.png").err.contains("guessed"));
}

#[test]
fn a_profile_costs_the_shadows_of_a_16_bit_photo_nothing() {
    let folder = Folder::new();
    let dark = [100_u16, 112, 95];
    let mut encoder = PngEncoder::new(std::fs::File::create(folder.path("dark.png")).unwrap());
    encoder.set_icc_profile(ColorProfile::new_display_p3().encode().unwrap()).unwrap();
    encoder.write_image(bytemuck::cast_slice(&dark), 1, 1, ExtendedColorType::Rgb16).unwrap();
    let expected = converted(FROM_P3, dark.map(|sample| light(f64::from(sample) / 65_535.0)));
    assert_gives(&folder, "dark.png", expected, 1.0 / 65_535.0);
}

#[test]
fn png_chunks_about_colour_are_honoured_in_their_rank() {
    let folder = Folder::new();
    let plain = GREEN.map(|byte| f64::from(byte) / 255.0);
    let linear = 100_000_u32.to_be_bytes();
    let usual = 45_455_u32.to_be_bytes();
    let p3 = [31_270_u32, 32_900, 68_000, 32_000, 26_500, 69_000, 15_000, 6000].map(u32::to_be_bytes).concat();
    for (name, bytes, expected) in [
        ("cicp.png", png_with_chunks(&[(b"cICP", &[12, 13, 0, 1]), (b"gAMA", &linear)]), green_from_p3()),
        ("chrm.png", png_with_chunks(&[(b"cHRM", &p3)]), green_from_p3()),
        ("linear.png", png_with_chunks(&[(b"gAMA", &linear)]), plain.map(srgb)),
        ("usual.png", png_with_chunks(&[(b"gAMA", &usual)]), plain),
        ("srgb.png", png_with_chunks(&[(b"sRGB", &[0]), (b"gAMA", &linear)]), plain),
    ] {
        folder.write(name, bytes);
        assert_gives(&folder, name, expected, 1.0 / 255.0);
    }
    folder.write("pq.png", png_with_chunks(&[(b"cICP", &[9, 16, 0, 1])]));
    folder.fails("layers pq.png -o out.png", &["pq.png", "HDR"]);
}

#[test]
fn a_camera_names_adobe_rgb_in_its_exif_data() {
    let folder = Folder::new();
    // Each directory has one entry of a tag, a type, a count and a value.
    let directory = |tag: u16, kind: u16, count: u32, value: [u8; 4]| {
        [&[1, 0][..], &tag.to_le_bytes(), &kind.to_le_bytes(), &count.to_le_bytes(), &value, &[0; 4]].concat()
    };
    let exif = [
        b"II*\0\x08\0\0\0".to_vec(),
        directory(0x8769, 4, 1, [26, 0, 0, 0]),
        directory(0xa005, 4, 1, [44, 0, 0, 0]),
        directory(1, 2, 4, *b"R03\0"),
    ];
    let mut encoder = JpegEncoder::new_with_quality(std::fs::File::create(folder.path("_DSC1.JPG")).unwrap(), 100);
    encoder.set_exif_metadata(exif.concat()).unwrap();
    encoder.write_image(&GREEN.repeat(64), 8, 8, ExtendedColorType::Rgb8).unwrap();
    let expected = converted(FROM_ADOBE, GREEN.map(|byte| (f64::from(byte) / 255.0).powf(2.2)));
    assert_gives(&folder, "_DSC1.JPG", expected, 4.0 / 255.0);
}

#[test]
fn floats_are_linear_light() {
    let folder = Folder::new();
    let expected = [0.01, 0.2, 1.0].map(srgb);
    ImageBuffer::from_pixel(2, 2, Rgb([0.01_f32, 0.2, 7.0])).save(folder.path("plain.exr")).unwrap();
    assert_gives(&folder, "plain.exr", expected, 1e-4);
    ImageBuffer::from_pixel(2, 2, Rgba([0.005_f32, 0.1, 0.5, 0.5])).save(folder.path("half.exr")).unwrap();
    assert_gives(&folder, "half.exr", expected, 1e-4);
    let mut bytes = Cursor::new(Vec::new());
    tiff::encoder::TiffEncoder::new(&mut bytes).unwrap().write_image::<Gray32Float>(1, 1, &[0.2]).unwrap();
    folder.write("grey.tif", bytes.into_inner());
    assert_gives(&folder, "grey.tif", [srgb(0.2); 3], 1e-4);
}

/// A press whose cyan alone leaves a mark: a neutral grey of L* = 50. All inks together give L* = 20.
fn grey_press() -> ColorProfile {
    let paper = [0xff00, 0x8000, 0x8000];
    let grey = [0x7f80, 0x8000, 0x8000];
    let mut profile = ColorProfile::default();
    profile.profile_class = ProfileClass::OutputDevice;
    profile.color_space = DataColorSpace::Cmyk;
    profile.pcs = DataColorSpace::Lab;
    profile.lut_a_to_b_perceptual = Some(LutWarehouse::Lut(LutDataType {
        num_input_channels: 4,
        num_output_channels: 3,
        num_clut_grid_points: 2,
        matrix: Matrix3d::IDENTITY,
        num_input_table_entries: 2,
        num_output_table_entries: 2,
        input_table: LutStore::Store16([0, 0xffff].repeat(4)),
        clut_table: LutStore::Store16([paper.repeat(8), grey.repeat(7), vec![0x3300, 0x8000, 0x8000]].concat()),
        output_table: LutStore::Store16([0, 0xffff].repeat(3)),
        lut_type: LutType::Lut16,
    }));
    profile
}

#[test]
fn inks_go_through_their_profile_or_are_called_a_guess() {
    let folder = Folder::new();
    for (name, profile) in [("press.tif", Some(grey_press())), ("bare.tif", None)] {
        let mut encoder = tiff::encoder::TiffEncoder::new(std::fs::File::create(folder.path(name)).unwrap()).unwrap();
        let mut page = encoder.new_image::<CMYK8>(1, 1).unwrap();
        if let Some(profile) = profile {
            page.encoder().write_tag(Tag::IccProfile, profile.encode().unwrap().as_slice()).unwrap();
        }
        page.write_data(&[255, 0, 0, 0]).unwrap();
    }
    let [grey, black] = [50.0_f64, 20.0].map(|lightness| ((lightness + 16.0) / 116.0).powi(3));
    // The library resamples the table, at a cost of 2 steps. Without black point compensation, this is 8 off.
    assert_gives(&folder, "press.tif", [srgb((grey - black) / (1.0 - black)); 3], 3.0 / 255.0);
    assert_gives(&folder, "bare.tif", [0.0, 1.0, 1.0], 0.0);
    assert!(folder.run("layers bare.tif -o out.png").err.contains("guessed"));
}

#[test]
fn a_file_of_several_pictures_is_refused() {
    let folder = Folder::new();
    let file = |name| std::fs::File::create(folder.path(name)).unwrap();
    let frames = [0, 255].map(|grey| image::Frame::new(RgbaImage::from_pixel(2, 2, Rgba([grey, grey, grey, 255]))));
    GifEncoder::new(file("frames.gif")).encode_frames(frames).unwrap();
    folder.fails("layers frames.gif -o out.png", &["frames.gif", "several pictures"]);
    for (name, second_side) in [("pages.tif", 8), ("thumbnail.tif", 2)] {
        let mut encoder = tiff::encoder::TiffEncoder::new(file(name)).unwrap();
        for side in [8, second_side] {
            encoder.write_image::<Gray8>(side, side, &vec![51; (side * side) as usize]).unwrap();
        }
    }
    folder.fails("layers pages.tif -o out.png", &["pages.tif", "several pictures"]);
    assert_gives(&folder, "thumbnail.tif", [0.2; 3], 1e-6);
}
