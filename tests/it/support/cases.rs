//! The data of `conformance/`, in the format that its README describes.

use serde_json::{Value, json};

use super::{files_below, list, load, project, text};

pub fn validation_cases() -> Vec<Value> {
    files_below(&project("conformance/cases")).iter().flat_map(|path| list(&load(path)).to_vec()).collect()
}

pub fn merge_cases() -> Vec<Value> {
    let cases = |name| list(&load(project(&format!("conformance/merges/{name}.json")))).to_vec();
    ["cases", "supersede"].into_iter().flat_map(cases).collect()
}

pub fn merge_inputs(case: &Value) -> Vec<Vec<u8>> {
    list(&case["inputs"]).iter().map(input_bytes).collect()
}

pub fn base(name: &str) -> Value {
    load(project(&format!("conformance/bases/{name}.json")))
}

/// A base document with some values replaced.
pub fn edited(name: &str, edits: &[(&str, Value)]) -> Vec<u8> {
    let patch: Vec<_> =
        edits.iter().map(|(path, value)| json!({"op": "replace", "path": path, "value": value})).collect();
    input_bytes(&json!({"base": name, "patch": patch}))
}

/// Like [`edited`], with every key and id computed anew.
pub fn edited_with_ids(name: &str, edits: &[(&str, Value)]) -> Vec<u8> {
    sqllr_batch::internals::fix_ids(&edited(name, edits)).unwrap()
}

pub fn input_bytes(description: &Value) -> Vec<u8> {
    if let Some(hex) = description["hex"].as_str() {
        return (0..hex.len())
            .step_by(2)
            .map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap())
            .collect();
    }
    if let Some(text) = description["text"].as_str() {
        return text.into();
    }
    let mut document = base(text(&description["base"]));
    for operation in list(&description["patch"]) {
        apply(operation, &mut document);
    }
    document.to_string().into_bytes()
}

/// Applies one operation of a JSON Patch.
fn apply(operation: &Value, document: &mut Value) {
    let (holder, step) = text(&operation["path"]).rsplit_once('/').unwrap();
    let value = operation["value"].clone();
    match (text(&operation["op"]), document.pointer_mut(holder).unwrap()) {
        ("add" | "replace", Value::Object(members)) => _ = members.insert(step.to_owned(), value),
        ("remove", Value::Object(members)) => _ = members.remove(step).unwrap(),
        ("add", Value::Array(elements)) if step == "-" => elements.push(value),
        ("add", Value::Array(elements)) => elements.insert(step.parse().unwrap(), value),
        ("replace", Value::Array(elements)) => elements[step.parse::<usize>().unwrap()] = value,
        ("remove", Value::Array(elements)) => _ = elements.remove(step.parse().unwrap()),
        (kind, other) => panic!("`{kind}` cannot be applied to {other}"),
    }
}
