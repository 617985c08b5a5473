//! Translates the kernels of one file without rustc, for tests and tools.

use super::names::item_name;
use super::text::name;
use super::{Attribute, Import, Instance, Source, translate};

/// Translates a file's text: its `#[gpu_kernel]`s, with its other items as their device items.
/// The items of a module are found by their own names and through the module's.
pub fn translate_file(text: &str) -> syn::Result<Vec<Instance>> {
    const ID: &str = "file";
    let (mut kernels, mut items, mut imports) = (Vec::new(), Vec::new(), Vec::new());
    let mut unsorted: Vec<(String, syn::Item)> =
        syn::parse_file(text)?.items.into_iter().rev().map(|item| (String::new(), item)).collect();
    while let Some((prefix, item)) = unsorted.pop() {
        match item {
            syn::Item::Fn(ref function)
                if let Some(attribute) =
                    function.attrs.iter().find(|attribute| attribute.path().is_ident("gpu_kernel")) =>
            {
                kernels.push((
                    Attribute::parse(attribute.meta.require_list()?.tokens.clone(), function)?,
                    function.clone(),
                ));
            }
            syn::Item::Mod(module) => {
                let prefix = format!("{}::", name(&module.ident));
                unsorted.extend(
                    module.content.into_iter().flat_map(|(_, items)| items).rev().map(|item| (prefix.clone(), item)),
                );
            }
            item => {
                imports.extend(
                    item_name(&item)
                        .map(name)
                        .into_iter()
                        .flat_map(|name| [(format!("{prefix}{name}"), name.clone()), (name.clone(), name)]),
                );
                items.push(item);
            }
        }
    }
    let source = |id: &str, items| Source {
        id: id.into(),
        items,
        imports: imports
            .iter()
            .map(|(path, name)| Import { path: path.clone(), source: ID.into(), name: name.clone() })
            .collect(),
    };
    let others = [source(ID, items)];
    let mut instances = Vec::new();
    for (attribute, function) in kernels {
        instances.extend(translate(&attribute, &source("kernel", vec![function.into()]), &others)?);
    }
    Ok(instances)
}
