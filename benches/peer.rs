//! The peer of `whole_runs.py`: reads each file of a directory, and holds it to the schema with the `jsonschema` crate.

use serde_json::Value;

// The `jsonschema` crate allocates for every value, and is at its best with this allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> anyhow::Result<()> {
    let directory = std::env::args_os().nth(1).ok_or(anyhow::anyhow!("usage: peer DIRECTORY"))?;
    let schema: Value = serde_json::from_str(sqllr_batch::DOCUMENT_SCHEMA)?;
    let peer = jsonschema::validator_for(&schema)?;
    for entry in std::fs::read_dir(directory)? {
        let path = entry?.path();
        let document: Value = serde_json::from_slice(&std::fs::read(&path)?)?;
        anyhow::ensure!(peer.is_valid(&document), "{} does not match the schema", path.display());
    }
    Ok(())
}
