//! Times the release build against the targets of `docs/performance.md`. Arguments choose sections.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use glam::{Mat4, Vec3, vec3};
use glutin::prelude::*;
use glutin_winit::GlWindow;
use multitex::scene::shapes::{self, Shape};
use multitex::scene::{Lamp, Mesh, Scene, Surface, gltf};
use raw_window_handle::HasWindowHandle;

struct Run {
    seconds: f64,
    megabytes: f64,
    output: String,
}

/// The fastest of `rounds` runs, with the peak of its memory.
fn measure(program: &Path, arguments: &[&str], rounds: usize) -> Run {
    let once = |_| {
        let (start, mut megabytes) = (Instant::now(), 0.0);
        let mut child =
            Command::new(program).args(arguments).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        while child.try_wait().unwrap().is_none() {
            let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
            let peak = status
                .lines()
                .find_map(|line| line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse::<f64>().ok());
            megabytes = peak.map_or(megabytes, |kilobytes| kilobytes / 1024.0);
            std::thread::sleep(Duration::from_millis(3));
        }
        let (seconds, ended) = (start.elapsed().as_secs_f64(), child.wait_with_output().unwrap());
        assert!(ended.status.success(), "{arguments:?} failed");
        Run { seconds, megabytes, output: String::from_utf8_lossy(&ended.stdout).into_owned() }
    };
    (0..rounds).map(once).min_by(|a, b| a.seconds.total_cmp(&b.seconds)).unwrap()
}

fn multitex(line: &str, rounds: usize) -> Run {
    measure(env!("CARGO_BIN_EXE_multitex").as_ref(), &line.split(' ').collect::<Vec<_>>(), rounds)
}

fn figure(run: &Run, key: &str) -> f64 {
    serde_json::from_str::<serde_json::Value>(&run.output).unwrap()[key].as_f64().unwrap()
}

/// The least that a GL program does: opens a window, and shows its first frame.
#[allow(unsafe_code)]
fn empty_window() -> Result<(), Box<dyn std::error::Error>> {
    let (start, events) = (Instant::now(), winit::event_loop::EventLoop::new()?);
    let attributes =
        winit::window::Window::default_attributes().with_inner_size(winit::dpi::PhysicalSize::new(1280, 720));
    let builder = glutin_winit::DisplayBuilder::new().with_window_attributes(Some(attributes));
    let (window, config) = builder.build(&events, Default::default(), |mut configs| configs.next().unwrap())?;
    let (window, display) = (window.ok_or("no window")?, glutin::display::GetGlDisplay::display(&config));
    let attributes = glutin::context::ContextAttributesBuilder::new().build(Some(window.window_handle()?.as_raw()));
    // SAFETY: the window outlives both.
    let (context, surface) = unsafe {
        (
            display.create_context(&config, &attributes)?,
            display.create_window_surface(&config, &window.build_surface_attributes(Default::default())?)?,
        )
    };
    surface.swap_buffers(&context.make_current(&surface)?)?;
    println!("{{\"first_frame_ms\": {}}}", start.elapsed().as_secs_f64() * 1000.0);
    std::thread::sleep(Duration::from_millis(20));
    Ok(())
}

fn start_up() {
    let (empty, room) =
        (measure(&std::env::current_exe().unwrap(), &["empty-window"], 5), multitex("bench --window --frames 1", 5));
    let [base, own] = [&empty, &room].map(|run| figure(run, "first_frame_ms"));
    println!("first frame: {own:.0} ms, an empty window {base:.0} ms: {:.0} ms more (target 300)", own - base);
    println!(
        "memory: {:.0} MB, an empty window {:.0} MB: {:.0} MB more (target 150)",
        room.megabytes,
        empty.megabytes,
        room.megabytes - empty.megabytes
    );
}

fn frames() {
    let mean = |options: &str| figure(&multitex(&format!("bench --frames 24 {options}"), 2), "mean_ms");
    for options in ["--backend shader", "--backend fixed", "--units 1"] {
        println!("the room, {options}: {:.1} ms", mean(options));
    }
    let (closed, open) = (mean("--window"), mean("--window --inspector"));
    println!("the window: {closed:.1} ms, with the inspector {open:.1} ms: {:.2}x (target 1.15)", open / closed);
}

