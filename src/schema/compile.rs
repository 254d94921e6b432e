//! From a schema's JSON to its compiled form.

use foldhash::HashMap;
use regress::Regex;

use super::SchemaError;
use super::keyword::{Assertion, Comparison, Keyword, Literal, Measure, SchemaId, Subschema};
use crate::json::{Member, Quoted, Value, pointer_steps, push_pointer_step};

const DRAFT: &str = "https://json-schema.org/draft/2020-12/schema";

/// Keywords that assert nothing.
const ANNOTATIONS: [&str; 9] = [
    "title",
    "description",
    "$comment",
    "default",
    "examples",
    "deprecated",
    "readOnly",
    "writeOnly",
    "x-registry",
];

const TYPES: [&str; 7] = ["null", "boolean", "integer", "number", "string", "array", "object"];

const BOUNDS: [(&str, Measure, Comparison); 10] = [
    ("minimum", Measure::Number, Comparison::AtLeast),
    ("maximum", Measure::Number, Comparison::AtMost),
    ("exclusiveMinimum", Measure::Number, Comparison::Above),
    ("exclusiveMaximum", Measure::Number, Comparison::Below),
    ("minLength", Measure::Characters, Comparison::AtLeast),
    ("maxLength", Measure::Characters, Comparison::AtMost),
    ("minItems", Measure::Elements, Comparison::AtLeast),
    ("maxItems", Measure::Elements, Comparison::AtMost),
    ("minProperties", Measure::Members, Comparison::AtLeast),
    ("maxProperties", Measure::Members, Comparison::AtMost),
];

type Compiled<T> = Result<T, SchemaError>;

pub(super) fn compile(root: Value<'_>) -> Compiled<Vec<Subschema>> {
    let mut compiler = Compiler { root, ids: HashMap::default(), found: Vec::new() };
    compiler.id_of(Site { pointer: String::new(), value: root });
    // A work list rather than recursion, as a chain of references may be of any length.
    let mut subschemas = Vec::new();
    while let Some(site) = compiler.found.get(subschemas.len()).cloned() {
        subschemas.push(Subschema { keywords: compiler.keywords(&site)?, pointer: site.pointer });
    }
    refuse_endless_references(&subschemas)?;
    Ok(subschemas)
}

/// A value of the schema and where it stands.
#[derive(Clone)]
struct Site<'a> {
    pointer: String,
    value: Value<'a>,
}

impl<'a> Site<'a> {
    fn child(&self, step: &str, value: Value<'a>) -> Self {
        let mut pointer = self.pointer.clone();
        push_pointer_step(&mut pointer, step);
        Self { pointer, value }
    }

    fn member(&self, key: &str) -> Option<Self> {
        self.value.get(key).map(|value| self.child(key, value))
    }

    fn error(&self, cause: impl std::fmt::Display) -> SchemaError {
        SchemaError(format!("{cause} (at #{})", self.pointer.escape_debug()))
    }

    fn string(&self) -> Compiled<&'a str> {
        self.value.as_str().ok_or_else(|| self.error("expected a string"))
    }

    fn integer_from(&self, least: i64) -> Compiled<i64> {
        match self.value {
            Value::Integer(number) if number >= least => Ok(number),
            Value::Integer(_) => Err(self.error(format_args!("expected at least {least}"))),
            _ => Err(self.error("expected an integer")),
        }
    }

    fn elements(&self) -> Compiled<Vec<Self>> {
        let Value::Array(elements) = self.value else { return Err(self.error("expected an array")) };
        Ok(elements.iter().enumerate().map(|(index, &value)| self.child(&index.to_string(), value)).collect())
    }

    fn members(&self) -> Compiled<Vec<(&'a str, Self)>> {
        let Value::Object(members) = self.value else { return Err(self.error("expected an object")) };
        Ok(members.iter().map(|&(key, value): &Member<'a>| (key, self.child(key, value))).collect())
    }

    fn regex(&self, source: &str) -> Compiled<Regex> {
        Regex::with_flags(source, "u")
            .map_err(|cause| self.error(format_args!("the pattern is not valid: {cause}")))
    }
}

struct Compiler<'a> {
    root: Value<'a>,
    ids: HashMap<String, SchemaId>,
    found: Vec<Site<'a>>,
}

impl<'a> Compiler<'a> {
    fn id_of(&mut self, site: Site<'a>) -> SchemaId {
        *self.ids.entry(site.pointer.clone()).or_insert_with(|| {
            self.found.push(site);
            self.found.len() - 1
        })
    }

