//! Every limit on input, in one place. Each lies well above real use; past one, a reader refuses.

/// Bytes in a script or a listing of GL calls.
pub const TEXT_BYTES: u64 = 64 << 20;
/// Words, signs and line ends in it.
pub const WORDS: usize = 8_000_000;
/// Faults that are reported in it, before the rest is left unread.
pub const FINDINGS: usize = 100_000;
/// Bytes in a TOML file.
pub const TOML_BYTES: usize = 16 << 20;
/// Objects in a glTF file's JSON.
pub const JSON_OBJECTS: usize = 4_000_000;
/// Values of any kind in it.
pub const JSON_VALUES: usize = 32_000_000;
/// Materials in a script or a model.
pub const MATERIALS: usize = 200_000;
/// Corners of one face of an OBJ file.
pub const FACE_CORNERS: usize = 10_000;
/// Bytes in a model, a buffer or an image file, after it is unpacked if it lies in an archive.
pub const FILE_BYTES: u64 = 1 << 30;
/// Depth of nested blocks, and length of a chain of bases or imports.
pub const NESTING: usize = 64;
/// Blocks and attributes of one script after inheritance.
pub const SCRIPT_NODES: usize = 4_000_000;
/// Stages in one pass.
pub const STAGES: usize = 32;
/// Passes in one material, iterations included.
pub const PASSES: usize = 64;
/// Frames of an animated texture, or layers of an array or volume.
pub const FRAMES: usize = 2048;
/// UV sets of a mesh.
pub const UV_SETS: usize = 8;
/// Texels along one side of an image.
pub const IMAGE_SIDE: u32 = 16_384;
/// Texels in one texture, all layers together.
pub const TEXELS: u64 = 1 << 28;
/// Texels in all the images of a scene or a script.
pub const ALL_TEXELS: u64 = 1 << 31;
/// Vertices, and triangles, of a scene after its nodes are expanded.
pub const VERTICES: usize = 20_000_000;
/// The size of a coordinate. Its fourth power, as in the length of a normal, must fit a float.
pub const COORDINATE: f32 = 1e9;
/// Nodes of a scene.
pub const NODES: usize = 2_000_000;
/// Depth of the folders that are searched for textures and imports.
pub const SEARCH_DEPTH: usize = 8;
/// Entries that are read in one such search.
pub const SEARCH_ENTRIES: usize = 200_000;
/// Entries of a zip archive.
pub const ARCHIVE_ENTRIES: usize = 200_000;
/// Folders that are watched for a file that is missing.
pub const WATCHED_FOLDERS: usize = 1000;
/// Pieces that a self-overlapping mesh may be cut into, to be drawn through a carried result.
pub const ISOLATED_RUNS: usize = 2048;
/// Steps that one of a lesson's templates may take.
pub const TEMPLATE_STEPS: u64 = 2_000_000;
/// Bytes that it may expand to.
pub const TEMPLATE_BYTES: usize = 8 << 20;
/// Exhibits, labels or textures of one lesson.
pub const EXHIBITS: usize = 4096;
/// Texels in a texture that a lesson makes, or makes one from.
pub const MADE_TEXELS: u64 = 1 << 22;
/// Texels in all that it makes.
pub const ALL_MADE_TEXELS: usize = 1 << 26;
/// Measures of one lesson.
pub const MEASURES: usize = 32;
/// Layers in a stack of photos.
pub const LAYERS: usize = 100_000;
/// Keys of one layer's mode or opacity.
pub const KEYS: usize = 256;
/// Seconds of an animation of layers.
pub const SECONDS: f32 = 3600.0;
/// Pixels in the canvas of a stack.
pub const CANVAS_PIXELS: u64 = 1 << 26;
/// Texels along one side of a baked lightmap.
pub const LIGHTMAP_SIDE: u32 = 4096;
