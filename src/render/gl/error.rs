//! The reasons why a driver refuses a GL object.

/// Why a GL object could not be made.
#[derive(Clone, Debug, thiserror::Error)]
pub enum DriverError {
    /// A call such as `glGenTextures` gave no object. The text is glow's.
    #[error("{0}")]
    NoObject(String),
    #[error("the vertices take more than 2 GB")]
    TooManyVertices,
    #[error("a texture is larger than the driver's limit of {limit}")]
    TextureTooLarge { limit: u32 },
    #[error("an array has more layers than the driver's limit of {limit}")]
    TooManyLayers { limit: u32 },
    #[error("its limit is {limit} a side")]
    PictureTooLarge { limit: u32 },
    #[error("framebuffer status {status:#x}")]
    IncompleteFramebuffer { status: u32 },
    /// A program did not compile or link. `lookup_files` are the files of the lookup functions that went into it.
    #[error("{}{}", places(lookup_files), log.trim_end())]
    RejectedProgram { lookup_files: Vec<String>, log: String },
}

fn places(files: &[String]) -> String {
    files.iter().map(|file| format!("in {file}, ")).collect()
}
