//! Times how soon the window shows, against the least that a GL program does.

use std::time::{Duration, Instant};

use glutin::prelude::*;
use glutin_winit::GlWindow;
use raw_window_handle::HasWindowHandle;

use crate::run::{figure, measure, multitex};

/// Does the least that a GL program can: opens a window, and shows its first frame.
#[allow(unsafe_code)]
pub fn empty_window() -> Result<(), Box<dyn std::error::Error>> {
    let start = Instant::now();
    let events = winit::event_loop::EventLoop::new()?;
    let attributes =
        winit::window::Window::default_attributes().with_inner_size(winit::dpi::PhysicalSize::new(1280, 720));
    let builder = glutin_winit::DisplayBuilder::new().with_window_attributes(Some(attributes));
    let (window, config) = builder.build(&events, Default::default(), |mut configs| configs.next().unwrap())?;
    let window = window.ok_or("no window")?;
    let display = glutin::display::GetGlDisplay::display(&config);
    let attributes = glutin::context::ContextAttributesBuilder::new().build(Some(window.window_handle()?.as_raw()));
    // SAFETY: the window outlives the context.
    let context = unsafe { display.create_context(&config, &attributes) }?;
    let attributes = window.build_surface_attributes(Default::default())?;
    // SAFETY: the window outlives the surface.
    let surface = unsafe { display.create_window_surface(&config, &attributes) }?;
    surface.swap_buffers(&context.make_current(&surface)?)?;
    println!("{{\"first_frame_ms\": {}}}", start.elapsed().as_secs_f64() * 1000.0);
    // The pause lets the parent read the peak of our memory.
    std::thread::sleep(Duration::from_millis(20));
    Ok(())
}

pub fn start_up() {
    let empty = measure(&std::env::current_exe().unwrap(), &["empty-window"], 5);
    let room = multitex("bench --window --frames 1", 5);
    let base = figure(&empty, "first_frame_ms");
    let own = figure(&room, "first_frame_ms");
    println!("first frame: {own:.0} ms, an empty window {base:.0} ms: {:.0} ms more (target 300)", own - base);
    println!(
        "memory: {:.0} MB, an empty window {:.0} MB: {:.0} MB more (target 150)",
        room.megabytes,
        empty.megabytes,
        room.megabytes - empty.megabytes
    );
}
