//! Seeded edits of valid documents, most of which keep the shape so that they reach the later stages.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::{Value, json};
use sqllr_batch::{Validator, internals};

use super::{cases, list, parse};

pub struct Mutator {
    pub rng: Rng,
    seeds: Vec<Value>,
    /// The values that each key has anywhere in the seeds.
    met: BTreeMap<String, Vec<Value>>,
}

/// The pointer of every value below the root.
fn pointers(value: &Value, at: &str, found: &mut Vec<String>) {
    let members = value
        .as_object()
        .into_iter()
        .flatten()
        .map(|(key, member)| (key.replace('~', "~0").replace('/', "~1"), member));
    for (step, below) in
        members.chain(list(value).iter().enumerate().map(|(index, element)| (index.to_string(), element)))
    {
        found.push(format!("{at}/{step}"));
        pointers(below, &format!("{at}/{step}"), found);
    }
}

fn key_of(pointer: &str) -> &str {
    pointer.rsplit('/').find(|step| step.parse::<usize>().is_err()).unwrap_or_default()
}

impl Mutator {
    /// The seeds are the small valid documents of the conformance suite.
    pub fn new(seed: u64) -> Self {
        let cases = cases::validation_cases();
        let inputs = cases
            .iter()
            .filter(|case| case["input"]["base"].is_string())
            .map(|case| cases::input_bytes(&case["input"]));
        let is_fit = |bytes: &Vec<u8>| {
            (700..6000).contains(&bytes.len()) && Validator::new().validate(bytes).is_valid()
        };
        let seeds: Vec<Value> =
            inputs.filter(is_fit).filter_map(|bytes| serde_json::from_slice(&bytes).ok()).collect();
        let mut met: BTreeMap<String, Vec<Value>> = BTreeMap::new();
        for seed in &seeds {
            let mut all = Vec::new();
            pointers(seed, "", &mut all);
            for pointer in all.iter().filter(|pointer| pointer.ends_with(key_of(pointer))) {
                let (values, value) =
                    (met.entry(key_of(pointer).to_owned()).or_default(), seed.pointer(pointer).unwrap());
                values.extend((values.len() < 40 && !values.contains(value)).then(|| value.clone()));
            }
        }
        Self { rng: Rng::with_seed(seed), seeds, met }
    }

    pub fn seed(&mut self) -> Value {
        self.rng.choice(&self.seeds).unwrap().clone()
    }

    /// `document` after up to three edits, and half of the time with its ids made right again.
    pub fn mutant_of(&mut self, mut document: Value) -> Vec<u8> {
        for _ in 0..self.rng.choice([1, 1, 1, 2, 2, 3]).unwrap() {
            self.edit(&mut document);
        }
        let bytes = document.to_string().into_bytes();
        self.rng.bool().then(|| internals::fix_ids(&bytes)).flatten().unwrap_or(bytes)
    }

    pub fn mutant(&mut self) -> Vec<u8> {
        let seed = self.seed();
        self.mutant_of(seed)
    }

    /// A valid document that differs a little from `bytes`, or else `bytes`.
    pub fn valid_variant(&mut self, bytes: &[u8]) -> Vec<u8> {
        let mut tries = (0..40).map(|_| self.mutant_of(parse(bytes)));
        tries.find(|mutant| Validator::new().validate(mutant).is_valid()).unwrap_or_else(|| bytes.to_vec())
    }

    fn edit(&mut self, document: &mut Value) {
        let mut all = Vec::new();
        pointers(document, "", &mut all);
        let refs: Vec<Value> = all
            .iter()
            .filter(|pointer| pointer.ends_with("/ref"))
            .map(|pointer| document.pointer(pointer).unwrap().clone())
            .collect();
        let rng = &mut self.rng;
        let pointer = rng.choice(&all).unwrap();
        let value = document.pointer_mut(pointer).unwrap();
        match (rng.u8(0..20), value) {
            (0, value) => {
                *value = rng
                    .choice([
                        json!(null),
                        json!(-1),
                        json!(""),
                        json!([]),
                        json!({}),
                        json!(true),
                        json!("É\n"),
                        json!(1.5),
                    ])
                    .unwrap()
            }
            (1..10, Value::Number(number)) if !refs.is_empty() => {
                *number = rng.choice(&refs).unwrap().as_u64().unwrap_or(7).into()
            }
            (10..16, Value::Number(number)) => {
                *number = number.as_u64().unwrap_or(0).saturating_add_signed(rng.i64(-2..3)).into()
            }
            (1..8, Value::Array(elements)) if !elements.is_empty() => {
                _ = elements.remove(rng.usize(..elements.len()))
            }
            (8..16, Value::Array(elements)) if !elements.is_empty() => {
                let mut copy = rng.choice(&*elements).unwrap().clone();
                if copy.get("ref").is_some() && rng.u8(..4) > 0 {
                    copy["ref"] = (1000 + refs.len()).into();
                }
                elements.push(copy);
            }
            (16..18, Value::Array(elements)) => rng.shuffle(elements),
            (1..12, Value::Object(members)) if !members.is_empty() => {
                let key = rng.choice(members.keys()).unwrap().clone();
                members.remove(&key);
            }
            (12..18, Value::Object(members)) => {
                let (key, values) = rng.choice(&self.met).unwrap();
                members.insert(key.clone(), rng.choice(values).unwrap().clone());
            }
            (_, value) => {
                let is_alike =
                    |other: &&Value| std::mem::discriminant(*other) == std::mem::discriminant(value);
                let alike: Vec<_> =
                    self.met.get(key_of(pointer)).into_iter().flatten().filter(is_alike).collect();
                *value = rng.choice(alike).unwrap_or(value).clone();
            }
        }
    }
}
