//! One reader for each kind of object, with the schema's rules for it.

use super::{Decoder, require};
use crate::model::*;
use crate::registry::*;

pub(super) trait Readable<'a>: Object<'a> {
    /// With `CANONICAL`, it also gives up on white space and on members out of order.
    fn read<const CANONICAL: bool>(decoder: &mut Decoder<'a>) -> Option<Self>;
}

macro_rules! readers {
    ($($reader:ident $object:ty,)*) => {
        $(impl<'a> Readable<'a> for $object {
            #[inline(always)]
            fn read<const CANONICAL: bool>(decoder: &mut Decoder<'a>) -> Option<Self> {
                decoder.$reader::<CANONICAL>()
            }
        })*
    };
}

readers! {
    annotation Annotation<'a>,
    context Context<'a>,
    diagnostic Diagnostic<'a>,
    endpoint Endpoint<'a>,
    fact Fact,
    node Node<'a>,
    occurrence Occurrence,
    scope Scope<'a>,
    statement Statement,
    unit Unit<'a>,
    write Write,
}

impl<'a> Decoder<'a> {
    fn context<const CANONICAL: bool>(&mut self) -> Option<Context<'a>> {
        members! { self, CANONICAL:
            "analyzer" => analyzer = self.cursor.string(),
            "catalogDigest" => catalog_digest = self.cursor.digest(),
            "defaultCatalog" => default_catalog = self.cursor.string(),
            "defaultSchema" => default_schema = self.cursor.string(),
            "dependencySnapshot" => snapshot = self.cursor.string(),
            "dialect" => dialect = self.dialect(),
            "id" => id = self.cursor.id(),
            "instance" => instance = self.cursor.string(),
            "ref" => reference = self.cursor.integer(),
        }
        Some(Context {
            reference: reference?,
            id: id?,
            dialect: dialect?,
            dependency_snapshot: snapshot?,
            analyzer,
            instance,
            default_catalog,
            default_schema,
            catalog_digest,
        })
    }

