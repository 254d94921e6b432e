//! Files as tables: paths, stages, and the columns that a file shares with a table.

use sqlparser::ast::{Ident, ObjectName};

use super::Planner;
use super::syntax::{parts_of, spelling};
use crate::diagnostic::DiagnosticCode;
use crate::names::location::location_of;
use crate::registry::{Basis, Dialect, EndpointKind, Operator, Spelling, WriteMode};
use crate::sql::Capability;
use crate::sql::catalog::{Definition, Referent};
use crate::sql::grammar::is_table_version;
use crate::sql::grammar::loads::{FieldMatching, Place};
use crate::sql::name::{Name, dotted};
use crate::sql::plan::{
    Certainty, ColumnLink, Doubt, NodeId, PlanColumn, Reads, ScopeId, TableMention, TableRef, UnknownColumns,
};
use crate::sql::script::ByteRange;

/// What Snowflake lists of each file of a stage.
const DIRECTORY_COLUMNS: [&str; 6] = ["RELATIVE_PATH", "SIZE", "LAST_MODIFIED", "MD5", "ETAG", "FILE_URL"];

/// `@DB.SCHEMA.STAGE`
fn stage_as_path(name: &[Name]) -> String {
    let keys: Vec<&str> = name.iter().map(|part| part.key.trim_start_matches('@')).collect();
    format!("@{}", keys.join("."))
}

/// `/lake/t@v3` and `/lake/t@20240101000000000` are earlier states of the Delta table `/lake/t`.
fn without_version(path: &str) -> &str {
    match path.rsplit_once('@') {
        Some((table, version)) if is_table_version(version) => table,
        _ => path,
    }
}

impl Planner<'_, '_> {
    /// The file that ``parquet.`/Lake/Raw` ``, `'Raw.csv'` or `@stage/raw` names in the place of a table.
    pub(super) fn file(&mut self, parts: &[&Ident]) -> Option<TableMention> {
        let first = parts.first()?;
        if self.is_stage(parts) {
            // The parser cuts the path at its dots too.
            let text = parts.iter().map(|part| part.value.as_str()).collect::<Vec<_>>().join(".");
            return self.file_of(&Place::in_stage(&text[1..], first.span));
        }
        let path = match parts {
            [.., last] if last.quote_style.is_none() => return None,
            [format, path] if self.language.is_file_with_format(&format.value, &path.value) => path,
            [path] if self.language.is_file(&path.value, path.quote_style) => path,
            _ => return None,
        };
        let is_delta = first.value.eq_ignore_ascii_case("delta");
        let path = if is_delta { without_version(&path.value) } else { &path.value };
        Some(self.file_at(path, self.source.bytes_of(parts)))
    }

    pub(super) fn is_stage(&self, parts: &[&Ident]) -> bool {
        let is_marked = |first: &&Ident| first.value.starts_with('@') && first.quote_style != Some('"');
        parts.first().is_some_and(is_marked) && self.language.has(Capability::Stages)
    }

    /// Its case counts, and it is in no schema. Its columns are known if a statement of the inputs writes it.
    pub(super) fn file_at(&mut self, path: &str, bytes: Option<ByteRange>) -> TableMention {
        let name = Name::table(Dialect::generic(), &[Spelling::bare(&location_of(path))]);
        let definition = self.session.catalog.definition(&name);
        TableMention { table: TableRef { definition, ..TableRef::lasting(name, EndpointKind::File) }, bytes }
    }

    /// `None` for the client, and for a place that is not known, which is a gap.
    pub(super) fn file_of(&mut self, place: &Place) -> Option<TableMention> {
        let (path, span) = match place {
            Place::Path(path) => (path.value.clone(), path.span),
            Place::Stage { name, path, span } => (self.path_in_stage(&Vec::from_iter(name), path), *span),
            Place::Client => return None,
            Place::Unknown => {
                self.unsupported("A program, or a file whose path is not written out,");
                return None;
            }
        };
        Some(self.declared_file(&path, self.source.bytes_of(&[&Ident::with_span(span, "")])))
    }

