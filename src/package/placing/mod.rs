//! What a part is placed into, and the pieces that come of that.

mod choices;
mod ownership;
mod piece;
mod recognise;
mod seen;
mod target;
pub mod texts;
mod told;

pub use choices::{Choices, HookLevel};
pub use ownership::{OwnershipTest, is_named_mnemo, names_its_agent};
pub use piece::{Content, Mirror, Piece, Surface};
pub use seen::Seen;
pub use target::{Origin, Target};
pub use told::Told;