    fn unit<const CANONICAL: bool>(&mut self) -> Option<Unit<'a>> {
        members! { self, CANONICAL:
            "context" => context = self.cursor.integer(),
            "digest" => digest = self.cursor.digest(),
            "id" => id = self.cursor.id(),
            "kind" => kind = self.cursor.code(),
            "name" => name = self.cursor.string(),
            "namespace" => namespace = self.cursor.string(),
            "ref" => reference = self.cursor.integer(),
            "revision" => revision = self.cursor.string(),
            "text" => text = self.cursor.string(),
        }
        require(text.is_none() || digest.is_some())?;
        require(match kind? {
            UnitKind::Named => namespace.is_some() && name.is_some(),
            UnitKind::Anonymous => digest.is_some() && namespace.or(name).or(revision).is_none(),
            UnitKind::Local => namespace.or(revision).is_none(),
        })?;
        Some(Unit {
            reference: reference?,
            id,
            context: context?,
            kind: kind?,
            digest,
            text,
            namespace,
            name,
            revision,
        })
    }

    fn statement<const CANONICAL: bool>(&mut self) -> Option<Statement> {
        members! { self, CANONICAL:
            "coverage" => coverage = self.cursor.code(),
            "kind" => kind = self.cursor.code(),
            "ordinal" => ordinal = self.cursor.integer(),
            "ref" => reference = self.cursor.integer(),
            "span" => span = self.span::<CANONICAL>(),
            "unit" => unit = self.cursor.integer(),
        }
        Some(Statement {
            reference: reference?,
            unit: unit?,
            ordinal: ordinal?,
            kind: kind?,
            coverage: coverage?,
            span,
        })
    }

    fn scope<const CANONICAL: bool>(&mut self) -> Option<Scope<'a>> {
        members! { self, CANONICAL:
            "fromItems" => items = self.scope_items::<CANONICAL>(),
            "parent" => parent = self.cursor.integer(),
            "path" => path = self.cursor.string(),
            "ref" => reference = self.cursor.integer(),
            "span" => span = self.span::<CANONICAL>(),
            "statement" => statement = self.cursor.integer(),
        }
        Some(Scope {
            reference: reference?,
            statement: statement?,
            parent,
            path: path?,
            span,
            from_items: items?,
        })
    }

    #[inline(always)]
    fn scope_items<const CANONICAL: bool>(&mut self) -> Option<&'a [FromItem<'a>]> {
        Some(list!(self, CANONICAL, from_items, |index| self.scope_item::<CANONICAL>(index)))
    }

    #[inline(always)]
    fn scope_item<const CANONICAL: bool>(&mut self, index: u64) -> Option<FromItem<'a>> {
        members! { self, CANONICAL:
            "alias" => alias = self.cursor.string(),
            "join" => join = self.cursor.code(),
            "ordinal" => ordinal = self.cursor.integer(),
            "rows" => rows = self.cursor.code(),
            "source" => source = self.cursor.integer(),
        }
        self.require_of_array(ordinal? == index)?;
        Some(FromItem { source: source?, alias, join: join?, rows: rows? })
    }

    fn endpoint<const CANONICAL: bool>(&mut self) -> Option<Endpoint<'a>> {
        members! { self, CANONICAL:
            "bases" => bases = self.code_set::<_, CANONICAL>().filter(|&bases| bases != CodeSet::EMPTY),
            "dialect" => dialect = self.dialect(),
            "id" => id = self.cursor.id(),
            "instance" => instance = self.cursor.string(),
            "kind" => kind = self.cursor.code(),
            "name" => name = self.name::<CANONICAL>(),
            "owner" => owner = self.cursor.integer(),
            "ref" => reference = self.cursor.integer(),
            "statement" => statement = self.cursor.integer(),
        }
        let home = match (kind?, dialect, instance, statement, owner) {
            (EndpointKind::Column, None, None, None, Some(owner)) => Home::Owner(owner),
            (EndpointKind::TempTable | EndpointKind::Result, None, None, Some(statement), None) => {
                Home::Statement(statement)
            }
            (EndpointKind::Column | EndpointKind::TempTable | EndpointKind::Result, ..) => return None,
            (_, Some(dialect), Some(instance), None, None) => Home::System { dialect, instance },
            _ => return None,
        };
        Some(Endpoint { reference: reference?, id, kind: kind?, name: name?, bases: bases?, home })
    }

    #[inline(always)]
    fn name<const CANONICAL: bool>(&mut self) -> Option<&'a [Segment<'a>]> {
        Some(list!(self, CANONICAL, segments, |_| self.segment::<CANONICAL>()))
            .filter(|name| !name.is_empty())
    }

    #[inline(always)]
    fn segment<const CANONICAL: bool>(&mut self) -> Option<Segment<'a>> {
        members! { self, CANONICAL:
            "bare" => bare = self.spelling_set::<CANONICAL>(),
            "key" => key = self.cursor.string(),
            "quoted" => quoted = self.spelling_set::<CANONICAL>(),
            "role" => role = self.cursor.code(),
        }
        require(bare.is_some() || quoted.is_some())?;
        Some(Segment {
            role: role?,
            key: key?,
            bare: bare.unwrap_or_default(),
            quoted: quoted.unwrap_or_default(),
        })
    }

    #[inline(always)]
    fn spelling_set<const CANONICAL: bool>(&mut self) -> Option<&'a [&'a str]> {
        let spellings = list!(self, CANONICAL, spellings, |_| self.cursor.string());
        self.require_of_array(spellings.is_sorted_by(|a, b| a < b))?;
        require(!spellings.is_empty())?;
        Some(spellings)
    }

    fn fact<const CANONICAL: bool>(&mut self) -> Option<Fact> {
        members! { self, CANONICAL:
            "id" => id = self.cursor.id(),
            "kind" => kind = self.cursor.code(),
            "ref" => reference = self.cursor.integer(),
            "source" => source = self.cursor.integer(),
            "target" => target = self.cursor.integer(),
        }
        Some(Fact { reference: reference?, id, kind: kind?, source: source?, target: target? })
    }

    fn occurrence<const CANONICAL: bool>(&mut self) -> Option<Occurrence> {
        members! { self, CANONICAL:
            "binding" => binding = self.cursor.code(),
            "fact" => fact = self.cursor.integer(),
            "id" => id = self.cursor.id(),
            "masking" => masking = self.cursor.expect("true"),
            "proof" => proof = self.cursor.code(),
            "ref" => reference = self.cursor.integer(),
            "role" => role = self.cursor.code(),
            "scope" => scope = self.cursor.integer(),
            "span" => span = self.span::<CANONICAL>(),
            "statement" => statement = self.cursor.integer(),
        }
        Some(Occurrence {
            reference: reference?,
            id,
            fact: fact?,
            statement: statement?,
            role: role?,
            proof: proof?,
            binding: binding?,
            scope,
            span,
            masking: masking.is_some(),
        })
    }

    fn write<const CANONICAL: bool>(&mut self) -> Option<Write> {
        members! { self, CANONICAL:
            "mode" => mode = self.cursor.code(),
            "ref" => reference = self.cursor.integer(),
            "statement" => statement = self.cursor.integer(),
            "target" => target = self.cursor.integer(),
        }
        Some(Write { reference: reference?, statement: statement?, target: target?, mode: mode? })
    }

    fn diagnostic<const CANONICAL: bool>(&mut self) -> Option<Diagnostic<'a>> {
        members! { self, CANONICAL:
            "code" => code = self.cursor.string().filter(|code| !code.is_empty()),
            "message" => message = self.cursor.string(),
            "ref" => reference = self.cursor.integer(),
            "severity" => severity = self.cursor.code(),
            "span" => span = self.span::<CANONICAL>(),
            "subject" => subject = self.cursor.integer(),
        }
        require(code?.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_')))?;
        require(span.is_none() || subject.is_some())?;
        Some(Diagnostic {
            reference: reference?,
            subject,
            code: code?,
            severity: severity?,
            message: message?,
            span,
        })
    }

    fn node<const CANONICAL: bool>(&mut self) -> Option<Node<'a>> {
        members! { self, CANONICAL:
            "columns" => columns = self.node_columns::<CANONICAL>(),
            "inputs" => inputs = self.node_inputs::<CANONICAL>(),
            "op" => op = self.cursor.code(),
            "ordinal" => ordinal = self.cursor.integer(),
            "ref" => reference = self.cursor.integer(),
            "relation" => relation = self.cursor.integer(),
            "rows" => rows = self.link_set::<CANONICAL>().filter(|rows| rows.iter().all(|link| link.role.is_indirect())),
            "scope" => scope = self.cursor.integer(),
            "statement" => statement = self.cursor.integer(),
        }
        let op = op?;
        let columns = columns?;
        require(match op {
            Operator::Scan | Operator::Write => relation.is_some(),
            _ => relation.is_none() && columns.iter().all(|column| column.endpoint.is_none()),
        })?;
        Some(Node {
            reference: reference?,
            statement: statement?,
            ordinal: ordinal?,
            scope,
            op,
            inputs: inputs?,
            rows: rows?,
            relation,
            columns,
        })
    }

    #[inline(always)]
    fn node_inputs<const CANONICAL: bool>(&mut self) -> Option<&'a [Ref]> {
        Some(list!(self, CANONICAL, inputs, |_| self.cursor.integer()))
    }

    #[inline(always)]
    fn node_columns<const CANONICAL: bool>(&mut self) -> Option<&'a [NodeColumn<'a>]> {
        Some(list!(self, CANONICAL, columns, |index| self.node_column::<CANONICAL>(index)))
    }

    #[inline(always)]
    fn node_column<const CANONICAL: bool>(&mut self, index: u64) -> Option<NodeColumn<'a>> {
        members! { self, CANONICAL:
            "endpoint" => endpoint = self.cursor.integer(),
            "from" => from = self.link_set::<CANONICAL>(),
            "name" => name = self.cursor.string(),
            "ordinal" => ordinal = self.cursor.integer(),
        }
        self.require_of_array(ordinal? == index)?;
        Some(NodeColumn { name, endpoint, from: from? })
    }

    #[inline(always)]
    fn link_set<const CANONICAL: bool>(&mut self) -> Option<&'a [Link]> {
        let links = list!(self, CANONICAL, links, |_| self.link::<CANONICAL>());
        self.require_of_array(links.is_sorted_by(|a, b| a.order() < b.order()))?;
        Some(links)
    }

    #[inline(always)]
    fn link<const CANONICAL: bool>(&mut self) -> Option<Link> {
        members! { self, CANONICAL:
            "column" => column = self.cursor.integer(),
            "input" => input = self.cursor.integer(),
            "role" => role = self.cursor.code().filter(|&role| role != Role::Unspecified),
        }
        Some(Link { input: input?, column: column?, role: role? })
    }

    fn annotation<const CANONICAL: bool>(&mut self) -> Option<Annotation<'a>> {
        members! { self, CANONICAL:
            "key" => key = self.cursor.string(),
            "ref" => reference = self.cursor.integer(),
            "subject" => subject = self.cursor.integer(),
            "value" => value = self.cursor.annotation_value(),
        }
        Some(Annotation { reference: reference?, subject: subject?, key: key?, value: value? })
    }
}
