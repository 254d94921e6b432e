//! `SET a[i] = v` becomes `SET a = concat(i, v)`: the array is made from the value, and from where that is put.

use sqlparser::tokenizer::Token;

use super::Draft;

pub(super) fn apply(draft: &mut Draft) {
    for set in 1..draft.len() {
        if draft.is(set, "SET") {
            draft.write_out_list(set + 1);
        }
    }
}

impl Draft {
    fn write_out_list(&mut self, mut start: usize) {
        loop {
            let end = self.end_of_assignment(start);
            self.write_out_element(start, end);
            if !self.is(end, ",") {
                return;
            }
            start = end + 1;
        }
    }

    fn end_of_assignment(&self, start: usize) -> usize {
        let mut open_cases = 0_usize;
        let mut at = start;
        loop {
            at = self.find(at, ",|CASE|END|FROM|RETURNING|SET|WHEN|WHERE");
            if self.is(at, "CASE") {
                open_cases += 1;
            } else if self.is(at, "END") {
                open_cases = open_cases.saturating_sub(1);
            } else {
                let is_in_case = self.is(at, "WHEN") && open_cases > 0;
                let is_in_test = self.is(at, "FROM") && self.is(at - 1, "DISTINCT");
                if !is_in_case && !is_in_test {
                    return at;
                }
            }
            at += 1;
        }
    }

    fn write_out_element(&mut self, start: usize, end: usize) {
        let mut first = start + 1;
        while self.is(first, ".") {
            first += 2;
        }
        let mut subscripts = Vec::new();
        let mut at = first;
        while *self.token(at) == Token::LBracket {
            subscripts.push(at..self.after_item(at));
            at = self.after_item(at);
        }
        // A field of the element is a part of the array too.
        let equals = if self.is(at, ".") { at + 2 } else { at };
        if subscripts.is_empty() || !self.is(equals, "=") || equals + 1 >= end {
            return;
        }
        self.add_before(first, "= concat (");
        for subscript in subscripts {
            let colon = self.find(subscript.start + 1, ":");
            if self.is(colon, ":") {
                let has_both_bounds = colon > subscript.start + 1 && colon + 2 < subscript.end;
                self.replace(colon..colon + 1, if has_both_bounds { "," } else { "" });
            }
            self.replace(subscript.start..subscript.start + 1, "");
            self.replace(subscript.end - 1..subscript.end, ",");
        }
        self.replace(at..equals + 1, "");
        self.add_after(end - 1, ")");
    }
}