    /// The statement says that this is a file, though not which columns it has.
    fn declared_file(&mut self, path: &str, bytes: Option<ByteRange>) -> TableMention {
        let mut file = self.file_at(path, bytes);
        let declared = Definition::open(file.table.name.clone(), Basis::Ddl);
        file.table.definition.get_or_insert_with(|| declared.into());
        file
    }

    /// A stage whose URL is not known stands for itself.
    pub(super) fn path_in_stage(&mut self, stage: &[&Ident], path: &str) -> String {
        let (name, found) = self.find_stage(stage);
        let known = found.definition;
        let root = match known.as_deref().and_then(|known| known.referent.as_ref()) {
            Some(Referent::Url(url)) => url.trim_end_matches('/').to_owned(),
            _ if stage.first().is_some_and(|user| user.value == "~") => "@~".to_owned(),
            _ => stage_as_path(known.as_deref().map_or(&name, |known| &known.name)),
        };
        format!("{root}/{}", path.trim_start_matches('/'))
    }

    /// Its name, and what that means here. A stage may have the name of a table, so the session has it with an `@`.
    fn find_stage(&mut self, parts: &[&Ident]) -> (Vec<Name>, TableRef) {
        let marked = format!("@{}", parts.last().map_or("", |last| &last.value));
        let mut spellings: Vec<_> = parts.iter().map(|part| spelling(part)).collect();
        if let Some(last) = spellings.last_mut() {
            last.text = &marked;
        }
        (self.session.defaults.complete(self.language.dialect, &spellings), self.session.table(&spellings))
    }

    pub(super) fn define_stage(&mut self, name: &ObjectName, url: Option<&str>, is_temporary: bool) {
        self.note_computed_name(name);
        let (name, earlier) = self.find_stage(&parts_of(name));
        let mut stage = TableRef::lasting(name.clone(), EndpointKind::Relation);
        let mut root = url.map(location_of);
        // ALTER STAGE does not say that its stage is temporary.
        if is_temporary || (url.is_some() && !earlier.is_lasting()) {
            stage.home = self.session.scoped_home(EndpointKind::TempTable);
            root.get_or_insert_with(|| stage_as_path(&name) + &self.session.defaults.stage_tag);
        }
        let referent = root.map(Referent::Url);
        self.session.define(&stage, Definition { referent, ..Definition::open(name, Basis::Ddl) });
    }

    /// The SCAN of the folder, and the node that has a row for each of its files. No field is a source of that.
    pub(super) fn list_files(
        &mut self,
        folder: &str,
        bytes: Option<ByteRange>,
        scope: ScopeId,
    ) -> (NodeId, NodeId) {
        let files = self.declared_file(folder, bytes);
        let scan = self.plan.add_scan(files, scope);
        let listing = self.plan.add_node(Operator::Project, scope);
        self.plan.nodes[listing].inputs.push(scan);
        for name in DIRECTORY_COLUMNS {
            self.plan.add_column(listing, PlanColumn::new(Some(self.implicit_name(name)), Reads::default()));
        }
        (scan, listing)
    }

    /// The node that gives the rows of all the files.
    pub(super) fn read_files(&mut self, places: &[Place], scope: ScopeId) -> NodeId {
        let mut files: Vec<_> = places.iter().filter_map(|place| self.file_of(place)).collect();
        if files.len() > 1 {
            // Their columns may differ, so all are taken as unknown.
            for TableMention { table, .. } in &mut files {
                table.definition = Some(Definition::open(table.name.clone(), Basis::Ddl).into());
            }
        }
        let scans: Vec<_> = files.into_iter().map(|file| self.plan.add_scan(file, scope)).collect();
        match scans[..] {
            [] => self.plan.add_opaque(scans, scope),
            [only] => only,
            [first, ..] => {
                let node = self.plan.add_node(Operator::Project, scope);
                self.plan.nodes[node].inputs.clone_from(&scans);
                self.plan.nodes[node].shape.unnoted_input = Some(first);
                self.plan.nodes[node].shape.unknown = UnknownColumns::Branches(scans);
                node
            }
        }
    }

