//! Draws lines of text as a tree.

use std::io;

use sqllr_batch::export::printable;

use super::Printer;

/// Deeper lines are not indented further, and show their depth instead.
const INDENTED_LEVELS: usize = 24;

/// A line of a tree. Its parent comes before it.
pub(super) struct Line {
    pub parent: Option<usize>,
    /// What its branch ends in, such as an arrow.
    pub mark: char,
    pub text: String,
    /// More lines of text, which stand below it.
    pub notes: Vec<String>,
}

/// A line that waits to be printed.
struct Branch {
    line: usize,
    /// It is 0 for a root.
    depth: usize,
    /// No later line has the same parent.
    is_last: bool,
}

pub(super) fn print_outline(lines: &[Line], printer: &mut Printer) -> io::Result<()> {
    let mut roots = Vec::new();
    let mut children = vec![Vec::new(); lines.len()];
    for (at, line) in lines.iter().enumerate() {
        line.parent.map_or(&mut roots, |parent| &mut children[parent]).push(at);
    }
    let mut waiting: Vec<Branch> = branches(&roots, 0).collect();
    // What each level above the current line draws to its left.
    let mut bars: Vec<&str> = Vec::new();
    while let Some(Branch { line, depth, is_last }) = waiting.pop() {
        let Line { mark, text, notes, .. } = &lines[line];
        let mut left = String::new();
        if let Some(level) = depth.checked_sub(1) {
            bars.truncate(level);
            let indentation = if level < INDENTED_LEVELS {
                bars.concat()
            } else {
                format!("{}({depth}) ", bars[..INDENTED_LEVELS].concat())
            };
            left = format!("{indentation}{}{mark} ", if is_last { "└" } else { "├" });
            bars.push(if is_last { "   " } else { "│  " });
        }
        printer.write(format!("{left}{}\n", printable(text)).as_bytes())?;
        for note in notes {
            let left = bars[..depth.min(INDENTED_LEVELS)].concat();
            let bar = if children[line].is_empty() { ' ' } else { '│' };
            printer.write(format!("{left}{bar} {}\n", printable(note)).as_bytes())?;
        }
        waiting.extend(branches(&children[line], depth + 1));
    }
    Ok(())
}

/// In reverse, so that a stack gives them back in order.
fn branches(lines: &[usize], depth: usize) -> impl Iterator<Item = Branch> {
    lines.iter().rev().enumerate().map(move |(from_end, &line)| Branch {
        line,
        depth,
        is_last: from_end == 0,
    })
}
