//! One reader for each kind of object, with the schema's rules for it.

use super::{Decoder, require};
use crate::model::*;
use crate::registry::*;

impl<'a> Decoder<'a> {
    pub(super) fn context(&mut self) -> Option<Context<'a>> {
        members! { self:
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

    pub(super) fn unit(&mut self) -> Option<Unit<'a>> {
        members! { self:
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

    pub(super) fn statement(&mut self) -> Option<Statement> {
        members! { self:
            "coverage" => coverage = self.cursor.code(),
            "kind" => kind = self.cursor.code(),
            "ordinal" => ordinal = self.cursor.integer(),
            "ref" => reference = self.cursor.integer(),
            "span" => span = self.span(),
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

    pub(super) fn scope(&mut self) -> Option<Scope<'a>> {
        members! { self:
            "fromItems" => items = self.scope_items(),
            "parent" => parent = self.cursor.integer(),
            "path" => path = self.cursor.string(),
            "ref" => reference = self.cursor.integer(),
            "span" => span = self.span(),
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

    fn scope_items(&mut self) -> Option<&'a [FromItem<'a>]> {
        Some(list!(self, from_items, |index| self.scope_item(index)))
    }

    #[inline(always)]
    fn scope_item(&mut self, index: u64) -> Option<FromItem<'a>> {
        members! { self:
            "alias" => alias = self.cursor.string(),
            "join" => join = self.cursor.code(),
            "ordinal" => ordinal = self.cursor.integer(),
            "rows" => rows = self.cursor.code(),
            "source" => source = self.cursor.integer(),
        }
        self.require_of_array(ordinal? == index)?;
        Some(FromItem { source: source?, alias, join: join?, rows: rows? })
    }

    pub(super) fn endpoint(&mut self) -> Option<Endpoint<'a>> {
        members! { self:
            "bases" => bases = self.code_set().filter(|&bases| bases != CodeSet::EMPTY),
            "dialect" => dialect = self.dialect(),
            "id" => id = self.cursor.id(),
            "instance" => instance = self.cursor.string(),
            "kind" => kind = self.cursor.code(),
            "name" => name = self.name(),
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

    fn name(&mut self) -> Option<&'a [Segment<'a>]> {
        Some(list!(self, segments, |_| self.segment())).filter(|name| !name.is_empty())
    }

    #[inline(always)]
    fn segment(&mut self) -> Option<Segment<'a>> {
        members! { self:
            "bare" => bare = self.spelling_set(),
            "key" => key = self.cursor.string(),
            "quoted" => quoted = self.spelling_set(),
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
    fn spelling_set(&mut self) -> Option<&'a [&'a str]> {
        let spellings = list!(self, spellings, |_| self.cursor.string());
        self.require_of_array(spellings.is_sorted_by(|a, b| a < b))?;
        require(!spellings.is_empty())?;
        Some(spellings)
    }

    pub(super) fn fact(&mut self) -> Option<Fact> {
        members! { self:
            "id" => id = self.cursor.id(),
            "kind" => kind = self.cursor.code(),
            "ref" => reference = self.cursor.integer(),
            "source" => source = self.cursor.integer(),
            "target" => target = self.cursor.integer(),
        }
        Some(Fact { reference: reference?, id, kind: kind?, source: source?, target: target? })
    }

    pub(super) fn occurrence(&mut self) -> Option<Occurrence> {
        members! { self:
            "binding" => binding = self.cursor.code(),
            "fact" => fact = self.cursor.integer(),
            "id" => id = self.cursor.id(),
            "masking" => masking = self.cursor.expect("true"),
            "proof" => proof = self.cursor.code(),
            "ref" => reference = self.cursor.integer(),
            "role" => role = self.cursor.code(),
            "scope" => scope = self.cursor.integer(),
            "span" => span = self.span(),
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

    pub(super) fn write(&mut self) -> Option<Write> {
        members! { self:
            "mode" => mode = self.cursor.code(),
            "ref" => reference = self.cursor.integer(),
            "statement" => statement = self.cursor.integer(),
            "target" => target = self.cursor.integer(),
        }
        Some(Write { reference: reference?, statement: statement?, target: target?, mode: mode? })
    }

    pub(super) fn diagnostic(&mut self) -> Option<Diagnostic<'a>> {
        members! { self:
            "code" => code = self.cursor.string().filter(|code| !code.is_empty()),
            "message" => message = self.cursor.string(),
            "ref" => reference = self.cursor.integer(),
            "severity" => severity = self.cursor.code(),
            "span" => span = self.span(),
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

    pub(super) fn node(&mut self) -> Option<Node<'a>> {
        members! { self:
            "columns" => columns = self.node_columns(),
            "inputs" => inputs = self.node_inputs(),
            "op" => op = self.cursor.code(),
            "ordinal" => ordinal = self.cursor.integer(),
            "ref" => reference = self.cursor.integer(),
            "relation" => relation = self.cursor.integer(),
            "rows" => rows = self.link_set().filter(|rows| rows.iter().all(|link| link.role.is_indirect())),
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

    fn node_inputs(&mut self) -> Option<&'a [Ref]> {
        Some(list!(self, inputs, |_| self.cursor.integer()))
    }

    fn node_columns(&mut self) -> Option<&'a [NodeColumn<'a>]> {
        Some(list!(self, columns, |index| self.node_column(index)))
    }

    #[inline(always)]
    fn node_column(&mut self, index: u64) -> Option<NodeColumn<'a>> {
        members! { self:
            "endpoint" => endpoint = self.cursor.integer(),
            "from" => from = self.link_set(),
            "name" => name = self.cursor.string(),
            "ordinal" => ordinal = self.cursor.integer(),
        }
        self.require_of_array(ordinal? == index)?;
        Some(NodeColumn { name, endpoint, from: from? })
    }

    #[inline(always)]
    fn link_set(&mut self) -> Option<&'a [Link]> {
        let links = list!(self, links, |_| self.link());
        self.require_of_array(links.is_sorted_by(|a, b| a.order() < b.order()))?;
        Some(links)
    }

    #[inline(always)]
    fn link(&mut self) -> Option<Link> {
        members! { self:
            "column" => column = self.cursor.integer(),
            "input" => input = self.cursor.integer(),
            "role" => role = self.cursor.code().filter(|&role| role != Role::Unspecified),
        }
        Some(Link { input: input?, column: column?, role: role? })
    }

    pub(super) fn annotation(&mut self) -> Option<Annotation<'a>> {
        members! { self:
            "key" => key = self.cursor.string(),
            "ref" => reference = self.cursor.integer(),
            "subject" => subject = self.cursor.integer(),
            "value" => value = self.cursor.annotation_value(),
        }
        Some(Annotation { reference: reference?, subject: subject?, key: key?, value: value? })
    }
}
