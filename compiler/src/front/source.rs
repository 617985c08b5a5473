//! The syntax that the front end is given.

/// A kernel, a `#[gpu_device]` item, or the items of a `#[gpu_device] mod`.
pub struct Source {
    /// Unique among the sources of a kernel.
    pub id: String,
    /// They see each other by name.
    pub items: Vec<syn::Item>,
    pub imports: Vec<Import>,
}

/// A device item of another source, as rustc resolved it.
pub struct Import {
    /// As written, without generic arguments or a leading `::`, and only as far as the item: for
    /// `ops::Sum::<f32>::apply` it is `ops::Sum`. A `use` inside a body gives one for the name that it binds.
    pub path: String,
    /// The `id` of the item's source.
    pub source: String,
    /// The item's name there.
    pub name: String,
}
