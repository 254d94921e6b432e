//! The workflow commands of GitHub Actions. The rules are those of `ActionCommand.cs` in its runner.

use sqllr_batch::export::printable;
use sqllr_batch::jobs::display_path;

use super::annotation::{Annotation, Severity};
use super::human::place;

pub(super) fn annotation(annotation: &Annotation) -> String {
    let Annotation { code, diagnostic, message, file, line, columns } = annotation;
    let mut properties = format!("file={}", property(&display_path(file)));
    if let Some(line) = line {
        properties += &format!(",line={line}");
        // GitHub's last column is the last one that is marked.
        if let Some((start, end)) = *columns {
            properties += &format!(",col={start},endColumn={}", start.max(end - 1));
        }
    }
    let title = diagnostic.map_or_else(|| code.to_string(), |diagnostic| format!("{code} ({diagnostic})"));
    // The log of a step shows the text alone, so it repeats the place.
    let place = place(file, *line, columns.map(|(start, _)| start));
    let text = format!("{}: {message}\n{}", printable(&place), annotation.advice());
    format!("::{} {properties},title={}::{}\n", annotation.severity().as_str(), property(&title), data(&text))
}

pub(super) fn remark(severity: Severity, message: &str) -> String {
    format!("::{} title=sqllr-batch::{}\n", severity.as_str(), data(message))
}

fn data(text: &str) -> String {
    let escaped = text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    printable(&escaped).to_string()
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

/// Plain lines in which the runner finds no command. It looks for `::` at the start, and for `##[` anywhere.
pub(super) fn inert(lines: &str) -> String {
    let mut text = String::with_capacity(lines.len());
    for line in lines.split_inclusive('\n') {
        if line.trim_start().starts_with("::") {
            text.push('\\');
        }
        text += &line.replace("##[", "##\\[");
    }
    text
}
