//! Keeps native code and feedback for each function from run to run, and links code to the program at hand.

mod files;
mod link;
mod record;
mod saved_profile;

pub use files::file_keys;
pub use link::{Linked, Linker, Unlinked, resolve};
pub use record::{Entry, FunctionRecord, Records};
pub use saved_profile::SavedProfile;
