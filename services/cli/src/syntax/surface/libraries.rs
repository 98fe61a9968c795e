//! The public libraries' items, read from their source. The `unreachable_pub` lint makes `pub` mean public.

use std::{fs, path::Path};

use quote::{ToTokens, quote};
use syn::{Attribute, ImplItem, Item, TraitItem, Visibility};

const LIBRARIES: [(&str, &str); 2] = [("microformats", "actors/document/microformats"), ("proto", "proto")];

pub(super) fn facts() -> Vec<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let of_library = |(name, folder): (&'static str, &str)| {
        let items = items_under(&root.join(folder).join("src"));
        items.into_iter().flat_map(|item| of_item(&item)).map(move |fact| format!("library {name} {fact}"))
    };
    LIBRARIES.into_iter().flat_map(of_library).collect()
}

fn items_under(path: &Path) -> Vec<Item> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| items_under(&entry.unwrap().path())).collect(),
        Err(_) => syn::parse_file(&fs::read_to_string(path).unwrap()).unwrap().items,
    }
}

fn is_public(visibility: &Visibility) -> bool {
    matches!(visibility, Visibility::Public(_))
}

fn may_grow(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| attribute.path().is_ident("non_exhaustive"))
}

fn spelt(code: impl ToTokens) -> String {
    let tightenings =
        [(" ,", ","), (",)", ")"), (" :", ":"), (" < ", "<"), (" >", ">"), ("& ", "&"), (" (", "(")];
    tightenings
        .iter()
        .fold(code.to_token_stream().to_string(), |code, (loose, tight)| code.replace(loose, tight))
}

/// A member that users must write out, match or implement is `required`: a new one would break them.
fn with_members(subject: String, members: impl Iterator<Item = (String, bool)>) -> Vec<String> {
    let mut facts = Vec::new();
    for (member, is_required) in members {
        facts.push(format!("{subject} field {member}"));
        facts.extend(is_required.then(|| format!("{subject} field {member} required")));
    }
    facts.push(subject);
    facts
}

fn of_item(item: &Item) -> Vec<String> {
    match item {
        Item::Fn(it) if is_public(&it.vis) => vec![spelt(&it.sig)],
        Item::Const(it) if is_public(&it.vis) => vec![format!("const {}: {}", it.ident, spelt(&it.ty))],
        Item::Type(it) if is_public(&it.vis) => vec![format!("type {} = {}", it.ident, spelt(&it.ty))],
        Item::Use(it) if is_public(&it.vis) => exported(&it.tree),
        Item::Struct(it) if is_public(&it.vis) => {
            let is_fixed = !may_grow(&it.attrs) && it.fields.iter().all(|field| is_public(&field.vis));
            let fields = it.fields.iter().filter(|field| is_public(&field.vis));
            let fields = fields.map(|syn::Field { ident, ty, .. }| (spelt(quote!(#ident: #ty)), is_fixed));
            with_members(format!("struct {}", it.ident), fields)
        }
        Item::Enum(it) if is_public(&it.vis) => {
            let variants =
                it.variants.iter().map(|variant| (variant.ident.to_string(), !may_grow(&it.attrs)));
            with_members(format!("enum {}", it.ident), variants)
        }
        Item::Trait(it) if is_public(&it.vis) => {
            let members = it.items.iter().filter_map(|member| match member {
                TraitItem::Fn(method) => Some((spelt(&method.sig), method.default.is_none())),
                TraitItem::Type(syn::TraitItemType { ident, bounds, .. }) => {
                    Some((spelt(quote!(type #ident: #bounds)), true))
                }
                _ => None,
            });
            with_members(format!("trait {}", it.ident), members)
        }
        Item::Impl(it) => {
            let methods = it.items.iter().filter_map(|member| match member {
                ImplItem::Fn(method) if is_public(&method.vis) => Some(spelt(&method.sig)),
                _ => None,
            });
            methods.map(|method| format!("impl {} {method}", spelt(&it.self_ty))).collect()
        }
        _ => Vec::new(),
    }
}

fn exported(tree: &syn::UseTree) -> Vec<String> {
    match tree {
        syn::UseTree::Path(path) => exported(&path.tree),
        syn::UseTree::Group(group) => group.items.iter().flat_map(exported).collect(),
        name => vec![format!("exports {}", spelt(name))],
    }
}
