//! Decides whether a path names something of the item's own, of the language, or a device item.

use super::{Meaning, Need, Walk, is_capitalised, unraw};
use crate::runtime::OWN_NAME;
use proc_macro2::Ident;
use syn::{Generics, Item, UseTree};
use warpproof_compiler::front::builtin_home;

/// The part of the runtime that is written in the language, and so is gathered like anybody's code.
const DEVICE_MODULE: &str = "collectives";

/// `ops::Sum` of `ops::Sum::apply`.
fn up_to_item(segments: &[Ident]) -> &[Ident] {
    &segments[..segments.iter().position(is_capitalised).map_or(segments.len(), |last| last + 1)]
}

impl Walk {
    /// Brings an item into scope. A `use` outside a body is left to rustc, which finds our macros through it.
    pub(super) fn declare(&mut self, item: &Item, in_body: bool) {
        match item {
            Item::Fn(item) => self.name(&item.sig.ident, Meaning::Function),
            Item::Const(syn::ItemConst { ident, .. }) | Item::Static(syn::ItemStatic { ident, .. }) => {
                self.name(ident, Meaning::Constant)
            }
            Item::Struct(syn::ItemStruct { ident, .. })
            | Item::Enum(syn::ItemEnum { ident, .. })
            | Item::Trait(syn::ItemTrait { ident, .. })
            | Item::Type(syn::ItemType { ident, .. })
            | Item::Mod(syn::ItemMod { ident, .. }) => self.name(ident, Meaning::Type),
            Item::Use(item) => self.declare_use(&item.tree, Vec::new(), in_body),
            _ => {}
        }
    }

    pub(super) fn declare_generics(&mut self, generics: &Generics) {
        generics.type_params().for_each(|parameter| self.name(&parameter.ident, Meaning::Type));
        generics.const_params().for_each(|parameter| self.name(&parameter.ident, Meaning::Constant));
    }

    fn declare_use(&mut self, tree: &UseTree, mut path: Vec<Ident>, in_body: bool) {
        let (last, name) = match tree {
            UseTree::Path(tree) => {
                path.push(tree.ident.clone());
                return self.declare_use(&tree.tree, path, in_body);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.declare_use(tree, path.clone(), in_body));
            }
            UseTree::Glob(glob) if in_body => {
                return self.refuse(glob.star_token.span, "a `use` in device code cannot have a `*`", "name each item");
            }
            UseTree::Glob(_) => return,
            UseTree::Name(tree) => (&tree.ident, &tree.ident),
            UseTree::Rename(tree) => (&tree.ident, &tree.rename),
        };
        path.extend((last != "self").then(|| last.clone()));
        let Some(name) = (if name == "self" { path.last() } else { Some(name) }).cloned() else { return };
        let is_foreign = !self.is_builtin_path(&path) && !self.is_own(&path);
        // A trait is used without being named again.
        if is_foreign && path.iter().any(is_capitalised) {
            let is_variant = up_to_item(&path).len() < path.len();
            let written = if is_variant || name == "_" { up_to_item(&path) } else { std::slice::from_ref(&name) };
            self.need(written, if in_body { up_to_item(&path) } else { written }, false);
        }
        let is_item = is_foreign && up_to_item(&path).len() == path.len();
        if in_body || !is_item && builtin_home(&unraw(&name)).is_none() {
            self.name(&name, if is_item { Meaning::Alias(path) } else { Meaning::Type });
        }
    }

    /// Whether it starts at a crate that the language comes from.
    fn is_builtin_path(&self, segments: &[Ident]) -> bool {
        match segments {
            [first, second, ..] if *first == self.runtime => second != DEVICE_MODULE,
            [first, _, ..] => first == "core" || first == "std" || first == "half",
            _ => false,
        }
    }

    /// Whether it starts at an item or a generic parameter that is declared in what we walk.
    fn is_own(&self, segments: &[Ident]) -> bool {
        match segments {
            [first, ..] if first == "Self" => true,
            [only] if only == "self" => true,
            [first, rest @ ..] if first == "self" => self.is_own(rest),
            [only] => self.meaning(&unraw(only), |meaning| !matches!(meaning, Meaning::Binding(_))).is_some(),
            [first, ..] => self.meaning(&unraw(first), |meaning| matches!(meaning, Meaning::Type)).is_some(),
            [] => true,
        }
    }

    /// Notes a path that is not a variable.
    pub(super) fn resolve(&mut self, segments: &[Ident], from_root: bool) {
        let [first, rest @ ..] = segments else { return };
        let name = unraw(first);
        let as_item = |meaning: &Meaning| match meaning {
            Meaning::Binding(_) => false,
            Meaning::Function | Meaning::Constant => rest.is_empty(),
            Meaning::Type | Meaning::Alias(_) => true,
        };
        if let Some(Meaning::Alias(target)) = self.meaning(&name, as_item) {
            return self.need(up_to_item(segments), up_to_item(&[&target, rest].concat()), false);
        }
        if self.is_own(segments) && !from_root {
            return;
        }
        let home = match self.is_builtin_path(segments) {
            true => Some(if *first == self.runtime { OWN_NAME.to_owned() } else { name.clone() }),
            // `tile::size` starts at a module of the author's, whatever function has its name.
            false => builtin_home(&name).filter(|home| rest.is_empty() || is_capitalised(first) || names_type(home)),
        };
        match home {
            Some(_) if from_root => {}
            Some(home) => _ = self.uses.builtins.entry(name).or_insert((first.clone(), home)),
            None => self.need(up_to_item(segments), up_to_item(segments), from_root),
        }
    }

    fn need(&mut self, written: &[Ident], segments: &[Ident], from_root: bool) {
        let mut written: Vec<String> = written.iter().map(unraw).collect();
        if written.len() > 1 && written[0] == self.runtime {
            written[0] = OWN_NAME.to_owned();
        }
        let written = written.join("::");
        match self.uses.needs.iter().find(|need| need.written == written) {
            None => self.uses.needs.push(Need { written, segments: segments.to_vec(), from_root }),
            Some(need) if need.segments == segments && need.from_root == from_root => {}
            Some(_) => {
                let message = format!("`{written}` names two different items here");
                self.refuse(segments[segments.len() - 1].span(), &message, "import one of them under another name");
            }
        }
    }
}

/// Whether the language's item with a lower-case name is a type.
fn names_type(home: &str) -> bool {
    home.rsplit("::").next().is_some_and(|name| warpproof_compiler::ir::Scalar::named(name).is_some())
}
