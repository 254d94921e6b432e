//! The ALTER statements that move partitions between tables, or give a table other files.

use sqlparser::ast::ObjectName;
use sqlparser::keywords::Keyword as K;
use sqlparser::parser::Parser;

use super::objects::{StageAction, if_not_exists, stage};
use super::tree::{Load, LoadedRows, Transfer};
use super::words::{Parsed, column_list, outer_keywords, place, skip_all, skip_to, string_of};
use crate::registry::WriteMode;
use crate::sql::grammar::Syntax;
use crate::sql::grammar::words::Words;
use crate::sql::{Capability, Language};

/// What follows ALTER.
pub(super) fn alter(parser: &mut Parser<'_>, language: Language) -> Parsed<Option<Syntax>> {
    if parser.takes("STAGE") {
        _ = parser.takes("IF EXISTS");
        return stage(parser, StageAction::Alter);
    }
    if parser.takes("PIPE|STREAM") || parser.takes("EXTERNAL|DYNAMIC TABLE") {
        skip_to(parser, "RENAME|SWAP|ADD|DROP");
        return Ok(parser.is_at_end().then_some(Syntax::MovesNoData));
    }
    if !parser.takes("TABLE") {
        return Ok(None);
    }
    let Ok(own) = parser.parse_object_name(true) else { return Ok(None) };
    if language.has(Capability::HiveStatements) && !outer_keywords(parser, &[K::LOCATION]).is_empty() {
        return Ok(new_locations(parser, language, own)?.map(|load| Transfer::Load(load).into()));
    }
    let is_exchange = parser.takes("EXCHANGE PARTITION|SUBPARTITION");
    let is_sent = parser.takes("SWITCH") || parser.takes("MOVE PARTITION");
    let leads_to_other = if is_exchange {
        skip_to(parser, "WITH");
        parser.takes("WITH TABLE")
    } else if is_sent {
        skip_to(parser, "TO");
        parser.takes("TO TABLE") || (!language.has(Capability::InNamesTable) && parser.takes("TO"))
    } else if parser.takes("APPEND") || parser.takes("ATTACH|REPLACE PARTITION") {
        skip_to(parser, "FROM|FOR");
        parser.takes("FROM")
    } else {
        false
    };
    if !leads_to_other {
        return Ok(None);
    }
    let other = parser.parse_object_name(false)?;
    skip_all(parser);
    let (from, to) = if is_sent { (own, other) } else { (other, own) };
    // Hive's EXCHANGE moves the partition one way.
    let is_exchange = is_exchange && !language.has(Capability::HiveStatements);
    Ok(Some(Transfer::MovePartitions { from, to, is_exchange }.into()))
}

/// `SET LOCATION '…'` and `ADD PARTITION (…) LOCATION '…'` make the table show other files.
fn new_locations(parser: &mut Parser<'_>, language: Language, table: ObjectName) -> Parsed<Option<Load>> {
    let mut constant_columns = Vec::new();
    let mut places = Vec::new();
    while !parser.is_at_end() {
        if parser.takes("PARTITION") {
            constant_columns = column_list(parser)?;
        } else if parser.takes("LOCATION") && string_of(&parser.peek_token_ref().token).is_some() {
            places.push(place(parser, language));
        } else if !parser.takes("ADD|SET") && !if_not_exists(parser) {
            return Ok(None);
        }
    }
    let is_empty = places.is_empty();
    let load = Load::new(table, Vec::new(), LoadedRows::Files(places));
    Ok((!is_empty).then_some(Load { mode: WriteMode::Alter, constant_columns, ..load }))
}
