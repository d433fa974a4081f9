//! How soon the window shows, against the least that a GL program does.

use std::time::{Duration, Instant};

use glutin::prelude::*;
use glutin_winit::GlWindow;
use raw_window_handle::HasWindowHandle;

use crate::run::{figure, measure, multitex};

/// The least that a GL program does: opens a window, and shows its first frame.
#[allow(unsafe_code)]
pub fn empty_window() -> Result<(), Box<dyn std::error::Error>> {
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

pub fn start_up() {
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