    /// Fills the columns from the fields of the file that `source` reads.
    ///
    /// A field that is known only by its position is named after its column, and that is a guess.
    pub(super) fn fill_from_file(
        &mut self,
        write: NodeId,
        source: NodeId,
        columns: &[Name],
        matching: FieldMatching,
    ) {
        let mut fields = self.plan.output_columns(source);
        // The last columns of a partitioned folder are in none of its files.
        let partition_count = self.plan.definition(source).map_or(0, |folder| folder.automatic.len());
        fields.truncate(fields.len().saturating_sub(partition_count));
        let has_positions = matching == FieldMatching::ByPosition && !self.plan.is_open(source);
        if has_positions && fields.len() != columns.len() {
            self.note_column_count(fields.len(), columns.len());
        }
        for (at, column) in columns.iter().enumerate() {
            let link =
                self.field_for(source, column, has_positions.then(|| fields.get(at).copied()), matching);
            self.plan.write_column(write, vec![column.clone()], link.into());
        }
    }

    /// `positioned` is the field at the column's position, if positions are known.
    pub(super) fn field_for(
        &mut self,
        source: NodeId,
        column: &Name,
        positioned: Option<Option<usize>>,
        matching: FieldMatching,
    ) -> Option<ColumnLink> {
        if let Some(field) = positioned {
            return field.map(|field| ColumnLink::to(source, field));
        }
        let doubt = if matching == FieldMatching::ByName { Doubt::None } else { Doubt::Guessed };
        let field = self.plan.find_column(source, column, Certainty::Certain)?;
        Some(ColumnLink::to(source, field).doubted(doubt))
    }

    /// The table shows the rows of the file. `stored` are its columns that are in the file, in order.
    pub(super) fn show_file(
        &mut self,
        table: TableMention,
        source: NodeId,
        stored: &[Name],
        matching: FieldMatching,
    ) -> NodeId {
        let write = self.plan.add_write(table, WriteMode::Create, source);
        self.fill_from_file(write, source, stored, matching);
        write
    }

    pub(super) fn note_unknown_columns(&mut self, table: &TableMention) {
        let message = format!(
            "The columns of {} are not known, so only the table has lineage; list them, or give a catalog.",
            dotted(&table.table.name)
        );
        self.plan.notes.add(DiagnosticCode::UnknownTargetColumns, table.bytes, message);
    }

    /// The `f.$2` of `FROM @stage AS f`.
    pub(super) fn qualified_field(&mut self, parts: &[&Ident]) -> Option<ColumnLink> {
        let [qualifier, field] = parts else { return None };
        let ordinal = field.value.strip_prefix('$')?.parse().ok()?;
        let entry =
            self.find_entry(&[qualifier]).filter(|_| self.language.has(Capability::DollarOrdinals))?;
        self.field_at(self.scope.entry(entry).node, ordinal)
    }

    /// Snowflake's `$2` in a query on a file, which is a column of that name unless the file's columns are known.
    pub(super) fn field_at(&mut self, node: NodeId, ordinal: usize) -> Option<ColumnLink> {
        let file = &self.plan.nodes[node].table.as_ref()?.table;
        if !file.is_file() {
            return None;
        }
        if self.plan.is_open(node) {
            let name = self.implicit_name(&format!("${ordinal}"));
            return Some(ColumnLink::to(node, self.plan.infer_column(node, &name, Certainty::Certain)));
        }
        let fields = self.plan.output_columns(node);
        let link = ColumnLink::to(node, *fields.get(ordinal.checked_sub(1)?)?);
        if ordinal > 1 || fields.len() == 1 {
            return Some(link);
        }
        let message = "$1 is the first field of a CSV file, but the whole row of a file in another format.";
        self.plan.notes.add(DiagnosticCode::AmbiguousColumn, None, message.to_owned());
        Some(link.doubted(Doubt::Ambiguous))
    }
}
