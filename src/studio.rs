//! Draws for a lesson, with the viewer's own renderer.

use crate::Result;
use crate::driver::Driver;
use crate::frame::{Lister, Recipe, Settings};
use crate::gl::{Clear, Precision, Renderer, Target};
use crate::lesson::{self, Shot, Subject};
use crate::scene::View;

/// It leaves the renderer with the vertices of the last subject.
pub struct Studio<'a> {
    pub renderer: &'a mut Renderer,
    pub settings: Settings,
}

impl lesson::Studio for Studio<'_> {
    fn driver(&self) -> Driver {
        self.renderer.gl.info.driver
    }

    fn shoot(&mut self, Subject { scene, bound }: &Subject, views: &[View], size: [u32; 2]) -> Result<Vec<Shot>> {
        let recipes = Recipe::for_all(bound, scene, &self.settings, &self.driver());
        self.renderer.set_mesh(&scene.mesh)?;
        let (prepared, mut lister) = (self.renderer.prepare(recipes), Lister::default());
        let target = Target::new(&self.renderer.gl, size, Precision::Picture(0))?;
        let shot = |view| {
            let list = lister.list(scene, &prepared.recipes, view);
            let counts = self.renderer.draw(&prepared, &scene.mesh, list, view, &target, Clear::Transparent)?;
            Ok(Shot { picture: target.read(), draw_calls: counts.draw_calls, state_changes: counts.state_changes })
        };
        views.iter().map(shot).collect()
    }
}
