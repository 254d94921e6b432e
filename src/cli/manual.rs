//! Completions and the man page, both made from the definitions of the flags.

use anyhow::Result;
use clap::CommandFactory;
use clap_mangen::Man;

use super::{Arguments, Status};
use crate::report::print;

pub(super) fn completions(shell: clap_complete::Shell) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), env!("CARGO_PKG_NAME"), &mut script);
    print(&script).map(|()| Status::Clean)
}

/// One page, with a section for each command.
pub(super) fn man_page() -> Result<Status> {
    let (root, mut page) = (Arguments::command(), Vec::new());
    let man = Man::new(root.clone());
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    man.render_options_section(&mut page)?;
    for command in root.get_subcommands() {
        let leaves: Vec<_> = command
            .get_subcommands()
            .map(|leaf| (format!("{} {}", command.get_name(), leaf.get_name()), leaf))
            .collect();
        for (name, leaf) in
            if leaves.is_empty() { vec![(command.get_name().to_owned(), command)] } else { leaves }
        {
            let (man, mut section) =
                (Man::new(leaf.clone().bin_name(format!("{} {name}", root.get_name()))), Vec::new());
            man.render_description_section(&mut section)?;
            man.render_synopsis_section(&mut section)?;
            man.render_options_section(&mut section)?;
            man.render_extra_section(&mut section)?;
            page.extend(format!(".SH \"{}\"\n{}", name.to_uppercase(), without_headings(&section)).bytes());
        }
    }
    let mut epilogue = Vec::new();
    man.render_extra_section(&mut epilogue)?;
    page.extend(format!(".SH \"EXAMPLES AND EXIT CODES\"\n{}", without_headings(&epilogue)).bytes());
    print(&page).map(|()| Status::Clean)
}

fn without_headings(roff: &[u8]) -> String {
    String::from_utf8_lossy(roff)
        .lines()
        .map(|line| format!("{}\n", if line.starts_with(".SH") { ".PP" } else { line }))
        .collect()
}
