//! Conditions that the launcher tests before anything runs.

use super::{Expr, SiteId};

#[derive(Clone, Debug)]
pub struct Requirement {
    pub site: SiteId,
    /// A `bool` launch value. The launch is also refused if an `Add`, `Sub` or `Mul` in it overflows,
    /// so in a requirement that holds none does.
    pub holds: Expr,
    pub refusal: Refusal,
}

/// What the launcher says when a requirement does not hold. It adds the values of the arguments in it.
#[derive(Clone, Debug)]
pub enum Refusal {
    /// A sentence in the author's terms.
    Message(String),
    /// This thread of this block would use this index. All are launch values.
    OutOfBounds { block: [Expr; 3], thread: [Expr; 3], index: Expr, len: Expr },
}
