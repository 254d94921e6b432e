//! The variables that pass from one query of a log to the next. Their values do not.

use super::{Holding, Variable, Variables, key};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SessionVariable {
    pub key: String,
    /// A table has fed it, so a query that reads it has a gap.
    pub has_sources: bool,
    yields_to_columns: bool,
}

impl SessionVariable {
    pub(in crate::sql) fn of_unknown_value(name: &str) -> Self {
        Self { key: key(name), has_sources: true, yields_to_columns: false }
    }

    fn of(key: String, variable: &Variable) -> Self {
        Self { key, has_sources: variable.has_had_sources, yields_to_columns: variable.yields_to_columns }
    }
}

fn sorted(variables: impl Iterator<Item = SessionVariable>) -> Vec<SessionVariable> {
    let mut variables: Vec<_> = variables.collect();
    variables.sort_unstable();
    variables
}

impl Variables {
    pub(in crate::sql) fn left_in_session(&self) -> Vec<SessionVariable> {
        sorted(self.by_name.iter().map(|(key, &id)| SessionVariable::of(key.clone(), &self.all[id])))
    }

    /// Also those of blocks that have ended.
    pub(in crate::sql) fn all_declared(&self) -> Vec<SessionVariable> {
        sorted(self.all.iter().map(|variable| SessionVariable::of(key(&variable.name), variable)))
    }

    pub(in crate::sql) fn restore(&mut self, left: &SessionVariable) {
        let variable = Variable { yields_to_columns: left.yields_to_columns, ..Variable::named(&left.key) };
        let id = self.create_for_session(variable);
        self.bind(&left.key, id, false);
        self.set(id, Holding { is_incomplete: left.has_sources, is_read: true, ..Holding::default() });
    }
}
