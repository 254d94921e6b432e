//! The flags that ask for the SQL behind each edge.

use std::path::PathBuf;

use anyhow::{Context, Result};
use sqllr_batch::DirectorySources;
use sqllr_batch::graph::EvidenceOptions;
use sqllr_batch::jobs::display_path;

use super::options::with_source;

#[derive(Default, clap::Args)]
pub(super) struct EvidenceArguments {
    /// Give each edge the unit, the line and the SQL that cause it
    #[arg(long)]
    evidence: bool,
    /// Take the SQL of the units of NAMESPACE from DIR; repeat it for other versions of the files
    #[arg(long, value_name = "NAMESPACE=DIR", requires = "evidence")]
    source: Vec<PathBuf>,
}

impl EvidenceArguments {
    /// Hands `job` to `keep_evidence`, if evidence is wanted.
    pub(super) fn apply<J>(&self, job: J, keep_evidence: fn(J, EvidenceOptions) -> J) -> Result<J> {
        if !self.evidence {
            return Ok(job);
        }
        let mut options = EvidenceOptions::new();
        for pair in &self.source {
            let sources = with_source(DirectorySources::new(), pair);
            options = options.sources(sources.with_context(|| format!("--source {}", display_path(pair)))?);
        }
        Ok(keep_evidence(job, options))
    }
}
