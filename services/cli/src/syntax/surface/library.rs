//! The items of the microformats library that the front page of its documentation names.

use std::{collections::BTreeSet, fs, path::Path};

use quote::{ToTokens, quote};
use syn::{Attribute, ImplItem, Item, TraitItem, Visibility};

const SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../actors/document/microformats/src");

pub(super) fn facts() -> Vec<String> {
    let root = fs::read_to_string(Path::new(SOURCE).join("lib.rs")).unwrap();
    let front_page: Vec<_> = root.lines().filter_map(|line| line.strip_prefix("//!")).collect();
    let front_page = front_page.join("\n");
    let documented = front_page.split('`').skip(1).step_by(2).flat_map(super::words).collect();
    let items = items_under(Path::new(SOURCE));
    let facts = items.iter().flat_map(|item| of_item(item, &documented));
    facts.map(|fact| format!("library microformats {fact}")).collect()
}

fn items_under(path: &Path) -> Vec<Item> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| items_under(&entry.unwrap().path())).collect(),
        Err(_) => syn::parse_file(&fs::read_to_string(path).unwrap()).unwrap().items,
    }
}

/// The `unreachable_pub` lint makes `pub` mean public.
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

fn of_item(item: &Item, documented: &BTreeSet<&str>) -> Vec<String> {
    let is_named = |name: &dyn ToTokens| documented.contains(spelt(name).as_str());
    let is_shown = |visibility, name: &syn::Ident| is_public(visibility) && is_named(name);
    match item {
        Item::Fn(it) if is_shown(&it.vis, &it.sig.ident) => vec![spelt(&it.sig)],
        Item::Use(it) if is_public(&it.vis) => {
            let names = exported(&it.tree).into_iter().filter(|name| documented.contains(name.as_str()));
            names.map(|name| format!("exports {name}")).collect()
        }
        Item::Struct(it) if is_shown(&it.vis, &it.ident) => {
            let is_fixed = !may_grow(&it.attrs) && it.fields.iter().all(|field| is_public(&field.vis));
            let fields = it.fields.iter().filter(|field| is_public(&field.vis));
            let fields = fields.map(|syn::Field { ident, ty, .. }| (spelt(quote!(#ident: #ty)), is_fixed));
            with_members(format!("struct {}", it.ident), fields)
        }
        Item::Enum(it) if is_shown(&it.vis, &it.ident) => {
            let variants =
                it.variants.iter().map(|variant| (variant.ident.to_string(), !may_grow(&it.attrs)));
            with_members(format!("enum {}", it.ident), variants)
        }
        Item::Trait(it) if is_shown(&it.vis, &it.ident) => {
            let members = it.items.iter().filter_map(|member| match member {
                TraitItem::Fn(method) => Some((spelt(&method.sig), method.default.is_none())),
                TraitItem::Type(syn::TraitItemType { ident, bounds, .. }) => {
                    Some((spelt(quote!(type #ident: #bounds)), true))
                }
                _ => None,
            });
            with_members(format!("trait {}", it.ident), members)
        }
        Item::Impl(it) if is_named(&it.self_ty) => {
            let methods = it.items.iter().filter_map(|member| match member {
                ImplItem::Fn(method) if is_shown(&method.vis, &method.sig.ident) => Some(spelt(&method.sig)),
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
        name => vec![spelt(name)],
    }
}
