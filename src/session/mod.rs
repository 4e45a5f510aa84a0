//! Conversations: what was said in them, and what is kept of them.

pub mod transcript;
