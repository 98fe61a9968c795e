//! Cuts a JSON value down to a number of tokens, keeping its shape and recording every cut.

use serde_json::{Map, Value as Json};

/// Costs are in quarters of a token, which is what a letter of prose takes.
const TOKEN: usize = 4;
/// What a reply's data may cost. With the marks that it then gets, it stays under 8,000 tokens.
pub(crate) const BUDGET: usize = 7_200 * TOKEN;
/// A share smaller than this would show nothing of use.
const USEFUL: usize = 100 * TOKEN;
const MARKER_COST: usize = 20 * TOKEN;

/// A high estimate of the tokens that `value` takes as JSON. It stops counting once past `cap`,
/// so a 16 MiB page is as quick to judge as one that just fits.
pub(crate) fn cost(key: &str, value: &Json, cap: usize) -> usize {
    match value {
        // Base64 has no words in it, and packs badly into tokens.
        Json::String(text) if is_encoded(key) => text.len() * 3,
        Json::String(text) => 4 + sum_until(cap, text.chars(), |letter, _| letter_cost(letter)),
        Json::Array(items) => 4 + sum_until(cap, items, |item, left| 1 + cost(key, item, left)),
        Json::Object(fields) => {
            4 + sum_until(cap, fields, |(key, field), left| key_cost(key) + cost(key, field, left))
        }
        _ => 2 * TOKEN,
    }
}

fn sum_until<T>(cap: usize, parts: impl IntoIterator<Item = T>, cost: impl Fn(T, usize) -> usize) -> usize {
    let mut total = 0;
    for part in parts {
        total += cost(part, cap - total);
        if total > cap {
            break;
        }
    }
    total
}

fn letter_cost(letter: char) -> usize {
    match letter {
        'a'..='z' | ' ' => 1,
        '"' | '\\' | '\n' | '\r' | '\t' => 3,
        '\0'..='\x1f' => 3 * TOKEN,
        _ if letter.is_ascii() => 2,
        _ => 2 * (letter.len_utf8() - 1),
    }
}

fn key_cost(key: &str) -> usize {
    key.len() + TOKEN
}

fn is_encoded(key: &str) -> bool {
    key.ends_with("_base64") || key == "data_url"
}

/// Part of one of these would be worse than none: it would be decoded, or copied into a patch.
fn is_indivisible(key: &str) -> bool {
    is_encoded(key) || key.ends_with("selector") || key == "quote" || key == "candidates"
}

/// Cuts `value` to about `budget`, and returns a line for each cut.
pub(crate) fn clip(value: &mut Json, budget: usize) -> Vec<String> {
    let mut cuts = Vec::new();
    shrink(value, "", budget, &mut cuts);
    cuts
}

fn shrink(value: &mut Json, path: &str, budget: usize, cuts: &mut Vec<String>) {
    if cost("", value, budget) <= budget {
        return;
    }
    match value {
        Json::String(text) => shrink_text(text, path, budget, cuts),
        Json::Array(items) => shrink_list(items, path, budget, cuts),
        Json::Object(fields) => shrink_object(fields, path, budget, cuts),
        _ => {}
    }
}

fn shrink_text(text: &mut String, path: &str, budget: usize, cuts: &mut Vec<String>) {
    let mut spent = MARKER_COST;
    let end = text.char_indices().find(|(_, letter)| {
        spent += letter_cost(*letter);
        spent > budget
    });
    let Some((end, _)) = end else { return };
    let (kept, lost) = (text[..end].chars().count(), text[end..].chars().count());
    text.truncate(end);
    text.push_str(&format!("…[clipped: {lost} more characters]"));
    cuts.push(format!("{path}: the first {kept} of {} characters", kept + lost));
}

/// Keeps the leading items whole. An object that follows them is kept in part if there is room.
fn shrink_list(items: &mut Vec<Json>, path: &str, budget: usize, cuts: &mut Vec<String>) {
    let (total, mut left, mut kept) = (items.len(), budget, 0);
    for item in items.iter_mut() {
        let price = 1 + cost("", item, left);
        if price > left {
            if item.is_object() && left >= USEFUL.max(budget / 4) {
                shrink(item, &format!("{path}[{kept}]"), left, cuts);
                kept += 1;
            }
            break;
        }
        left -= price;
        kept += 1;
    }
    if kept < total {
        items.truncate(kept);
        cuts.push(format!("{path}: the first {kept} of {total} items"));
    }
}

/// Small fields stay whole, and the large ones share what is left evenly.
fn shrink_object(fields: &mut Map<String, Json>, path: &str, budget: usize, cuts: &mut Vec<String>) {
    // A page chooses the names and number of an element's attributes.
    let (total, mut names) = (fields.len(), 0);
    fields.retain(|key, _| {
        names += key_cost(key) + MARKER_COST;
        names <= budget.max(USEFUL * 4)
    });
    if fields.len() < total {
        cuts.push(format!("{path}: the first {} of {total} fields", fields.len()));
    }

    let mut left = budget.saturating_sub(fields.keys().map(|key| key_cost(key)).sum());
    let mut prices: Vec<_> =
        fields.iter().map(|(key, field)| (cost(key, field, left), key.clone())).collect();
    prices.sort();
    for (index, (price, key)) in prices.iter().enumerate() {
        let share = left / (prices.len() - index);
        left -= share.min(*price);
        if *price <= share.max(MARKER_COST) {
            continue;
        }
        let path = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
        match fields.get_mut(key) {
            Some(field) if !is_indivisible(key) || field.is_array() => shrink(field, &path, share, cuts),
            _ => {
                fields.shift_remove(key);
                cuts.push(format!("{path}: left out"));
            }
        }
    }
}
