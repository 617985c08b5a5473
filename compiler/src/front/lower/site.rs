//! Which place in the author's source each statement is reported at.

use super::Lowerer;
use crate::front::text::name;
use crate::front::tree::{self, ExprKind, Extent};
use crate::ir::{Site, SiteId};

/// The author's expression that is being lowered. Inside the library it is the author's call.
pub(super) struct Cursor<'p> {
    pub expr: &'p tree::Expr,
    caller: Option<SiteId>,
    /// Made on demand, since asking rustc about a span is slow.
    site: Option<SiteId>,
}

impl<'p> Cursor<'p> {
    pub fn new(expr: &'p tree::Expr) -> Self {
        Cursor { expr, caller: None, site: None }
    }
}

impl<'p> Lowerer<'p> {
    pub(super) fn located<T>(&mut self, expr: &'p tree::Expr, go: impl FnOnce(&mut Self) -> T) -> T {
        if self.frame.in_library || std::ptr::eq(expr, self.at.expr) {
            return go(self);
        }
        let outer = std::mem::replace(&mut self.at, Cursor { expr, caller: self.frame.caller, site: None });
        let result = go(self);
        self.at = outer;
        result
    }

    pub(super) fn site(&mut self) -> SiteId {
        let site = self
            .at
            .site
            .unwrap_or_else(|| self.new_site(self.at.expr.extent, self.describe(self.at.expr), self.at.caller));
        *self.at.site.insert(site)
    }

    pub(super) fn new_site(&mut self, extent: Extent, text: String, caller: Option<SiteId>) -> SiteId {
        let start = extent.first.start();
        let (line, column, end_line) = (start.line as u32, start.column as u32 + 1, extent.last.end().line as u32);
        self.extents.push(extent);
        self.kernel.sites.push(Site { file: extent.first.file(), line, column, end_line, text, caller })
    }

    /// The site of a branch: its condition, reaching to the end of the expression that is being lowered.
    pub(super) fn branch_site(&mut self, condition: &'p tree::Expr) -> SiteId {
        if self.frame.in_library {
            return self.site();
        }
        let site = self.new_site(condition.extent, self.describe(condition), self.frame.caller);
        self.kernel.sites[site].end_line = self.at.expr.extent.last.end().line as u32;
        site
    }

    pub(super) fn describe(&self, expr: &tree::Expr) -> String {
        if let Some(text) = &expr.text {
            return text.to_string();
        }
        let pointee = |inner: &tree::Expr| self.describe(inner).trim_start_matches('*').to_string();
        match &expr.kind {
            ExprKind::Local(local) => name(&self.program.locals[*local].name),
            ExprKind::Field(base, position) => format!("{}.{}", pointee(base), self.part_name(&base.ty, *position)),
            ExprKind::Deref(inner) if inner.text.as_ref().is_some_and(|text| text.ends_with(']')) => {
                self.describe(inner)
            }
            ExprKind::Deref(inner) => format!("*{}", self.describe(inner)),
            ExprKind::Call(function, _) => self.program.functions[*function].name.clone(),
            ExprKind::Assign { place: inner, .. } | ExprKind::Borrow(inner) | ExprKind::Unsize(inner) => {
                self.describe(inner)
            }
            _ => String::new(),
        }
    }

    pub(super) fn part_name(&self, ty: &tree::Ty, position: usize) -> String {
        match self.program.definitions.get(ty) {
            Some(definition) if definition.tag.is_none() => definition.variants[0].fields[position].0.clone(),
            Some(_) if position == 0 => "tag".into(),
            _ => position.to_string(),
        }
    }
}