    fn member_id(&mut self, schema: &Site<'a>, key: &str) -> Option<SchemaId> {
        schema.member(key).map(|site| self.id_of(site))
    }

    fn element_ids(&mut self, site: &Site<'a>) -> Compiled<Vec<SchemaId>> {
        Ok(site.elements()?.into_iter().map(|element| self.id_of(element)).collect())
    }

    fn keywords(&mut self, schema: &Site<'a>) -> Compiled<Vec<Keyword>> {
        match schema.value {
            Value::Bool(true) => return Ok(Vec::new()),
            Value::Bool(false) => return Ok(vec![Keyword::Assert(Assertion::False)]),
            Value::Object(_) => {}
            _ => return Err(schema.error("a schema is an object or a boolean")),
        }
        let mut keywords = self.joint_keywords(schema)?;
        for (name, site) in schema.members()? {
            match name {
                "$schema" if site.string()?.trim_end_matches('#') == DRAFT => {}
                "$schema" => {
                    return Err(site.error("the keyword `$schema` names a dialect other than Draft 2020-12"));
                }
                "$id" if schema.pointer.is_empty() => {}
                "$defs" | "definitions" => {
                    site.members()?.into_iter().for_each(|(_, def)| _ = self.id_of(def))
                }
                "$ref" => {
                    let target = self.resolve(&site)?;
                    keywords.push(Keyword::All(vec![self.id_of(target)]));
                }
                "allOf" => keywords.push(Keyword::All(self.element_ids(&site)?)),
                "anyOf" => keywords.push(Keyword::AnyOf(self.element_ids(&site)?)),
                "oneOf" => keywords.push(Keyword::OneOf(self.element_ids(&site)?)),
                "not" => keywords.push(Keyword::Not(self.id_of(site))),
                "propertyNames" => keywords.push(Keyword::PropertyNames(self.id_of(site))),
                "dependentSchemas" => {
                    for (key, dependent) in site.members()? {
                        keywords.push(Keyword::DependentSchema {
                            key: key.to_owned(),
                            schema: self.id_of(dependent),
                        });
                    }
                }
                "properties"
                | "patternProperties"
                | "additionalProperties"
                | "prefixItems"
                | "items"
                | "contains"
                | "minContains"
                | "maxContains"
                | "if"
                | "then"
                | "else" => {}
                _ if ANNOTATIONS.contains(&name) => {}
                _ => keywords.extend(assertions(name, &site, schema.value)?.into_iter().map(Keyword::Assert)),
            }
        }
        // Cheap keywords first, so that a failing `if` or `anyOf` branch is left early.
        keywords.sort_by_key(|keyword| !matches!(keyword, Keyword::Assert(_)));
        Ok(keywords)
    }

    /// The keywords whose meaning depends on their neighbours.
    fn joint_keywords(&mut self, schema: &Site<'a>) -> Compiled<Vec<Keyword>> {
        let mut keywords = Vec::new();
        let members_of = |key| schema.member(key).map_or(Ok(Vec::new()), |site| site.members());
        let named: HashMap<_, _> = members_of("properties")?
            .into_iter()
            .map(|(key, site)| (key.to_owned(), self.id_of(site)))
            .collect();
        let patterns: Vec<_> = (members_of("patternProperties")?.into_iter())
            .map(|(source, site)| Ok((site.regex(source)?, self.id_of(site))))
            .collect::<Compiled<_>>()?;
        let others = self.member_id(schema, "additionalProperties");
        if !named.is_empty() || !patterns.is_empty() || others.is_some() {
            keywords.push(Keyword::Members { named, patterns, others });
        }

        let prefix = schema.member("prefixItems").map_or(Ok(Vec::new()), |site| self.element_ids(&site))?;
        let rest = self.member_id(schema, "items");
        if !prefix.is_empty() || rest.is_some() {
            keywords.push(Keyword::Elements { prefix, rest });
        }

        let count = |key| schema.member(key).map(|site| site.integer_from(0)).transpose();
        let (at_least, at_most) = (count("minContains")?.unwrap_or(1), count("maxContains")?);
        keywords.extend(self.member_id(schema, "contains").map(|schema| Keyword::Contains {
            schema,
            at_least,
            at_most,
        }));

        let (then, otherwise) = (self.member_id(schema, "then"), self.member_id(schema, "else"));
        keywords.extend(self.member_id(schema, "if").map(|condition| Keyword::If {
            condition,
            then,
            otherwise,
        }));
        Ok(keywords)
    }