fn check(folder: &Path) {
    image::RgbImage::new(4, 4).save(folder.join("wall.png")).unwrap();
    let [few, many] = [5_000, 50_000].map(|count| {
        let heir = |index| format!("material m{index} : base\n{{\n technique\n {{\n  pass\n  {{\n   ambient 1 0 0\n   texture_unit\n   {{\n    scale 2 {index}.5\n   }}\n  }}\n }}\n}}\n");
        let base = "abstract material base { technique { pass { texture_unit { texture wall.png } } } }\n";
        std::fs::write(folder.join("many.material"), base.to_owned() + &(0..count).map(heir).collect::<String>()).unwrap();
        multitex(&format!("check {}", folder.join("many.material").display()), 3).seconds
    });
    println!("check: 5,000 materials {few:.3} s, 50,000 {many:.3} s: {:.1}x for 10x", many / few);
}

/// A closed hall with 250 balls of a thousand triangles, a glowing panel and four lamps.
fn bake(folder: &Path) {
    let grey = Surface { base_colour: Vec3::splat(0.6).extend(1.0), ..Surface::default() };
    let mut scene =
        Scene { surfaces: vec![grey.clone(), Surface { emission: Vec3::splat(20.0), ..grey }], ..Scene::default() };
    let (mut shell, mut panel, mut ball) = (Mesh::default(), Mesh::default(), shapes::stage(Shape::Sphere, 1.0).mesh);
    let size = vec3(20.0, 5.0, 20.0);
    for (a, b) in [(Vec3::X, Vec3::Z), (Vec3::Y, Vec3::X), (Vec3::Z, Vec3::Y)] {
        shell.add_patch([1, 1], |at| ((a * at.x + b * at.y) * size, b.cross(a), at));
        shell.add_patch([1, 1], |at| ((1.0 - b * at.x - a * at.y) * size, a.cross(b), at));
    }
    panel.add_patch([1, 1], |at| (vec3(9.0 + 2.0 * at.y, 4.9, 9.0 + 2.0 * at.x), Vec3::NEG_Y, at));
    ball.uv_sets.truncate(1);
    let (mut rng, mut add) =
        (fastrand::Rng::with_seed(1), |mesh, at, surface| scene.add(&"part".into(), mesh, at, surface).unwrap());
    add(&shell, Mat4::IDENTITY, 0);
    add(&panel, Mat4::IDENTITY, 1);
    (0..250).for_each(|_| {
        add(
            &ball,
            Mat4::from_translation(vec3(rng.f32(), rng.f32() * 0.6, rng.f32()) * (size - 2.0) + 1.0)
                * Mat4::from_scale(Vec3::splat(0.3 + 0.4 * rng.f32())),
            0,
        )
    });
    let lamp = |(x, z)| Lamp {
        intensity: Vec3::splat(8000.0),
        position: Some(vec3(x, 4.3, z)),
        direction: Vec3::NEG_Y,
        cone: None,
        range: None,
    };
    scene.lamps = [(4.0, 4.0), (16.0, 4.0), (4.0, 16.0), (16.0, 16.0)].map(lamp).into();
    let files = gltf::write(&scene, "balls");
    std::fs::write(folder.join("balls.gltf"), files.json).unwrap();
    std::fs::write(folder.join("balls.bin"), files.buffer).unwrap();
    let run = multitex(&format!("bake {0}/balls.gltf -o {0}/lit", folder.display()), 1);
    println!(
        "bake: {} triangles at 1024x1024 in {:.1} s and {:.0} MB (target 60 s, 1 GB)",
        scene.mesh.indices.len() / 3,
        run.seconds,
        run.megabytes
    );
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (chosen, folder): (Vec<_>, _) =
        (std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect(), tempfile::tempdir()?);
    if chosen == ["empty-window"] {
        return empty_window();
    }
    let sections: [(&str, &dyn Fn()); 4] = [
        ("start", &start_up),
        ("frames", &frames),
        ("check", &|| check(folder.path())),
        ("bake", &|| bake(folder.path())),
    ];
    sections
        .into_iter()
        .filter(|(name, _)| chosen.is_empty() || chosen.iter().any(|word| word == name))
        .for_each(|(_, section)| section());
    Ok(())
}
