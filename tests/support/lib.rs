//! What the examples and the end-to-end tests share.