    fn resolve(&self, reference: &Site<'a>) -> Compiled<Site<'a>> {
        let text = reference.string()?;
        let refuse = |why: &str| reference.error(format_args!("the keyword `$ref` {why}: {}", Quoted(text)));
        let own_id = self.root.get("$id").and_then(Value::as_str).unwrap_or_default().trim_end_matches('#');
        let fragment = text.strip_prefix(own_id).unwrap_or(text).strip_prefix('#');
        let pointer = (fragment.filter(|pointer| pointer.is_empty() || pointer.starts_with('/')))
            .ok_or_else(|| refuse("is implemented only for pointers into this schema"))?;
        let pointer = percent_encoding::percent_decode_str(pointer).decode_utf8_lossy();
        pointer_steps(&pointer).try_fold(Site { pointer: String::new(), value: self.root }, |site, step| {
            let value = match site.value {
                Value::Array(elements) => {
                    step.parse().ok().and_then(|index: usize| elements.get(index).copied())
                }
                other => other.get(&step),
            };
            value.map(|value| site.child(&step, value)).ok_or_else(|| refuse("points at nothing"))
        })
    }
}

fn assertions(name: &str, site: &Site<'_>, schema: Value<'_>) -> Compiled<Vec<Assertion>> {
    let beside = |key| schema.get(key).and_then(Value::as_str).map(str::to_owned);
    let strings = |site: &Site<'_>| -> Compiled<Vec<String>> {
        site.elements()?.iter().map(|element| element.string().map(str::to_owned)).collect()
    };
    Ok(match name {
        "type" => {
            let names = if site.value.as_str().is_some() { vec![site.clone()] } else { site.elements()? };
            let known = |name: &Site<'_>| {
                let found = TYPES.into_iter().find(|&known| Some(known) == name.value.as_str());
                found.ok_or_else(|| name.error(format_args!("expected one of {}", TYPES.join(", "))))
            };
            vec![Assertion::Type(names.iter().map(known).collect::<Compiled<_>>()?)]
        }
        "const" => vec![Assertion::Const(Literal::of(site.value))],
        "enum" => {
            let allowed = site.elements()?.iter().map(|element| Literal::of(element.value)).collect();
            vec![Assertion::Enum { allowed, group: beside("x-registry") }]
        }
        "required" => strings(site)?.into_iter().map(Assertion::Required).collect(),
        "dependentRequired" => {
            let mut all = Vec::new();
            for (key, needed) in site.members()? {
                let dependency = |needs| Assertion::DependentRequired { key: key.to_owned(), needs };
                all.extend(strings(&needed)?.into_iter().map(dependency));
            }
            all
        }
        "multipleOf" => vec![Assertion::MultipleOf(site.integer_from(1)?)],
        "pattern" => {
            let source = site.string()?.to_owned();
            vec![Assertion::Pattern {
                regex: site.regex(&source)?,
                source,
                description: beside("description"),
            }]
        }
        "uniqueItems" => match site.value {
            Value::Bool(true) => vec![Assertion::UniqueItems],
            Value::Bool(false) => Vec::new(),
            _ => return Err(site.error("expected a boolean")),
        },
        _ => {
            let (keyword, measure, test) =
                (BOUNDS.into_iter().find(|bound| bound.0 == name)).ok_or_else(|| {
                    site.error(format_args!("the keyword `{}` is not implemented", name.escape_debug()))
                })?;
            let limit = site.integer_from(if measure == Measure::Number { i64::MIN } else { 0 })?;
            vec![Assertion::Bound { keyword, measure, test, limit }]
        }
    })
}

/// Refuses a schema that comes back to itself without going deeper into the value.
fn refuse_endless_references(subschemas: &[Subschema]) -> Compiled<()> {
    let applied = |id: SchemaId| subschemas[id].keywords.iter().flat_map(Keyword::applied_in_place);
    let mut users = vec![0_usize; subschemas.len()];
    (0..subschemas.len()).flat_map(applied).for_each(|id| users[id] += 1);
    let mut unused: Vec<_> = (0..subschemas.len()).filter(|&id| users[id] == 0).collect();
    while let Some(id) = unused.pop() {
        for next in applied(id) {
            users[next] -= 1;
            if users[next] == 0 {
                unused.push(next);
            }
        }
    }
    users.iter().position(|&count| count > 0).map_or(Ok(()), |id| {
        let place = subschemas[id].pointer.escape_debug();
        Err(SchemaError(format!("the keyword `$ref` leads round in a circle (through #{place})")))
    })
}
