//! Takes the arguments of `sqllr-batch`, runs them on one thread as if it had `--jobs` workers, and prints to
//! standard error each phase's work and longest chain, with the speed-up that follows from them.
//!
//! ```text
//! cargo run --release --example phases -- merge lineage --output merged.json --quiet --jobs 32
//! ```

use std::process::ExitCode;

use cpu_time::ProcessTime;
use sqllr_batch::internals::{Cost, record_phases};

const CORES: [u32; 3] = [8, 16, 32];

fn main() -> ExitCode {
    let jobs = std::env::args().skip_while(|argument| argument != "--jobs").nth(1);
    let Some(workers) = jobs.and_then(|jobs| jobs.parse().ok()) else {
        eprintln!("usage: phases COMMAND ARGUMENT... --jobs N");
        return ExitCode::FAILURE;
    };
    let mut exit_code = ExitCode::FAILURE;
    let clock = || ProcessTime::now().as_duration();
    let phases = record_phases(workers, clock, || exit_code = sqllr_batch::cli::main());

    eprintln!("{:40}{:>10}{:>10}", "phase", "work, ms", "chain, ms");
    for (name, Cost { work, chain }) in &phases {
        eprintln!("{name:40}{:10.1}{:10.1}", work.as_secs_f64() * 1e3, chain.as_secs_f64() * 1e3);
    }
    let speed_ups = CORES.map(|cores| format!("{:.1} on {cores}", speed_up(&phases, cores)));
    eprintln!("derived speed-up: {}", speed_ups.join(", "));
    exit_code
}

/// Brent's bound: no phase takes longer than its chain, and an even share of the rest of its work.
fn speed_up(phases: &[(&str, Cost)], cores: u32) -> f64 {
    let work: f64 = phases.iter().map(|(_, cost)| cost.work.as_secs_f64()).sum();
    let chain: f64 = phases.iter().map(|(_, cost)| cost.chain.as_secs_f64()).sum();
    work / (chain + (work - chain) / f64::from(cores))
}
