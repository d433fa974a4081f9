//! Loads a model's binary data, from its GLB chunk, from data URIs or from other files.

use std::borrow::Cow;

use gltf::{Buffer, Document, buffer};

use super::fault::Fault;
use crate::files;
use crate::files::finder::Finder;
use crate::model::scene::Scene;

/// What the URI of a buffer or an image holds.
pub enum Uri {
    Data(Vec<u8>),
    File(String),
}

impl Uri {
    pub fn parse(uri: &str) -> Result<Self, Fault> {
        match data_url::DataUrl::process(uri) {
            Ok(url) => {
                let (data, _fragment) = url.decode_to_vec()?;
                Ok(Self::Data(data))
            }
            Err(_) => Ok(Self::File(percent_encoding::percent_decode_str(uri).decode_utf8_lossy().into_owned())),
        }
    }
}

/// The bytes of each of a model's buffers.
pub struct Buffers(Vec<Cow<'static, [u8]>>);

impl Buffers {
    /// Loads all buffers, and notes in `scene` which files were read for them.
    pub fn load(
        document: &Document,
        mut binary_chunk: Option<Vec<u8>>,
        finder: &Finder,
        scene: &mut Scene,
    ) -> Result<Self, Fault> {
        let mut buffers = Vec::new();
        for buffer in document.buffers() {
            let bytes = match buffer.source() {
                buffer::Source::Bin => binary_chunk.take().ok_or(Fault::NoBinaryChunk)?.into(),
                buffer::Source::Uri(uri) => match Uri::parse(uri)? {
                    Uri::Data(data) => data.into(),
                    Uri::File(name) => read_file(&name, finder, scene)?,
                },
            };
            if bytes.len() < buffer.length() {
                return Err(Fault::ShortBuffer {
                    index: buffer.index(),
                    expected: buffer.length(),
                    found: bytes.len(),
                });
            }
            buffers.push(bytes);
        }
        Ok(Self(buffers))
    }

    /// The bytes of one buffer, as the `gltf` crate's readers ask for them.
    pub fn bytes(&self, buffer: &Buffer) -> Option<&[u8]> {
        self.0.get(buffer.index()).map(|bytes| &bytes[..])
    }

    /// The bytes of a buffer view.
    pub fn view(&self, view: &buffer::View) -> Result<&[u8], Fault> {
        let from_offset = self.0[view.buffer().index()].get(view.offset()..);
        from_offset.and_then(|rest| rest.get(..view.length())).ok_or(Fault::ViewOverrun(view.index()))
    }
}

fn read_file(name: &str, finder: &Finder, scene: &mut Scene) -> Result<Cow<'static, [u8]>, Fault> {
    let found = finder.search(name).map_err(Fault::MissingBuffer)?;
    scene.diagnostics.extend(found.path_warning());
    scene.buffers.push(found.path.clone());
    files::read(&found.path).map_err(Fault::UnreadableBuffer)
}
