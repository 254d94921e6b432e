//! `sqllr-batch explain`.

use anyhow::{Context, Result};

use super::Status;
use super::options::{Format, Global};
use crate::registry::codes::Code;
use crate::report::Summary;

/// Say what a finding code means and how to mend it, or list the codes
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sqllr-batch explain ID_MISMATCH")]
pub(super) struct Arguments {
    /// A finding code, in any case
    code: Option<String>,
}

#[derive(serde::Serialize)]
#[serde(tag = "type", rename = "explanation")]
struct ExplanationRecord {
    code: &'static str,
    stage: &'static str,
    severity: &'static str,
    rule: &'static str,
    why: &'static str,
    mend: &'static str,
}

/// The text is for people, so it is NDJSON only on request, even in a pipe.
pub(super) fn run(arguments: &Arguments, global: &Global) -> Result<Status> {
    let codes =
        arguments.code.as_deref().map_or(Ok(Code::ALL.to_vec()), |name| find(name).map(|code| vec![code]))?;
    let (mut printer, wants_records) = (global.printer()?, global.format == Some(Format::Ndjson));
    let mut out = Vec::new();
    for code in codes {
        let (text, stage) = (code.explanation(), code.stage().as_str());
        let (severity, rule, why, mend) = (&text.severity, &text.rule, &text.why, &text.mend);
        if wants_records {
            crate::report::json_line(
                &ExplanationRecord { code: code.as_str(), stage, severity, rule, why, mend },
                &mut out,
            );
        } else if arguments.code.is_some() {
            out.extend(format!("{code} ({severity}, stage {stage})\n\nRule: {rule}\n\nWhy it matters: {why}\n\nHow to mend it: {mend}\n").bytes());
        } else {
            out.extend(format!("{:36} {rule}\n", code.as_str()).bytes());
        }
    }
    printer.write(&out)?;
    if wants_records { printer.finish(Summary::default()) } else { printer.flush() }?;
    Ok(Status::Clean)
}

fn find(name: &str) -> Result<Code> {
    let wanted = name.trim().to_ascii_uppercase().replace('-', "_");
    let similar = || {
        Code::ALL.iter().map(|code| code.as_str()).filter(|code| code.contains(&wanted)).collect::<Vec<_>>()
    };
    Code::ALL.iter().copied().find(|code| code.as_str() == wanted).with_context(|| {
        let advice = match &similar()[..] {
            [] => "`sqllr-batch explain` lists them.".to_owned(),
            similar => format!("did you mean {}?", similar.join(" or ")),
        };
        format!(
            "{name} is not a finding code; {advice} The diagnostics within an imported document are in the manual, \
             in sql.md and openlineage.md."
        )
    })
}
